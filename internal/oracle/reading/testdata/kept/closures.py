"""Each task's callable must return the same in the output as it does here."""

import functools
import inspect
import json
from collections import namedtuple
from dataclasses import dataclass
from math import *

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, task

LIMITS = {"rows": 1}
LIMITS["bytes"] = 2
NAME = "first"
EARLIER = NAME + "!"
NAME = "second"
Row = namedtuple("Row", "key value")


def settings():
    return LIMITS, NAME, EARLIER, floor(2.5)


def make(table, scale=2):
    import os.path as paths

    suffix = table.upper()

    def helper(n):
        return n * scale

    def run():
        text = """
    stays as it is"""
        return paths.join(table, suffix), helper(2), text

    return run


def twice(f):
    @functools.wraps(f)
    def wrapper(*args):
        return [f(*args), f(*args)]

    return wrapper


@twice
def decorated():
    return json.dumps(LIMITS)


@dataclass
class Job:
    name: str

    def run(self):
        return self.name

    @staticmethod
    def fixed():
        return "fixed"


class Builder:
    def __init__(self, dag):
        self.dag, self.count = dag, 0

    def build(self):
        self.count += 1
        PythonOperator(task_id="method", python_callable=self.report)

    def report(self):
        return self.count


def counter():
    count = 10

    def bump():
        nonlocal count
        count += 1
        return count

    return bump


def add(name, f, *args):
    return PythonOperator(task_id=name, python_callable=f, op_args=args)


with DAG("closures") as dag:
    first = add("settings", settings)
    for table in ("a", "b"):
        add(f"made_{table}", make(table))
        add(f"late_{table}", lambda: table)
        add(f"early_{table}", lambda table=table: table)

        def looped(table=table):
            return table

        add(f"looped_{table}", looped)

    add("decorated", decorated)
    add("wrapped", twice(make("w")))
    add("signature", lambda f: str(inspect.signature(f)), twice(make))
    add("partial", functools.partial(max, 1, key=abs), -2)
    add("bound", Job("j").run)
    add("static", Job.fixed)
    add("nonlocal", counter())
    add("values", lambda *values: repr(values), Row(1, (2,)), {1: b"x"}, range(3), 10**30, {2})
    add("ids", lambda: (first.task_id, f"{first.task_id}!", dag.dag_id))
    Builder(dag).build()

    def once():
        NAME = "local"

        @task
        def shadowed():
            return NAME, settings()

        shadowed()

    once()
