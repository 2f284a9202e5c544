"""Values that only loading tells must be computed alike in the output, and only once."""

import configparser
import json
import os
import uuid
from pathlib import Path

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from support import STAMP, lookup, make_reader

try:
    import no_such_json as fast
except ImportError:
    import json as fast

os.environ["STAGE"] = "test"
STAGE = os.environ.get("STAGE", "dev")
RUN = {"id": f"run-{uuid.uuid4()}"}
TOKEN = str(uuid.uuid4())
if STAGE == "prod":
    SIZE, ZONE = 10, "a"
else:
    SIZE, ZONE = 1, "b"
try:
    PORT = int(os.environ["NO_SUCH_PORT"])
except KeyError:
    PORT = 80
host, _, path = os.getenv("NO_SUCH_URL", "h/p").partition("/")
parser = configparser.ConfigParser()
parser.read_string("[a]\nb = c")
with open(Path(__file__).parent / "settings.json") as file:
    SETTINGS = json.load(file)


CLUSTER = {"workers": {"count": 1}, "market": "spot"}
if STAGE == "test":
    CLUSTER["workers"]["count"] = 2
else:
    CLUSTER["market"] = "fixed"


class Config:
    if STAGE == "prod":
        SIZE = 3
    else:
        SIZE = 4


def pick(options):
    if STAGE in options:
        return options[STAGE]
    return "none"


def sized(base):
    size = base
    if STAGE != "prod":
        size //= 2
    return [f"{size}-{part}" for part in STAGE.split("e")]


def add(name, f, *args):
    PythonOperator(task_id=name, python_callable=f, op_args=args)


def same(*values):
    return values


with DAG("unknowns"):
    add("once", lambda run, token: (run == RUN["id"], token == "t" + TOKEN), RUN["id"], "t" + TOKEN)
    add("chosen", same, SIZE, f"{ZONE}-{PORT}", host, path, "x" if STAGE else "y", pick({"test": 1}))
    add("locals", same, sized(8), sized(4))
    add("parsed", same, parser.get("a", "b"), parser["a"]["b"].upper(), SETTINGS)
    add("imported", lambda stamp: (stamp == STAMP, lookup("k")), STAMP)
    add("merged", same, CLUSTER, Config.SIZE)
    add("class", lambda: (Config.SIZE, CLUSTER))
    add("fallback", lambda: fast.dumps([1]))
    add("nested", make_reader("k"))
