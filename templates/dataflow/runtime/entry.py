"""Loads the code of a transform, and calls its function."""

import inspect
import linecache
import sys
import types
from collections.abc import Callable
from typing import Any


def load(code: str, address: str, name: str = "transform_code") -> Any:
    """Runs the code, and returns its decorated function, or else the one named transform."""

    def decorator(function: Any = None, *_: object, **__: object) -> Any:
        if not callable(function):
            return decorator
        function.is_dagmorph_transform = True
        return function

    # The declarations were read when the application was expanded.
    declarations = types.ModuleType("dagmorph")
    vars(declarations).update(transform=decorator, pyspark=decorator, log=print, ComponentExecutionContext=types.SimpleNamespace)
    for function_name in ("application_subcomponent_name", "application_subcomponent_ref", "ref"):
        vars(declarations)[function_name] = lambda *_, **__: None
    sys.modules["dagmorph"] = declarations

    # With a name that cannot be imported, Spark sends its functions to executors by value.
    module = types.ModuleType(name)
    linecache.cache[address] = (len(code), None, code.splitlines(keepends=True), address)
    previous, sys.modules[name] = sys.modules.get(name), module  # dataclasses look it up
    try:
        exec(compile(code, address, "exec"), vars(module))  # noqa: S102
    finally:
        del sys.modules[name]
        if previous:
            sys.modules[name] = previous
    decorated = [v for v in vars(module).values() if getattr(v, "is_dagmorph_transform", None) is True]
    return decorated[0] if decorated else vars(module).get("transform")


def call(function: Callable[..., Any], inputs: list[Any], parameters: dict[str, Any], **offered: Any) -> Any:
    """Gives each parameter of the function the input with that alias, or what is offered."""
    context = types.SimpleNamespace(parameters=parameters, config={"parameters": parameters}, **offered)
    context.application_component_context = context
    offered.update(inputs=[value for _, value in inputs], parameters=parameters, context=context)
    wanted = list(inspect.signature(function).parameters.values())
    positional = []
    if hasattr(function, "is_dagmorph_transform"):
        offered.update(inputs)
    else:
        positional, wanted = [offered["spark_session"], offered["inputs"]], wanted[2:]
    return function(*positional, **{p.name: offered[p.name] for p in wanted if p.name in offered})
