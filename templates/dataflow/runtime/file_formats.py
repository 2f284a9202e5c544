"""The columns of CSV, JSON and Parquet files, and DuckDB's calls that read them.

Left to itself, DuckDB skips lines that do not fit, and takes 01/02/03 for some date. So it is told all that it might guess.
"""

import csv
import glob
import re
from pathlib import Path
from typing import Any, NamedTuple

from database import Columns, Database, identifier, literal
from stage import column_of

NO_TYPE = '"NULL"'  # of a column without a value, which fits beside any other

ISO_DAY = r"\d{4}-\d\d-\d\d"
ISO_MOMENT = ISO_DAY + r"[ T]\d\d:\d\d(:\d\d(\.\d+)?)?"

# A column of text gets the first type of which all its values have the form. Codes such as 007, and long ids, stay text.
TEXT_FORMS = {
    "BIGINT": r"-?(0|[1-9]\d{0,17})",
    "DOUBLE": r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d+)?|-?\.\d+|-?\d\.\d+[eE]\d+",
    "BOOLEAN": r"(?i)true|false",
    "DATE": ISO_DAY,
    "TIMESTAMP": ISO_MOMENT,
    "TIMESTAMP WITH TIME ZONE": ISO_MOMENT + r"(Z|[-+]\d\d(:?\d\d)?)",
}
FORMAT_OPTIONS = {"DATE": "dateformat", "TIMESTAMP": "timestampformat"}

LIKE_NUMBER_OR_DATE = r"[-+]?[\d.,]*\d|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?"
LIKE_NULL = r"(?i)n/?a|nan|null|none|-+|\?|\\N|#[A-Z/0]+[!?]?"  # the last are a spreadsheet's errors


class Layout(NamedTuple):
    """What files must share for one call to read them."""

    columns: tuple[tuple[str, str], ...]
    skip: int = 0  # lines above the header


def duckdb_literal(value: object) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    return literal(value)


def file_list(files: list[Path]) -> str:
    """DuckDB takes each path for a glob."""
    return duckdb_literal([glob.escape(str(file)) for file in files])


def require_distinct(names: list[str], place: str) -> None:
    """DuckDB tells no letter case apart, and would rename a column or lose its values."""
    seen: dict[str, str] = {}
    for name in names:
        if name.lower() in seen:
            raise ValueError(f"{place} names one column twice, as {seen[name.lower()]} and {name}")
        seen[name.lower()] = name


class FileFormat:
    """A format whose files state their types, as Parquet's do."""

    function = "read_parquet"

    def __init__(self, db: Database, spec: dict[str, Any], schema: Columns) -> None:
        self.db, self.spec, self.schema = db, spec, schema
        self.options: dict[str, Any] = {"hive_partitioning": False, **spec["options"]}

    def call(self, files: list[Path], **options: Any) -> str:
        named = [f"{name} = {duckdb_literal(value)}" for name, value in (self.options | options).items()]
        return f"{self.function}({file_list(files)}, {', '.join(named)})"

    def listed_type(self, name: str) -> str:
        types = dict(self.schema)
        return types.get(column_of(name, list(types)) or "", "")

    def layout(self, file: Path) -> Layout:
        return Layout(tuple(self.db.columns(self.call([file]))))

    def relation(self, files: list[Path], layout: Layout) -> str:
        return self.call(files)


class JSONFormat(FileFormat):
    function = "read_json"

    def layout(self, file: Path) -> Layout:
        key_lists = self.db.rows(f"SELECT DISTINCT json_keys(json) FROM read_json_objects({file_list([file])}, format = 'auto')")
        if not key_lists:
            return Layout(())
        require_distinct(sorted({key for (keys,) in key_lists for key in keys or []}), str(file))
        found = self.db.columns(self.call([file], records="true", sample_size=-1, map_inference_threshold=-1, field_appearance_threshold=0))
        guessed = re.compile(r"\b(DATE|TIME|TIMESTAMP|TIMESTAMP WITH TIME ZONE|UUID)(?=[,)\[]|$)")  # JSON has only strings
        return Layout(tuple((name, self.listed_type(name) or guessed.sub("VARCHAR", type_name)) for name, type_name in found))

    def relation(self, files: list[Path], layout: Layout) -> str:
        return self.call(files, format="auto", records="true", columns=dict(layout.columns))


