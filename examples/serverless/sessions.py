"""Builds the day's sessions on a standing EMR Serverless application, and scores them on EMR on EKS."""

from datetime import datetime

import boto3
from airflow.providers.amazon.aws.operators.emr import (
    EmrContainerOperator,
    EmrServerlessStartJobOperator,
)
from airflow.sdk import DAG, task


@task
def find_application():
    for application in boto3.client("emr-serverless").list_applications()["applications"]:
        if application["name"] == "nightly":
            return application["id"]
    raise LookupError("there is no application called nightly")


with DAG("sessions", schedule="@daily", start_date=datetime(2025, 1, 1)):
    application_id = find_application()
    build = EmrServerlessStartJobOperator(
        task_id="build",
        application_id=application_id,
        execution_role_arn="{{ var.value.job_role }}",
        job_driver={
            "sparkSubmit": {
                "entryPoint": "s3://shop-lake/jobs/sessions.py",
                "entryPointArguments": ["--day", "{{ ds }}", "s3://shop-lake/sessions"],
                "sparkSubmitParameters": "--py-files s3://shop-lake/jobs/shop-1.0-py3-none-any.whl --conf spark.executor.memory=4g",
            }
        },
    )
    score = EmrContainerOperator(
        task_id="score",
        name="score",
        virtual_cluster_id="{{ var.value.virtual_cluster }}",
        execution_role_arn="{{ var.value.job_role }}",
        release_label="emr-7.2.0-latest",
        job_driver={"sparkSubmitJobDriver": {"entryPoint": "s3://shop-lake/jobs/score.jar", "sparkSubmitParameters": "--class shop.Score"}},
    )
    build >> score
