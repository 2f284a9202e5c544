"""An operator of a user's own, which a configuration puts in place of a platform's."""

from typing import Any

from airflow.models import BaseOperator
from record import note


class Cluster(BaseOperator):
    template_fields = ("cluster", "action")

    def __init__(self, *, cluster: str, action: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cluster, self.action = cluster, action

    def execute(self, context: Any) -> None:
        note("acme", {"cluster": self.cluster, "action": self.action})
