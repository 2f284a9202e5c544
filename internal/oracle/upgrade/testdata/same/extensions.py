from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.python import PythonOperator


def queries(templates_dict):
    return templates_dict


@task(templates_exts=[".sql"])
def query(sql):
    return sql


with DAG("extensions", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    PythonOperator(task_id="both", python_callable=queries, templates_dict={"a": "since.sql", "b": "until.sql"}, templates_exts=[".sql"])
    query("until.sql")
