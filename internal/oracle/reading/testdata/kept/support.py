import json
import uuid

STAMP = uuid.uuid4().hex
TABLE = {"k": 1}


def lookup(key):
    return TABLE[key]


def make_reader(key):
    def read():
        return json.dumps([lookup(key), TABLE, __file__.endswith("support.py")])

    return read
