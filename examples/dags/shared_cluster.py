"""Score visits each hour on a cluster that is started only if it is not there."""

from datetime import datetime

from airflow.providers.amazon.aws.hooks.emr import EmrHook
from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrCreateJobFlowOperator,
)
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import (
    BranchPythonOperator,
    PythonOperator,
)
from airflow.sdk import DAG

CLUSTER_NAME = "scoring"


def running_cluster():
    return EmrHook().get_cluster_id_by_name(CLUSTER_NAME, ["RUNNING", "WAITING"])


def choose():
    return "cluster_exists" if running_cluster() else "create_cluster"


def either_cluster(ti):
    return ti.xcom_pull(task_ids="create_cluster") or running_cluster()


with DAG("shared_cluster", start_date=datetime(2025, 1, 1), schedule="@hourly", max_active_runs=1) as dag:
    check_cluster = BranchPythonOperator(task_id="check_cluster", python_callable=choose)
    create_cluster = EmrCreateJobFlowOperator(
        task_id="create_cluster",
        job_flow_overrides={
            "Name": CLUSTER_NAME,
            "ReleaseLabel": "emr-6.11.0",
            "Applications": [{"Name": "Spark"}],
            "Instances": {
                "MasterInstanceType": "m5.xlarge",
                "SlaveInstanceType": "r5.xlarge",
                "InstanceCount": 5,
                "KeepJobFlowAliveWhenNoSteps": True,
            },
        },
    )
    cluster_exists = EmptyOperator(task_id="cluster_exists")
    cluster_id = PythonOperator(task_id="cluster_id", python_callable=either_cluster, trigger_rule="one_success")
    score = EmrAddStepsOperator(
        task_id="score",
        job_flow_id=cluster_id.output,
        wait_for_completion=True,
        steps=[
            {
                "Name": "score visits",
                "ActionOnFailure": "CONTINUE",
                "HadoopJarStep": {
                    "Jar": "command-runner.jar",
                    "Args": [
                        "spark-submit",
                        "--class",
                        "com.example.Score",
                        "s3://web-lake/jars/score.jar",
                        "--hour={{ ts }}",
                    ],
                },
            }
        ],
    )

    check_cluster >> [create_cluster, cluster_exists] >> cluster_id >> score
