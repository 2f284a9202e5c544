"""Loads DAG files in Airflow 2 or 3. dagbag.go describes the request and the result.

Usage: load.py RESULT.json < REQUEST.json
"""

import datetime
import enum
import functools
import gc
import importlib
import json
import logging
import math
import os
import re
import sys
import traceback
import types
import uuid
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

os.environ["AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT"] = "0"
sys.dont_write_bytecode = True
warnings.simplefilter("ignore")
gc.disable()  # importing Airflow spends a third of its time here

import airflow
import pendulum

if AIRFLOW3 := airflow.__version__.startswith("3"):
    from airflow.dag_processing.dagbag import DagBag
    from airflow.sdk import Variable
    from airflow.sdk.definitions.xcom_arg import PlainXComArg, XComArg
    from airflow.sdk.execution_time import macros
    from airflow.serialization.serialized_objects import DagSerialization
else:
    from airflow import macros
    from airflow.models import DagBag
    from airflow.models.xcom_arg import PlainXComArg, XComArg
    from airflow.serialization.serialized_objects import (
        SerializedDAG as DagSerialization,
    )

REQUEST = json.load(sys.stdin)
SETTINGS = [
    "description", "doc_md", "start_date", "end_date", "dagrun_timeout", "max_active_runs", "max_active_tasks",
    "render_template_as_native_obj", "on_failure_callback", "on_success_callback", "is_paused_upon_creation",
]  # fmt: skip
NOT_ARGUMENTS = {"task_id", "dag", "task_group", "default_args", "params"}


def encode(value: Any, depth: int = 0) -> Any:
    """Return value as JSON that does not depend on addresses or on the file's name."""
    if isinstance(value, enum.Enum):
        return encode(value.value)
    if value is None or isinstance(value, (bool, int, str)) or isinstance(value, float) and math.isfinite(value):
        return value
    if depth > 40:
        return {"$": "..."}
    if isinstance(value, (list, tuple)):
        return [encode(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {k if isinstance(k, str) else "$" + describe(k, depth): encode(v, depth + 1) for k, v in value.items()}
    return {"$": describe(value, depth)}


def describe(value: Any, depth: int) -> str:
    def within(part: Any) -> str:
        return json.dumps(encode(part, depth + 10), sort_keys=True)

    if isinstance(value, PlainXComArg):
        return f"xcom({value.operator.task_id},{value.key})"
    if type(value).__name__ in ("ArgNotSet", "SetDuringExecution"):
        return "not set"
    if type(value).__name__ == "DagParam":
        return "param " + value._name
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(within, value))) + "}"
    if isinstance(value, functools.partial):
        return "partial" + within([value.func, value.args, value.keywords])
    if isinstance(value, (types.FunctionType, types.MethodType, type)):
        return "callable " + value.__name__
    if isinstance(value, airflow.DAG):
        return "dag " + value.dag_id
    if (type(value).__repr__ is object.__repr__ or isinstance(value, XComArg)) and hasattr(value, "__dict__"):
        return type(value).__name__ + within(vars(value))
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


class Unknown(str):
    """Text that stands for a value of the run, and for any item of it."""

    def __getitem__(self, key: Any) -> str:
        return str.__getitem__(self, key) if isinstance(key, slice) else Unknown(f"{self}[{key}]")


class Namespace:
    """What a template knows as var.value, var.json or conn."""

    def __init__(self, look_up: Any) -> None:
        self.get = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.get(name)


def variable(key: str, *args: Any, deserialize_json: bool = False, keyword: str = "default", **kwargs: Any) -> Any:
    """Stands in for a Variable.get that takes its default by the given keyword."""
    known = REQUEST["Variables"] or {}
    if key in known:
        return json.loads(known[key]) if deserialize_json else known[key]
    if set(kwargs) - {keyword}:
        raise TypeError(f"Variable.get() does not take {sorted(kwargs)}")
    return args[0] if args else kwargs.get(keyword, Unknown(f"var-{key}"))


def xcom_pull(task_ids: Any = None, dag_id: Any = None, key: str = "return_value", **_: Any) -> Any:
    if isinstance(task_ids, (list, tuple)):
        return [xcom_pull(task, key=key) for task in task_ids]
    return (REQUEST["XComs"] or {}).get(task_ids, {}).get(key, Unknown(f"xcom({task_ids},{key})"))


def params_of(owner: Any) -> dict[str, Any]:
    return {name: owner.params.get_param(name).value for name in owner.params}


