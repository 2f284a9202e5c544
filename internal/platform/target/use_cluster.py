"""The hook of each LivyOperator."""

from internal.runner.livy import aim


def use_cluster(context: dict) -> None:
    """Run a job anew, on its cluster, which livy_conn_id cannot follow."""
    task = context["task"]
    aim(task)
    task.durable = False  # or a cleared task would look for the batch of its last run
