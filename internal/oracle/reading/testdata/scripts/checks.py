"""Values that are checked by trying to use them."""

import abc
import contextlib
import logging
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from check import show


def attempt(convert, *args):
    try:
        return str(convert(*args))
    except ValueError:
        return "invalid"


texts = ["12", " -3 ", "+4", "prod", "order_id", "1_000", "1__0", "_1", "0x1F", "", "café", "1.5", "1e3", ".5", "5.", ".", "1_0.2_5", "-Inf", "NaN", "1p3"]
show([attempt(int, text) for text in texts])
show([attempt(float, text) for text in texts])
show([attempt(date, 2023, 2, day) for day in (0, 28, 29)], attempt(datetime, 2024, 13, 1, 5))

for pattern in ("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M:%S", "dt=%Y.%m"):
    texts = ["2024-01-31", "2024-1-5", "2023-02-29", "2024-01-32", "20240229", "2024111", "latest", "", "1/2/2024  9:05", "2024-03-01t23:59:59", "DT=2024.12"]
    show([attempt(datetime.strptime, text, pattern) for text in texts])

numbers = []
for text in ("1", "max", "2"):
    with contextlib.suppress(ValueError):
        numbers.append(int(text))
show(numbers)


@dataclass(frozen=True)
class Fixed:
    retries: int


def fails(action, *args):
    try:
        action(*args)
    except (AttributeError, RuntimeError, TypeError, NameError):
        return True
    return False


def add_retry(settings):
    settings.retries += 1


def drop_all(keys, table):
    for key in keys:
        del table[key]


def error_afterwards():
    try:
        int("many")
    except ValueError as error:
        pass
    return error


first, second, third = {"a": 1, "b": 2}, {"a": 1}, {"a": 1, "b": 2}
show(fails(add_retry, Fixed(1)), fails(setattr, Fixed(1), "retries", 2), fails(error_afterwards))
show(fails(drop_all, first, first), fails(drop_all, second.keys(), second), fails(drop_all, list(third), third))
show(fails("abc".startswith, ["a"]), fails("abc".startswith, ("a",)))


class Missing(Exception):
    def __init__(self, key):
        super().__init__(f"missing {key}")


class Job(abc.ABC):
    @abc.abstractmethod
    def run(self): ...

    @property
    def pool(self):
        raise AttributeError("pool")


class Daily(Job):
    def run(self): ...


@dataclass(frozen=True)
class Frozen:
    name: str = "a"


def rename():
    Frozen().name = "b"


def insist():
    assert 1 == 2, "boom"


def failure(action):
    try:
        action()
    except (AssertionError, KeyError, Missing) as error:
        return str(error), error.args
    except (AttributeError, TypeError):
        return "misused"


def need():
    raise Missing("bucket")


show([failure(action) for action in (need, insist, lambda: {}["bucket"], rename, Job, Daily, lambda: Daily("prod"), lambda: Path(None))])
show(getattr(Daily(), "pool", "default"), hasattr({}, "iteritems"), hasattr(need, "__call__"))

# None of these can fail, so the try is followed.
log = logging.getLogger("checks")
try:
    log.info("loading")
    zone, wait, pattern = ZoneInfo("UTC"), timedelta(hours=1.5), re.compile("a+")
    year = datetime.fromisoformat("2024-01-31").year
except Exception:
    year = None
show(year)
