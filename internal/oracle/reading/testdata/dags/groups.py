"""Groups: their ids, their defaults and the tasks that their edges reach."""

from airflow import DAG
from airflow.decorators import task, task_group
from airflow.operators.empty import EmptyOperator
from airflow.utils.edgemodifier import Label
from airflow.utils.task_group import TaskGroup


def make(*names):
    return [EmptyOperator(task_id=name) for name in names]


@task
def work(value=None):
    return value


class Pair(TaskGroup):
    def __init__(self, name, **kwargs):
        super().__init__(group_id=name, **kwargs)
        EmptyOperator(task_id="one", task_group=self) >> EmptyOperator(task_id="two", task_group=self)


with DAG("groups", schedule=None, default_args={"retries": 1, "owner": "dag"}):
    start, end = make("start", "end")
    with TaskGroup("outer", default_args={"retries": 2}) as outer:
        a, b = make("a", "b")
        with TaskGroup("inner", default_args={"owner": "inner"}) as inner:
            c, d = make("c", "d")
            c >> d
        with TaskGroup("bare", prefix_group_id=False):
            make("e")
        a >> inner
    start >> outer >> Pair("pair") >> end
    with outer:
        make("too_late")

with DAG("cleanup", schedule=None):
    with TaskGroup("g") as g:
        up, job, down = make("up", "job", "down")
        up >> job >> down.as_teardown(setups=up)
    g >> make("after")

with DAG("labels_widen", schedule=None):
    with TaskGroup("left"):
        a, b = make("a", "b")
    with TaskGroup("right"):
        c, d = make("c", "d")
    a >> Label("over") >> c
    make("first")[0] >> Label("in") >> b

with DAG("decorated", schedule=None):

    @task_group
    def stage(value):
        return work(work(value))

    @task_group(group_id="quiet")
    def silent():
        work()

    stage(stage(stage(1))) >> silent() >> silent.override(group_id="other")()
    stage.expand(value=work([1, 2]))
