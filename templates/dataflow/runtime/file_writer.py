"""Write connectors on files: DuckDB writes a file for each partition that has changed."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from database import Database, digest, identifier, literal
from file_listing import file_stamp, local_path
from ledger import WHOLE, Ledger, Record
from result import Outcome
from run import Run
from write import Delivery

OWN_FILE = re.compile(r"dm_[\w=.-]*_[0-9a-f]{15}\.(csv|json|parquet)(\.gz|\.zst)?")


def partition_file(key: str, extension: str) -> str:
    """The hash tells apart the keys that a file system would not."""
    readable = "all" if key == WHOLE else re.sub(r"[^\w=.-]", "_", key, flags=re.ASCII)[:100]
    return f"dm_{readable}_{digest(key)}{extension}"


def for_parquet(db: Database, query: str) -> str:
    """A sum of integers is a HUGEINT, which DuckDB would round to a DOUBLE."""
    casts = [
        f"CAST({identifier(name)} AS {exact}) AS {identifier(name)}"
        for name, type_name in db.columns(f"({query})")
        if (exact := re.sub(r"\bU?HUGEINT\b", "DECIMAL(38, 0)", type_name)) != type_name
    ]
    return f"SELECT * REPLACE ({', '.join(casts)}) FROM ({query})" if casts else query


def copy_to_file(db: Database, spec: dict[str, Any], query: str, file: Path) -> None:
    options = {"format": spec["format"], **spec["options"]}
    if spec["format"] == "csv":
        options |= {"delimiter": spec["delimiter"], "header": spec["header"]}
    if spec["format"] == "parquet":
        query = for_parquet(db, query)
    db.execute(f"COPY ({query}) TO {literal(file)} ({', '.join(f'{name} {literal(value)}' for name, value in options.items())})")


@contextlib.contextmanager
def staging_folder(db: Database, parent: Path) -> Iterator[Path]:
    """Its name is the same in each run, so what a killed task leaves there goes with the next."""
    folder = parent / f".{db.prefix}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def write_files(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    """A file's record holds its stamp, so one that a failed run or another program has written is written again."""
    target = spec["files"]
    location = local_path(db, run.text(target["location"]))
    is_one_file = target.get("is_one_file", False)
    folder = location.parent if is_one_file else location
    delivery = Delivery(db, run, ledger, spec, by_partition=not is_one_file)
    files = {key: location if is_one_file else folder / partition_file(key, target["extension"]) for key in delivery.recipes}
    records = ledger.read(str(location))

    def is_fresh(key: str) -> bool:
        is_recorded = key in records and records[key].is_fresh(delivery.recipes[key])
        return is_recorded and files[key].exists() and file_stamp(files[key]) == records[key].version

    stale = [key for key in files if not is_fresh(key)]
    with staging_folder(db, folder) as staging:
        for key in stale:
            copy_to_file(db, target, delivery.query([key]), staging / files[key].name)
        for key in stale:
            (staging / files[key].name).replace(files[key])
            records[key] = Record(delivery.recipes[key], file_stamp(files[key]), 0, run_id=run.id)
    left_over = set() if is_one_file else {file for file in folder.iterdir() if OWN_FILE.fullmatch(file.name)} - set(files.values())
    for file in left_over:
        file.unlink()
    ledger.write(str(location), {key: records[key] for key in files})
    return Outcome(len(stale), len(left_over), len(files) - len(stale))
