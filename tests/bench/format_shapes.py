"""The shapes of bench.wide that copy a file."""

from pathlib import Path
from typing import Any

import xlwt

from bench.shape import FACT_COLUMNS, NAME_COLUMNS, Shape, facts, names, one_flow
from support.batch_transforms import CacheManager, cache_transform, lookup
from support.database import database_destination, database_source, execute_sql
from support.file_components import raw_destination, raw_source, xml_source
from support.flat import FlatFile, fixed_file, flat_destination, flat_source, write_csv
from support.flow import FAIL, REDIRECT, Flow, Output, columns
from support.package import Package
from support.transforms import multicast
from support.workbook import excel_file

USUAL = "id i4, day dbDate, price numeric(9,2), name wstr(40)"
USUAL_ROW = "i, date '2020-01-01' + (i % 999)::int, (1 + i % 9999 / 100)::decimal(9, 2), 'Name ' || i % 99991"
ACCENTED_ROW = USUAL_ROW.replace("Name", "Crème brûlée")
DUCKDB_TYPES = {"i4": "int", "r8": "double", "dbDate": "date", "numeric(9,2)": "decimal(9,2)"}
WIDTHS = [9, 9, 4, 14]


def delimited(
    declared: str = USUAL, row: str = USUAL_ROW, *, writing: str = "", reading: str = "",
    encoding: str = "utf-8", settings: dict[str, Any] | None = None, error: str = FAIL, **more: Any,
) -> Shape:
    """`writing` and `reading` are DuckDB's options for making the file, and for reading it."""

    def copy(flow: Flow) -> Output:
        chosen: dict[str, Any] = {"code_page": 65001, "qualifier": '"', "header": False, **(settings or {})}
        rows = flat_source(flow, FlatFile(flow.package, "in.csv", declared, **chosen), error=error)
        if error == REDIRECT:
            write_csv(rows.errors, "ours-errors.csv", "ErrorCode, ErrorColumn")
        return rows

    def encode(folder: Path) -> None:
        (folder / "in.csv").write_bytes((folder / "in.csv").read_bytes().decode().encode(encoding))

    types = ", ".join(f"{c.name} := '{DUCKDB_TYPES.get(c.type, 'text')}'" for c in columns(declared))
    return Shape(
        one_flow(copy),
        f"from read_csv('in.csv', auto_detect = false, header = false, "
        f"columns = struct_pack({types}){reading})",
        make=f"copy (select {row} from range({{rows}}) as numbers(i)) to 'in.csv' (header false{writing})",
        finish=encode if encoding != "utf-8" else None, **more,
    )


def lines_of(text: str, name: str, around: str = "") -> str:
    return f"copy (select {text} from facts()) to '{name}' (header false, quote '', delim '|'{around})"


def write_fixed(package: Package) -> None:
    rows = facts(Flow(package))
    flat_destination(rows, fixed_file(package, "ours.csv", FACT_COLUMNS, [*WIDTHS[:-1], 0]))


def beside(write: Any) -> Any:
    """What is written cannot be compared, so the rows go to ours.csv as well."""

    def build(package: Package) -> None:
        left, right = multicast(facts(Flow(package)))
        write(left)
        write_csv(right, "ours.csv")

    return build


def write_sheet(rows: Output, name: str = "ours.xlsx") -> None:
    flow = rows.component.flow
    book = excel_file(flow.package, f"C:\\Data\\{name}")
    create = "CREATE TABLE `Facts` (`id` Long, `code` Long, `shop` Long, `name` LongText)"
    flow.package.chain(execute_sql(flow.package, book, create), flow.task)
    database_destination(rows, book, "Facts", FACT_COLUMNS)


def read_sheet(name: str) -> Any:
    return one_flow(lambda flow: database_source(
        flow, excel_file(flow.package, f"C:\\Data\\{name}"), "[Facts$]", FACT_COLUMNS
    ))


def write_old_workbook(folder: Path) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Facts")
    for row, line in enumerate((folder / "facts.csv").read_text().splitlines()):
        for column, text in enumerate(line.split(",")):
            sheet.write(row, column, int(text) if text.isdigit() else text)
    book.save(folder / "in.xls")


def cache_file(package: Package) -> CacheManager:
    return CacheManager(package, NAME_COLUMNS, "id", "names.caw")


PADDED = " || ".join(f"rpad({name}::text, {size}, ' ')" for name, size in zip(["id", "code", "shop"], WIDTHS))
SHAPES = {
    "200-columns": delimited(
        ", ".join(f"c{n} i4" for n in range(200)), ", ".join(f"hash(i, {n}) % 9999" for n in range(200)),
        rows=250_000,
    ),
    "all-quoted": delimited(writing=", force_quote *"),
    "long-text": delimited("id i4, note wstr(4000)", "i, repeat('a word. ', 150 + i % 100)", rows=250_000),
    "floats": delimited("x r8, y r8", "i / 7, hash(i) % 99991 / 1e3", only_counts=True),
    "code-page-1252": delimited(
        row=ACCENTED_ROW, reading=", encoding = 'latin-1'", encoding="cp1252", settings={"code_page": 1252}
    ),
    "utf-16": delimited(
        row=ACCENTED_ROW, reading=", encoding = 'utf-16'", encoding="utf-16-le", settings={"Unicode": True}
    ),
    "half-redirected": delimited(
        "id i4, n i4", "i, if(i % 2, 'none', i::text)", reading=", ignore_errors = true", error=REDIRECT
    ),
    "read-fixed-width": Shape(
        one_flow(lambda flow: flat_source(flow, fixed_file(flow.package, "in.txt", FACT_COLUMNS, WIDTHS))),
        "select line[:9]::int, line[10:18]::int, line[19:22]::int, line[23:] from read_csv("
        "'in.txt', auto_detect = false, header = false, columns = struct_pack(line := 'text'))",
        make=lines_of(f"{PADDED} || name", "in.txt"),
    ),
    "write-fixed-width": Shape(write_fixed, f"select {PADDED} || name from facts()"),
    "read-xml": Shape(
        one_flow(lambda flow: xml_source(flow, "C:\\Data\\in.xml", {"fact": FACT_COLUMNS})["fact"]),
        "from facts()", 1_000_000, False,
        make=lines_of(
            "format('<fact id=''{{}}''><code>{{}}</code><shop>{{}}</shop><name>{{}}</name></fact>', "
            "id, code, shop, name)", "in.xml", ", prefix '<all>', suffix '</all>'",
        ),
    ),
    "write-raw": Shape(
        beside(lambda rows: raw_destination(rows, "C:\\Data\\ours.raw")), "from facts()", same_job=False
    ),
    "read-raw": Shape(
        one_flow(lambda flow: raw_source(flow, "C:\\Data\\in.raw", FACT_COLUMNS)), "from facts()",
        same_job=False, before=lambda package: raw_destination(facts(Flow(package)), "C:\\Data\\in.raw"),
    ),
    "read-cache-file": Shape(
        one_flow(lambda flow: lookup(names(flow), cache_file(flow.package), "id", "name=found wstr(20)")[0]),
        "select *, name from names()", same_job=False,
        before=lambda package: cache_transform(names(Flow(package)), cache_file(package)),
    ),
    "write-xlsx": Shape(beside(write_sheet), "from facts()", 1_000_000, False),
    "read-xlsx": Shape(
        read_sheet("in.xlsx"), "from facts()", 1_000_000, False,
        before=lambda package: write_sheet(facts(Flow(package)), "in.xlsx"),
    ),
    "read-xls": Shape(read_sheet("in.xls"), "from facts()", 65_000, False, finish=write_old_workbook),
}