def context_of(task: Any) -> dict[str, Any]:
    """Return the names that this version of Airflow gives to templates."""
    date = pendulum.datetime(2024, 3, 5)
    end, run_id = date.add(days=1), "scheduled__" + date.isoformat()
    run = types.SimpleNamespace(conf={}, run_id=run_id, logical_date=date, dag_id=task.dag_id, run_after=end)
    ti = types.SimpleNamespace(
        xcom_pull=xcom_pull, task=task, task_id=task.task_id, dag_id=task.dag_id, run_id=run_id, try_number=1, map_index=-1
    )
    context = {
        "dag": task.dag, "task": task, "ti": ti, "task_instance": ti, "dag_run": run, "run_id": run_id,
        "params": params_of(task), "macros": macros, "task_instance_key_str": f"{task.dag_id}__{task.task_id}__20240305",
        "logical_date": date, "data_interval_start": date, "data_interval_end": end,
        "ds": "2024-03-05", "ds_nodash": "20240305", "ts": date.isoformat(),
        "ts_nodash": "20240305T000000", "ts_nodash_with_tz": "20240305T000000+0000",
        "var": {"value": Namespace(variable), "json": Namespace(functools.partial(variable, deserialize_json=True))},
        "conn": Namespace(lambda name, *_: Unknown(f"conn-{name}")),
    }  # fmt: skip
    if not AIRFLOW3:
        run.execution_date = date
        context |= {"execution_date": date, "next_execution_date": end, "prev_execution_date": date.subtract(days=1)}
        for name, day in {"next": "06", "tomorrow": "06", "prev": "04", "yesterday": "04"}.items():
            context |= {f"{name}_ds": f"2024-03-{day}", f"{name}_ds_nodash": f"202403{day}"}
    return context


def dump_task(task: Any) -> dict[str, Any]:
    mapped = hasattr(task, "partial_kwargs")
    cls = task.operator_class if mapped else type(task)
    args = task.partial_kwargs if mapped else task._BaseOperator__init_kwargs
    labels = {up: task.dag.get_edge_info(up, task.task_id).get("label") for up in task.upstream_task_ids}
    dump = {
        "ID": task.task_id,
        "Class": f"{cls.__module__}.{cls.__name__}" if not cls.__module__.startswith("unusual_prefix_") else cls.__name__,
        "TriggerRule": encode(task.trigger_rule),
        "Group": task.task_group.group_id or "",
        "Doc": task.doc_md,
        "Setup": task.is_setup,
        "Teardown": task.is_teardown,
        "FailsRun": task.on_failure_fail_dagrun,
        "Upstream": sorted(task.upstream_task_ids),
        "Labels": {up: label for up, label in labels.items() if label},
        "Args": {name: encode(value) for name, value in args.items() if name not in NOT_ARGUMENTS},
        "Params": encode(params_of(task)),
    }
    if mapped:
        dump["Expand"] = encode(task._get_specified_expand_input().value)
    elif REQUEST["Render"] and task.get_closest_mapped_task_group() is None:
        try:
            with mock.patch("uuid.uuid4", lambda: uuid.UUID(int=0)):  # so that two loads can be compared
                task.render_template_fields(context_of(task))
            dump["Rendered"] = {name: encode(getattr(task, name)) for name in task.template_fields}
        except Exception as error:  # noqa: BLE001
            dump["RenderError"] = repr(error)
    return dump


def dump_dag(dag: Any) -> dict[str, Any]:
    serialized = DagSerialization.to_dict(dag)["dag"]
    setting = serialized.get("timetable", {}).get("__var") or {}
    if not AIRFLOW3:
        setting = dag.timetable.serialize()
    words = [type(dag.timetable).__name__] + [setting.get(key) for key in ("expression", "delta", "timezone")]
    return {
        "ID": dag.dag_id,
        "Timetable": " ".join(str(word) for word in words if word),
        "Catchup": dag.catchup,
        "Settings": {name: encode(getattr(dag, name)) for name in SETTINGS} | {"tags": sorted(dag.tags or [])},
        "Params": encode(params_of(dag)),
        "Tasks": [dump_task(dag.task_dict[task_id]) for task_id in sorted(dag.task_dict)],
    }


def load(folder: str, name: str) -> dict[str, Any]:
    path, search_path, modules = os.path.join(folder, name), list(sys.path), set(sys.modules)
    sys.path.append(folder)
    try:
        bag = DagBag(folder, collect_dags=False, **({} if AIRFLOW3 else {"include_examples": False}))
        bag.process_file(path, safe_mode=False)
        if bag.import_errors:
            return {"Error": "\n".join(map(str, bag.import_errors.values()))}
        return {"DAGs": [dump_dag(bag.dags[dag_id]) for dag_id in sorted(bag.dags)]}
    except Exception:  # noqa: BLE001
        return {"Error": traceback.format_exc()}
    finally:
        sys.path[:] = search_path
        for module in set(sys.modules) - modules:  # the next folder may have modules of the same names
            if not module.startswith("airflow") and is_from(sys.modules[module], folder):
                del sys.modules[module]


def is_from(module: Any, folder: str) -> bool:
    attributes = getattr(module, "__dict__", {})
    places = [attributes.get("__file__"), *getattr(attributes.get("__path__"), "_path", [])]
    return any(str(place).startswith(folder + os.sep) for place in places)


def main() -> None:
    logging.disable()
    importlib.import_module("airflow.models").Variable.get = functools.partial(variable, keyword="default_var")
    if AIRFLOW3:
        Variable.get = variable
    else:  # it would ask the database
        importlib.import_module("airflow.operators.subdag").SubDagOperator._validate_pool = lambda *_, **__: None
    PlainXComArg.resolve = lambda self, *_, **__: xcom_pull(self.operator.task_id, key=self.key)
    files = [load(file["Folder"], file["Name"]) for file in REQUEST["Files"] or []]
    Path(sys.argv[1]).write_text(json.dumps(files))
    os._exit(0)  # unloading Airflow takes a second


if __name__ == "__main__":
    main()
