"""Runs steps on HDInsight when only the run tells them. It follows job.go, livy.go and hdfs.go."""

import re
import shlex
from typing import Any

from internal.runner.arguments import (
    DEPLOY_MODE,
    capped,
    env_on_yarn,
    files_of,
    flagged,
    given,
    merged,
    pairs,
    take_sizing,
)
from internal.runner.host import Host, all_of, disk_path, on_disk
from internal.runner.livy import aim
from internal.runner.steps import map_texts, run_queue

HEAD_NODE = Host(
    "hadoop fs",
    "/usr/hdp/current/spark3-client",
    'test -d {0} || sudo install -d -o "$(id -un)" {0}',
)
OWN_FILES = "File", "Jars", "PyFiles", "Files", "Archives", "Jar", "Script"
DISK = "file:", "/home/", "/mnt/", "/tmp/", "/opt/", "/usr/", "/etc/", "/var/"


def without_hdfs(job: dict, container: str) -> dict:
    """Lead each hdfs:///path into the cluster's container, the default file system."""

    def below(root: str, value: Any) -> Any:
        return map_texts(value, lambda text: re.sub(r"hdfs:(///|/(?!/))", root, text))

    for work in job.values():
        for field in OWN_FILES:  # for these, a mere path would mean the disk
            if isinstance(work, dict) and field in work:
                work[field] = below(container, work[field])
    return below("/", job)


def suits_livy(app: dict, conf: dict[str, str]) -> bool:
    if app["File"] is None or any(map(on_disk, files_of(app))):
        return False
    if conf.get(DEPLOY_MODE) != "cluster":
        # Livy has YARN start the driver on a worker, and YARN rewrites double braces.
        for arg in app["Args"]:
            if arg.split("=", 1)[-1].startswith(DISK) or "{{" in arg or "}}" in arg:
                return False
    refused = {"spark.yarn.jar", "spark.yarn.jars", "spark.yarn.archive"}
    return "" not in conf.values() and refused.isdisjoint(conf)


def livy_arguments(job: dict, conf: dict[str, str], settings: dict) -> dict:
    app = job["Spark"]
    conf = given(**{"spark.app.name": job.get("Name")}) | env_on_yarn(pairs(settings["env"])) | conf
    conf.pop(DEPLOY_MODE, None)
    sizing = take_sizing(conf)
    return given(
        file=app["File"],
        class_name=app["Class"],
        args=app["Args"],
        jars=app.get("Jars"),
        py_files=app.get("PyFiles"),
        files=app.get("Files"),
        archives=app.get("Archives"),
        proxy_user=app["ProxyUser"],
        conf=conf | {"spark.hdinsight.cluster": str(settings["cluster"])},
        **sizing,
        **settings["livy"],
    )


def command_of(job: dict) -> str:
    """Return what the head node runs for a job that is no Spark application."""
    if hadoop := job.get("Hadoop"):
        usual, path = "/usr/lib/hadoop-mapreduce/", disk_path(hadoop["Jar"])
        if path.startswith(usual):
            hadoop["Jar"] = "/usr/hdp/current/hadoop-mapreduce-client/" + path.removeprefix(usual)
        return HEAD_NODE.hadoop(hadoop)
    if hive := job.get("Hive"):
        fetch, source = "", ["-e", hive.get("Query")]
        if "Script" in hive:
            fetch, path = HEAD_NODE.fetch(hive["Script"], "script.hql")
            source = ["-f", path]
        words = ["beeline", "-u", "jdbc:hive2://headnodehost:10001/;transportMode=http"]
        words += flagged("--hivevar", hive["Variables"]) + flagged("--hiveconf", hive["Properties"])
        return all_of(fetch, shlex.join(words + source))
    if "Shell" in job:
        return HEAD_NODE.shell(job["Shell"])
    if "Copy" in job:
        return HEAD_NODE.copy(job["Copy"])
    return HEAD_NODE.fs(*job["FS"])


def describe(job: dict, settings: dict) -> tuple[str, dict]:
    """Return the class and the arguments of the operator for a job."""
    job = without_hdfs(job, settings["container"])
    if app := job.get("Spark"):
        app["ProxyUser"] = app.get("ProxyUser") or settings.get("proxy_user")
        conf = capped(pairs(settings["conf"]) | app["Conf"])
        if suits_livy(app, conf):
            return "LivyOperator", livy_arguments(job, conf, settings)
        command = HEAD_NODE.submit(app, conf, pairs(settings["env"]))
    else:
        command = command_of(job)
    return "SSHOperator", {"command": command} | settings["ssh"]


def operator(job: dict, settings: dict) -> Any:
    name, arguments = describe(job, settings)
    arguments = merged(arguments, settings["defaults"].get(name, {}))
    if name == "SSHOperator":
        from airflow.providers.ssh.operators.ssh import SSHOperator

        return SSHOperator(task_id="step", **arguments)

    from airflow.providers.apache.livy.operators.livy import LivyOperator

    livy = LivyOperator(task_id="step", **arguments)
    aim(livy)
    return livy


def run_steps(steps: object, queue: dict, settings: dict, **context: object) -> None:
    """Run EMR's steps through Livy and SSH. If one cannot run there, start none."""
    run_queue(steps, queue, context, lambda job: operator(job, settings))
