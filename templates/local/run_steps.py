"""Runs steps on the worker when only the run tells them. It follows local.go, command.go and paths.go."""

import re
import shlex
from typing import Any

from internal.runner.arguments import (
    DEPLOY_MODE,
    capped,
    files_of,
    given,
    merged,
    pairs,
    take_sizing,
)
from internal.runner.host import Host, disk_path, scheme_of
from internal.runner.shown import shown_path
from internal.runner.steps import run_queue
from internal.runner.values import CannotRun

WORKER = Host("fs")
# Spark brings Hadoop's file system shell, but no command and no core-site.xml for it.
DEFINE_FS = (
    "echo '<configuration/>' >core-site.xml\n"
    'export HADOOP_CONF_DIR="${HADOOP_CONF_DIR:-$PWD}"\n'
    'fs() { spark-class org.apache.hadoop.fs.FsShell "$@"; }\n'
)


def check_paths(job: dict, folders: list[str]) -> None:
    """Refuse what needs the cluster's HDFS, unless the configuration names its folder."""
    words, files = job.get("FS", []), []
    deletes = bool(words) and (words[0].startswith("-rm") or words[0] == "-mv")
    if app := job.get("Spark"):
        words, files = app["Args"], files_of(app)
    elif copy := job.get("Copy"):
        words, deletes = [copy["From"], copy["To"]], copy.get("Move")
    elif "Script" in job.get("Shell", {}):
        files = [job["Shell"]["Script"]]
    for path in [re.sub(r"^[^=/]*=", "", word) for word in words] + files:
        if (path + "/").startswith(tuple(folders)):
            continue
        if path.lower().startswith("hdfs:"):
            raise CannotRun(
                f"it needs {shown_path(path)} in the cluster's HDFS, which local Spark lacks"
            )
        if deletes and path.startswith("/"):
            raise CannotRun(
                f"without HDFS, it would delete {shown_path(path)} from Airflow's worker"
            )
    if not app and len(words) > 1 and not scheme_of(words[-1]) and words[-1][:1] != "/":
        raise CannotRun("its last path is relative, and there is no home folder in HDFS")


def is_plain(location: str) -> bool:
    """Tell whether a location is on the worker's disk, and none of Hadoop's globs."""
    return location.startswith(("file:", "/")) and not re.search(r"[*?\[{]", location)


def plain_copy(copy: dict) -> dict:
    script = 'mkdir -p "$(dirname "$TO")" && cp "$FROM" "$TO"'
    if copy.get("MayBeEmpty"):
        script = 'mkdir -p "$TO" && cp -R "$FROM/." "$TO"'
    elif copy["Tree"]:
        script = 'mkdir -p "$TO" && if test -d "$FROM"; then cp -R "$FROM/." "$TO"; else cp "$FROM" "$TO"; fi'
    elif copy["To"].endswith("/"):
        script = 'mkdir -p "$TO" && cp "$FROM" "$TO"'
    if copy.get("Move"):
        script += ' && rm -r "$FROM"'
    if copy.get("MayBeEmpty"):
        script = f'if test -d "$FROM"; then {script}; fi'
    env = {"FROM": disk_path(copy["From"]), "TO": disk_path(copy["To"])}
    return {"bash_command": script, "env": env, "append_env": True}


def bash_arguments(job: dict) -> dict:
    if "Hadoop" in job:
        raise CannotRun("local Spark has no MapReduce to run a Hadoop jar")
    if "Hive" in job:
        raise CannotRun("local Spark has no Hive")
    if work := job.get("Shell"):
        script = WORKER.shell(work)
        if "Script" not in work:
            return {"bash_command": script}
        if is_plain(work["Script"]):  # an object has no permission to run, so a copy gets it
            install = shlex.join(["install", disk_path(work["Script"]), "script"])
            return {
                "bash_command": f"{install} && {shlex.join(['exec', './script', *work['Args']])}"
            }
    elif copy := job.get("Copy"):
        script = WORKER.copy(copy)
        if is_plain(copy["From"]) and is_plain(copy["To"]):
            return plain_copy(copy)
    else:
        script = WORKER.fs(*job["FS"])
    return {"bash_command": DEFINE_FS + script}


def take_yarn_files(app: dict) -> None:
    """Move the files that YARN hands to an application into its own lists."""
    for field in ("Jars", "PyFiles", "Files", "Archives"):
        listed = app["Conf"].pop("spark.yarn.dist." + field[0].lower() + field[1:], "")
        files = app.setdefault(field, [])
        for name in map(str.strip, listed.split(",")):
            if name and name not in files:
                files.append(name)


def submit_arguments(job: dict, settings: dict) -> dict:
    app, conf, env = job["Spark"], pairs(settings["conf"]), pairs(settings["env"])
    for key, value in app["Conf"].items():
        name = key.removeprefix("spark.yarn.appMasterEnv.")
        if name != key:
            env[name] = value
        elif re.fullmatch(r"spark\.yarn\.(executor|driver)\.memoryOverhead", key):
            conf[key.replace(".yarn", "")] = app["Conf"].get(key.replace(".yarn", ""), value)
        elif key != DEPLOY_MODE and not key.startswith(("spark.yarn.", "spark.shuffle.service.")):
            conf[key] = value
    conf = capped(conf)
    if "spark.eventLog.dir" not in conf:
        conf.pop("spark.eventLog.enabled", None)
    if app.get("Archives"):
        conf["spark.archives"] = ",".join(app["Archives"])
    file = app["File"] or settings["examples_jar"]
    if not file:
        raise CannotRun("Spark's examples need the Variable spark_examples_jar")
    return given(
        application=file,
        java_class=app["Class"],
        application_args=app["Args"],
        name=conf.pop("spark.app.name", job.get("Name", "step")),
        jars=",".join(app.get("Jars", [])) or None,
        py_files=",".join(app.get("PyFiles", [])) or None,
        files=",".join(app.get("Files", [])) or None,
        packages=conf.pop("spark.jars.packages", None),
        **take_sizing(conf),
        conf=conf,
        proxy_user=app.get("ProxyUser"),
        env_vars=env,
        conn_id=settings["conn_id"],
    )


def describe(job: dict, settings: dict) -> tuple[str, dict]:
    """Return the class and the arguments of the operator for a job."""
    if "Spark" in job:
        take_yarn_files(job["Spark"])
    check_paths(job, settings["folders"])
    if "Spark" in job:
        return "SparkSubmitOperator", submit_arguments(job, settings)
    return "BashOperator", bash_arguments(job) | {"skip_on_exit_code": None, "do_xcom_push": False}


def operator(job: dict, settings: dict) -> Any:
    from airflow.providers.apache.spark.operators.spark_submit import (
        SparkSubmitOperator,
    )
    from airflow.providers.standard.operators.bash import BashOperator

    name, arguments = describe(job, settings)
    arguments = merged(arguments, settings["defaults"].get(name, {}))
    if name == "BashOperator":
        return BashOperator(task_id="step", **arguments)
    return SparkSubmitOperator(task_id="step", **arguments)


def run_steps(steps: object, queue: dict, settings: dict, **context: object) -> None:
    """Run EMR's steps on this worker. If one cannot run here, start none."""
    run_queue(steps, queue, context, lambda job: operator(job, settings))
