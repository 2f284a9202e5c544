"""Prints, for each YAML file that is named, whether the schema on stdin accepts it."""

import json
import sys
from pathlib import Path

import yaml
from jsonschema import Draft7Validator


def main() -> None:
    schema = json.load(sys.stdin)
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    verdicts = {
        path: all(map(validator.is_valid, yaml.safe_load_all(Path(path).read_bytes())))
        for path in sys.argv[1:]
    }
    json.dump(verdicts, sys.stdout)


if __name__ == "__main__":
    main()
