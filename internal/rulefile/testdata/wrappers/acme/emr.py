import enum
import uuid

from airflow.sdk import Variable

KEEP = Variable.get("keep", "no") == "yes"
PASSWORD = Variable.get("db_password")
BASE = {"Tags": []}


class Size(enum.Enum):
    SMALL = 1
    LARGE = 8


def start(name, size=Size.SMALL, *more, region="north", ds=None, **context):
    pass


def describe(name, size=Size.SMALL):
    return {"Name": f"acme-{name}", "Count": size.value, "Keep": KEEP}


def tagged(tag):
    BASE["Tags"].append(tag)
    return BASE


def shouted(name):
    return {"Name": name.upper()}


def random_name():
    return {"Name": str(uuid.uuid4())}


def login():
    if PASSWORD.startswith("x"):
        return []
    return [PASSWORD]
