from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


def failed(**context):
    return [t.task_id for t in context["dag_run"].get_task_instances() if t.state == "failed"]  # context-removed


def day(**kwargs):
    return str(kwargs["execution_date"])  # context-removed


def any_key(ti):
    ti.xcom_push("rows", 7)
    return ti.xcom_pull(task_ids="any_key", key=None)  # pull-without-key


with DAG("removed", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    PythonOperator(task_id="failed", python_callable=failed)
    PythonOperator(task_id="same_fixed", python_callable=day, op_kwargs={"execution_date": "2020-01-01"})
    PythonOperator(task_id="scheduled", python_callable=day)
    PythonOperator(task_id="any_key", python_callable=any_key)
    BashOperator(task_id="attribute", bash_command="echo {{ dag.schedule_interval }}")  # context-removed
    BashOperator(task_id="method", bash_command="echo {{ dag.following_schedule(logical_date) }}")  # context-removed
    BashOperator(task_id="key", bash_command="echo {{ test_mode }}")  # context-removed
