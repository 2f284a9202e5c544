"""Gives the types of a schema one meaning on SQLite, DuckDB and PostgreSQL."""

import re

TYPE_FAMILIES = {
    "integer": ("int", "integer", "bigint", "smallint", "tinyint", "int2", "int4", "int8", "long"),
    "double": ("double", "double precision", "float", "float4", "float8", "real"),
    "decimal": ("decimal", "numeric"),
    "boolean": ("boolean", "bool"),
    "text": ("text", "string", "varchar", "char", "character", "character varying", "nvarchar", "clob", "uuid", "json", "jsonb"),
    "blob": ("blob", "bytea"),
    "date": ("date",),
    "time": ("time", "time without time zone"),
    "timestamp": ("timestamp", "datetime", "timestamp without time zone"),
    "timestamptz": ("timestamptz", "timestamp with time zone"),
}

# The names that DuckDB and PostgreSQL do not both know, or take in different ways.
STANDARD_TYPES = {
    "double": "DOUBLE PRECISION",
    "float": "DOUBLE PRECISION",
    "string": "TEXT",
    "datetime": "TIMESTAMP",
    "long": "BIGINT",
    "tinyint": "SMALLINT",
    "blob": "BYTEA",
}


def standard_type(type_name: str) -> str:
    return STANDARD_TYPES.get(type_name.strip().lower(), type_name)


def sqlite_checked(value: str, valid: str, result: str, family: str) -> str:
    return f"CASE WHEN {value} IS NULL THEN NULL WHEN {valid} THEN {result} ELSE dm_bad_cast({value}, '{family}') END"


def sqlite_is_date(value: str) -> str:
    """SQLite takes any number for a date, and February the 30th too until it has to add to it."""
    day = f"substr({value}, 1, 10)"
    return f"date({day}, '+0 days') = {day} AND julianday({value}) IS NOT NULL"


def sqlite_instant(value: str) -> str:
    return sqlite_checked(value, sqlite_is_date(value), f"julianday({value})", "date")


def sqlite_cast(value: str, type_name: str) -> str:
    """SQLite's own CAST never fails, and makes a number of whatever type it does not know.

    Dates and times are ISO 8601 text, which its functions take and which sorts well.
    """
    name = " ".join(re.sub(r"\(.*\)", " ", type_name).lower().split())
    family = next((family for family, names in TYPE_FAMILIES.items() if name in names), None)
    if family is None:
        raise ValueError(f"SQLite has no type {type_name}; use one of {', '.join(TYPE_FAMILIES)}")
    if family in ("text", "blob"):
        return f"CAST({value} AS {family})"

    text = f"trim({value})"
    number = f"CAST({value} AS NUMERIC)"
    is_number = f"{number} = {value}"  # the comparison converts text only if all of it is a number
    size = re.search(r"\(\s*\d+\s*(?:,\s*(\d+)\s*)?\)", type_name)
    true_words, false_words = "'true', 't', 'yes', 'y', '1'", "'false', 'f', 'no', 'n', '0'"

    def clock(layout: str, moment: str) -> str:
        return f"replace(strftime('{layout}', {moment}), '.000', '')"

    without_zone = f"CASE WHEN {text} GLOB '*:*[+-][0-9][0-9]:[0-9][0-9]' THEN substr({text}, 1, length({text}) - 6) ELSE {text} END"
    valid, result, stored_as = {
        "integer": (is_number, f"CASE typeof({number}) WHEN 'integer' THEN {number} ELSE round({number}) END", "INTEGER"),
        "double": (is_number, value, "REAL"),
        "decimal": (is_number, f"round({number}, {size[1] or 0})" if size else value, "REAL"),
        "boolean": (
            f"typeof({value}) IN ('integer', 'real') OR lower({text}) IN ({true_words}, {false_words})",
            f"CASE typeof({value}) WHEN 'text' THEN lower({text}) IN ({true_words}) ELSE {value} <> 0 END",
            "INTEGER",
        ),
        "date": (sqlite_is_date(text), f"substr({text}, 1, 10)", "TEXT"),
        "time": (f"{text} LIKE '%:%' AND time({text}) IS NOT NULL", clock("%H:%M:%f", without_zone), "TEXT"),
        "timestamp": (sqlite_is_date(text), clock("%Y-%m-%d %H:%M:%f", without_zone), "TEXT"),
        "timestamptz": (sqlite_is_date(text), clock("%Y-%m-%d %H:%M:%f", text), "TEXT"),
    }[family]
    return f"CAST({sqlite_checked(value, valid, result, family)} AS {stored_as})"
