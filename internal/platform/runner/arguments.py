"""Builds the arguments of operators, as package target does during a conversion."""

import re

DEPLOY_MODE = "spark.submit.deployMode"
SIZINGS = {
    "spark.driver.memory": "driver_memory",
    "spark.executor.memory": "executor_memory",
    "spark.executor.cores": "executor_cores",
    "spark.executor.instances": "num_executors",
}


def given(**fields: object) -> dict:
    """Return the fields that are set."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def merged(base: dict, over: dict) -> dict:
    """Lay over on top of base. Where both hold a dict, merge those."""
    both = base | over
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            both[key] = merged(base[key], value)
    return both


def pairs(assignments: list[str]) -> dict[str, str]:
    """Read settings, which come as NAME=VALUE so that native rendering keeps them text."""
    return dict(text.split("=", 1) for text in assignments)


def capped(conf: dict[str, str]) -> dict[str, str]:
    """Return conf with no more executors at the start than it allows."""
    dynamic = "spark.dynamicAllocation."
    most = conf.get(dynamic + "maxExecutors", "")
    is_off = conf.get(dynamic + "enabled", "").strip().lower() == "false"
    if is_off or not most.isdecimal() or int(most) == 0:
        return conf
    starts = "spark.executor.instances", dynamic + "minExecutors", dynamic + "initialExecutors"
    over = [key for key in starts if conf.get(key, "").isdecimal() and int(conf[key]) > int(most)]
    return conf | dict.fromkeys(over, str(int(most)))


def flagged(flag: str, values: dict[str, str]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={value}")]


def take_sizing(conf: dict[str, str]) -> dict:
    """Take the properties out of conf for which an operator has arguments."""
    sizing: dict = {}
    for key, argument in SIZINGS.items():
        if "memory" in key and re.fullmatch(r"[0-9]+[kmgtKMGT]", conf.get(key, "")):
            sizing[argument] = conf.pop(key)
        elif "memory" not in key and re.fullmatch(r"0*[1-9][0-9]*", conf.get(key, "")):
            sizing[argument] = int(conf.pop(key))
    return sizing


def env_on_yarn(env: dict[str, str]) -> dict[str, str]:
    prefixes = "spark.yarn.appMasterEnv.", "spark.executorEnv."
    return {prefix + name: value for prefix in prefixes for name, value in env.items()}


def files_of(app: dict) -> list[str]:
    """Return the files that make up an application."""
    files = [app["File"]] if app["File"] else []
    for field in ("Jars", "PyFiles", "Files", "Archives"):
        files += app.get(field, [])
    return files
