"""Add up each customer's orders, in steps that a task plans when the DAG runs."""

from airflow.sdk import DAG, task
from shop.emr import RunSteps
from shop.steps import LAKE, spark_step, step

with DAG("planned_totals", params={"keep_copy": True}):

    @task
    def plan(ds: str, params: dict) -> list[dict]:
        steps, orders = [], f"{LAKE}/orders"
        if params["keep_copy"]:
            copy = f"{LAKE}/archive/{ds}"
            steps.append(step("archive", "s3-dist-cp", f"--src={orders}", f"--dest={copy}"))
            orders = copy
        steps.append(spark_step("clean", orders, f"{LAKE}/clean"))
        steps.append(spark_step("total", f"{LAKE}/clean", f"{LAKE}/report/{ds}"))
        return steps

    steps = plan()
    RunSteps(task_id="run", steps=steps)
