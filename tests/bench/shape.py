"""What the shapes of bench.wide are made from. In their SQL, which is DuckDB's, {rows} is the size."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support.flat import read_csv, write_csv
from support.flow import Flow, Output
from support.package import Package

FACT_COLUMNS, NAME_COLUMNS = "id i4, code i4, shop i4, name wstr(20)", "id i4, name wstr(20)"
MAKE_FACTS = """
copy (select i as id, (i * 7368787) % {rows} as code, hash(i) % 1000 as shop,
             'Name ' || lpad((hash(i, 1) % ({rows} // 10))::text, 9, '0') as name
      from range({rows}) as numbers(i)) to 'facts.csv';
copy (select i * 10 as id, 'Name ' || lpad(i::text, 9, '0') as name
      from range({rows} // 10) as numbers(i)) to 'names.csv';
"""
VIEWS = """
create macro facts() as table from read_csv('facts.csv', auto_detect = false, header = true,
    columns = struct_pack(id := 'int', code := 'int', shop := 'int', name := 'text'));
create macro names() as table from read_csv('names.csv', auto_detect = false, header = true,
    columns = struct_pack(id := 'int', name := 'text'));
"""


@dataclass
class Shape:
    """A package that writes ours.csv, and the query that gives the same lines in any order."""

    build: Callable[[Package], object]
    query: str
    rows: int = 5_000_000
    same_job: bool = True  # as the query's; if not, the time to read as many facts stands beside it
    only_counts: bool = False  # the lines themselves differ: in spelling, or by chance
    make: str = ""  # more inputs than the facts and the names
    tables: str = ""  # T-SQL that makes the embedded database
    before: Callable[[Package], object] | None = None  # a package that makes an input
    finish: Callable[[Path], object] | None = None  # the last step in making the inputs
    memory: str = ""


def facts(flow: Flow) -> Output:
    return read_csv(flow, "facts.csv", FACT_COLUMNS)


def names(flow: Flow) -> Output:
    return read_csv(flow, "names.csv", NAME_COLUMNS)


def one_flow(rows: Callable[[Flow], Output]) -> Callable[[Package], object]:
    return lambda package: write_csv(rows(Flow(package)), "ours.csv")


def of_facts(change: Callable[[Output], Output]) -> Callable[[Package], object]:
    return one_flow(lambda flow: change(facts(flow)))
