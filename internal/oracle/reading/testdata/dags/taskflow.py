"""Decorators, mapping, and the edges that outputs imply."""

from airflow.decorators import dag, setup, task, teardown
from airflow.models.xcom_arg import XComArg
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


@task(retries=2)
def work(*args, **kwargs):
    return args


@dag(schedule=None, default_args={"retries": 1, "env": {"A": "1"}})
def outputs(day="monday"):
    first = work(day)
    shell = BashOperator(task_id="shell", bash_command=first["key"])
    work({"deep": [(shell.output,)]}, other=XComArg(shell, "key"))
    BashOperator(task_id="text_only", bash_command=f"echo {first}")
    late = BashOperator(task_id="late", bash_command="true")
    late.env = {"B": first}
    work.override(task_id="work__7")()
    work()
    PythonOperator(task_id="classic", python_callable=print, op_kwargs={"x": first})


@dag(dag_id="mapping", schedule=None)
def mapped():
    values = work()

    @task
    def each(x, y=0):
        return x

    each.partial(y=work()).expand(x=values.map(lambda v: v))
    each.expand(x=values.zip(work()))
    each.expand_kwargs([{"x": work()}])
    BashOperator.partial(task_id="shell", retries=3).expand(bash_command=values) >> work()


@dag(schedule=None)
def scopes():
    @setup
    def up(): ...

    @teardown(on_failure_fail_dagrun=True)
    def down(): ...

    with up() >> down():
        work() >> work()
        with work().as_teardown(setups=work()):
            work()
    with up() as scope:
        scope.add_task(BashOperator(task_id="added", bash_command="true"))


outputs()
mapped()
scopes()
