"""The user's own operators and factories."""

import os

from airflow import DAG
from airflow.models import BaseOperator
from airflow.models.param import Param
from airflow.operators.bash import BashOperator
from airflow.utils.task_group import TaskGroup


class Greet(BashOperator):
    def __init__(self, who, greeting="hello", **kwargs):
        super().__init__(bash_command=f"echo {greeting} {who}", **kwargs)


class Load(BaseOperator):
    template_fields = ("source",)

    def __init__(self, *, source, table="t", **kwargs):
        BaseOperator.__init__(self, **kwargs)
        self.source = source
        if os.environ.get("STAGE") == "prod":
            self.table = table
        else:
            self.table = "dev_" + table


class Named(Load):
    def __init__(self, table, **kwargs):
        super().__init__(task_id="load_" + table, table=table, trigger_rule="all_done", **kwargs)


class Chain:
    def __init__(self, dag):
        self.dag, self.tasks = dag, []

    def __enter__(self):
        return self

    def add(self, name):
        self.tasks.append(BashOperator(task_id=name, bash_command=name, dag=self.dag))

    def __exit__(self, *_):
        for before, after in zip(self.tasks, self.tasks[1:]):
            before >> after


with DAG("subclasses", schedule=None, default_args={"greeting": "hi", "retries": 3, "table": "shared"}):
    greet = Greet(task_id="greet", who="you")
    Load(task_id="load", source=greet.output) >> Named(table="orders", source="s")
    Load.partial(task_id="mapped").expand(source=["a", "b"])

for region in ("north", "south"):
    globals()[f"dag_{region}"] = DAG(f"chain_{region}", schedule=None)
    with Chain(globals()[f"dag_{region}"]) as steps:
        for name in "abc":
            steps.add(f"{region}_{name}")

unseen = [DAG("in_a_list", schedule=None)]


class Closed(DAG):
    def __exit__(self, *error):
        self.leaves >> BashOperator(task_id="end", bash_command="true")
        return super().__exit__(*error)


class Serial(TaskGroup):
    def __exit__(self, *error):
        members = list(self.children.values())
        for before, after in zip(members, members[1:]):
            before >> after
        return super().__exit__(*error)


class Staged(BashOperator):
    def __init__(self, name, **kwargs):
        stage = kwargs["default_args"].get("stage", "dev")
        super().__init__(task_id=f"{name}_{stage}", bash_command="true", **kwargs)


class Final(Staged):
    def __init__(self, **kwargs):
        kwargs["default_args"] = {**kwargs["default_args"], "trigger_rule": "all_done", "stage": "last"}
        super().__init__(**kwargs)


with Closed("hooks", schedule=None, default_args={"stage": "prod"}) as hooks:
    by_id = hooks.task_dict
    with Serial("serial", default_args={"stage": "test"}) as serial:
        children = serial.children
        first = Staged(name="first")
        after_first = first.downstream_task_ids
        Staged(name="second", default_args={"stage": "own"})
    Staged(name=f"counts_{len(by_id)}_{len(children)}_{len(after_first)}")
    BashOperator.partial(task_id="mapped").expand(bash_command=["true"])
    Final(name=f"plain_{sum(isinstance(task, BashOperator) for task in hooks.tasks)}")

with DAG("relatives", schedule=None) as relatives:
    with TaskGroup("inner"):
        head, middle = (BashOperator(task_id=name, bash_command="true") for name in ("head", "middle"))
    tail = head >> middle >> BashOperator(task_id="tail", bash_command="true")
    for name in sorted(tail.get_flat_relative_ids(upstream=True) - tail.get_direct_relative_ids(upstream=True)):
        BashOperator(task_id=f"far_{relatives.get_task(name).label}_{len(relatives.tags)}", bash_command="true")
    for later in head.get_flat_relatives():
        later >> BashOperator(task_id=f"after_{later.label}", bash_command="true")


def setting(kwargs, name):
    return kwargs["params"].get(name) or kwargs["default_args"].get(name, "none")


class Scripted(BashOperator):
    def __init__(self, **kwargs):
        name = "_".join(setting(kwargs, key) for key in ("stage", "zone", "team", "other"))
        kwargs["params"] = {**kwargs["params"], "script": "run.py"}
        super().__init__(task_id=name, bash_command="true", **kwargs)


with DAG("offered", schedule=None, params={"stage": "prod", "zone": Param("eu")}, default_args={"team": "sales"}):
    Scripted()
    Scripted(params={"stage": "test"}, default_args={"other": "own"})
