"""A loop's queries are run ahead of their turns, which never changes what they give."""

import pytest

from support.control import assign, foreach_row
from support.database import database_source, execute_sql
from support.flat import write_csv
from support.flow import Flow
from support.package import Package

COUNT = 3000
IDS = range(1, COUNT + 1)
USUAL = "SELECT id, note FROM Lines WHERE owner = ? ORDER BY id"


def nested_loop():
    """In the turn that `At` names, `Meanwhile` is run and the parameter moves on by `Shift`."""
    package = Package()
    database, ids, id = package.sql_server(), package.variable("Ids"), package.variable("Id", 0)
    for name, value in {"Query": USUAL, "Meanwhile": "SELECT 1", "At": 0, "Shift": 0}.items():
        package.variable(name, value)
    loop = foreach_row(package, "Each", [id], ids)
    package.chain(execute_sql(package, database, "SELECT id FROM Owners ORDER BY id", rowset=ids), loop)
    change = execute_sql(loop, database, "User::Meanwhile", name="Change", SqlStmtSourceType="Variable")
    change.expression("Disable", "@Id != @At")
    shift = assign(loop, "Shift", "@Id = @Id + (@Id == @At ? @Shift : 0)")
    flow = Flow(loop)
    rows = database_source(
        flow, database, "SELECT 1", "id i4, note wstr(40)", parameters=[id], AccessMode=3,
        SqlCommandVariable="User::Query",
    )
    write_csv(rows, "out.csv", Overwrite=False)
    loop.chain(change, shift, flow.task)
    return package


@pytest.fixture
def run(work):
    """Owner n has n % 4 lines."""
    work.sql(
        "CREATE TABLE Owners (id int PRIMARY KEY); CREATE SEQUENCE Numbers AS int START WITH 1;"
        "CREATE TABLE Lines (id int PRIMARY KEY, owner int INDEX ByOwner, note nvarchar(40));"
        f"INSERT Owners SELECT value FROM GENERATE_SERIES(1, {COUNT});"
        "INSERT Lines SELECT id * 4 + value, id, CONCAT(N'é', id) FROM Owners, GENERATE_SERIES(0, 2)"
        " WHERE value < id % 4"
    )

    def run(code=0, **variables):
        settings = [word for name, value in variables.items() for word in ("--set", f"User::{name}={value}")]
        return work.run(nested_loop(), "--threads", 2, *settings, code=code).stderr

    return run


def lines(owners, note=lambda owner: f"é{owner}"):
    return [f"{owner * 4 + line},{note(owner)}" for owner in owners for line in range(owner % 4)]


def test_each_turn_gets_its_own_rows(work, run):
    run()
    assert work.lines("out.csv") == lines(IDS)


def test_a_change_is_seen_from_its_turn_on(work, run):
    run(At=1501, Meanwhile="UPDATE Lines SET note = 'new'")
    assert work.lines("out.csv") == lines(IDS, lambda owner: "new" if owner >= 1501 else f"é{owner}")


def test_a_parameter_that_a_task_changes(work, run):
    run(At=1501, Shift=2)
    assert work.lines("out.csv") == lines(1503 if owner == 1501 else owner for owner in IDS)


def test_a_query_fails_in_its_own_turn(work, run):
    error = run(Query=USUAL.replace("id,", "id + 0 / (owner - 1501) AS id,", 1), code=1)
    assert "ivide by zero" in error
    assert work.lines("out.csv") == lines(range(1, 1501))


def test_a_query_with_an_effect_runs_once_for_each_turn(work, run):
    run(Query="SELECT NEXT VALUE FOR Numbers AS id, N'' AS note WHERE ? % 100 <> 0")
    assert work.lines("out.csv") == [f"{number}," for number in range(1, COUNT - COUNT // 100 + 1)]


def test_one_answer_that_is_too_large_to_keep(work, run):
    work.sql("INSERT Lines SELECT 100000 + value, 1500, 'many' FROM GENERATE_SERIES(1, 40000)")
    run()
    many = [f"{100000 + number},many" for number in range(1, 40001)]
    assert work.lines("out.csv") == lines(range(1, 1501)) + many + lines(range(1501, COUNT + 1))
