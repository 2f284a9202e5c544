"""What teams write around their tasks."""

import os
import socket
import sys
from datetime import datetime

from airflow import DAG, __version__
from airflow.decorators import task
from airflow.providers.slack.notifications.slack import send_slack_notification
from airflow.utils.task_group import TaskGroup
from packaging.version import Version

if Version(__version__).major >= 3:
    from airflow.providers.standard.operators.bash import BashOperator
else:
    from airflow.operators.bash import BashOperator

try:
    HOST = socket.gethostname()
    FIRST = "first"
except OSError as error:
    raise ImportError("no host") from error

SEEN = []


class Source:
    def __init__(self, name):
        self.name = name
        self.registered = False
        if "pytest" not in sys.modules:
            self.register()

    def register(self):
        self.registered = True
        SEEN.append(self.name)


with DAG("production", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    if os.getenv("VERBOSE"):
        print("loading", dag.dag_id)

    @task.run_if(lambda context: True)
    @task
    def message():
        return "failed"

    first = BashOperator(task_id=FIRST, bash_command="true", on_failure_callback=send_slack_notification(text=message()))
    on_version = BashOperator(task_id="on_" + __version__.split(".")[0], bash_command=f"echo {message().__str__()}")
    with TaskGroup("sources") as sources:
        for source in [Source("a"), Source("b")]:
            BashOperator(task_id=source.name, bash_command="true")
    first >> sources
    start, end = BashOperator(task_id="start", bash_command="true"), BashOperator(task_id="end", bash_command="true")
    for node in (first, on_version, sources):
        if not node.get_direct_relatives(upstream=True):
            start >> node
        if not node.get_direct_relatives():
            node >> end
