"""The hook of each SparkKubernetesOperator."""

from internal.runner.retries import retries


def outlast_faults(context: dict) -> None:
    """Keep watching a job when the API server falters. The operator repeats only some requests."""
    task = context["task"]
    for api in task.client, task.custom_obj_api:
        api.api_client.rest_client.pool_manager.connection_pool_kw["retries"] = retries()
