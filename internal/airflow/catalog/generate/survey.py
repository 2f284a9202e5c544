"""Describes the Airflow that this Python has, as JSON on standard output.

Standard input lists further names to look for, one a line.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import inspect
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

# The packages whose names DAG files import.
CORE = [
    "airflow.contrib",
    "airflow.datasets",
    "airflow.decorators",
    "airflow.exceptions",
    "airflow.hooks",
    "airflow.io",
    "airflow.macros",
    "airflow.models",
    "airflow.notifications",
    "airflow.operators",
    "airflow.sensors",
    "airflow.timetables",
    "airflow.utils",
]
FACADES = [
    "airflow",
    "airflow.sdk",
    "airflow.providers.common.compat.sdk",
    "airflow.providers.common.compat.standard.operators",
]
OPERATOR_FOLDERS = {"operators", "sensors", "transfers", "decorators"}


class Arg(TypedDict):
    required: bool
    default: str | None  # if it is a string


class Operator(TypedDict):
    ancestors: list[str]
    traits: list[str]
    templated: list[str]
    extensions: list[str]
    args: dict[str, Arg]  # of its own constructor
    fixed: list[str]  # what that constructor passes on by itself
    touched: list[str]  # what it reads from or puts into **kwargs


class Survey(TypedDict):
    names: dict[str, str]  # each importable name, and where its value is defined
    redirects: dict[str, str]  # deprecated names; "module.*" stands for all of a module's
    working: list[str]  # the deprecated names that lead to something
    operators: dict[str, Operator]
    modules: list[str]  # of the core and of each provider, whether or not they load
    types: dict[str, list[str]]  # by argument, those that BaseOperator insists on


def origin(value: object) -> str:
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    return f"{module}.{name}" if module and name else ""


def module_names(package: str) -> Iterator[str]:
    yield package
    for module in pkgutil.iter_modules(getattr(load(package), "__path__", []), package + "."):
        yield from module_names(module.name) if module.ispkg else [module.name]


def load(name: str) -> ModuleType | None:
    """Returns a module, or None if this version lacks it or it needs an optional extra."""
    try:
        return importlib.import_module(name)
    except Exception:  # noqa: BLE001 - providers raise whatever they like for a missing extra
        return None


def operator_modules() -> Iterator[tuple[str, Path]]:
    for root in importlib.import_module("airflow.providers").__path__:
        for path in sorted(Path(root).rglob("[a-z]*.py")):
            parts = path.relative_to(root).with_suffix("").parts
            if OPERATOR_FOLDERS & set(parts) and "example_dags" not in parts:
                yield ".".join(("airflow.providers", *parts)), path


def installed_modules() -> Iterator[str]:
    for root in importlib.import_module("airflow").__path__:
        for path in Path(root).rglob("*.py"):
            parts = path.relative_to(root).with_suffix("").parts
            yield ".".join(("airflow", *parts)).removesuffix(".__init__")


def exported(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yields what a module defines or means to pass on, but not what it merely imports."""
    declared = {*getattr(module, "__all__", []), *vars(module).get("__lazy_imports", [])}
    for name in sorted(declared | set(vars(module))):
        try:
            value = getattr(module, name)
            defined = origin(value).rpartition(".")
        except (ImportError, AttributeError, RuntimeError):  # the last from Flask's proxies
            continue
        renamed = inspect.isclass(value) and defined[0].startswith("airflow.") and defined[2] != name
        own = defined[0] == module.__name__ or renamed
        if not name.startswith("_") and not inspect.ismodule(value) and (name in declared or own):
            yield name, value


def redirects() -> dict[str, str]:
    found: dict[str, str] = {}
    for name, module in list(sys.modules.items()):
        hook = vars(module).get("__getattr__") if name.startswith("airflow.") else None
        if isinstance(hook, functools.partial) and hook.func.__name__ == "getattr_with_deprecation":
            found |= {f"{name}.{old}": new for old, new in hook.args[0].items()}
    return found


