"""Renders each template of a JSON list as Airflow would; null stands for an error."""

import json
import sys

import jinja2
from jinja2.sandbox import SandboxedEnvironment


class TaskInstance:
    def xcom_pull(
        self,
        task_ids: str | list[str] | None = None,
        dag_id: str | None = None,
        key: str = "return_value",
        default: object = None,
    ) -> object:
        if task_ids is None or isinstance(task_ids, str):
            name = f"{dag_id or 'own'}/{task_ids}/{key}/{default}"
            return [name, {"k": name + "/k"}]
        return [self.xcom_pull(task, dag_id, key, default) for task in task_ids]


def render(environment: jinja2.Environment, template: str) -> str | None:
    try:
        return environment.from_string(template).render(ti=TaskInstance(), task_instance=TaskInstance(), ds="day")
    except jinja2.TemplateError:
        return None


if __name__ == "__main__":
    airflows = SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])
    json.dump([render(airflows, template) for template in json.load(sys.stdin)], sys.stdout)
