from acme.operators import Job
from airflow.exceptions import AirflowSkipException
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from airflow.sdk import DAG, task
from house import prepare


class Runner(Job):
    tool = "spark-submit"

    def words(self):
        return [self.tool, self.command, self.cores]

    def execute(self, context):
        self.started = True
        print(self.words())


class Daily(Runner):
    def execute(self, context):
        self.command += context["ds"]
        return super().execute(context)


class Nightly(Daily):
    pass


class Prepares:
    def pre_execute(self, context):
        self.command = "other"


class Mixed(Prepares, Runner):
    pass


class Worded(Runner):
    def words(self):
        return ["nice", *super().words()]


class OtherTool(Runner):
    tool = "flink"


class Idle(Runner):
    def execute(self, context):
        self.log.info("nothing to do")


class Loud(Runner):
    def execute(self, context):
        """Log the job."""
        self.log.info("starting %s", self.command)
        result = super().execute(context)
        print("done")
        return result


class Preset(Runner):
    ui_color = "red"

    def __init__(self, **kwargs):
        super().__init__(size=self.choose(), **kwargs)

    def choose(self):
        return 4

    @property
    def cores(self):
        return 1


class Twice(PythonOperator):
    def execute(self, context):
        super().execute(context)
        super().execute(context)


def find():
    return "j-1"


def find_unless_paused(params):
    if params["paused"]:
        raise AirflowSkipException


def sets(context):
    context["task"].command += " --full"


def extend(operator, by):
    conf = operator.conf
    conf.update(by)


def sets_in_a_helper(context):
    extend(context["ti"].task, by={"a": 1})


def operator_of(context):
    return context.get("task")


def sets_unread(context):
    operator_of(context).note = "a"


def reads(context):
    print(f"failed: {context['task_instance'].task.command}")


def reads_what_all_have(context):
    print(context["task"].task_id, context["task"].owner, context["dag"].command, context["task"].dag.tags)


def sets_what_all_have(task, **context):
    task.retries = 0
    task.label = "other"


def stamps(context):
    context["task"].stamp = 1


with DAG("d", schedule=None):
    for kind in [Runner, Daily, Nightly, Mixed, Worded, OtherTool, Idle, Loud, Preset]:
        kind(task_id=kind.__name__, script="a.py")
    Twice(task_id="Twice", python_callable=find)

    for name, hooks in {
        "sets": {"pre_execute": sets},
        "sets_in_a_helper": {"on_execute_callback": [print, sets_in_a_helper]},
        "sets_by_name": {"pre_execute": lambda c: setattr(c["task"], c["params"]["name"], 1)},
        "sets_what_all_have": {"pre_execute": lambda c: sets_what_all_have(**c)},
        "sets_unread": {"pre_execute": sets_unread},
        "sets_too_late": {"post_execute": sets},
        "reads": {"on_failure_callback": reads},
        "reads_what_all_have": {"pre_execute": reads_what_all_have},
        "own_state": {"pre_execute": stamps, "on_success_callback": lambda c: print(c["task"].stamp)},
        "unseen": {"pre_execute": prepare},
    }.items():
        Runner(task_id=name, script="a.py", **hooks)

    late = Runner(task_id="late", script="a.py")
    late.note = "set later"
    late.command = "b.py"

    ShortCircuitOperator(task_id="circuit", python_callable=find) >> EmptyOperator(task_id="a")
    task.short_circuit(find, task_id="decorated")() >> EmptyOperator(task_id="b")
    BranchPythonOperator(task_id="branch", python_callable=find) >> [EmptyOperator(task_id="c"), EmptyOperator(task_id="e")]
    ShortCircuitOperator(task_id="last", python_callable=find)
    PythonOperator(task_id="raises", python_callable=find_unless_paused) >> BashOperator(task_id="f", bash_command="date")
