"""Times each file format, component and enumerator, small and large, in both modes.

In tests/: python3 -m bench.wide --duckdb PATH [SHAPE...]
Every result is checked against DuckDB's. It prints the table of docs/performance.md.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import component_shapes, control_shapes, format_shapes
from bench.shape import MAKE_FACTS, VIEWS, Shape, facts
from support.flow import Flow
from support.package import Package
from support.runner import DTSXC, call
from support.transforms import row_count

SHAPES = {**format_shapes.SHAPES, **component_shapes.SHAPES, **control_shapes.SHAPES}
SMALL = 1000


class Trial:
    """One shape at one size, with its inputs in a folder."""

    def __init__(self, folder: Path, duckdb: str, shape: Shape, rows: int, runs: int) -> None:
        self.folder, self.shape, self.rows, self.runs = folder, shape, rows, runs
        self.duckdb = [duckdb, "-csv", "-c"]
        self.options = ["--map", "C:\\Data=.", "--quiet"]
        self.options += ["--db", "main.db"] * bool(shape.tables)
        self.options += ["--memory", shape.memory] * bool(shape.memory)
        self.call(*self.duckdb, (MAKE_FACTS + VIEWS + shape.make).format(rows=rows))
        if shape.tables:
            self.call(DTSXC, "sql", "--db", "main.db", input=shape.tables)
        if shape.before:
            self.call(DTSXC, "run", self.save(shape.before), *self.options)
        if shape.finish:
            shape.finish(folder)
        if shape.tables:
            shutil.copy(folder / "main.db", folder / "start.db")

    def call(self, *command: object, **options: Any) -> str:
        return call(*command, cwd=self.folder, timeout=None, **options).stdout

    def save(self, build: Callable[[Package], object]) -> Path:
        package = Package()
        build(package)
        return package.save(self.folder / "shape.dtsx")

    def time(self, output: str, *command: object) -> float:
        """The best of the runs, each from the same start."""
        seconds = []
        for _ in range(self.runs):
            for old in self.folder.glob(f"{output}*"):
                old.unlink()
            if self.shape.tables:
                shutil.copy(self.folder / "start.db", self.folder / "main.db")
                subprocess.run(["sync", self.folder / "main.db"], check=True)
            start = time.perf_counter()
            self.call(*command)
            seconds.append(time.perf_counter() - start)
        return min(seconds)

    def digest(self, name: str) -> str:
        total = "0" if self.shape.only_counts else "sum(hash(line))"
        lines = f"read_csv('{name}', auto_detect = false, delim = '|', columns = struct_pack(line := 'text'))"
        return self.call(*self.duckdb, f"select count(*), {total} from {lines}")

    def checked(self, expected: str, *command: object) -> float:
        seconds = self.time("ours", *command, *self.options)
        if self.digest("ours.csv") != expected:
            raise SystemExit(f"the results differ at {self.rows} rows")
        return seconds

    def figures(self) -> tuple[float, float, float]:
        """Under run, as an executable, and the peer's."""
        limit = f"set memory_limit = '{self.shape.memory}iB';" * bool(self.shape.memory)
        query = f"copy ({self.shape.query.format(rows=self.rows)}) to 'theirs.csv' (header false)"
        peer = self.time("theirs", *self.duckdb, VIEWS + limit + query)
        expected = self.digest("theirs.csv")
        if not self.shape.same_job:
            reader = self.save(lambda package: row_count(facts(Flow(package)), package.variable("Rows", 0)))
            peer = self.time("ours", DTSXC, "run", reader, *self.options)
        path = self.save(self.shape.build)
        self.call(DTSXC, "build", path, "-o", "built")
        return self.checked(expected, DTSXC, "run", path), self.checked(expected, "./built"), peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    options = parser.parse_args()
    print("| Shape | Rows | `run` | Built | DuckDB | Reading | Small: `run` | Built | DuckDB |")
    print("| --- " * 9 + "|")
    for name in options.shapes or SHAPES:
        shape = SHAPES[name]
        cells = []
        for rows in shape.rows, min(SMALL, shape.rows):
            with tempfile.TemporaryDirectory() as folder:
                figures = Trial(Path(folder), options.duckdb, shape, rows, options.runs).figures()
            run, built, peer = (f"{seconds * 1000:,.0f}" for seconds in figures)
            cells += [run, built, *((peer, "") if shape.same_job else ("", peer))]
        print("|", " | ".join([name, f"{shape.rows:,}", *cells[:-1]]), "|", flush=True)


if __name__ == "__main__":
    main()
