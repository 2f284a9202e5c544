"""Creates an EMR Serverless application for one run, and deletes it however the job ends."""

from datetime import datetime

from airflow.providers.amazon.aws.operators.emr import (
    EmrServerlessCreateApplicationOperator,
    EmrServerlessDeleteApplicationOperator,
    EmrServerlessStartJobOperator,
    EmrServerlessStopApplicationOperator,
)
from airflow.providers.amazon.aws.sensors.emr import EmrServerlessJobSensor
from airflow.sdk import DAG

EXECUTORS = {"workerCount": 4, "workerConfiguration": {"cpu": "4 vCPU", "memory": "16 GB"}}

with DAG("nightly", schedule="@daily", start_date=datetime(2025, 1, 1)):
    create = EmrServerlessCreateApplicationOperator(
        task_id="create",
        release_label="emr-7.2.0",
        job_type="SPARK",
        config={"name": "nightly", "initialCapacity": {"EXECUTOR": EXECUTORS}},
    )
    compact = EmrServerlessStartJobOperator(
        task_id="compact",
        application_id=create.output,
        execution_role_arn="{{ var.value.job_role }}",
        job_driver={"sparkSubmit": {"entryPoint": "s3://shop-lake/jobs/compact.py", "entryPointArguments": ["{{ ds }}"]}},
        configuration_overrides={
            "applicationConfiguration": [{"classification": "spark-defaults", "properties": {"spark.sql.shuffle.partitions": "64"}}],
        },
        wait_for_completion=False,
    )
    wait = EmrServerlessJobSensor(task_id="wait", application_id=create.output, job_run_id=compact.output, timeout=3600)
    stop = EmrServerlessStopApplicationOperator(task_id="stop", application_id=create.output)
    delete = EmrServerlessDeleteApplicationOperator(task_id="delete", application_id=create.output, force_stop=True)

    wait >> stop >> delete.as_teardown(setups=create)
