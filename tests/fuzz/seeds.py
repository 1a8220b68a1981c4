"""seeds.py LEFT_BY_TESTS OUT: writes each fuzz target's first inputs to OUT/TARGET.

They come from the project alone: the examples, the files that a run of the tests left, and the
strings in the tests' own source.
"""

import ast
import hashlib
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fuzz import readers
from support import script_cases

ROOT = Path(__file__).resolve().parents[2]
LARGEST = 60_000
SQL = re.compile(r"\s*(select|insert|update|delete|merge|create|alter|declare|exec|with|begin|if)\b", re.I)


def files(folders: list[Path], *suffixes: str) -> Iterator[bytes]:
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() in suffixes and path.is_file() and path.stat().st_size <= LARGEST:
                yield path.read_bytes()


def python_strings(pattern: str) -> Iterator[str]:
    for path in sorted(ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def c_strings(pattern: str) -> Iterator[str]:
    for path in sorted(ROOT.glob(pattern)):
        for literal in re.findall(r'"((?:[^"\\\n]|\\.)*)"', path.read_text()):
            yield re.sub(r'\\(["\\])', r"\1", literal)


def flat_files(folders: list[Path]) -> Iterator[bytes]:
    """Each ends in the four bytes that choose a layout."""
    values = [text for text in c_strings("tests/unit/convert_test.c") if len(text) < 40]
    tables = [f'id,name,qty\r\n"{value}","{value}","{value}"\r\n'.encode() for value in values]
    texts = [text.encode() for text in python_strings("tests/flat/*.py") if "\n" in text]
    for content in [*(data[:2000] for data in files(folders, ".csv", ".txt")), *texts, *tables]:
        yield content + bytes(4)
        yield content + hashlib.sha256(content).digest()[:4]


def workbooks(folders: list[Path]) -> Iterator[bytes]:
    """As they are, and unzipped as the target takes them."""
    for content in files(folders, ".xls", ".xlsx"):
        yield content
        with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(io.BytesIO(content)) as book:
            entries = (b"\f%s\n%s" % (name.encode(), book.read(name)) for name in book.namelist())
            yield b"".join(entries)[:LARGEST]


def statements(pattern: str) -> list[bytes]:
    return [text.encode() for text in python_strings(pattern) if SQL.match(text)]


def scripts() -> Iterator[bytes]:
    for path in script_cases.FILES:
        for case in script_cases.read_cases(path):
            yield script_cases.source_of(path.suffix, [case]).encode()


def seeds(folders: list[Path]) -> dict[str, list[bytes]]:
    return {
        "package": list(files(folders, ".dtsx", ".ispac")),
        "expression": [text.encode() for text in c_strings("tests/unit/expr_test.c")],
        "flat": list(flat_files(folders)),
        "script": list(scripts()),
        "stored": list(readers.stored_files()),
        "tsql": [*statements("tests/**/*.py"), *files(folders, ".sql")],
        "workbook": list(workbooks(folders)),
        "workbook_sql": statements("tests/workbooks/*.py"),
        "xml": [*readers.documents(), *files(folders, ".xml")],
    }


def main() -> None:
    left_by_tests, out = map(Path, sys.argv[1:])
    for target, contents in seeds([ROOT / "examples", ROOT / "tests", left_by_tests]).items():
        (out / target).mkdir(parents=True, exist_ok=True)
        for content in contents:
            (out / target / hashlib.sha1(content).hexdigest()).write_bytes(content)
    readers.write_packages(out)


if __name__ == "__main__":
    main()
