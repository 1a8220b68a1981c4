"""The fuzz targets, and what makes their seeds."""
