"""Cleans a day's visits and ranks the pages, through the team's own wrappers of EMR."""

from datetime import datetime

from acme.emr import SparkJob, start_cluster
from airflow.providers.amazon.aws.operators.emr import EmrTerminateJobFlowOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG

with DAG("visits", schedule="@daily", start_date=datetime(2025, 1, 1)):
    start = PythonOperator(
        task_id="start",
        python_callable=start_cluster,
        op_kwargs={"name": "visits", "workers": 4, "region": "eu-north-1"},
    )
    clean = SparkJob(
        task_id="clean",
        cluster=start.output,
        job="clean_visits",
        options="--day {{ ds }} --source s3://acme-lake/visits",
        retries=2,
    )
    rank = SparkJob(
        task_id="rank",
        cluster=start.output,
        job="rank_pages",
        options="--day {{ ds }} --title 'Top pages'",
        memory="8g",
        pool="reports",
    )
    stop = EmrTerminateJobFlowOperator(task_id="stop", job_flow_id=start.output).as_teardown(setups=start)

    start >> clean >> rank >> stop
