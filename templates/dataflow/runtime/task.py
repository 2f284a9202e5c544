"""The task of a component that runs in a database. It changes its table and its records in one transaction."""

import contextlib
from collections.abc import Callable
from typing import Any

from database import literal, open_database
from ledger import Ledger
from query_task import python_query
from read import read_rows
from result import Outcome
from run import Run
from write import append_rows, replace_rows

from transform import run_transform

# The functions that a DAG holds only if it uses them, by name: read_files, write_files and ibis_query.
Extras = dict[str, Callable[..., Any]]


def execute_component(spec: dict[str, Any], run: Run, conn_type: str, connect: Callable[[], Any], extras: Extras) -> Outcome:
    db = open_database(conn_type, connect, spec["address"])
    with contextlib.closing(db):
        if spec.get("partitioned") and not db.keeps_records:
            raise ValueError(f"{spec['address']} has partitions, which need SQLite, DuckDB or PostgreSQL, and not {conn_type}")
        if "files" in spec and db.kind != "duckdb":
            raise ValueError(f"{spec['address']} has the engine duckdb, and its connection {spec['connection']} is of the type {conn_type}")
        sources = [spec["input"]] if "input" in spec else [source for each in spec.get("inputs", []) for source in each["sources"]]
        db.begin(spec["table"], [source["table"] for source in sources])
        ledger = Ledger(db)
        if spec["kind"] == "read_connector":
            read = extras["read_files"] if "files" in spec else read_rows
            outcome = read(db, run, ledger, spec)
        elif spec["kind"] == "transform":
            load_query = extras["ibis_query"] if spec.get("ibis") else python_query
            outcome = run_transform(db, run, ledger, spec, load_query)
        elif "files" in spec:
            outcome = extras["write_files"](db, run, ledger, spec)
        elif spec["mode"] == "append":
            outcome = append_rows(db, run, ledger, spec)
        else:
            outcome = replace_rows(db, run, ledger, spec)
        db.commit()
    print(f"{spec['address']}: computed {outcome.computed}, removed {outcome.removed}, kept {outcome.kept} partitions")
    if outcome.outdated:
        print(f"{outcome.outdated} of those kept come from an earlier definition. Backfill their dates to compute them again")
    return outcome


def airflow_run(context: dict[str, Any]) -> Run:
    """A run that an asset or a person starts may have no logical date. Its date is then that of its start."""

    def evaluate(code: str) -> str:
        import pendulum

        environment = context["dag"].get_template_env()
        environment.filters["sql_value"] = literal
        date = pendulum.instance(context.get("logical_date") or context["dag_run"].run_after).in_timezone("UTC")
        names = {name: environment.filters[name](date) for name in ("ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz")}
        names.update({name: context.get(name) or date for name in ("logical_date", "data_interval_start", "data_interval_end")})
        return environment.from_string("{{ " + code + " }}").render(names, macros=context["macros"])

    return Run(context["run_id"], evaluate)


def main(spec: dict[str, Any], context: dict[str, Any], extras: Extras) -> dict[str, int]:
    from airflow.providers.common.compat.sdk import BaseHook

    connection = BaseHook.get_connection(spec["connection"])
    return execute_component(spec, airflow_run(context), connection.conn_type, connection.get_hook().get_conn, extras)._asdict()
