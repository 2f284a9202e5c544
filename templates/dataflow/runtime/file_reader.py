"""Read connectors on files: DuckDB reads those that are new, or have changed."""

from pathlib import Path
from typing import Any

from database import Database, digest, identifier, literal
from file_formats import FILE_FORMATS, NO_TYPE, Layout
from file_listing import file_stamp, list_files
from ledger import Ledger, Recipe, as_json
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

    def own_spelling(self, type_name: str) -> str:
        return self.db.rows(f"SELECT typeof({self.db.cast('NULL', type_name)})")[0][0]

    def query(self, files: list[Path]) -> str:
        """Returns a query for the rows of the files, whose columns are matched by name."""
        groups: dict[Layout, list[Path]] = {}
        for file in files:
            layout = self.format.layout(file)
            if layout.columns:
                groups.setdefault(layout, []).append(file)
        if not groups:
            nothing = [f"CAST(NULL AS {type_name or NO_TYPE}) AS {identifier(name)}" for name, type_name in self.schema]
            return f"SELECT {', '.join(nothing) or 'NULL AS no_columns'} WHERE 1 = 0"
        first, *others = groups
        names = [name for name, _ in self.schema or first.columns]
        for other in [] if self.schema else others:
            require_same_names(str(groups[first][0]), names, str(groups[other][0]), [name for name, _ in other.columns])
        for name in names:
            self.require_one_type(name, groups)
        return "\nUNION ALL\n".join(
            f"SELECT {', '.join(f'{self.value(name, layout, members[0])} AS {identifier(name)}' for name in names)}"
            f" FROM {self.format.relation(members, layout)} AS t"
            for layout, members in groups.items()
        )

    def require_one_type(self, name: str, groups: dict[Layout, list[Path]]) -> None:
        """A union would make text of numbers, in silence."""
        if self.format.listed_type(name):
            return
        examples = {type_name: files[0] for layout, files in groups.items() for own, type_name in layout.columns if own.lower() == name.lower()}
        types = [type_name for type_name in examples if type_name != NO_TYPE]
        for other in types[1:]:
            if not self.db.can_mix(types[0], other):
                raise ValueError(f"the column {name} is {types[0]} in {examples[types[0]]}, and {other} in {examples[other]}. Give it one type, with a schema")

    def value(self, name: str, layout: Layout, file: Path) -> str:
        types = dict(layout.columns)
        own, wanted = column_of(name, list(types)), self.format.listed_type(name)
        if own is None and not self.fills_missing:
            raise ValueError(
                f"{file} has no column {name}, only {', '.join(types)}."
                " Correct the schema or the file, or set the option skip for lines above a header, or missing_columns: fill"
            )
        value = "NULL" if own is None or types[own] == NO_TYPE else "t." + identifier(own)
        if not wanted:
            return value
        value = f"CAST({value} AS {wanted})"
        return checked_date(value, name) if wanted.startswith(("DATE", "TIMESTAMP")) and not wanted.endswith("]") else value


def read_files(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    files = list_files(db, run, spec["files"])
    stamps = {name: file_stamp(file) for name, file in files.items()}
    reader = FileReader(db, spec["files"])
    if not spec.get("partition_by_file"):
        return read_at_once(db, run, ledger, spec, digest(as_json(stamps)), lambda: reader.query(list(files.values())))
    result = Result(db, run, ledger, spec, partitioned=True)
    result.choose_by(run.dates, lambda key: True)
    wanted = {name: Recipe(spec["fingerprint"], stamp, {}) for name, stamp in stamps.items()}
    return result.refresh(wanted, lambda name: reader.query([] if name is None else [files[name]]))
