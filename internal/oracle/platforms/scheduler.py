"""Has dag.test() clear the task "cleared" once, and leave each trigger to a real triggerer."""

import contextlib
import multiprocessing
import os
import signal
import time
from collections.abc import Iterator
from typing import Any

import course
from airflow.jobs.job import Job, run_job
from airflow.jobs.triggerer_job_runner import TriggererJobRunner
from airflow.models.taskinstance import TaskInstance, clear_task_instances
from airflow.sdk.definitions import dag
from airflow.utils.session import create_session
from record import note

_run_task = dag._run_task


def _triggerer() -> None:
    os.setsid()  # so that it ends together with its own child
    runner = TriggererJobRunner(job=Job())
    run_job(job=runner.job, execute_callable=runner._execute)


def _await_trigger(ti: Any) -> None:
    note("deferral", {})
    course.waiting.add(f"{ti.dag_id}/{ti.task_id}")
    deadline = time.monotonic() + 180
    while ti.state == "deferred":
        if time.monotonic() > deadline:
            raise SystemExit(f"the trigger of {ti} does not fire")
        time.sleep(0.1)
        ti.refresh_from_db()


def _run(*, ti: Any, task: Any, run_triggerer: bool) -> None:
    _run_task(ti=ti, task=task, run_triggerer=False)
    if ti.state == "deferred":
        _await_trigger(ti)
    elif ti.task_id == course.CLEARED and ti.try_number == 1:
        with create_session() as session:
            clear_task_instances([session.get(TaskInstance, ti.id)], session, dag_run_state=False)


@contextlib.contextmanager
def running() -> Iterator[None]:
    """Run the triggerer as a fork, which has the stand-ins' connections and clients."""
    dag._run_task = _run
    triggerer = multiprocessing.get_context("fork").Process(target=_triggerer)
    triggerer.start()
    try:
        yield
    finally:
        assert triggerer.pid
        os.killpg(triggerer.pid, signal.SIGKILL)
        triggerer.join()