@functools.cache
def classes_in(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def constructor(cls: type) -> ast.FunctionDef | None:
    """Returns the syntax of the constructor that the class itself defines."""
    body = getattr(classes_in(cls.__module__).get(cls.__name__), "body", [])
    return next((node for node in body if isinstance(node, ast.FunctionDef) and node.name == "__init__"), None)


def carried(value: ast.expr) -> Iterator[str]:
    """Yields the variables whose values end up within value as they are."""
    parts: list[ast.expr] = []
    match value:
        case ast.Name(name):
            yield name
        case ast.Dict(values=parts) | ast.List(parts) | ast.BoolOp(values=parts):
            pass
        case ast.IfExp(_, body, otherwise):
            parts = [body, otherwise]
    for part in parts:
        yield from carried(part)


def fillers(init: ast.FunctionDef, fields: list[str]) -> list[str]:
    """Returns the variables that a constructor stores in the given attributes."""
    flows: list[tuple[str, list[str]]] = []
    for node in ast.walk(init):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target: ast.expr = node.targets[0] if isinstance(node, ast.Assign) else node.target
            while isinstance(target, ast.Subscript):
                target = target.value
            flows.append((ast.unparse(target), list(carried(node.value))))
    reached = [f"self.{field}" for field in fields]
    for holder in reached:
        reached += [name for target, names in flows if target == holder for name in names if name not in reached]
    return reached[len(fields) :]


def parameters(cls: type) -> dict[str, Arg]:
    if not constructor(cls):
        return {}
    return {
        p.name: Arg(required=p.default is p.empty, default=p.default if type(p.default) is str else None)
        for p in list(inspect.signature(vars(cls)["__init__"]).parameters.values())[1:]
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }


def describe(cls: Any, base: type) -> Operator:
    lineage = [c for c in cls.__mro__ if issubclass(c, base)]
    kin = {c.__name__ for c in cls.__mro__}
    traits = [
        trait
        for trait, markers in [
            ("noop", {"EmptyOperator"}),
            ("branch", {"BranchMixIn", "BaseBranchOperator", "BranchSQLOperator"}),
            ("skips", {"SkipMixin"}),
        ]
        if kin & markers
    ]
    if (decorator := str(vars(cls).get("custom_operator_name"))).startswith("@task"):
        traits.append(decorator)

    # Some operators keep their fields in sets, whose order changes from run to run.
    fields = sorted(cls.template_fields) if not isinstance(cls.template_fields, property) else []
    templated = set(fields)
    for ancestor in lineage:
        if init := constructor(ancestor):
            templated |= set(fillers(init, fields)) & set(parameters(ancestor))

    own = list(ast.walk(constructor(cls) or ast.Pass()))
    calls = [n for n in own if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "__init__"]
    keys = [n.slice for n in own if isinstance(n, ast.Subscript) and ast.unparse(n.value) == "kwargs"]
    keys += [n.args[0] for n in own if isinstance(n, ast.Call) and n.args and ast.unparse(n.func).startswith("kwargs.")]
    return Operator(
        ancestors=[origin(c) for c in lineage[1:]],
        traits=traits,
        templated=sorted(templated),
        extensions=sorted([cls.template_ext] if isinstance(cls.template_ext, str) else cls.template_ext),
        args=parameters(cls),
        fixed=sorted({keyword.arg for call in calls for keyword in call.keywords if keyword.arg}),
        touched=sorted({str(key.value) for key in keys if isinstance(key, ast.Constant)}),
    )


def argument_types(base: type) -> dict[str, list[str]]:
    expected = sys.modules[base.__module__].BASEOPERATOR_ARGS_EXPECTED_TYPES
    return {arg: [t.__name__ for t in (of if isinstance(of, tuple) else [of])] for arg, of in expected.items()}


def descendants(cls: type) -> Iterator[type]:
    yield cls
    children: list[type] = type.__subclasses__(cls)
    for child in children:
        yield from descendants(child)


def works(name: str) -> bool:
    owner, _, member = name.rpartition(".")
    try:
        getattr(load(owner), member)
    except Exception:  # noqa: BLE001 - as in load
        return False
    return True


def survey() -> Survey:
    names: dict[str, str] = {}
    for name in [*FACADES, *(module for package in CORE for module in module_names(package))]:
        if module := load(name):
            names |= {f"{name}.{member}": origin(value) for member, value in exported(module)}
    base = importlib.import_module("airflow.models").BaseOperator
    for name, path in operator_modules():
        if module := load(name):
            classes = ((member, value) for member, value in exported(module) if inspect.isclass(value))
            names |= {f"{name}.{member}": origin(value) for member, value in classes if base in value.__mro__}
        else:  # its operators exist, though nothing more can be learnt of them
            defined = [node.name for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ClassDef)]
            names |= {f"{name}.{member}": f"{name}.{member}" for member in defined}
    operators = {origin(cls): describe(cls, base) for cls in descendants(base) if "<locals>" not in origin(cls)}
    for name in sys.stdin.read().split():
        owner, _, member = name.rpartition(".")
        with contextlib.suppress(ImportError, AttributeError):
            names.setdefault(name, origin(getattr(importlib.import_module(owner), member)))
    deprecated = redirects()
    return Survey(
        names=names,
        redirects=deprecated,
        working=[name for name in deprecated if not name.endswith("*") and works(name)],
        operators=operators,
        modules=sorted(installed_modules()),
        types=argument_types(base),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(sys.stderr):  # Airflow logs there
        result = survey()
    json.dump(result, sys.stdout)
