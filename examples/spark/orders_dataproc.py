"""The report of orders_report.py, as a team on Dataproc would write it."""

from airflow.providers.google.cloud.operators.dataproc import (
    ClusterGenerator,
    DataprocCreateClusterOperator,
    DataprocDeleteClusterOperator,
    DataprocSubmitJobOperator,
)
from airflow.providers.google.cloud.sensors.dataproc import DataprocJobSensor
from airflow.providers.google.cloud.sensors.gcs import (
    GCSObjectsWithPrefixExistenceSensor,
)
from airflow.sdk import DAG

LAKE = "gs://shop-lake"
CLUSTER = "orders-{{ ds_nodash }}"
REGION = "europe-west1"
CONFIG = ClusterGenerator(
    project_id="acme",
    num_workers=2,
    image_version="2.2-debian12",
    properties={"spark:spark.sql.shuffle.partitions": "2"},
).make()


def pyspark(name: str, *args: str) -> dict:
    script = {"main_python_file_uri": f"{LAKE}/jobs/{name}.py", "args": list(args)}
    return {"placement": {"cluster_name": CLUSTER}, "pyspark_job": script}


with DAG("orders_dataproc", params={"top": 2}):
    orders_arrived = GCSObjectsWithPrefixExistenceSensor(task_id="orders_arrived", bucket="shop-lake", prefix="orders/")
    create = DataprocCreateClusterOperator(task_id="create", region=REGION, cluster_name=CLUSTER, cluster_config=CONFIG)
    clean = DataprocSubmitJobOperator(
        task_id="clean", region=REGION, job=pyspark("clean", f"{LAKE}/orders", f"{LAKE}/clean"), asynchronous=True
    )
    cleaned = DataprocJobSensor(task_id="cleaned", region=REGION, dataproc_job_id=clean.output)
    total = DataprocSubmitJobOperator(
        task_id="total", region=REGION, job=pyspark("total", f"{LAKE}/clean", f"{LAKE}/totals")
    )
    rank = DataprocSubmitJobOperator(
        task_id="rank",
        region=REGION,
        job=pyspark("rank", f"{LAKE}/totals", LAKE + "/report/{{ ds }}", "{{ params.top }}", "The shop's best in $"),
    )
    delete = DataprocDeleteClusterOperator(task_id="delete", region=REGION, cluster_name=CLUSTER)

    orders_arrived >> create >> clean >> cleaned >> total >> rank >> delete
