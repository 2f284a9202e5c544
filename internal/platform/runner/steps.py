"""Runs a list of EMR's steps one after the other, as a cluster's queue did."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from internal.runner.jobs import Step
from internal.runner.properties import fit_settings, settings_of_emrfs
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


def plan(lists: list[list], storage: dict, operator_of: Callable[[dict], Any]) -> list[list[tuple]]:
    """Return the name, the action and the operator of each step, or refuse them all."""
    planned: list[list[tuple]] = [[] for _ in lists]
    problems = []
    entries = [(steps, entry) for steps, items in zip(planned, lists) for entry in items]
    for number, (steps, entry) in enumerate(entries, 1):
        name = f"step {number}"
        if isinstance(entry, dict) and "Name" in entry:
            name += f" ({entry['Name']})"
        try:
            step = Step(entry)
            job = map_texts(step.job, lambda text: map_text(text, storage))
            for key in settings_of_emrfs(job):
                step.warnings.append(f"{key} has no effect, since only EMRFS reads it")
            fit_settings(job)
            steps.append((name, step.action, operator_of(job) if job else None))
        except CannotRun as problem:
            problems.append(f"{name}: {problem}")
            continue
        for warning in step.warnings:
            log.warning("%s: %s", name, warning)
    if problems:
        raise CannotRun("no step was started, since some cannot run:\n" + "\n".join(problems))
    return planned


class TimeIsUp(BaseException):
    """A list of steps has used up its time. As with Airflow's own, no operator catches it."""


@contextmanager
def until(deadline: Any) -> Iterator[None]:
    """Raise TimeIsUp once time.monotonic() reaches the deadline, if there is one."""

    def expire(*_: object) -> None:
        raise TimeIsUp

    if deadline is None:
        yield
        return
    left = deadline - time.monotonic()
    if left <= 0:
        expire()
    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, left)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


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


def run_list(steps: list[tuple], queue: dict, context: dict, stopped_by: str) -> tuple[list, str]:
    """Return how each step ends, and the action that has stopped the queue, or ""."""
    timeout = queue.get("timeout")
    deadline = time.monotonic() + timeout.total_seconds() if timeout else None
    outcomes, is_late = [], False
    for name, action, operator in steps:
        if queue.get("concurrent"):  # no failure stops such a cluster
            action = "CONTINUE"
        state = "CANCELLED" if stopped_by or is_late else "COMPLETED"
        try:
            if operator and state == "COMPLETED":
                with until(deadline):
                    state = "COMPLETED" if succeeds(name, operator, context) else "FAILED"
        except TimeIsUp:
            log.error("%s is killed, since its list has run for %s", name, timeout)
            operator.on_kill()
            # A task's timeout did nothing to EMR's queue.
            state, action, is_late = "FAILED", "CONTINUE", True
        if state == "FAILED" and action != "CONTINUE":
            stopped_by = action
        log.info("%s: %s", name, state)
        outcomes.append({"name": name, "state": state, "action": action})
    return outcomes, stopped_by


def run_lists(
    lists: list[list], queue: dict, context: dict, operator_of: Callable[[dict], Any]
) -> tuple[list, str]:
    """Do as run_list for all lists. Those that fail run again, as each one's task did."""
    ends: list[list] = [[] for _ in lists]
    pending, stopped_by = list(range(len(lists))), ""
    for retry in range(int(queue.get("retries") or 0) + 1):
        if retry:
            delay = context["task"].retry_delay
            log.warning("Retry %d of the lists %s starts in %s", retry, pending, delay)
            time.sleep(delay.total_seconds())
        planned = plan(lists, queue["storage"], operator_of)  # an operator serves once
        stopped_by = ""
        for index in pending:
            ends[index], stopped_by = run_list(planned[index], queue, context, stopped_by)
        pending = [i for i in pending if any(end["state"] != "COMPLETED" for end in ends[i])]
        if not pending or stopped_by == "TERMINATE_CLUSTER":
            break
    return [outcome for outcomes in ends for outcome in outcomes], stopped_by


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
    entries = [as_list(items, "the steps") for items in lists]
    outcomes, stopped_by = run_lists(entries, queue, context, operator_of)
    context["ti"].xcom_push(key="steps", value=outcomes)

    failed = ", ".join(outcome["name"] for outcome in outcomes if outcome["state"] == "FAILED")
    if failed and queue.get("waits") and stopped_by == "TERMINATE_CLUSTER":
        raise AirflowFailException(f"{failed} failed, and no retry would have a cluster")
    if failed and queue.get("waits"):
        raise AirflowException(f"{failed} failed")
