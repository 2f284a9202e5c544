from datetime import datetime

from airflow import DAG
from airflow.operators.bash_operator import BashOperator

with DAG("templates", start_date=datetime(2024, 1, 1), schedule_interval="@daily", concurrency=3):
    BashOperator(task_id="keys", bash_command="echo {{ execution_date }} {{ next_ds_nodash }} {{ yesterday_ds }}")
    BashOperator(task_id="run", bash_command="echo {{ ti.dag_run.external_trigger }} {{ dag_run.is_backfill }} {{ ti.execution_date }}")
    BashOperator(task_id="settings", bash_command="echo {{ ti.operator }} {{ ti.pool_slots }} {{ dag.concurrency }} {{ dag.fail_stop }}")
    BashOperator(task_id="included", bash_command="main.sh")
