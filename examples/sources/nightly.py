"""Two jobs that Airflow's worker hands to spark-submit."""

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("nightly", schedule="@daily"):
    clean = SparkSubmitOperator(
        task_id="clean",
        application="/opt/airflow/jobs/clean.py",
        application_args=["--input", "hdfs:///raw/{{ ds }}", "--output", "s3a://acme-lake/clean"],
        executor_memory="4g",
    )
    report = BashOperator(
        task_id="report",
        bash_command="spark-submit /opt/airflow/jobs/report.py --day {{ ds }} --title 'Top pages'",
    )
    clean >> report
