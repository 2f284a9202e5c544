from datetime import datetime

import shared_jobs as jobs
from airflow import DAG
from airflow.operators.python import PythonOperator
from shared_jobs import announce, load, until


def passes(**context):
    return until(context)


def unpacks(**context):
    ti, run = context["ti"], context.get("dag_run") or None
    if found := context.get("dag_run"):
        return [x.isoformat() for x in (ti.execution_date, run.execution_date, found.execution_date)]


def merges(**kwargs):
    values = {**kwargs, "table": "orders"}
    return "{table}/{next_ds}".format(**values)


def named(yesterday_ds):
    return yesterday_ds


with DAG("imported", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    PythonOperator(task_id="load", python_callable=load, pre_execute=announce)
    PythonOperator(task_id="stamp", python_callable=jobs.stamp)
    for function in (passes, unpacks, merges, named):
        PythonOperator(task_id=function.__name__, python_callable=function)
