"""Runs a list of EMR's steps one after the other, as a cluster's queue did."""

import logging
from collections.abc import Callable
from typing import Any

from internal.runner.jobs import Step
from internal.runner.storage import map_text
from internal.runner.values import CannotRun, as_list

log = logging.getLogger("airflow.task")


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Return a job, or a part of one, with each text changed."""
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def plan(entries: list, storage: dict, operator_of: Callable[[dict], Any]) -> list[tuple]:
    """Return the name, the action and the operator of each step, or refuse them all."""
    planned, problems = [], []
    for number, entry in enumerate(entries, 1):
        name = f"step {number}"
        if isinstance(entry, dict) and "Name" in entry:
            name += f" ({entry['Name']})"
        try:
            step = Step(entry)
            job = map_texts(step.job, lambda text: map_text(text, storage))
            planned.append((name, step.action, operator_of(job) if job else None))
        except CannotRun as problem:
            problems.append(f"{name}: {problem}")
            continue
        for warning in step.warnings:
            log.warning("%s: %s", name, warning)
    if problems:
        raise CannotRun("no step was started, since some cannot run:\n" + "\n".join(problems))
    return planned


def succeeds(name: str, operator: Any, context: dict) -> bool:
    """Run the job of a step to its end. Killing the task kills it, and starts no other."""
    from airflow.exceptions import AirflowException

    killed = []

    def kill() -> None:
        killed.append(name)
        operator.on_kill()

    log.info("Starting %s", name)
    # It must end within this call, and not take the job of the last step for its own.
    operator.deferrable = False
    operator.durable = False
    context["task"].on_kill = kill
    try:
        operator.execute(context)
        completed = True
    except Exception:
        log.exception("%s has failed", name)
        completed = False
    if killed:
        raise AirflowException(f"the task was killed during {name}")
    return completed


def run_queue(
    steps: object, queue: dict, context: dict, operator_of: Callable[[dict], Any]
) -> None:
    """Run the steps, and push how each has ended as the XCom "steps"."""
    from airflow.exceptions import (
        AirflowException,
        AirflowFailException,
        AirflowSkipException,
    )

    lists = as_list(steps, "the lists of steps") if queue.get("mapped") else [steps]
    if not lists:
        raise AirflowSkipException("there is no list of steps")
    entries = [entry for items in lists for entry in as_list(items, "the steps")]
    outcomes, stopped_by = [], None
    for name, action, operator in plan(entries, queue["storage"], operator_of):
        if queue.get("concurrent"):  # no failure stops such a cluster
            action = "CONTINUE"
        state = "COMPLETED"
        if stopped_by:
            state = "CANCELLED"
        elif operator and not succeeds(name, operator, context):
            state = "FAILED"
            stopped_by = action if action != "CONTINUE" else None
        log.info("%s: %s", name, state)
        outcomes.append({"name": name, "state": state, "action": action})
    context["ti"].xcom_push(key="steps", value=outcomes)

    failed = ", ".join(outcome["name"] for outcome in outcomes if outcome["state"] == "FAILED")
    if failed and queue.get("waits") and stopped_by == "TERMINATE_CLUSTER":
        raise AirflowFailException(f"{failed} failed, and no retry would have a cluster")
    if failed and queue.get("waits"):
        raise AirflowException(f"{failed} failed")
