"""The packages that the `xml` and `stored` targets run, and the first files for them to read."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from support.batch_transforms import CacheManager, cache_transform, lookup
from support.file_components import raw_destination, raw_source, xml_source
from support.flat import FlatFile, flat_destination, read_csv
from support.flow import REDIRECT, Flow, Output, columns
from support.package import Package
from support.runner import Workspace
from support.transforms import derive

INPUT = "C:\\Data\\input"
SAMPLES = {
    "id i4": "1", "big ui8": "18446744073709551615", "name wstr(9)": "Zoë", "code str(5)": "abc",
    "price numeric(38,2)": "-1.25", "cost cy": "3.5", "rate r8": "0.5", "share r4": "0.25",
    "gift bool": "true", "day dbDate": "2024-02-29", "ole date": "2024-02-29T13:45:10",
    "seen dbTimeStamp": "2024-02-29T13:45:10", "clock dbTime2(3)": "13:45:10.5",
    "zoned dbTimeStampOffset(7)": "2024-02-29T13:45:10+02:00",
    "key guid": "{12345678-1234-1234-1234-123456789abc}",
}
COLUMNS = ", ".join(SAMPLES)
VALUES = {column.name: value for column, value in zip(columns(COLUMNS), SAMPLES.values())}


def print_rows(rows: Output) -> None:
    file = FlatFile(rows.component.flow.package, "/dev/null", list(rows.columns.values()), code_page=65001)
    flat_destination(rows, file)


def read_xml() -> Package:
    package = Package("xml")
    rowsets = {"order": f"order_Id ui8, {COLUMNS}", "line": "text wstr(9), id i4, order_Id ui8"}
    outputs = xml_source(Flow(package), INPUT, rowsets, error=REDIRECT)
    print_rows(outputs["order"])
    for name in "line", "order errors":
        derive(outputs[name], {"one i4": "1"})
    return package


def read_raw() -> Package:
    package = Package("raw")
    rows = raw_source(Flow(package), INPUT, COLUMNS)
    print_rows(derive(rows, {"year i4": "YEAR([seen])", "upper wstr(9)": "UPPER([name])"}))
    return package


def read_cache(keys: Path) -> Package:
    package = Package("cache")
    cache = CacheManager(package, COLUMNS, "id", "input")
    rows = read_csv(Flow(package), str(keys), "id i4")
    print_rows(lookup(rows, cache, "id", COLUMNS.partition(", ")[2], NoMatchBehavior=1)[0])
    return package


def write_packages(folder: Path) -> None:
    keys = folder.resolve() / "keys.csv"
    keys.write_text("id\n0\n1\n2\n")
    for package in read_xml(), read_raw(), read_cache(keys):
        package.save(folder / f"{package.name}.dtsx")


def documents() -> Iterator[bytes]:
    attributes = " ".join(f'{name}="{value}"' for name, value in VALUES.items())
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in VALUES.items())
    text = f'<all><order {attributes}/><order>{elements}<line id="2">a<![CDATA[b]]></line></order></all>'
    yield text.encode()
    yield text.encode("utf-16")
    yield b'<?xml version="1.0" encoding="windows-1252"?>' + text.encode("cp1252")


def stored_files() -> Iterator[bytes]:
    package = Package()
    rows = read_csv(Flow(package), "C:\\Data\\in.csv", COLUMNS)
    raw_destination(cache_transform(rows, CacheManager(package, COLUMNS, "id", "cache")), "C:\\Data\\raw")
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(Path(folder), Path(folder))
        work.write("in.csv", "\n".join([",".join(VALUES), ",".join(VALUES.values()), "2"]))
        work.run(package)
        yield from ((work.data / name).read_bytes() for name in ("raw", "cache"))
