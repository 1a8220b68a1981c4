"""The shapes of bench.wide that time a component. Rows are narrow, so that parsing hides nothing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.shape import FACT_COLUMNS, Shape, facts, names, of_facts, one_flow
from support import batch_transforms as batch
from support.database import (
    CHANGING, KEY, database_command, database_destination, database_source, dimension,
)
from support.flat import read_csv, write_csv
from support.flow import Flow, Output
from support.package import Package
from support.script import script_component, script_output, script_transform
from support.transforms import (
    audit, character_map, convert, copy_column, derive, multicast, row_count, split, union_all,
)

UPPER_CASE, PACKAGE_NAME, PARTIAL_CACHE, NO_CACHE = 0x200, 2, 1, 2
FACTS_TABLE = "CREATE TABLE Facts (id int PRIMARY KEY, code int, shop int, name nvarchar(20))"
SHOPS_TABLE = """CREATE TABLE Shops (shop int PRIMARY KEY, name nvarchar(20));
    INSERT Shops SELECT value, CONCAT('Shop ', value) FROM GENERATE_SERIES(0, 999)"""
WITH_SHOPS = "select *, 'Shop ' || shop from facts()"


def by_id(rows: Output) -> Output:
    return batch.mark_sorted(rows, "id")


def text_lookup(flow: Flow) -> Output:
    fill, cache = Flow(flow.package, "Fill"), batch.CacheManager(flow.package, "id i4, name wstr(20)", "name")
    flow.package.chain(fill.task, flow.task)
    batch.cache_transform(names(fill), cache)
    return batch.lookup(facts(flow), cache, "name", "id=found i4")[0]


def table_lookup(rows: int, **properties: Any) -> Shape:
    def look_up(source: Output) -> Output:
        database, query = source.component.flow.package.sql_server(), "SELECT * FROM Shops"
        return batch.lookup(source, database, "shop", "name=found wstr(20)", query, **properties)[0]

    return Shape(of_facts(look_up), WITH_SHOPS, rows, not properties, tables=SHOPS_TABLE)


def load_facts(package: Package) -> None:
    left, right = multicast(facts(Flow(package)))
    database_destination(left, package.sql_server(), "Facts")
    write_csv(right, "ours.csv")


def on_database(change: Callable[[Output, Any], Output]) -> Callable[[Package], object]:
    return of_facts(lambda rows: change(rows, rows.component.flow.package.sql_server()))


def numbers_from_script(flow: Flow) -> Output:
    return script_output(script_component(flow, """
        public override void CreateNewOutputRows() {
          int count = int.Parse(File.ReadAllText(@"C:\\Data\\size.csv"));
          for (int i = 0; i < count; i++) { Output0Buffer.AddRow(); Output0Buffer.id = i; }
        }"""), "id i4")


def make_paths(start: str) -> str:
    return f"copy (select 'C:\\Data\\{start}' || id as path, name from facts()) to 'paths.csv'"


def paths(flow: Flow) -> Output:
    return read_csv(flow, "paths.csv", "path wstr(40), name nText")


def write_files(folder: Path) -> None:
    (folder / "files").mkdir()
    for line in (folder / "facts.csv").read_text().splitlines()[1:]:
        (folder / "files" / line.split(",")[0]).write_text(line.split(",")[3])


SHAPES = {
    "derived-column": Shape(
        of_facts(lambda rows: derive(rows, {
            "part wstr(20)": 'REPLACE(SUBSTRING([name], 3, 9), "0", "") + (DT_WSTR, 4)[shop]',
            "sum i4": "[id] + [code] % 7",
        })),
        "select *, replace(name[3:11], '0', '') || shop, id + code % 7 from facts()",
    ),
    "data-conversion": Shape(
        of_facts(lambda rows: convert(rows, {"a wstr(9)": "id", "b str(20)": "name", "c i8": "code"})),
        "select *, id::text, name, code::bigint from facts()",
    ),
    "conditional-split": Shape(
        of_facts(lambda rows: split(rows, '[shop] < 500 && [name] > "Name 0001"')[0]),
        "from facts() where shop < 500 and name > 'Name 0001'",
    ),
    "multicast-union-all": Shape(
        of_facts(lambda rows: union_all(*multicast(rows))), "from facts() union all from facts()"
    ),
    "row-count": Shape(
        of_facts(lambda rows: row_count(rows, rows.component.flow.package.variable("Count", 0))),
        "from facts()",
    ),
    "copy-column": Shape(
        of_facts(lambda rows: copy_column(rows, "again", "name")), "select *, name from facts()"
    ),
    "character-map": Shape(
        of_facts(lambda rows: character_map(rows, "name", UPPER_CASE)),
        "select id, code, shop, upper(name) from facts()",
    ),
    "audit": Shape(
        of_facts(lambda rows: audit(rows, {"package wstr(64)": PACKAGE_NAME})),
        "select *, 'Package' from facts()",
    ),
    "sort": Shape(of_facts(lambda rows: batch.sort(rows, "code")), "from facts() order by code", 10_000_000),
    "text-sort": Shape(
        of_facts(lambda rows: batch.sort(rows, "name")), "from facts() order by name", 10_000_000
    ),
    "spilling-sort": Shape(
        of_facts(lambda rows: batch.sort(rows, "code")), "from facts() order by code", 10_000_000,
        memory="200M",
    ),
    "many-groups": Shape(
        of_facts(lambda rows: batch.aggregate(rows, "code", {"n ui8": "count_all", "total i8": "sum shop"})),
        "select code, count(*), sum(shop) from facts() group by code", 10_000_000,
    ),
    "count-distinct": Shape(
        of_facts(lambda rows: batch.aggregate(rows, "shop", {"names ui4": "count_distinct name"})),
        "select shop, count(distinct name) from facts() group by shop", 10_000_000,
    ),
    "merge": Shape(
        of_facts(lambda rows: batch.merge(by_id(rows), by_id(facts(rows.component.flow)))),
        "from facts() union all from facts() order by id",
    ),
    "merge-join": Shape(
        one_flow(lambda flow: batch.merge_join(by_id(facts(flow)), by_id(names(flow)), "left")),
        "from facts() as f left join names() as n on f.id = n.id", 10_000_000,
    ),
    "text-lookup": Shape(
        one_flow(text_lookup), "select f.*, n.id from facts() as f join names() as n using (name)", 10_000_000
    ),
    "table-lookup": table_lookup(5_000_000),
    "partial-cache-lookup": table_lookup(5_000_000, CacheType=PARTIAL_CACHE),
    "uncached-lookup": table_lookup(1_000_000, CacheType=NO_CACHE),
    "pivot": Shape(
        of_facts(lambda rows: batch.pivot(
            derive(rows, {"pair i4": "[id] / 2", "side i4": "[id] % 2"}), "pair", "side",
            {"even": ("0", "code"), "odd": ("1", "code")},
        )),
        "pivot (select id // 2 as pair, id % 2 as side, code from facts()) "
        "on side in (0, 1) using first(code)",
    ),
    "unpivot": Shape(
        of_facts(
            lambda rows: batch.unpivot(rows, "id", "key wstr(4)", {n: (n, "n") for n in ("code", "shop")})
        ),
        "unpivot (select id, code, shop from facts()) on code, shop",
    ),
    "row-sampling": Shape(
        of_facts(lambda rows: batch.row_sampling(rows, 500, 1)[0]), "from facts() using sample 500 rows",
        only_counts=True,
    ),
    "percentage-sampling": Shape(
        of_facts(lambda rows: union_all(*batch.percentage_sampling(rows, 30, 1))), "from facts()"
    ),
    "distributor": Shape(of_facts(lambda rows: union_all(*batch.distributor(rows, 3))), "from facts()"),
    "export-column": Shape(
        one_flow(lambda flow: batch.export_column(paths(flow), "path", "name")),
        "from 'paths.csv'", 10_000, False, make=make_paths("ours-"),
    ),
    "import-column": Shape(
        one_flow(lambda flow: batch.import_column(paths(flow), "path", "contents text")),
        "select 'C:\\Data\\' || replace(filename, '/', '\\'), content, content from read_text('files/*')",
        10_000, make=make_paths("files\\"), finish=write_files,
    ),
    "table-destination": Shape(load_facts, "from facts()", same_job=False, tables=FACTS_TABLE),
    "table-source": Shape(
        one_flow(lambda flow: database_source(
            flow, flow.package.sql_server(), "SELECT * FROM Facts WHERE shop >= 0", FACT_COLUMNS
        )),
        "from facts()", same_job=False, tables=FACTS_TABLE, before=load_facts,
    ),
    "command": Shape(
        on_database(lambda rows, database: database_command(
            rows, database, "UPDATE Shops SET name = ? WHERE shop = ?", "name, shop"
        )),
        "from facts()", 1_000_000, False, tables=SHOPS_TABLE,
    ),
    "dimension": Shape(
        on_database(lambda rows, database: dimension(
            rows, database, "SELECT shop, name FROM Shops", {"shop": KEY, "name": CHANGING},
            UpdateChangingAttributeHistory=True,
        )[3]),
        "from facts()", 1_000_000, False, tables=SHOPS_TABLE,
    ),
    "script-transform": Shape(
        of_facts(lambda rows: script_transform(rows, "label wstr(30)", """
            public override void Input0_ProcessInputRow(Input0Buffer Row) {
              Row.label = Row.name.Substring(5).TrimStart('0') + "/" + (Row.code % 7).ToString();
            }""")),
        "select *, ltrim(name[6:], '0') || '/' || code % 7 from facts()",
    ),
    "script-source": Shape(
        one_flow(numbers_from_script), "from range({rows})",
        make="copy (select {rows}) to 'size.csv' (header false)",
    ),
}
