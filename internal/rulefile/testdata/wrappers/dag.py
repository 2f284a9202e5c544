import functools

from acme import emr
from acme.operators import BigJob, Job, Start, Step
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable, task

LIMITS = {"cores": 4}


@task
def launch(name, workers=3):
    pass


with DAG("d", schedule=None, default_args={"retries": 2}):
    Job(task_id="plain", script="a.py")
    Job(
        task_id="full",
        script="b.py",
        options="--day {{ ds }} --title 'a b' --to {{ task.__class__.bucket }}/{{ task.slug | upper }}",
        size=9,
        conf={"x": 1, "y": "z"},
        files=("f", "g"),
        note="{{ as it is }}",
        public=True,
    )
    Job(task_id="later", script="c.py", options="-n {{ params.n }}", files=Variable.get("files").split(","), note=Variable.get("note"))
    Job(task_id="mixed", script="m.py", conf={"a": emr.Size.LARGE, "b": Variable.get("b")})
    Start(task_id="own", cluster="o")
    BigJob(task_id="big", script="d.py")
    Job.partial(task_id="mapped").expand(script=["e.py"])
    Step(task_id="step", script="f.jar")
    BashOperator(task_id="bash", bash_command="run --class a.Main x.jar", env={"A": "1", "B": "2"}, cwd="/srv")

    PythonOperator(task_id="named", python_callable=emr.start, op_kwargs={"name": "n-{{ ds }}", "size": emr.Size.LARGE, "extra": 1})
    PythonOperator(task_id="positional", python_callable=emr.start, op_args=("p", emr.Size.LARGE, 7, 8))
    PythonOperator(task_id="partial", python_callable=functools.partial(emr.start, "q", region="south"), op_args=[emr.Size.LARGE])
    PythonOperator(task_id="opaque", python_callable=emr.start, op_kwargs=Variable.get("kwargs", deserialize_json=True))
    launch("t")
