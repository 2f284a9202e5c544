"""The team's two wrappers of EMR: a function that starts a cluster, and an operator that runs a job."""

import shlex
from typing import Any

import boto3
from airflow.sdk import BaseOperator


def cluster_request(name: str, workers: int) -> dict[str, Any]:
    return {
        "Name": f"acme-{name}",
        "ReleaseLabel": "emr-7.2.0",
        "Instances": {
            "MasterInstanceType": "m5.xlarge",
            "SlaveInstanceType": "m5.2xlarge",
            "InstanceCount": workers + 1,
            "KeepJobFlowAliveWhenNoSteps": True,
        },
    }


def start_cluster(name: str, workers: int = 2, region: str = "eu-west-1") -> str:
    emr = boto3.client("emr", region_name=region)
    return str(emr.run_job_flow(**cluster_request(name, workers))["JobFlowId"])


class SparkJob(BaseOperator):
    template_fields = ("cluster", "options")
    code = "s3://acme-code/jobs"

    def __init__(
        self,
        cluster: Any,
        job: str,
        options: str = "",
        conf: dict[str, str] | None = None,
        memory: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.cluster = cluster
        self.script = f"{self.code}/{job}.py"
        self.options = options
        self.conf = {"spark.sql.session.timeZone": "UTC", **(conf or {})}
        self.memory = memory

    def execute(self, context: Any) -> None:
        args = ["spark-submit"]
        if self.memory:
            args += ["--executor-memory", self.memory]
        for key, value in self.conf.items():
            args += ["--conf", f"{key}={value}"]
        args += [self.script, *shlex.split(self.options)]
        step = {
            "Name": self.task_id,
            "ActionOnFailure": "CONTINUE",
            "HadoopJarStep": {"Jar": "command-runner.jar", "Args": args},
        }
        emr = boto3.client("emr")
        added = emr.add_job_flow_steps(JobFlowId=self.cluster, Steps=[step])
        emr.get_waiter("step_complete").wait(ClusterId=self.cluster, StepId=added["StepIds"][0])
