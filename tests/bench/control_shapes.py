"""The shapes of bench.wide that time control flow. Each counts its turns in the variable Count."""

from collections.abc import Callable
from typing import Any

from bench.component_shapes import write_files
from bench.shape import Shape, facts
from support import control
from support.database import execute_sql, recordset_destination
from support.flat import read_csv, write_csv
from support.flow import Flow
from support.package import Connection, Executable, Package
from support.script import script_task
from support.transforms import derive

FIXED_COUNT = 500
TABLES = "\n".join(f"CREATE TABLE T{n} (id int)" for n in range(FIXED_COUNT))
SIZE = 'int.Parse(File.ReadAllLines(@"C:\\Data\\size.csv")[1])'


def add_one(parent: Executable, name: str = "Add") -> Executable:
    return control.assign(parent, name, "@Count = @Count + 1")


def counting(
    tasks: Callable[[Package], list[Executable]], rows: int = 0, make: str = "", **more: Any
) -> Shape:
    """The last of the tasks is a loop, or does the counting itself. Without `rows` the size is fixed."""

    def build(package: Package) -> None:
        package.variable("Count", 0)
        chain, report = tasks(package), Flow(package, "Report")
        if isinstance(chain[-1], control.Foreach):
            add_one(chain[-1])
        counted = derive(read_csv(report, "size.csv", "size i4"), {"count i4": "@Count"})
        write_csv(counted, "ours.csv", "count")
        package.chain(*chain, report.task)

    return Shape(
        build, f"select {'{rows}' if rows else FIXED_COUNT}", rows or FIXED_COUNT, False,
        make=f"copy (select {{rows}} as size) to 'size.csv'; {make}", **more,
    )


def for_loop(package: Package, body: Callable[[Executable], object] = add_one) -> list[Executable]:
    package.variable("Turn", 0)
    package.variable("Size", 0)
    size = script_task(package, f'Dts.Variables["Size"].Value = {SIZE};', writes="User::Size")
    loop = control.for_loop(package, "Each", "@Turn = 0", "@Turn < @Size", "@Turn = @Turn + 1")
    body(loop)
    return [size, loop]


def sql_in_loop(package: Package) -> list[Executable]:
    total, database = package.variable("Total", 0), package.sql_server()
    return [
        *for_loop(package, lambda loop: execute_sql(
            loop, database, "SELECT ? + 1", parameters=[total], row={0: total}
        )),
        control.assign(package, "Copy", "@Count = @Total"),
    ]


def each_row(package: Package) -> list[Executable]:
    fill, rows = Flow(package, "Fill"), package.variable("Rows")
    recordset_destination(facts(fill), rows)
    return [fill.task, control.foreach_row(package, "Each", [package.variable("Id", 0)], rows)]


def each_element(package: Package) -> list[Executable]:
    numbers = package.variable("Numbers")
    fill = script_task(package, f"""
        var numbers = new List<int>();
        for (int i = {SIZE}; i > 0; i--) numbers.Add(i);
        Dts.Variables["Numbers"].Value = numbers;""", writes="User::Numbers")
    return [fill, control.foreach_element(package, "Each", [package.variable("Id", 0)], numbers)]


def each_node(package: Package) -> list[Executable]:
    document = package.connection("Document", "FILE", "C:\\Data\\in.xml")
    return [control.foreach_node(package, "Each", [package.variable("Name", "")], document, "/all/name")]


def read_in_script(package: Package) -> list[Executable]:
    return [script_task(package, """
        int count = -1;
        foreach (string line in File.ReadLines(@"C:\\Data\\facts.csv"))
          if (line.Split(',').Length == 4) count++;
        Dts.Variables["Count"].Value = count;""", writes="User::Count")]


def managed(package: Package) -> Connection:
    return package.connection("Managed", "ADO.NET:SQL", "Data Source=.;Initial Catalog=Main;")


def each(enumerate: Callable[..., Executable], *arguments: Any) -> Callable[[Package], list[Executable]]:
    """The arguments follow the loop's variable; one that is a function makes a connection."""

    def tasks(package: Package) -> list[Executable]:
        name = package.variable("Name", "")
        takes_one = enumerate in (control.foreach_file, control.foreach_server_object)
        rest = [argument(package) if callable(argument) else argument for argument in arguments]
        return [enumerate(package, "Each", name if takes_one else [name], *rest)]

    return tasks


SHAPES = {
    "for-loop": counting(for_loop, 1_000_000),
    "500-tasks": counting(lambda package: [add_one(package, f"Add {n}") for n in range(FIXED_COUNT)]),
    "sql-in-loop": counting(sql_in_loop, 200_000, tables="SELECT 1"),
    "script-task": counting(read_in_script, 1_000_000),
    "each-file": counting(each(control.foreach_file, "*", "C:\\Data\\files"), 20_000, finish=write_files),
    "each-item": counting(each(control.foreach_item, [[f"Item {n}"] for n in range(FIXED_COUNT)])),
    "each-row": counting(each_row, 1_000_000),
    "each-element": counting(each_element, 1_000_000),
    "each-node": counting(
        each_node, 200_000,
        "copy (select '<name>' || name || '</name>' from facts()) to 'in.xml' "
        "(header false, prefix '<all>', suffix '</all>')",
    ),
    "each-schema-row": counting(each(control.foreach_schema_row, managed, "Tables"), tables=TABLES),
    "each-server-object": counting(
        each(control.foreach_server_object, Package.sql_server, "Tables", "Database[@Name='Main']/"),
        tables=TABLES,
    ),
}
