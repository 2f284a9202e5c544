"""Three steps on EMR, of which the second fails."""

from airflow import DAG
from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrCreateJobFlowOperator,
    EmrTerminateJobFlowOperator,
)
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor


def step(name, *args):
    return {
        "Name": name,
        "ActionOnFailure": "CANCEL_AND_WAIT",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": ["spark-submit", "s3://lake/job.py", name, *args]},
    }


# Several target operators have a timeout, a name or an env of their own, which must not come from here.
with DAG("steps", params={"who": "o'clock $USER"}, default_args={"timeout": 0, "name": "!", "env": 1}) as dag:
    ready = S3KeySensor(task_id="ready", bucket_key="s3://lake/in/ready.json")
    create = EmrCreateJobFlowOperator(
        task_id="create",
        job_flow_overrides={"Name": "Steps", "Instances": {"InstanceCount": 3, "KeepJobFlowAliveWhenNoSteps": True}},
    )
    add = EmrAddStepsOperator(
        task_id="add",
        job_flow_id=create.output,
        steps=[step("first", "a b", '"$HOME"', "{{ params.who }}", "a.yaml", "run.sh"), step("second", "FAIL"), step("third")],
    )
    done = EmrStepSensor(task_id="done", job_flow_id=create.output, step_id="{{ ti.xcom_pull('add')[2] }}", timeout=600)
    delete = EmrTerminateJobFlowOperator(task_id="delete", job_flow_id=create.output, trigger_rule="all_done")
    ready >> create >> add >> done >> delete
