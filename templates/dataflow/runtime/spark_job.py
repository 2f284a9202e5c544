"""Reads a transform's inputs, calls its function, and writes the DataFrame that it returns."""

import contextlib
import functools
import hashlib
import operator
import os
import sys
from collections.abc import Callable
from typing import Any

from entry import call, load

SQLITE = "jdbc:sqlite:"
POSTGRESQL = "jdbc:postgresql:"
PARTITION = "dm_partition"


def argument(name: str) -> str:
    return next(word for word in sys.argv[1:] if word.startswith(f"--{name}=")).partition("=")[2]


def credential(session: Any, name: str, variable: str) -> str:
    if variable:
        return os.environ[variable]
    characters = session.sparkContext._jsc.hadoopConfiguration().getPassword(name)
    if characters is None:
        raise LookupError(f"no provider in hadoop.security.credential.provider.path has the credential {name}")
    return "".join(characters)


def jdbc_options(place: dict[str, Any], credentials: dict[str, str]) -> dict[str, str]:
    kind, host, port, schema, login, url = (
        argument(place["arguments"] + field) for field in ("conn_type", "host", "port", "schema", "login", "url")
    )
    server = f"{host}:{port}" if port else host
    url = url or {
        "sqlite": SQLITE + host,
        "postgres": f"jdbc:postgresql://{server}/{schema}",
        "mysql": f"jdbc:mysql://{server}/{schema}",
        "mssql": f"jdbc:sqlserver://{server};databaseName={schema}",
    }.get(kind, "")
    if not url:
        raise ValueError(f"give the connection {place['connection']} the extra jdbc_url, without a password in it")
    options = {"url": url, "dbtable": place["table"], "user": login, "password": credentials.get(place["connection"], "")}
    if kind == "sqlite":
        options.update(driver="org.sqlite.JDBC", numPartitions="1")  # it takes one writer at a time
    return {name: value for name, value in options.items() if value}


def ensure_sqlite_table(path: str, table: str) -> None:
    """Spark 4 takes SQLite's word for a missing table as a failure, so it is given one to replace."""
    import sqlite3

    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} (placeholder)")


def column(name: str) -> Any:
    from pyspark.sql import functions

    return functions.col("`" + name.replace("`", "``") + "`")


def read(session: Any, source: dict[str, Any], credentials: dict[str, str]) -> Any:
    from pyspark.sql import functions

    if files := source.get("files"):
        options, path = files.get("options", {}), argument(files["argument"])
        if "glob_argument" in files:
            path = path.rstrip("/") + "/" + argument(files["glob_argument"])
        frame = session.read.format(files["format"]).options(**options).load(path)
        if columns := files.get("columns"):
            if options.get("header") == "false":
                frame = frame.toDF(*(name for name, _ in columns))
            frame = frame.select(*((column(name).cast(kind) if kind else column(name)).alias(name) for name, kind in columns))
    else:
        frame = session.read.format("jdbc").options(**jdbc_options(source, credentials)).load()
    for name, value in source["metadata"]:
        if name == "processed_at":
            frame = frame.withColumn(name, functions.current_timestamp())
        elif name == "partition" and PARTITION in frame.columns:
            frame = frame.withColumn(name, column(PARTITION))
        else:
            frame = frame.withColumn(name, functions.lit(argument("run-id") if name == "run_id" else value))
    return frame.drop(PARTITION)


def filter_value(value: Any) -> Any:
    """A value that holds the run's date comes as an argument."""
    if isinstance(value, list):
        return [filter_value(item) for item in value]
    return argument(value["argument"]) if isinstance(value, dict) else value


def prepare(session: Any, spec: dict[str, Any], credentials: dict[str, str]) -> Any:
    comparisons: dict[str, Callable[[Any, Any], Any]] = {
        "=": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "in": lambda left, right: left.isin(right),
        "not in": lambda left, right: ~left.isin(right),
    }
    frame = functools.reduce(lambda a, b: a.unionByName(b), (read(session, source, credentials) for source in spec["sources"]))
    for name, comparison, value, other in spec["filters"]:
        frame = frame.where(comparisons[comparison](column(name), column(other) if other else filter_value(value)))
    return frame


def computed(frame: Any) -> Any:
    """Spark deletes the old rows before it computes the new ones, which may fail. So they are computed first."""
    frame.persist().count()
    return frame


def write_table(session: Any, frame: Any, options: dict[str, str]) -> None:
    """Builds the table under another name and swaps it in, where one transaction can do that."""
    url, table = options["url"], options["dbtable"]
    if not url.startswith((SQLITE, POSTGRESQL)):
        computed(frame).write.mode("overwrite").format("jdbc").options(**options).save()
        return
    stage = "dm_new_" + hashlib.sha256(table.encode()).hexdigest()[:15]
    swap = [f"DROP TABLE IF EXISTS {table}", f"ALTER TABLE {stage} RENAME TO {table}"]
    if url.startswith(SQLITE):
        ensure_sqlite_table(url.removeprefix(SQLITE), stage)
        swap.insert(0, "PRAGMA legacy_alter_table = ON")  # or a view of the dropped table would stop the renaming
    frame.write.mode("overwrite").format("jdbc").options(**options).option("dbtable", stage).save()
    manager = session.sparkContext._jvm.java.sql.DriverManager
    with contextlib.closing(manager.getConnection(url, options.get("user"), options.get("password"))) as connection:
        connection.setAutoCommit(False)
        for statement in swap:
            connection.createStatement().execute(statement)
        connection.commit()


def main(spec: dict[str, Any], code: str) -> None:
    from pyspark.sql import SparkSession

    output = spec["output"]
    if not output:
        load(code, spec["address"], "__main__")
        return
    function = load(code, spec["address"])
    session = SparkSession.builder.getOrCreate()
    credentials = {name: credential(session, name, variable) for name, variable in spec["credentials"].items()}
    inputs = [(each["alias"], prepare(session, each, credentials)) for each in spec["inputs"]]
    frame = call(function, inputs, spec["parameters"], spark_session=session, spark=session, credentials=credentials)
    if not hasattr(frame, "write"):
        raise TypeError(f"{spec['address']} must return a DataFrame, and returned {frame!r}")
    if files := output.get("files"):
        computed(frame).write.mode("overwrite").format(files["format"]).options(**files.get("options", {})).save(argument(files["argument"]))
    else:
        write_table(session, frame, jdbc_options(output, credentials))
    if "DATABRICKS_RUNTIME_VERSION" not in os.environ:  # there the session is the platform's, and stopping it can hang
        session.stop()
