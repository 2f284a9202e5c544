from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator
from airflow.sdk import DAG

COUNT = ["spark-submit", "--executor-memory", "8g", "s3://lake/count.py", "s3://lake/text/{{ ds }}"]

with DAG("words"):
    EmrAddStepsOperator(
        task_id="count",
        job_flow_id="j-2AXXXXXXGAPLF",
        steps=[{"Name": "count", "ActionOnFailure": "CONTINUE", "HadoopJarStep": {"Jar": "command-runner.jar", "Args": COUNT}}],
        wait_for_completion=True,
        retries=2,
    )
