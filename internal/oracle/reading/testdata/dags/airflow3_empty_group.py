"""Airflow 3 joins the two sides of an empty group, and Airflow 2 does not."""

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup

with DAG("empty_group", schedule=None):
    EmptyOperator(task_id="start") >> TaskGroup("empty") >> EmptyOperator(task_id="end")
