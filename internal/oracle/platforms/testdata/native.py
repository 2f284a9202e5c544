"""Native rendering reads steps that are text as a whole, and those in a list string by string."""

import json
import os

from airflow import DAG
from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator
from airflow.sdk import literal


def steps(*args):
    step = {"Jar": "command-runner.jar", "Args": ["spark-submit", "s3://lake/job.py", *args]}
    return [{"Name": "job", "ActionOnFailure": "CONTINUE", "HadoopJarStep": step}]


with DAG("native", params={"day": "20240306", "names": ["a"], "flag": True}, render_template_as_native_obj=True) as dag:
    text = EmrAddStepsOperator(
        task_id="text",
        job_flow_id="j-1",
        steps=json.dumps(steps("{{ params.day }}", "'quoted'", "10")),
        wait_for_completion=True,
    )
    listed = EmrAddStepsOperator(
        task_id="listed",
        job_flow_id="j-1",
        steps=steps(
            "'{{ params.day }}'", "{{ params.day | tojson }}", "'10'", literal("11"), "it's",
            "'{{ params.names | tojson }}'", "{{ params.flag | tojson }}", "{{ params.names[0] | tojson }}",
            repr(os.getenv("YEAR", "2024")), json.dumps(os.getenv("YEAR", "2024")),
        ),
        wait_for_completion=True,
    )
    text >> listed
