"""Two Spark steps on EMR, of which the second fails."""

from datetime import timedelta

from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrCreateJobFlowOperator,
    EmrTerminateJobFlowOperator,
)
from airflow.sdk import DAG

CLUSTER = {
    "Name": "Sales",
    "ReleaseLabel": "emr-6.11.0",
    "Instances": {
        "MasterInstanceType": "m5.xlarge",
        "SlaveInstanceType": "m5.xlarge",
        "InstanceCount": 3,
        "KeepJobFlowAliveWhenNoSteps": True,
    },
    "Configurations": [
        {"Classification": "spark-defaults", "Properties": {"spark.note": "from the cluster"}},
        {"Classification": "hive-site", "Properties": {"hive.note": 'it\'s "$x"'}},
    ],
    "BootstrapActions": [{"Name": "set up", "ScriptBootstrapAction": {"Path": "s3://lake/setup.sh", "Args": ["-v", "a b"]}}],
    "Tags": [{"Key": "Cost Center", "Value": "Data Team"}],
}


def step(name, *words):
    args = ["spark-submit", "s3://lake/total.py", f"s3://lake/{name}.csv", "s3://lake/total.json", *words]
    return {"Name": name, "ActionOnFailure": "CANCEL_AND_WAIT", "HadoopJarStep": {"Jar": "command-runner.jar", "Args": args}}


with DAG("sales", params={"day": "20240306"}) as dag:
    create = EmrCreateJobFlowOperator(task_id="create", job_flow_overrides=CLUSTER, retries=1, retry_delay=timedelta(0))
    add = EmrAddStepsOperator(
        task_id="add",
        job_flow_id=create.output,
        steps=[step("sales", "a b", 'it\'s "$HOME"', "", "é✓", "--conf", "{{ params.day }}"), step("missing")],
        wait_for_completion=True,
    )
    end = EmrTerminateJobFlowOperator(task_id="end", job_flow_id=create.output, trigger_rule="all_done")
    create >> add >> end
