from datetime import datetime

from airflow import DAG
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


class Export(BaseOperator):
    template_fields = ("_until",)

    def __init__(self, until, **kwargs):
        super().__init__(**kwargs)
        self._until = until

    def execute(self, context):
        self.xcom_push(context, key="until", value=self._until)
        return [self.day(context), 2 * self.xcom_pull(context=context, task_ids="count")]

    def day(self, c):
        return c["next_ds"]


class Script(BashOperator):
    def __init__(self, bash_command, **kwargs):
        super().__init__(bash_command="echo " + bash_command, **kwargs)


class Call(PythonOperator):
    def __init__(self, **kwargs):
        super().__init__(provide_context=True, **kwargs)


with DAG("operators", start_date=datetime(2024, 1, 1), schedule_interval="@daily"):
    Call(task_id="count", python_callable=lambda: 21) >> Export(task_id="export", until="{{ next_ds }}")
    Script(task_id="script", bash_command="{{ tomorrow_ds }} {{ task.max_active_tis_per_dag }}", task_concurrency=1)
