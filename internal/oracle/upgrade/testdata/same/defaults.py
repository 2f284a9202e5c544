from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

DEFAULT_ARGS = {"task_concurrency": 2, "skip_exit_code": 7}

with DAG("defaults", start_date=datetime(2024, 1, 1), schedule_interval="@daily", default_args=DEFAULT_ARGS):
    BashOperator(task_id="show", bash_command="echo {{ task.max_active_tis_per_dag }} {{ task.skip_on_exit_code }}")
