"""The daily sales report as one might move it to Dataproc by hand, with two mistakes."""

from datetime import datetime, timedelta

from airflow.providers.google.cloud.operators.dataproc import (
    DataprocCreateClusterOperator,
    DataprocDeleteClusterOperator,
    DataprocSubmitJobOperator,
)
from airflow.providers.google.cloud.sensors.gcs import GCSObjectExistenceSensor
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

LAKE = "gs://sales-lake"
CLUSTER = "sales-{{ ds_nodash }}"


def pyspark(name, *args):
    job = {
        "main_python_file_uri": f"{LAKE}/jobs/{name}.py",
        "args": list(args),
        "properties": {"spark.executor.memory": "8g"},
    }
    return DataprocSubmitJobOperator(
        task_id=name, job={"placement": {"cluster_name": CLUSTER}, "pyspark_job": job}, region="us-east1", retries=0
    )


with DAG(
    "sales_report",
    start_date=datetime(2025, 1, 1),
    schedule="@daily",
    default_args={"retries": 1, "retry_delay": timedelta(minutes=5)},
):
    wait = GCSObjectExistenceSensor(
        task_id="wait", bucket="sales-lake", object="orders/{{ ds }}/_SUCCESS", timeout=6 * 60 * 60
    )
    create = DataprocCreateClusterOperator(
        task_id="create",
        cluster_name=CLUSTER,
        cluster_config={"worker_config": {"num_instances": 3}},
        region="us-east1",
    )
    clean = pyspark("clean", LAKE + "/orders/{{ ds }}", LAKE + "/clean/{{ ds }}")
    summarize = pyspark("summarize", LAKE + "/clean/{{ ds_nodash }}", LAKE + "/report/{{ ds }}")
    delete = DataprocDeleteClusterOperator(task_id="delete", cluster_name=CLUSTER, region="us-east1")
    announce = BashOperator(task_id="announce", bash_command="echo 'The report for {{ ds }} is ready'")

    wait >> create >> clean >> summarize >> [delete, announce]
