"""What befalls a task and its job. The task's id chooses it."""

import os
import signal
from collections import Counter

from record import note

KILLED, FALTERS, DEFERRED, HALF_MADE, CLEARED = "killed", "falters", "deferred", "half_made", "cleared"

# The tasks that have handed their wait to the triggerer.
waiting: set[str] = set()
_faults: Counter[str] = Counter()


def task() -> str:
    return os.environ.get("AIRFLOW_CTX_TASK_ID", "")


def falters(path: str) -> bool:
    """Tell whether a request that only reads meets a fault, as the first five for each path do."""
    if task() != FALTERS or _faults[path] == 5:
        return False
    _faults[path] += 1
    note("fault", path)
    return True


class Job:
    """A job on any of the platforms."""

    def __init__(self, fails: bool) -> None:
        self.end = "failed" if fails else "succeeded"
        self.task = task()
        self.owner = os.environ["AIRFLOW_CTX_DAG_ID"] + "/" + self.task
        self.polls = 0

    def poll(self) -> str:
        """Return running, succeeded, failed or cancelled."""
        self.polls += 1
        if self.end == "cancelled":
            return self.end
        if self.task == KILLED and self.polls == 1:
            os.kill(os.getpid(), signal.SIGTERM)  # the task runs in this process
        awaits_cancel = self.task == KILLED and self.polls < 100
        awaits_triggerer = self.task.startswith(DEFERRED) and self.owner not in waiting and self.polls < 100
        return "running" if awaits_cancel or awaits_triggerer else self.end

    def cancel(self) -> None:
        note("cancel", {})
        self.end = "cancelled"
