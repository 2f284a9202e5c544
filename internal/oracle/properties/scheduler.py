"""Has Airflow's own code decide each run on standard input.

The DAGs, the trigger rules, the branching and the choice of the tasks that decide
a run are Airflow's. Only the database is left out: a task instance is a plain
object, and tasks are decided in order, each after all its parents.
"""

import json
import sys
from dataclasses import dataclass
from typing import Any

from airflow.models.dagrun import DagRun
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from airflow.sdk.bases.skipmixin import SkipMixin
from airflow.sdk.exceptions import DownstreamTasksSkipped
from airflow.serialization.serialized_objects import DagSerialization
from airflow.ti_deps.dep_context import DepContext
from airflow.ti_deps.deps.trigger_rule_dep import TriggerRuleDep
from airflow.utils.state import TaskInstanceState


@dataclass(eq=False)
class Instance:
    task: Any
    task_id: str
    state: TaskInstanceState | None = None
    map_index: int = -1

    def set_state(self, state: TaskInstanceState, session: object) -> bool:
        self.state = state
        return True

    def get_dagrun(self, session: object) -> None:
        return None

    def xcom_push(self, key: str, value: object) -> None:
        return None


def build(tasks: list[dict[str, Any]]) -> Any:
    with DAG("random", schedule=None) as dag:
        for spec in tasks:
            task = EmptyOperator(task_id=spec["id"], trigger_rule=spec["rule"])
            if spec["setup"]:
                task.as_setup()
            if spec["teardown"]:
                task.as_teardown(on_failure_fail_dagrun=spec["fails_run"])
            task.set_upstream([dag.get_task(parent) for parent in spec["parents"] or []])
    return dag


def skipped_by(task: Any, follows: list[str]) -> list[str]:
    instance: Any = Instance(task, task.task_id)
    try:
        SkipMixin().skip_all_except(instance, follows)
    except DownstreamTasksSkipped as skipped:
        return [task if isinstance(task, str) else task[0] for task in skipped.tasks]
    return []


def run(tasks: list[dict[str, Any]]) -> list[str]:
    """Returns the state of each task, and then that of the run."""
    dag = build(tasks)
    scheduled = DagSerialization.from_dict(DagSerialization.to_dict(dag))
    done: list[Any] = []
    skipped: list[str] = []
    for spec in tasks:
        instance: Any = Instance(scheduled.get_task(spec["id"]), spec["id"])
        context = DepContext(flag_upstream_failed=True, finished_tis=done)
        if spec["id"] in skipped:
            instance.state = TaskInstanceState.SKIPPED
        elif all(status.passed for status in list(TriggerRuleDep()._get_dep_statuses(instance, context, session=None))):
            instance.state = TaskInstanceState(spec["ends"])
            if spec["branch"] and instance.state == TaskInstanceState.SUCCESS:
                skipped += skipped_by(dag.get_task(spec["id"]), spec["follows"] or [])
        done.append(instance)
    deciders = DagRun._tis_for_dagrun_state(None, dag=scheduled, tis=done)
    failed = any(instance.state in ("failed", "upstream_failed") for instance in deciders)
    return [instance.state.value for instance in done] + ["failed" if failed else "success"]


with open(sys.argv[1], "w") as out:
    json.dump([run(tasks) for tasks in json.load(sys.stdin)], out)
