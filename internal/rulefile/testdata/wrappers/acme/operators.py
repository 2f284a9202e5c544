import os
import uuid

from acme import emr
from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import BaseOperator


class Job(BaseOperator):
    template_fields = ("command",)
    bucket = os.environ["BUCKET"]
    stage = os.environ["STAGE"]
    slug = "acme"

    def __init__(self, script, options="", size=2, conf=None, files=(), note="", public=False, **kwargs):
        super().__init__(**kwargs)
        self.command = f"{script} {options}".strip()
        self.size = 1 if self.stage == "dev" else size
        self.conf = conf or {}
        self.files = files
        self.note = note
        self.queue_name = None
        self.label = self.task_id
        if self.stage != "prod":
            self.label = f"{self.stage}-{self.label}"
        self._choose_folder(public)
        self.token = uuid.uuid4()

    def _choose_folder(self, is_public):
        self.folder = "private"
        if is_public:
            self.folder = "public"

    @property
    def cores(self):
        return 4 * len(self.conf)

    @property
    def loud(self):
        return self.command.upper()


class BigJob(Job):
    def __init__(self, script, nodes=5, **kwargs):
        super().__init__(script, size=2 * nodes, **kwargs)


class Step(EmrAddStepsOperator):
    def __init__(self, script, **kwargs):
        step = {"Name": script, "HadoopJarStep": {"Jar": script}}
        super().__init__(job_flow_id="j-1", steps=[step], pool="emr", **kwargs)


class Start(PythonOperator):
    def __init__(self, cluster, workers=6, **kwargs):
        super().__init__(python_callable=emr.start, op_kwargs={"name": cluster}, **kwargs)
