"""A run that fails or is killed leaves no file half written."""

import os
import resource
import subprocess
import time

import pytest

from support.flat import FlatFile, flat_destination, flat_source, read_csv, write_csv
from support.flow import Flow
from support.package import Package
from support.restart import AS_A_USER, read_only
from support.runner import call
from support.transforms import multicast

MANY = "".join(f"{number},some text\r\n" for number in range(60000))


def both_ways():
    package = Package()
    left, right = multicast(read_csv(Flow(package), "in.csv", "id i4, text wstr(9)"))
    write_csv(left, "replaced.csv", name="Replace")
    write_csv(right, "appended.csv", name="Append", Overwrite=False)
    return package


def files(work):
    return {path.name: path.read_bytes() for path in work.data.iterdir() if path.name != "in.csv"}


@pytest.fixture
def before(work):
    """The files after one good run."""
    work.write("in.csv", "id,text\n1,old\n")
    work.run(both_ways())
    assert files(work) == {"replaced.csv": b"1,old\r\n", "appended.csv": b"1,old\r\n"}
    return files(work)


def test_a_failed_flow_changes_no_file(work, before):
    work.write("in.csv", f"id,text\n{MANY}bad,row\n")
    work.run(both_ways(), code=1)
    assert files(work) == before
    for name in before:
        (work.data / name).unlink()
    work.run(both_ways(), code=1)
    assert files(work) == {}


def test_a_write_that_fails_stops_the_run_with_the_cause(work, before):
    work.write("in.csv", f"id,text\n{MANY}")
    error = work.run(
        both_ways(), code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300000, 300000))
    ).stderr
    assert "cannot write C:\\Data\\" in error and "File too large" in error
    assert files(work) == before
    assert "No space left" in work.run(both_ways(), "--conn", "replaced csv=/dev/full", code=1).stderr
    assert "create its folder" in work.run(both_ways(), "--conn", "replaced csv=no/such.csv", code=1).stderr
    assert files(work) == before


def test_a_read_only_folder_stops_the_run_with_the_cause(work, before):
    work.write("in.csv", "id,text\n2,new\n")
    with read_only(work.data):
        error = call(*AS_A_USER, *work.command(both_ways()), *work.options(), cwd=work.folder, code=1).stderr
    assert "replaced.csv): Permission denied" in error and "its folder must be writable" in error
    assert files(work) == before


def test_an_append_that_fails_as_the_run_ends_is_taken_back(work, before):
    work.write("in.csv", f"id,text\n{MANY}")
    limit = (len(MANY) + 2,) * 2
    error = work.run(both_ways(), code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "appended.csv): File too large" in error.stderr
    assert files(work) == {**before, "replaced.csv": MANY.encode()}


def kill_while_writing(work):
    (work.data / "in.csv").unlink()
    os.mkfifo(work.data / "in.csv")
    with subprocess.Popen([*work.command(both_ways()), *work.options()], cwd=work.folder) as run:
        with open(work.data / "in.csv", "w") as pipe:
            pipe.write(f"id,text\n{MANY * 3}")
            deadline = time.monotonic() + 60
            while (work.data / "appended.csv").stat().st_size < 100:
                assert time.monotonic() < deadline
                time.sleep(0.01)
            pipe.flush()
            run.kill()
            run.wait()
    (work.data / "in.csv").unlink()
    work.write("in.csv", "id,text\n2,new\n")


def test_the_next_run_undoes_a_killed_one(work, before):
    kill_while_writing(work)
    assert work.lines("replaced.csv") == ["1,old"]
    work.run(both_ways())
    assert files(work) == {"replaced.csv": b"2,new\r\n", "appended.csv": b"1,old\r\n2,new\r\n"}


def test_what_another_program_added_after_a_kill_stays(work, before):
    kill_while_writing(work)
    with open(work.data / "appended.csv", "a") as file:
        file.write("theirs\r\n" * 100000)
    work.run(both_ways())
    assert work.lines("appended.csv")[-2:] == ["theirs", "2,new"]


def test_a_file_that_was_edited_after_a_kill_is_not_cut(work, before):
    kill_while_writing(work)
    os.utime(work.write("appended.csv", "0,edited by hand\r\n"), (time.time() + 60,) * 2)
    work.run(both_ways())
    assert work.lines("appended.csv") == ["0,edited by hand", "2,new"]


def test_runs_at_once_take_turns(work):
    work.write("in.csv", f"id,text\n{MANY}")
    command = [*work.command(both_ways()), *work.options()]
    runs = [subprocess.Popen(command, cwd=work.folder) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert files(work) == {"replaced.csv": MANY.encode(), "appended.csv": MANY.encode() * 3}


def test_a_replacement_keeps_permissions_and_links(work, before):
    real = (work.data / "replaced.csv").rename(work.folder / "real.csv")
    real.chmod(0o640)
    (work.data / "replaced.csv").symlink_to(real)
    work.write("in.csv", "id,text\n2,new\n")
    work.run(both_ways())
    assert (work.data / "replaced.csv").is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"2,new\r\n", 0o640)


def test_standard_output_can_be_the_file(work, before):
    assert work.run(both_ways(), "--conn", "replaced csv=/dev/stdout").stdout == "1,old\n"


def test_later_tasks_see_what_earlier_ones_appended(work):
    package = Package()
    source, log = (FlatFile(package, name, "id i4", header=False) for name in ("in.csv", "log.csv"))
    flows = [Flow(package, f"Flow {index}") for index in range(5)]
    for index in (0, 1, 4):
        flat_destination(flat_source(flows[index], source), log, Overwrite=False)
    write_csv(flat_source(flows[2], log), "seen.csv")
    flat_destination(flat_source(flows[3], source), log)
    package.chain(*(flow.task for flow in flows))
    work.write("in.csv", "1\n")
    work.write("log.csv", "0\r\n")
    work.run(package)
    assert files(work) == {"seen.csv": b"0\r\n1\r\n1\r\n", "log.csv": b"1\r\n1\r\n"}
