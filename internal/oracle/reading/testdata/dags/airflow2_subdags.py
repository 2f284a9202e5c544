from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.subdag import SubDagOperator

START = datetime(2024, 1, 1)


def section(dag_id, depth):
    with DAG(dag_id, start_date=START, schedule=None) as dag:
        first = EmptyOperator(task_id="first")
        if depth:
            first >> SubDagOperator(task_id="inner", subdag=section(dag_id + ".inner", depth - 1))
    return dag


with DAG("sections", start_date=START, schedule=None):
    EmptyOperator(task_id="start") >> SubDagOperator(task_id="outer", subdag=section("sections.outer", 1))
