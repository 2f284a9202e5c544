from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("params", schedule_interval=None, params={"since": datetime(2023, 6, 1)}):  # argument-type
    BashOperator(task_id="show", bash_command="echo {{ params.since }}")
