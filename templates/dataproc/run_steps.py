"""Runs steps on Dataproc when only the run tells them. It follows job.go and pig.go."""

from typing import Any

from internal.runner.arguments import capped, files_of, given, merged, pairs
from internal.runner.host import Host, copies_folder, scheme_of
from internal.runner.steps import run_queue

MASTER = Host("hadoop fs", "/usr/lib/spark")


def pig_job(script: str) -> dict:
    """Return the job that runs a script on the master, by way of Pig's sh."""
    script = script.replace("\r", r"""'"$(printf '\r')"'""")
    for special in "\\'$":
        script = script.replace(special, "\\" + special)
    query = "sh true '&& " + script.replace("\n", r"\n") + "'"
    return {"pig_job": {"query_list": {"queries": [query]}}}


def uri(file: str) -> str:
    """Return where a program's file is. To Dataproc, a mere path lies in HDFS."""
    return "file://" + file if file.startswith("/") else file


def has_no_uri(*files: str) -> bool:
    return any(scheme_of(uri(file)) in ("", "http", "https", "ftp") for file in files)


def main_jar(jar: str, main: object, more: list[str]) -> dict:
    if main is None:
        return given(main_jar_file_uri=uri(jar), jar_file_uris=more)
    return {"main_class": main, "jar_file_uris": [uri(jar), *more]}


def spark_job(app: dict, conf: dict[str, str]) -> dict:
    jars, py_files, files, archives = (
        [uri(file) for file in app.get(field, [])]
        for field in ("Jars", "PyFiles", "Files", "Archives")
    )
    is_r = app["Language"] == "r"
    if app.get("ProxyUser") is not None or jars and is_r or has_no_uri(*files_of(app)):
        return pig_job(MASTER.submit(app, conf, {}))
    if app["File"] and app["Language"] == "jvm" and py_files:
        conf["spark.submit.pyFiles"] = ",".join(py_files)
    rest = given(args=app["Args"], file_uris=files, archive_uris=archives, properties=conf)
    file = uri(app["File"] or "/usr/lib/spark/examples/jars/spark-examples.jar")
    if app["Language"] == "python":
        code = given(main_python_file_uri=file, python_file_uris=py_files, jar_file_uris=jars)
        return {"pyspark_job": code | rest}
    if is_r:
        return {"spark_r_job": {"main_r_file_uri": file} | rest}
    return {"spark_job": main_jar(file, app["Class"], jars) | rest}


def work_of(job: dict, settings: dict) -> dict:
    """Return the field of Dataproc's Job that says what it runs."""
    if app := job.get("Spark"):
        return spark_job(app, capped(pairs(settings["conf"]) | app["Conf"]))
    if hadoop := job.get("Hadoop"):
        if hadoop["Properties"] or has_no_uri(hadoop["Jar"]):
            return pig_job(MASTER.hadoop(hadoop))
        program = main_jar(hadoop["Jar"], hadoop["Class"], [])
        return {"hadoop_job": program | given(args=hadoop["Args"])}
    if hive := job.get("Hive"):
        fields = given(script_variables=hive["Variables"], properties=hive["Properties"])
        if "Script" in hive:
            return {"hive_job": {"query_file_uri": uri(hive["Script"])} | fields}
        return {"hive_job": {"query_list": {"queries": [hive["Query"]]}} | fields}
    if "Shell" in job:
        return pig_job(MASTER.shell(job["Shell"]))
    if copy := job.get("Copy"):
        places = [copy["From"], copy["To"]]
        is_plain = "Pattern" not in copy and not copy.get("Move") and not copy.get("MayBeEmpty")
        if not is_plain or not copies_folder(copy) or "file" in map(scheme_of, places):
            return pig_job(MASTER.copy(copy))
        args = ["-overwrite", *places]
        return {"hadoop_job": {"main_class": "org.apache.hadoop.tools.DistCp", "args": args}}
    return {"hadoop_job": {"main_class": "org.apache.hadoop.fs.FsShell", "args": job["FS"]}}


def describe(job: dict, settings: dict) -> tuple[str, dict]:
    """Return the class and the arguments of the operator for a job."""
    placement = {"placement": {"cluster_name": str(settings["cluster"])}}
    place = {name: str(value) for name, value in settings["place"].items()}
    deferral = {} if "project_id" in place else {"deferrable": False}
    return "DataprocSubmitJobOperator", {"job": placement | work_of(job, settings)} | place | deferral


def operator(job: dict, settings: dict) -> Any:
    from airflow.providers.google.cloud.operators.dataproc import (
        DataprocSubmitJobOperator,
    )

    name, arguments = describe(job, settings)
    arguments = merged(arguments, settings["defaults"].get(name, {}))
    return DataprocSubmitJobOperator(task_id="step", **arguments)


def run_steps(steps: object, queue: dict, settings: dict, **context: object) -> None:
    """Run EMR's steps as Dataproc's jobs. If one cannot run there, start none."""
    run_queue(steps, queue, context, lambda job: operator(job, settings))
