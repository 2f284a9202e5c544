"""Queue two steps on a running cluster, and watch only the first."""

from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

CLUSTER = "j-2AXXXXXXGAPLF"


def spark_step(name):
    return {
        "Name": name,
        "ActionOnFailure": "CONTINUE",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": ["spark-submit", f"s3://lake/jobs/{name}.py"]},
    }


with DAG("clean_and_rank", schedule=None):
    add = EmrAddStepsOperator(task_id="add", job_flow_id=CLUSTER, steps=[spark_step("clean"), spark_step("rank")])
    watch = EmrStepSensor(task_id="watch", job_flow_id=CLUSTER, step_id="{{ ti.xcom_pull(task_ids='add')[0] }}")
    add >> watch >> BashOperator(task_id="announce", bash_command="echo cleaned")
