from datetime import datetime, timedelta
from pathlib import Path
from string import Template

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


def field(**context):
    return "{ti.execution_date}".format(ti=context["ti"])  # context-removed


def dollars(**context):
    return Template("$ds $next_ds").safe_substitute(context)  # context-removed


def rendered(**context):
    text = Path(__file__).with_name("until.sql").read_text()
    return context["task"].render_template(text, context)  # context-unchecked


def listed(**context):
    return [str(run.execution_date) for run in [context["dag_run"]][:1]]  # context-removed


def looked_up(execution_date):  # context-removed
    return str(execution_date)


MACROS = {"day": lambda run: run.execution_date.day}  # context-removed
CALLABLES = {"looked_up": looked_up}

with DAG("unfollowed", start_date=datetime(2024, 1, 1), schedule_interval="@daily", user_defined_macros=MACROS):
    for function in (field, dollars, rendered, listed):
        PythonOperator(task_id=function.__name__, python_callable=function)
    PythonOperator(task_id="looked_up", python_callable=CALLABLES["looked_up"])
    BashOperator(task_id="macro", bash_command="echo {{ day(dag_run) }}")
    BashOperator(task_id="alias", bash_command="{% set r = dag_run %}echo {{ r.execution_date }}")  # context-removed
    late = BashOperator(task_id="same_late", bash_command="echo late")  # argument-dropped
    late.sla = timedelta(hours=1)
