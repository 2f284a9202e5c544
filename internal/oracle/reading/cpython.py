"""Runs each script of a JSON list, and prints for each the repr of what it shows.

An exception that ends a script is its last entry, as "raises NAME".
"""

import json
import sys
import types
import warnings


def run(script: str) -> list[str]:
    shown: list[str] = []
    check = types.ModuleType("check")
    check.__dict__["show"] = lambda *values: shown.extend(map(repr, values))
    sys.modules["check"] = check
    module = sys.modules["script"] = types.ModuleType("script")
    try:
        exec(script, module.__dict__)  # noqa: S102
    except Exception as error:  # noqa: BLE001
        shown.append("raises " + type(error).__name__)
    return shown


warnings.simplefilter("ignore")
json.dump([run(script) for script in json.load(sys.stdin)], sys.stdout)
