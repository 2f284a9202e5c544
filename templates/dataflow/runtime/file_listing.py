"""Finds the files of a connector, on the disk of the task."""

import os
import re
from pathlib import Path
from typing import Any

from database import Database
from run import Run, Text

GLOB_TOKEN = re.compile(r"\*\*/?|\[!?[^]]+\]|\{[^{}]*\}|.", re.DOTALL)


def local_path(db: Database, location: str) -> Path:
    """A task has no working directory to rely on, so a relative location starts at the database's folder."""
    database = db.rows("SELECT path FROM duckdb_databases() WHERE database_name = current_database()")[0][0]
    if not database:
        raise ValueError("the DuckDB connection has no file, so its tables would be gone after the task. Set its host to a path")
    return Path(os.path.abspath(Path(database).parent / os.path.expanduser(location)))


def glob_regex(glob: str) -> str:
    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if len(token) > 1 and token.startswith("["):
            return re.sub(r"^\[!", "[^", token)
        if len(token) > 1 and token.startswith("{"):
            return "(?:" + "|".join(map(glob_regex, token[1:-1].split(","))) + ")"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)

    return GLOB_TOKEN.sub(translate, glob)


def pattern_regex(kind: str, text: str) -> str:
    """A glob or a name that matches a folder chooses all that is in it."""
    if kind == "regex":
        return text
    if kind == "prefix":
        return re.escape(text) + ".*"
    name = text.rstrip("/")
    return (glob_regex(name) if kind == "glob" else re.escape(name)) + "(?:/.*)?"


def files_below(folder: Path) -> list[Path]:
    """Leaves out what is hidden, markers such as _SUCCESS, and Excel's lock files. A folder that cannot be read is an error, and not empty."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "_", "~$"))]
    return [file for entry in entries for file in (files_below(entry) if entry.is_dir() else [entry])]


def undated_folder(db: Database, location: Text) -> Path:
    """Returns the folder that holds the location on every date."""
    if isinstance(location, list):
        return local_path(db, os.path.dirname(location[0]))
    path = local_path(db, location)
    return path if path.is_dir() else path.parent


def require_same_case(regex: re.Pattern[str], glob: str, paths: list[Path]) -> None:
    """Some programs save a day as .CSV, and *.csv would pass over it without a word."""
    for path in paths:
        in_lower_case = path.with_suffix(path.suffix.lower())
        if not regex.fullmatch(path.as_posix()) and regex.fullmatch(in_lower_case.as_posix()):
            both = f"{{{in_lower_case.suffix[1:]},{path.suffix[1:]}}}"
            raise ValueError(f"the glob {glob} misses {path} only by its letter case. End it in {both} to read the file, or use a regex to leave it out")


def list_files(db: Database, run: Run, spec: dict[str, Any]) -> dict[str, Path]:
    """Returns the files by a name that no file of another date has."""
    location = local_path(db, run.text(spec["location"]))
    folder, files = (location.parent, [location]) if location.is_file() else (location, files_below(location))
    wanted = ""
    if "pattern" in spec:
        kind, text = spec["pattern"]
        regex = re.compile(pattern_regex(kind, run.text(text)), re.DOTALL)
        paths = {file: file.relative_to(folder) for file in files}
        files = [file for file, path in paths.items() if regex.fullmatch(path.as_posix())]
        if kind == "glob":
            require_same_case(regex, run.text(text), list(paths.values()))
        wanted = f" that matches the {kind} {run.text(text)}"
    if not files:
        raise FileNotFoundError(f"{location} has no file{wanted}")
    root = undated_folder(db, spec["location"])
    return {os.path.relpath(file, root): file for file in sorted(files)}


def file_stamp(file: Path) -> str:
    """Returns text that changes when the file does, even if a copy keeps its time of modification."""
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
