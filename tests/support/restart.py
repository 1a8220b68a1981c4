"""Data and checks for runs that are stopped, over the packages of examples/load-once."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.runner import ROOT, Workspace

EXAMPLE = ROOT / "examples/load-once"
KILL = 'sh -c "kill -9 $PPID"'
# Goes before a command, so that permissions bind root too.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []


def lay_out_imports(work: Workspace, files: int, rows: int = 3) -> list[str]:
    """Makes the tables and the input files; returns the names that a whole load gives, in order."""
    work.sql((EXAMPLE / "schema.sql").read_text())
    names = [[f"{file:04}-{row:06}" for row in range(rows)] for file in range(files)]
    for file, own in enumerate(names):
        work.write(f"{file:04}.txt", "".join(f"1,{name},1\r\n" for name in own))
    return [name for own in names for name in own]


def loaded_names(work: Workspace) -> list[str]:
    assert work.query("PRAGMA integrity_check") == [("ok",)]
    return [name for name, in work.query("SELECT Name FROM SimpleData ORDER BY 1")]


@contextmanager
def read_only(path: Path) -> Iterator[None]:
    mode = path.stat().st_mode
    path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        path.chmod(mode)


def hidden_files(folder: Path) -> list[Path]:
    return list(folder.rglob(".dtsx-*"))
