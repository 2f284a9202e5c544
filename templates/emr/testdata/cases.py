"""Short names for the tasks of the cases. Each case is the body of `with DAG("case"):`."""

from airflow.providers.amazon.aws.operators.emr import (
    EmrAddStepsOperator,
    EmrContainerOperator,
    EmrCreateJobFlowOperator,
    EmrEksCreateClusterOperator,
    EmrModifyClusterOperator,
    EmrServerlessCreateApplicationOperator,
    EmrServerlessDeleteApplicationOperator,
    EmrServerlessStartJobOperator,
    EmrServerlessStopApplicationOperator,
    EmrStopNotebookExecutionOperator,
    EmrTerminateJobFlowOperator,
)
from airflow.providers.amazon.aws.sensors.emr import (
    EmrContainerSensor,
    EmrJobFlowSensor,
    EmrServerlessApplicationSensor,
    EmrServerlessJobSensor,
    EmrStepSensor,
)
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.providers.amazon.aws.utils.waiter import WaitPolicy
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, Variable

CONTINUE, CANCEL, TERMINATE = "CONTINUE", "CANCEL_AND_WAIT", "TERMINATE_CLUSTER"


def pull(task_id, index=""):
    return "{{ ti.xcom_pull(task_ids='" + task_id + "')" + index + " }}"


def step(name, action=CANCEL, args=None):
    args = args or ["spark-submit", f"s3://jobs/{name}.py"]
    return {"Name": name, "ActionOnFailure": action, "HadoopJarStep": {"Jar": "command-runner.jar", "Args": args}}


def create(task_id="create", keep=True, overrides={}, **arguments):
    overrides = {"Name": task_id, "Instances": {"InstanceCount": 1, "KeepJobFlowAliveWhenNoSteps": keep}, **overrides}
    return EmrCreateJobFlowOperator(task_id=task_id, job_flow_overrides=overrides, **arguments)


def add(task_id, *steps, on=pull("create"), **arguments):
    return EmrAddStepsOperator(task_id=task_id, job_flow_id=on, steps=list(steps), **arguments)


def three_steps():
    return [step("first", CONTINUE), step("middle", TERMINATE), step("last", CANCEL)]


def plan():
    return PythonOperator(task_id="plan", python_callable=three_steps)


def add_planned(task_id, on=pull("create"), **arguments):
    return EmrAddStepsOperator(task_id=task_id, job_flow_id=on, steps=pull("plan"), **arguments)


def watch(task_id, adder, index=-1, on=pull("create"), **arguments):
    return EmrStepSensor(task_id=task_id, job_flow_id=on, step_id=pull(adder, f"[{index}]"), **arguments)


def sense(task_id, on=pull("create"), **arguments):
    return EmrJobFlowSensor(task_id=task_id, job_flow_id=on, **arguments)


def modify(level, task_id="modify", on=pull("create")):
    return EmrModifyClusterOperator(task_id=task_id, cluster_id=on, step_concurrency_level=level)


def terminate(task_id="terminate", on=pull("create"), **arguments):
    return EmrTerminateJobFlowOperator(task_id=task_id, job_flow_id=on, **arguments)


ROLE = "arn:aws:iam::000000000000:role/jobs"


def application(task_id="create", **arguments):
    return EmrServerlessCreateApplicationOperator(task_id=task_id, release_label="emr-7.2.0", job_type="SPARK", **arguments)


def job(task_id, on=pull("create"), driver={}, **arguments):
    arguments = {"job_driver": {"sparkSubmit": {"entryPoint": f"s3://jobs/{task_id}.py", **driver}}, **arguments}
    return EmrServerlessStartJobOperator(task_id=task_id, name=task_id, application_id=on, execution_role_arn=ROLE, **arguments)


def watch_job(task_id, starter, on=pull("create"), **arguments):
    return EmrServerlessJobSensor(task_id=task_id, application_id=on, job_run_id=pull(starter), **arguments)


def started(task_id="started", on=pull("create"), **arguments):
    return EmrServerlessApplicationSensor(task_id=task_id, application_id=on, **arguments)


def stop(task_id="stop", on=pull("create"), **arguments):
    return EmrServerlessStopApplicationOperator(task_id=task_id, application_id=on, **arguments)


def delete(task_id="delete", on=pull("create"), **arguments):
    return EmrServerlessDeleteApplicationOperator(task_id=task_id, application_id=on, **arguments)


def virtual_cluster(task_id="create"):
    return EmrEksCreateClusterOperator(task_id=task_id, virtual_cluster_name=task_id, eks_cluster_name="eks", eks_namespace="spark")


def pod(task_id, on=pull("create"), driver={}, **arguments):
    arguments = {"job_driver": {"sparkSubmitJobDriver": {"entryPoint": f"s3://jobs/{task_id}.py", **driver}}, **arguments}
    return EmrContainerOperator(
        task_id=task_id, name=task_id, virtual_cluster_id=on, execution_role_arn=ROLE, release_label="emr-6.15.0-latest", **arguments
    )


def watch_pod(task_id, starter, on=pull("create"), **arguments):
    return EmrContainerSensor(task_id=task_id, virtual_cluster_id=on, job_id=pull(starter), **arguments)


def user(task_id, **arguments):
    return BashOperator(task_id=task_id, bash_command=f'echo task {task_id} >> "$EVENTS"', **arguments)
