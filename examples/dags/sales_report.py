"""Build the daily sales report on a cluster that lives for one run."""

from datetime import datetime, timedelta

from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrCreateJobFlowOperator,
    EmrTerminateJobFlowOperator,
)
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

LAKE = "s3://sales-lake"

CLUSTER = {
    "Name": "sales-report",
    "ReleaseLabel": "emr-6.11.0",
    "Applications": [{"Name": "Spark"}],
    "Instances": {
        "InstanceGroups": [
            {"InstanceRole": "MASTER", "InstanceType": "m5.xlarge", "InstanceCount": 1},
            {"InstanceRole": "CORE", "InstanceType": "m5.2xlarge", "InstanceCount": 3},
        ],
        "KeepJobFlowAliveWhenNoSteps": True,
    },
}


def spark_step(name, *args):
    return {
        "Name": name,
        "ActionOnFailure": "CANCEL_AND_WAIT",
        "HadoopJarStep": {
            "Jar": "command-runner.jar",
            "Args": ["spark-submit", "--executor-memory", "8g", f"{LAKE}/jobs/{name}.py", *args],
        },
    }


with DAG(
    "sales_report",
    start_date=datetime(2025, 1, 1),
    schedule="@daily",
    default_args={"retries": 1, "retry_delay": timedelta(minutes=5)},
) as dag:
    orders_arrived = S3KeySensor(
        task_id="orders_arrived",
        bucket_key=LAKE + "/orders/{{ ds }}/_SUCCESS",
        mode="reschedule",
        timeout=6 * 60 * 60,
    )
    create_cluster = EmrCreateJobFlowOperator(task_id="create_cluster", job_flow_overrides=CLUSTER)
    build_report = EmrAddStepsOperator(
        task_id="build_report",
        job_flow_id=create_cluster.output,
        steps=[
            spark_step("clean", LAKE + "/orders/{{ ds }}", LAKE + "/clean/{{ ds }}"),
            spark_step("summarize", LAKE + "/clean/{{ ds }}", LAKE + "/report/{{ ds }}"),
        ],
    )
    report_built = EmrStepSensor(
        task_id="report_built",
        job_flow_id=create_cluster.output,
        step_id="{{ ti.xcom_pull(task_ids='build_report')[-1] }}",
    )
    remove_cluster = EmrTerminateJobFlowOperator(
        task_id="remove_cluster",
        job_flow_id=create_cluster.output,
        trigger_rule="all_done",
    )
    announce = BashOperator(task_id="announce", bash_command="echo 'The report for {{ ds }} is ready'")

    orders_arrived >> create_cluster >> build_report >> report_built >> [remove_cluster, announce]
