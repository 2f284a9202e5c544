"""Prints the nanoseconds of a DAG run on all days from nothing, and of one to which only the last day is new.

Usage, from the root of the checkout: python -m internal.dev.bench.partitions FOLDER
"""

import sys
import time
from pathlib import Path
from typing import Any

import duckdb

from examples.pipeline.run_dags import divert_output, load_dags, outcomes, run

DAYS, ROWS = 365, 10_000_000


def write_day(folder: Path, day: int) -> None:
    duckdb.execute(
        f"COPY (SELECT TIMESTAMP '2025-01-01' + to_days({day}) + to_seconds(i % 86400) AS placed, 'shop ' || hash(i, 1) % 100 AS shop,"
        " hash(i, 2) % 1000000 AS customer, if(hash(i, 3) % 10 = 0, 'refunded', 'paid') AS status, hash(i, 4) % 50000 / 100 AS amount"
        f" FROM range({day * ROWS // DAYS}, {(day + 1) * ROWS // DAYS}) AS t(i)) TO ?",
        [str(folder / "orders" / f"{day:03}.csv")],
    )


def timed_run(dag: Any, expected: int) -> int:
    start = time.perf_counter_ns()
    dag_run = run(dag)
    elapsed = time.perf_counter_ns() - start
    computed = [outcome["computed"] for outcome in outcomes(dag, dag_run).values()]
    if computed != [expected] * len(dag.tasks):
        raise RuntimeError(f"the tasks computed {computed} partitions, and not {expected} each")
    return elapsed


def final_table(database: Path) -> list[Any]:
    with duckdb.connect(database) as connection:
        return connection.execute("SELECT * FROM daily_sales ORDER BY ALL").fetchall()


def main(folder: Path) -> None:
    database = folder / "warehouse.duckdb"
    (folder / "orders").mkdir()
    for day in range(DAYS - 1):
        write_day(folder, day)
    out = divert_output(folder / "airflow.log")
    dag = load_dags(folder)["bench__sales"]
    timed_run(dag, DAYS - 1)

    write_day(folder, DAYS - 1)
    one_day = timed_run(dag, 1)
    incremental = final_table(database)

    database.unlink()
    full = timed_run(dag, DAYS)
    if final_table(database) != incremental:
        raise RuntimeError("the two runs give different tables")
    print(full, one_day, file=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
