"""Times W1 into PostgreSQL against psql's \\copy: `python3 -m bench.postgresql_load DATA` in tests/.

DATA is the folder that holds orders.csv. psql, `run` and a built executable take turns on one server,
and the best of each counts.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from support.runner import DTSXC, call
from support.servers import Database, PostgreSQL, running

TURNS = 3
ORDERS = """CREATE TABLE orders (
  order_id int PRIMARY KEY, customer_id int NOT NULL, product_id int NOT NULL, order_date date NOT NULL,
  updated_at datetime NOT NULL, quantity int NOT NULL, unit_price numeric(9,2) NOT NULL,
  discount_pct int NOT NULL, status nvarchar(12) NOT NULL, country nvarchar(2) NOT NULL,
  product_name nvarchar(60) NOT NULL, note nvarchar(200) NOT NULL)"""
CONTENTS = "SELECT count(*), sum(hashtext(orders::text)) FROM orders"


def timed(database: Database, command: list[Any]) -> tuple[float, list[list[str]]]:
    database.query("TRUNCATE orders; CHECKPOINT")
    start = time.perf_counter()
    call(*command, timeout=None)
    return time.perf_counter() - start, database.query(CONTENTS)


def main(data: Path) -> None:
    with running(PostgreSQL) as server, tempfile.TemporaryDirectory() as folder:
        database = server.new_database()
        call(DTSXC, "sql", "--server", database.url, input=ORDERS)
        copy = f"\\copy orders FROM '{data / 'orders.csv'}' (FORMAT csv, HEADER, NULL '\\N')"
        package, built = Path(__file__).with_name("w1.dtsx"), Path(folder) / "w1"
        call(DTSXC, "build", package, "-o", built)
        options = ["--map", f"C:\\bench\\data={data}", "--route", f"*={database.url}"]
        commands: dict[str, list[Any]] = {
            "psql": [PostgreSQL.program("psql"), "-Xc", copy, database.url],
            "run": [DTSXC, "run", package, *options],
            "built": [built, *options],
        }
        turns = [{name: timed(database, command) for name, command in commands.items()} for _ in range(TURNS)]
    assert all(turn["psql"][1] == turn["run"][1] == turn["built"][1] for turn in turns), "the tables differ"
    best = (f"{name} {min(turn[name][0] for turn in turns):.3f} s" for name in commands)
    print(f"{turns[0]['psql'][1][0][0]} rows:", ", ".join(best))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
