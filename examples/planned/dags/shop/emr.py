"""The shop's own way onto EMR."""

from typing import Any

from airflow.providers.amazon.aws.hooks.emr import EmrHook
from airflow.sdk import BaseOperator


class RunSteps(BaseOperator):
    """Runs steps on the shop's standing cluster, and waits for them."""

    template_fields = ("steps",)

    def __init__(self, steps: Any, cluster: str = "j-SHOP", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.steps = steps
        self.cluster = cluster

    def execute(self, context: Any) -> None:
        EmrHook().add_job_flow_steps(self.cluster, self.steps, wait_for_completion=True)
