import copy
import os
import sys
from dataclasses import dataclass

from airflow.sdk import DAG, task


@dataclass
class Source:
    name: str
    registered: bool = False

    def __post_init__(self):
        if "pytest" not in sys.modules:
            self.registered = True


@dataclass
class Settings:
    image: str


project = "test"
if os.getenv("NEVER_SET") == "prod":
    project = "live"

orders = Source("orders")
base = Settings("base")
newer = copy.copy(base)
newer.image = "newer"

with DAG("passed_over"):

    @task(task_id=orders.name)
    def registered():
        return orders.registered

    @task
    def images():
        return base.image, newer.image, project

    registered() >> images()