class CSVFormat(FileFormat):
    function = "read_csv"

    def __init__(self, db: Database, spec: dict[str, Any], schema: Columns) -> None:
        super().__init__(db, spec, schema)
        quote = self.options.get("quote", '"')
        self.options = {"auto_detect": False, "delim": spec["delimiter"], "quote": quote, "escape": quote, "header": spec["header"]} | self.options
        if "nullstr" in self.options:
            self.options["nullstr"] = sorted({"", self.options["nullstr"]})
        self.doubted: set[str] = set()  # the columns of which the log has told
        self.skip = int(spec["options"].get("skip", 0))

    def layout(self, file: Path) -> Layout:
        names, skip = self.header(file) if self.spec["header"] else ([name for name, _ in self.schema], self.skip)
        if not names:
            return Layout(())
        used = [name for name in names if not self.schema or column_of(name, [listed for listed, _ in self.schema])]
        as_text = self.relation([file], Layout(tuple((name, "VARCHAR") for name in names), skip))
        inferred = self.infer(as_text, [name for name in used if not self.listed_type(name)])
        self.check_text(as_text, [name for name in inferred if inferred[name] == "VARCHAR"], file)
        return Layout(tuple((name, self.listed_type(name) or inferred.get(name, "VARCHAR")) for name in names), skip)

    def header(self, file: Path) -> tuple[list[str], int]:
        """Returns the names of the columns, and the number of lines above them."""
        unsplit = self.call([file], columns={"line": "VARCHAR"}, delim="\x1f\x1e", quote="", escape="", header=False, skip=self.skip, strict_mode=False)
        lines = [line or "" for (line,) in self.db.rows(f"SELECT line FROM {unsplit} LIMIT 100")]
        blank = next((i for i, line in enumerate(lines) if line.strip()), None)
        if blank is None:
            return [], 0
        fields = next(csv.reader((line + "\n" for line in lines[blank:]), delimiter=self.spec["delimiter"], quotechar=self.options["quote"] or None))
        names = [field.strip() or f"column{i}" for i, field in enumerate(fields)]
        if len(names) == 1 and (other := re.search(r"[,;|\t]", names[0])) and other[0] != self.spec["delimiter"]:
            raise ValueError(f"the header of {file} has {other[0]!r} and no {self.spec['delimiter']!r}. Give bytes that delimiter")
        is_title = len(fields) > 1 and not "".join(fields[1:]).strip()
        if is_title:
            raise ValueError(f"the header of {file} has one name, {names[0]}, for {len(names)} columns. Set the option skip for lines above the header")
        require_distinct(names, f"the header of {file}")
        return names, self.skip + blank

    def infer(self, relation: str, names: list[str]) -> dict[str, str]:
        if not names:
            return {}
        choices = []
        for name in map(identifier, names):
            cases = [f"WHEN bool_and({self.has_form(f'trim({name})', type_name)}) THEN {literal(type_name)}" for type_name in TEXT_FORMS]
            choices.append(f"CASE WHEN COUNT({name}) = 0 THEN {literal(NO_TYPE)} {' '.join(cases)} ELSE 'VARCHAR' END")
        return dict(zip(names, self.db.rows(f"SELECT {', '.join(choices)} FROM {relation}")[0]))

    def check_text(self, relation: str, names: list[str], file: Path) -> None:
        """Numbers and dates that stay text would sort as text, and MAX would be wrong without a word."""
        if not names:
            return
        summaries = []
        for text in (f"trim({identifier(name)})" for name in names):
            is_gap = f"regexp_full_match({text}, {literal(LIKE_NULL)})"
            is_alike = f"regexp_full_match({text}, {literal(LIKE_NUMBER_OR_DATE)})"
            summaries.append(f"row(AVG(CAST({is_alike} AS INTEGER)) FILTER (NOT {is_gap}), MIN({text}) FILTER ({is_gap}))")
        for name, (share, gap) in zip(names, self.db.rows(f"SELECT {', '.join(summaries)} FROM {relation}")[0]):
            if share == 1 and gap:
                raise ValueError(f"the column {name} of {file} has {gap!r} among numbers or dates. Set the option nullstr, or give it the type text in a schema")
            if share and share > 0.5 and name not in self.doubted:
                self.doubted.add(name)
                print(f"The column {name} of {file} is read as text. If it holds numbers or dates, give it a type in a schema, or set an option such as dateformat")

    def has_form(self, text: str, type_name: str) -> str:
        """Returns the condition that text is written as the options say that the type is."""
        time_format = self.options.get(FORMAT_OPTIONS.get(type_name, ""))
        if time_format:
            return f"({text} IS NULL OR try_strptime({text}, {literal(time_format)}) IS NOT NULL)"
        if type_name in ("BIGINT", "DOUBLE"):
            text = self.plain_number(text)
        return f"regexp_full_match({text}, {literal(TEXT_FORMS[type_name])})"

    def plain_number(self, text: str) -> str:
        """Returns text with a decimal point, and without the signs between groups of three digits."""
        thousands, decimal = self.options.get("thousands"), self.options.get("decimal_separator", ".")
        if thousands:
            grouped = rf"-?\d{{1,3}}({re.escape(thousands)}\d{{3}})+({re.escape(decimal)}\d+)?"
            text = f"if(regexp_full_match({text}, {literal(grouped)}), replace({text}, {literal(thousands)}, ''), {text})"
        return text if decimal == "." else f"translate({text}, {literal(decimal + '.')}, {literal('.' + decimal)})"

    def relation(self, files: list[Path], layout: Layout) -> str:
        """Leaves out the lines of nothing but delimiters, which are the empty rows of a spreadsheet."""
        rows = self.call(files, skip=layout.skip, columns={name: type_name.replace(NO_TYPE, "VARCHAR") for name, type_name in layout.columns})
        if "nullstr" in self.options:  # a row of NULLs may then be spelt out
            return rows
        return f"(SELECT * FROM {rows} WHERE {' OR '.join(f'{identifier(name)} IS NOT NULL' for name, _ in layout.columns)})"


FILE_FORMATS: dict[str, type[FileFormat]] = {"csv": CSVFormat, "json": JSONFormat, "parquet": FileFormat}
