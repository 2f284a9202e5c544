"""A team's own operator for spark-submit, which gives every job the same library."""

from typing import Any

from airflow.providers.apache.spark.hooks.spark_submit import SparkSubmitHook
from airflow.sdk import DAG, BaseOperator


class TeamSpark(BaseOperator):
    template_fields = ("_application", "_application_args", "_py_files")

    def __init__(
        self, script: str, arguments: list[str], executors: int = 4, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._application = "{{ var.value.jobs }}/" + script
        self._application_args = arguments
        self._py_files = "{{ var.value.jobs }}/team.zip"
        self._conf = {"spark.dynamicAllocation.maxExecutors": executors}

    def execute(self, context: Any) -> None:
        hook = SparkSubmitHook(
            application_args=self._application_args,
            py_files=self._py_files,
            conf=self._conf,
        )
        hook.submit(self._application)


with DAG("sessions", schedule="@daily"):
    TeamSpark(task_id="count", script="sessions.py", arguments=["{{ ds }}"])
