from datetime import datetime

from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.utils.trigger_rule import TriggerRule
from shared_settings import JOIN, default_args

ANYWAY = "dummy"
COMMON = {"provide_context": True, "python_callable": lambda task: task.retries, "retries": 2}


def show(task):
    # Airflow 2 keeps the rule's new name too.
    return [task.trigger_rule, task.max_active_tis_per_dag]


with DAG("settings", start_date=datetime(2024, 1, 1), schedule_interval="@daily", default_args=default_args):
    PythonOperator(task_id="inherited", python_callable=show)
    PythonOperator(task_id="member", python_callable=show, trigger_rule=TriggerRule.NONE_FAILED_OR_SKIPPED)
    PythonOperator(task_id="constant", python_callable=show, trigger_rule=ANYWAY)
    PythonOperator(task_id="imported", python_callable=show, trigger_rule=JOIN)
    PythonOperator(task_id="dummy", python_callable=show, trigger_rule=TriggerRule.DUMMY)
    PythonOperator(task_id="spread", **COMMON)
