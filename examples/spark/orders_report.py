"""Find the best customers in three Spark steps, each of which reads what the last wrote."""

from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrCreateJobFlowOperator,
    EmrTerminateJobFlowOperator,
)
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.sdk import DAG

LAKE = "s3://shop-lake"


def spark_step(name: str, *args: str) -> dict:
    options = ["--deploy-mode", "cluster", "--conf", "spark.sql.shuffle.partitions=2"]
    return {
        "Name": name,
        "ActionOnFailure": "CANCEL_AND_WAIT",
        "HadoopJarStep": {
            "Jar": "command-runner.jar",
            "Args": ["spark-submit", *options, f"{LAKE}/jobs/{name}.py", *args],
        },
    }


with DAG("orders_report", params={"top": 2}):
    orders_arrived = S3KeySensor(task_id="orders_arrived", bucket_key=f"{LAKE}/orders/*.csv", wildcard_match=True)
    create_cluster = EmrCreateJobFlowOperator(
        task_id="create_cluster",
        job_flow_overrides={
            "Name": "orders-report",
            "Applications": [{"Name": "Spark"}],
            "Instances": {"InstanceCount": 1, "KeepJobFlowAliveWhenNoSteps": True},
        },
    )
    add_steps = EmrAddStepsOperator(
        task_id="add_steps",
        job_flow_id=create_cluster.output,
        steps=[
            spark_step("clean", f"{LAKE}/orders", f"{LAKE}/clean"),
            spark_step("total", f"{LAKE}/clean", f"{LAKE}/totals"),
            spark_step("rank", f"{LAKE}/totals", LAKE + "/report/{{ ds }}", "{{ params.top }}", "The shop's best in $"),
        ],
    )
    steps_done = EmrStepSensor(
        task_id="steps_done",
        job_flow_id=create_cluster.output,
        step_id="{{ ti.xcom_pull(task_ids='add_steps')[-1] }}",
    )
    remove_cluster = EmrTerminateJobFlowOperator(task_id="remove_cluster", job_flow_id=create_cluster.output)

    orders_arrived >> create_cluster >> add_steps >> steps_done >> remove_cluster
