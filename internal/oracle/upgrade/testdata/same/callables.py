from contextlib import suppress
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.python import PythonOperator, get_current_context

FOLDER = "out/{execution_date:%Y/%m/%d}/{{literal}}/{tomorrow_ds_nodash}"

try:
    STAGE = Variable.get("stage")
except KeyError:
    STAGE = "dev"


def look_ups(**context):
    days = [context["next_ds"], context["next_ds_nodash"], context.get("yesterday_ds"), context["tomorrow_ds"]]
    return [*map(str, days), f"{context['execution_date'].year} {context['next_execution_date'].day}"]


def formats(**context):
    return [FOLDER.format(**context), "{yesterday_ds_nodash}".format(**context)]


def parameters(execution_date, next_ds):
    """The docstring stays first."""
    return [execution_date.isoformat(), next_ds]


def attributes(ti, dag_run, **context):
    run = context["task_instance"].dag_run
    dates = [ti.execution_date, dag_run.execution_date, run.execution_date]
    return [[d.isoformat() for d in dates], dag_run.external_trigger, not run.is_backfill, ti.operator, ti.pool]


def required(name):
    return Variable.get(name)


def unset_variables():
    found = []
    try:
        found.append(Variable.get("unset"))
    except KeyError:
        found.append("caught")
    try:
        found.append(required("unset"))
    except (ValueError, LookupError):
        found.append("caught in a helper")
    with suppress(KeyError):
        found.append(Variable.get("unset"))
    return found


def variables():
    return [STAGE, Variable.get("unset", default_var="fallback"), Variable.setdefault("fresh", "first")]


with DAG("callables", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    PythonOperator(task_id="formats", python_callable=formats, provide_context=True)
    PythonOperator(task_id="parameters", python_callable=parameters)
    PythonOperator(task_id="attributes", python_callable=attributes)
    PythonOperator(task_id="variables", python_callable=variables)
    PythonOperator(task_id="unset_variables", python_callable=unset_variables)
    PythonOperator(task_id="look_ups", python_callable=look_ups)
    PythonOperator(task_id="lambda", python_callable=lambda execution_date: execution_date.isoformat())

    @task
    def current():
        context = get_current_context()
        return context["yesterday_ds"]

    current()
