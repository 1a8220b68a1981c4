"""Whatever stops a run of load-once or archive, the next one ends with each file's rows exactly once.

These are short samples. scripts/stress sets THOROUGH, for 500 kills and every single call.
"""

import itertools
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support.control import foreach_file
from support.database import database_destination, execute_sql
from support.flat import FlatFile, flat_source, read_csv, write_csv
from support.flow import Flow
from support.outward import file_system
from support.package import Package
from support.restart import AS_A_USER, EXAMPLE, hidden_files, lay_out_imports, loaded_names, read_only
from support.runner import DTSXC, call

THOROUGH = "THOROUGH" in os.environ
KILLS = 125 if THOROUGH else 3
STRIDES = {"write": 11, "sync": 4, "rename": 2, "allocation": 499}
CLEAR_ERROR = re.compile(r"error\[DTSX|tcc: error: memory full")  # libtcc ends the process itself
packages = pytest.mark.parametrize(
    "package", [EXAMPLE / "package.dtsx", EXAMPLE / "archive.dtsx"], ids=["once", "archive"]
)


class Start:
    """The inputs and the empty database, to go back to."""

    def __init__(self, work, files, rows, journal="DELETE"):
        self.work, self.expected = work, lay_out_imports(work, files, rows)
        work.query(f"PRAGMA journal_mode = {journal}")
        self.inputs = shutil.copytree(work.data, work.folder / "inputs")
        self.database = work.database.read_bytes()

    def restore(self):
        shutil.rmtree(self.work.data)
        for leftover in [*hidden_files(self.work.folder), *self.work.folder.glob("main.db-*")]:
            leftover.unlink()
        shutil.copytree(self.inputs, self.work.data, copy_function=os.link)
        self.work.database.write_bytes(self.database)

    def check(self, package, context):
        assert loaded_names(self.work) == self.expected, context
        if package.name == "archive.dtsx":
            assert not list(self.work.data.glob("*.txt")), context


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    if b"__asan_init" in DTSXC.read_bytes() or b"__tsan_init" in DTSXC.read_bytes():
        pytest.skip("a sanitizer's own malloc cannot be replaced")
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    call("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("faults.c"))
    return library


def faulty_runs(work, package, start, library, kind, action):
    """Yields a run for each call of that kind, until a run makes no more."""
    for number in itertools.count(1, 1 if THOROUGH else STRIDES[kind]):
        start.restore()
        environment = {**os.environ, "LD_PRELOAD": str(library), "FAULT": f"{kind} {number} {action}"}
        done = work.run(package, env=environment, code=None)
        if "INJECTED" not in done.stderr:
            assert number > 1
            print(f"{kind} {action}: fewer than {number} calls")
            return
        yield done, f"{kind} {number}: exit {done.returncode}\n{done.stderr}"


@packages
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_kill_before_each_write_sync_and_rename(work, package, faults, journal):
    start = Start(work, 2, 3, journal)
    for kind in "write", "sync", "rename":
        for turn, (_, context) in enumerate(faulty_runs(work, package, start, faults, kind, "kill")):
            work.run(package, *["--resume"] * (turn % 2))
            start.check(package, context)


def test_resuming_needs_no_control_table(work, faults):
    package = Package()
    loop = foreach_file(package, "Each", package.variable("File", ""), "*.txt")
    file = FlatFile(package, "in.txt", "Id i4, Name str(20), Age i1", header=False)
    flow = Flow(loop)
    rows = flat_source(flow, file.expression("ConnectionString", "@File"))
    database_destination(rows, package.sql_server(), "[SimpleData]", "Name str(20), Age i1")
    copy = package.variable("Copy", "", expression='@File + ".copy"')
    loop.chain(flow.task, file_system(loop, "Tidy", "DeleteFile", copy))
    start = Start(work, 3, 3)
    for name in "0000", "0001":  # deleting these commits in the middle of the loop
        (start.inputs / f"{name}.txt.copy").touch()
    for kind in "write", "sync", "rename":
        for _, context in faulty_runs(work, package, start, faults, kind, "kill"):
            work.run(package, "--resume")
            start.check(package, context)
            assert not list(work.data.glob("*.copy")), context


@packages
@pytest.mark.parametrize(
    "kind, journal", [*((kind, "DELETE") for kind in STRIDES), ("write", "WAL"), ("sync", "WAL")]
)
def test_a_call_that_fails_gives_a_clear_error_or_the_right_result(work, package, faults, kind, journal):
    start = Start(work, 2, 3, journal)
    for done, context in faulty_runs(work, package, start, faults, kind, "fail"):
        if done.returncode:
            assert done.returncode == 1 and CLEAR_ERROR.search(done.stderr), context
            work.run(package, "--resume")
        start.check(package, context)


@pytest.mark.parametrize("next_step", ["delete", "record"])
def test_an_output_is_on_the_disk_before_anything_depends_on_it(work, faults, next_step):
    package = Package()
    flow = Flow(package)
    write_csv(read_csv(flow, "in.csv", "id i4"), "out.csv")
    package.chain(flow.task, (
        file_system(package, "Tidy", "DeleteFile", package.variable("In", "C:\\Data\\in.csv"))
        if next_step == "delete" else execute_sql(package, package.sql_server(), "INSERT Done VALUES (1)")
    ))
    work.sql("CREATE TABLE Done (id int)")
    work.write("in.csv", "id\n1\n")
    done = work.run(package, env={**os.environ, "LD_PRELOAD": str(faults), "FAULT": "sync 1 fail"}, code=1)
    assert "out.csv: Input/output error" in done.stderr
    assert (work.data / "in.csv").exists() and work.query("SELECT * FROM Done") == []


@pytest.mark.parametrize("locked", ["data", "main.db", "."])
def test_what_is_read_only_stops_the_run_with_the_cause(work, locked):
    start, package = Start(work, 2, 3), EXAMPLE / "archive.dtsx"
    command = [*AS_A_USER, *work.command(package), *work.options()]
    with read_only(work.folder / locked):
        error = call(*command, cwd=work.folder, code=1).stderr
    assert "Permission denied" in error or "read-only" in error, error
    work.run(package)
    start.check(package, error)


@packages
def test_kills_at_random_moments(work, package):
    start = Start(work, *((40, 5000) if THOROUGH else (8, 1000)))
    command = [*work.command(package), *work.options(), "--quiet"]
    began = time.monotonic()
    work.run(package)
    whole_run = time.monotonic() - began
    chance, kills = random.Random(1), 0
    while kills < KILLS:
        start.restore()
        for _ in range(3):
            resume = ["--resume"] * chance.randrange(2)
            with subprocess.Popen([*command, *resume], cwd=work.folder, stderr=subprocess.DEVNULL) as process:
                time.sleep(chance.uniform(0, whole_run))
                process.kill()
            assert process.returncode in (0, -9)
            kills += process.returncode == -9
        work.run(package, *["--resume"] * chance.randrange(2))
        start.check(package, f"after {kills} kills")
    print(f"{kills} kills")
