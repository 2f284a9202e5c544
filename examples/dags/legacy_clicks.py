"""Count clicks each night. Written for Airflow 1.10, on a cluster that ends by itself."""

from datetime import datetime

from airflow import DAG
from airflow.contrib.operators.emr_add_steps_operator import EmrAddStepsOperator
from airflow.contrib.operators.emr_create_job_flow_operator import (
    EmrCreateJobFlowOperator,
)
from airflow.contrib.sensors.emr_step_sensor import EmrStepSensor
from airflow.operators.python_operator import PythonOperator

CLUSTER_ID = "{{ task_instance.xcom_pull('start_cluster', key='return_value') }}"

COMMANDS = [
    ("stage logs", ["s3-dist-cp", "--src=s3://{{ params.bucket }}/logs/{{ ds }}", "--dest=/logs"]),
    ("count", ["spark-submit", "s3://{{ params.bucket }}/jobs/count.py", "/logs", "/counts"]),
    ("publish", ["s3-dist-cp", "--src=/counts", "--dest=s3://{{ params.bucket }}/counts/{{ ds }}"]),
]


def report(**context):
    print("Counted the clicks of", context["ds"])


dag = DAG(
    "legacy_clicks",
    schedule_interval="30 2 * * *",
    catchup=False,
    default_args={"owner": "web", "start_date": datetime(2020, 1, 1)},
)

start_cluster = EmrCreateJobFlowOperator(
    task_id="start_cluster",
    job_flow_overrides={
        "Name": "clicks",
        "ReleaseLabel": "emr-5.36.0",
        "Applications": [{"Name": "Hadoop"}, {"Name": "Spark"}],
        "Instances": {"MasterInstanceType": "m4.large", "SlaveInstanceType": "m4.xlarge", "InstanceCount": 3},
        "JobFlowRole": "EMR_EC2_DefaultRole",
        "ServiceRole": "EMR_DefaultRole",
    },
    dag=dag,
)

add_steps = EmrAddStepsOperator(
    task_id="add_steps",
    job_flow_id=CLUSTER_ID,
    steps=[
        {
            "Name": name,
            "ActionOnFailure": "TERMINATE_JOB_FLOW",
            "HadoopJarStep": {"Jar": "command-runner.jar", "Args": args},
        }
        for name, args in COMMANDS
    ],
    params={"bucket": "web-lake"},
    dag=dag,
)

watch_steps = EmrStepSensor(
    task_id="watch_steps",
    job_flow_id=CLUSTER_ID,
    step_id="{{ task_instance.xcom_pull('add_steps', key='return_value')[" + str(len(COMMANDS) - 1) + "] }}",
    dag=dag,
)

done = PythonOperator(task_id="done", python_callable=report, provide_context=True, dag=dag)

start_cluster.set_downstream(add_steps)
add_steps.set_downstream(watch_steps)
watch_steps.set_downstream(done)
