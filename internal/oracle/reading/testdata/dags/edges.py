"""Every way to join tasks."""

from airflow import DAG
from airflow.models.baseoperator import chain, chain_linear, cross_downstream
from airflow.operators.empty import EmptyOperator
from airflow.utils.edgemodifier import Label


def make(*names):
    return [EmptyOperator(task_id=name) for name in names]


with DAG("shifts", schedule=None):
    a, b, c, d, e, f = make(*"abcdef")
    a >> [b, c] >> d
    f << e << (d,)
    [a, b] >> Label("late") >> f
    e.set_upstream(a, Label("direct"))
    f << Label("back") << c

with DAG("chains", schedule=None) as chains:
    a, b, c, d, e, f, g, h = make(*"abcdefgh")
    chain(a, [b, c], [Label("x"), Label("y")], [d, e], f)
    chain_linear([a, b], [d, f], g)
    cross_downstream([c, d], [g, h])
    chains.set_dependency("g", "h")

late = DAG("late", schedule=None, default_args={"retries": 4})
first = EmptyOperator(task_id="first", dag=late)
first >> EmptyOperator(task_id="adopted")
late.add_task(EmptyOperator(task_id="added"))
late.leaves >> EmptyOperator(task_id="last", dag=late)
first.trigger_rule = "all_done"
