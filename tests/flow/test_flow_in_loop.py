"""A data flow in a loop follows whatever changes between its turns."""

from support.control import foreach_item
from support.database import database_source, execute_sql
from support.flat import FlatFile, flat_destination, read_csv, write_csv
from support.flow import Flow
from support.package import Package


def test_properties_that_follow_a_variable(work):
    package = Package()
    mark = package.variable("Mark", "")
    package.variable("Header", "", expression='@Mark == "|" ? "" : "# "')
    flow = Flow(foreach_item(package, "Each", [mark], [["'"], ["'"], ["|"], ["'"]]))
    rows = read_csv(flow, "in.csv", "id i4")
    file = FlatFile(package, "out.csv", "id i4", header=False).expression("TextQualifier", "@Mark")
    destination = flat_destination(rows, file, Overwrite=False)
    flow.task.expression(f"[{destination.name}].[Header]", "@Header")
    work.write("in.csv", "id\n1\n")
    work.run(package)
    assert work.lines("out.csv") == ["# '1'", "# '1'", "|1|", "# '1'"]


def test_a_property_that_follows_the_clock(work):
    package = Package()
    loop = foreach_item(package, "Each", [], [[1], [2]])
    flow = Flow(loop)
    destination = write_csv(read_csv(flow, "in.csv", "id i4"), "out.csv", Overwrite=False)
    flow.task.expression(f"[{destination.name}].[Header]", "(DT_WSTR, 30)GETDATE()")
    loop.chain(flow.task, execute_sql(loop, package.sql_server(), "WAITFOR DELAY '00:00:00.01'"))
    work.sql("SELECT 1")
    work.write("in.csv", "id\n1\n")
    work.run(package)
    first, second = work.lines("out.csv")
    assert first < second


def test_a_result_whose_columns_change_places(work):
    package = Package()
    query = package.variable("Query", "")
    queries = [["SELECT 1 AS id, N'a' AS name"], ["SELECT N'b' AS name, '2' AS id"]] * 2
    flow = Flow(foreach_item(package, "Each", [query], queries))
    rows = database_source(
        flow, package.sql_server(), "SELECT 1", "id i4, name wstr(1)", AccessMode=3,
        SqlCommandVariable="User::Query",
    )
    write_csv(rows, "out.csv", Overwrite=False)
    work.sql("SELECT 1")
    work.run(package)
    assert work.lines("out.csv") == ["1,a", "2,b"] * 2
