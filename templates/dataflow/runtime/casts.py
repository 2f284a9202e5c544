"""Gives the types of a schema one meaning on SQLite, DuckDB and PostgreSQL."""

import re
from typing import NamedTuple

REAL_DIGITS = 15  # that a real of SQLite always keeps

TYPE_FAMILIES = {
    "integer": ("int", "integer", "bigint", "smallint", "tinyint", "int2", "int4", "int8", "long"),
    "double": ("double", "double precision", "float", "float4", "float8", "real"),
    "decimal": ("decimal", "numeric", "number", "dec"),
    "boolean": ("boolean", "bool"),
    "text": ("text", "string", "varchar", "char", "character", "character varying", "nvarchar", "clob", "uuid", "json", "jsonb"),
    "blob": ("blob", "bytea"),
    "date": ("date",),
    "time": ("time", "time without time zone"),
    "timestamp": ("timestamp", "datetime", "timestamp without time zone"),
    "timestamptz": ("timestamptz", "timestamp with time zone"),
}

# SQLite takes any name that holds one of these, such as MEDIUMINT or VARCHAR2.
SQLITE_AFFINITIES = {r"int\b|integer": "integer", "char|clob|text": "text", "blob": "blob", "real|floa|doub": "double"}

# The names that DuckDB and PostgreSQL do not both know, or take in different ways.
STANDARD_TYPES = {
    "double": "DOUBLE PRECISION",
    "float": "DOUBLE PRECISION",
    "real": "DOUBLE PRECISION",
    "string": "TEXT",
    "datetime": "TIMESTAMP",
    "long": "BIGINT",
    "tinyint": "SMALLINT",
    "blob": "BYTEA",
}

# The kinds of value of which none converts to another without changing its meaning.
TYPE_KINDS = {
    "number": r"u?(tiny|small|big|huge)?int(eger)?|real|float|double( precision)?|decimal|numeric",
    "text": r"text|varchar|character varying",
    "boolean": r"boolean",
    "moment": r"date|timestamp.*",
}


def type_kind(type_name: str) -> str:
    """Returns the kind of a type as a database reports it, or "" for any other."""
    name = re.sub(r"\(.*\)", "", type_name).lower()
    return next((kind for kind, names in TYPE_KINDS.items() if re.fullmatch(names, name)), "")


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


def sqlite_family(type_name: str) -> str:
    name = " ".join(re.sub(r"\(.*\)", " ", type_name).lower().split())
    by_name = [family for family, names in TYPE_FAMILIES.items() if name in names]
    by_affinity = [family for part, family in SQLITE_AFFINITIES.items() if re.search(part, name)]
    if not by_name and not by_affinity:
        raise ValueError(f"SQLite has no type {type_name}; use one of {', '.join(TYPE_FAMILIES)}")
    return (by_name or by_affinity)[0]


class Conversion(NamedTuple):
    valid: str  # the condition that a value must meet
    result: str
    stored_as: str


def sqlite_number(value: str, family: str, type_name: str) -> Conversion:
    number = f"CAST({value} AS NUMERIC)"
    is_number = f"{number} = {value}"  # the comparison converts text only if all of it is a number
    if family == "double":
        return Conversion(is_number, value, "REAL")
    whole = f"CASE typeof({number}) WHEN 'integer' THEN {number} ELSE round({number}) END"
    fits_integer = f"{is_number} AND CAST({whole} AS INTEGER) = {whole}"
    if family == "integer":
        return Conversion(fits_integer, whole, "INTEGER")

    fits_real = f"{is_number} AND CAST({number} AS REAL) = {number}"
    size = re.search(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)", type_name)
    if size is None:
        return Conversion(fits_real, value, "REAL")
    precision, scale = int(size[1]), int(size[2] or 0)
    rounded = f"round({number}, {scale})"
    has_room = f"abs({rounded}) < 1e{precision - scale}"
    if scale == 0 and precision > REAL_DIGITS:
        return Conversion(f"{fits_integer} AND {has_room}", whole, "INTEGER")
    return Conversion(f"{fits_real} AND {has_room}", rounded, "REAL")


def sqlite_boolean(value: str) -> Conversion:
    word = f"lower(trim({value}))"
    true_words, false_words = "'true', 't', 'yes', 'y', '1'", "'false', 'f', 'no', 'n', '0'"
    return Conversion(
        f"typeof({value}) IN ('integer', 'real') OR {word} IN ({true_words}, {false_words})",
        f"CASE typeof({value}) WHEN 'text' THEN {word} IN ({true_words}) ELSE {value} <> 0 END",
        "INTEGER",
    )


def sqlite_moment(value: str, family: str) -> Conversion:
    """Dates and times are ISO 8601 text, which SQLite's functions take and which sorts well."""
    text = f"trim({value})"
    if family == "date":
        return Conversion(sqlite_is_date(text), f"substr({text}, 1, 10)", "TEXT")

    # Those functions round to milliseconds, so the fraction of a second goes past them.
    dot = f"instr({text} || '.', '.')"
    fraction = f"rtrim(substr(printf('%.6f', min(CAST('0' || substr({text}, {dot}) AS REAL), 0.999999)), 2), '.0')"
    moment = f"(substr({text}, 1, {dot} - 1) || ltrim(substr({text}, {dot} + 1), '0123456789'))"
    if family != "timestamptz":
        has_zone = f"{text} GLOB '*:*[+-][0-9][0-9]:[0-9][0-9]'"
        moment = f"CASE WHEN {has_zone} THEN substr({moment}, 1, length({moment}) - 6) ELSE {moment} END"
    if family == "time":
        return Conversion(f"{text} LIKE '%:%' AND time({text}) IS NOT NULL", f"time({moment}) || {fraction}", "TEXT")
    return Conversion(sqlite_is_date(text), f"datetime({moment}) || {fraction}", "TEXT")


def sqlite_cast(value: str, type_name: str) -> str:
    """SQLite's own CAST never fails, and makes a number of whatever type it does not know."""
    family = sqlite_family(type_name)
    if family in ("text", "blob"):
        return f"CAST({value} AS {family})"
    if family in ("integer", "double", "decimal"):
        conversion = sqlite_number(value, family, type_name)
    elif family == "boolean":
        conversion = sqlite_boolean(value)
    else:
        conversion = sqlite_moment(value, family)
    return f"CAST({sqlite_checked(value, conversion.valid, conversion.result, family)} AS {conversion.stored_as})"
