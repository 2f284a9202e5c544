"""Read connectors on files: DuckDB reads those that are new, or have changed."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from database import Columns, Database, digest, identifier, literal
from file_formats import FILE_FORMATS, NO_TYPE, Layout
from file_listing import file_stamp, list_files
from ledger import Ledger, Recipe, as_json
from other_dates import require_no_orphan
from read import read_at_once
from result import Outcome, Result
from run import Run
from stage import column_of, require_same_names


def checked_date(value: str, name: str) -> str:
    """DuckDB reads 31/12/24 as a day of the year 31. The first day of the year 1 is a common stand-in, and passes."""
    message = f"the column {name} has a date with a year of two digits. Set the option dateformat or timestampformat, such as %d/%m/%y"
    return f"CASE WHEN {value} BETWEEN '0001-01-02' AND '0099-12-31' THEN error({literal(message)}) ELSE {value} END"


class FileReader:
    def __init__(self, db: Database, spec: dict[str, Any]) -> None:
        self.db = db
        self.fills_missing: bool = spec.get("fills_missing", False)
        self.schema = [(name, type_name and self.own_spelling(type_name)) for name, type_name in spec["columns"]]
        self.format = FILE_FORMATS[spec["format"]](db, spec, self.schema)
        self.layout = functools.cache(self.format.layout)

    def own_spelling(self, type_name: str) -> str:
        return self.db.rows(f"SELECT typeof({self.db.cast('NULL', type_name)})")[0][0]

    def columns_of(self, file: Path) -> Columns:
        return list(self.layout(file).columns)

    def common_columns(self, by_file: dict[Path, Columns]) -> Columns:
        """Returns the columns that hold the rows of all files, which are matched by name."""
        examples: dict[Path, Columns] = {}  # a file for each list of columns
        for file, columns in by_file.items():
            if columns and columns not in examples.values():
                examples[file] = columns
        if self.schema:
            return [(name, type_name or self.common_type(name, examples)) for name, type_name in self.schema]
        if not examples:
            return [("no_columns", NO_TYPE)]
        first = next(iter(examples))
        names = [name for name, _ in examples[first]]
        remedy = "List those that you want in a schema, with the option missing_columns: fill if some files lack one"
        for file, columns in examples.items():
            require_same_names(str(first), names, str(file), [name for name, _ in columns], remedy)
        return [(name, self.common_type(name, examples)) for name in names]

    def common_type(self, name: str, examples: dict[Path, Columns]) -> str:
        files = {type_name: file for file, columns in examples.items() for own, type_name in columns if own.lower() == name.lower()}
        if self.db.union_rounds(set(files)):
            files = {"DOUBLE" if type_name == self.db.short_float else type_name: file for type_name, file in files.items()}
        first, *others = [type_name for type_name in files if type_name != NO_TYPE] or [NO_TYPE]
        for other in others:
            if not self.db.can_mix(first, other):  # a union would make text of numbers, in silence
                raise ValueError(f"the column {name} is {first} in {files[first]}, and {other} in {files[other]}. Give it one type, with a schema")
        if not others:
            return first
        union = " UNION ALL ".join(f"SELECT CAST(NULL AS {type_name})" for type_name in (first, *others))
        return self.db.columns(f"({union})")[0][1]

    def query(self, files: list[Path], columns: Columns) -> str:
        groups: dict[Layout, list[Path]] = {}
        for file in files:
            if self.columns_of(file):
                groups.setdefault(self.layout(file), []).append(file)
        if not groups:
            nothing = [f"CAST(NULL AS {type_name}) AS {identifier(name)}" for name, type_name in columns]
            return f"SELECT {', '.join(nothing)} WHERE 1 = 0"
        arms = []
        for layout, members in groups.items():
            values = [f"{self.value(members[0], name, type_name)} AS {identifier(name)}" for name, type_name in columns]
            arms.append(f"SELECT {', '.join(values)} FROM {self.format.relation(members, layout)} AS t")
        return "\nUNION ALL\n".join(arms)

    def query_all(self, files: list[Path]) -> str:
        return self.query(files, self.common_columns({file: self.columns_of(file) for file in files}))

    def value(self, file: Path, name: str, type_name: str) -> str:
        types = dict(self.columns_of(file))
        own = column_of(name, list(types))
        if own is None and not self.fills_missing:
            raise ValueError(
                f"{file} has no column {name}, only {', '.join(types)}."
                " Correct the schema or the file, or set the option skip for lines above a header, or missing_columns: fill"
            )
        value = "NULL" if own is None or types[own] == NO_TYPE else "t." + identifier(own)
        value = f"CAST({value} AS {type_name})"
        is_listed_date = self.format.listed_type(name).startswith(("DATE", "TIMESTAMP")) and not type_name.endswith("]")
        return checked_date(value, name) if is_listed_date else value


def read_files(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    import duckdb

    try:
        return read_changed_files(db, run, ledger, spec)
    except duckdb.InvalidInputException as error:
        fault = re.match(r"(?s).*?(CSV Error on Line.*?)\n\s*Possible .*?\n  file = ([^\n]*)", str(error))
        if fault is None:
            raise
        # DuckDB's own advice names options that a connector does not have, such as ignore_errors.
        remedy = "Set the option encoding, or save it as UTF-8" if "encoded" in fault[1] else "Correct the file, or the delimiter or the option quote"
        raise ValueError(f"{fault[2]}: {fault[1]}\n{remedy}") from None


def read_changed_files(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    files = list_files(db, run, spec["files"])
    stamps = {name: file_stamp(file) for name, file in files.items()}
    reader = FileReader(db, spec["files"])
    if not spec.get("partition_by_file"):
        return read_at_once(db, run, ledger, spec, digest(as_json(stamps)), lambda: reader.query_all(list(files.values())))
    result = Result(db, run, ledger, spec, partitioned=True)
    result.choose_by(run.dates, lambda key: True)
    require_no_orphan(result, spec)

    # The types depend on all files, so each one's are recorded. They are then those of a first run, whatever files have come and gone.
    own = {}
    for name, file in files.items():
        recorded = recorded_columns(result, name, stamps[name])
        own[file] = reader.columns_of(file) if recorded is None else recorded
    common = reader.common_columns(own)
    shape = digest(as_json(common))
    wanted = {name: Recipe(spec["fingerprint"], as_json([stamps[name], own[file], shape]), {}) for name, file in files.items()}
    return result.refresh(wanted, lambda name: reader.query([] if name is None else [files[name]], common))


def recorded_columns(result: Result, key: str, stamp: str) -> Columns | None:
    """Returns the columns that a file had in the last run, unless it or the connector has changed."""
    if key not in result.records or result.records[key].recipe.fingerprint != result.fingerprint:
        return None
    recorded_stamp, columns, _ = json.loads(result.records[key].recipe.inputs)
    return [(name, type_name) for name, type_name in columns] if recorded_stamp == stamp else None
