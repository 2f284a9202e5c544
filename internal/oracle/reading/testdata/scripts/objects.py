import ast
import copy
import dataclasses
import os
import typing
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path, PurePath

from check import show
from packaging.version import Version, parse


@dataclass
class Feed:
    name: str
    tags: list = field(default_factory=list)
    dag_id: str = field(init=False)
    note: str = field(default="", compare=False)
    _: KW_ONLY
    weight: int = 1

    def __post_init__(self):
        self.dag_id = self.name + "_daily"


feed = Feed("orders", ["a"], "first", weight=3)
show(feed.dag_id, feed.note, [f.name for f in dataclasses.fields(feed)], dataclasses.asdict(feed))
show(feed == Feed("orders", ["a"], "other", weight=3), dataclasses.replace(feed, name="x").dag_id, Feed.note)

shallow, deep = copy.copy(feed), copy.deepcopy([feed, feed])
shallow.name = "copy"
shallow.tags.append("b")
show(feed.name, feed.tags, deep[0].tags, deep[0] is deep[1], deep[0] is feed)


class Counted:
    def __init__(self, n):
        self.n = n

    def __copy__(self):
        return Counted(self.n + 1)


show(copy.copy(Counted(1)).n)


@dataclass(frozen=True)
class Table:
    schema: str
    name: str


class Region:
    def __init__(self, code):
        self.code = code

    def __eq__(self, other):
        return self.code.lower() == other.code.lower()

    def __hash__(self):
        return hash(self.code.lower())


class Alias:
    def __eq__(self, other):
        return other == "eu"

    def __hash__(self):
        return hash("eu")


sizes = {Table("a", "b"): 1, Table("a", "c"): 2, Table("a", "b"): 3, (Table("a", "b"), 1): 4}
show(list(sizes.values()), sizes[Table("a", "c")], sizes[Table("a", "b"), 1], Table("b", "a") in sizes)
regions = {Region("EU"): 1, Region("us"): 2, Region("eu"): 3}
show([r.code for r in regions], regions[Region("Eu")], Region("ap") in regions, {"eu": 5}[Alias()])
try:
    {feed: 1}
except TypeError:
    show("unhashable")


class Names:
    @staticmethod
    def qualified(name):
        return "db." + name

    orders = qualified("orders")


show(Names.orders, typing.NewType("Id", int)(4))

for value in (Path("a") / "b", timedelta(hours=1), datetime(2024, 1, 1), date(2024, 1, 1), "a", feed):
    show([isinstance(value, c) for c in (Path, PurePath, os.PathLike, timedelta, datetime, date, str, Feed, str | Path)])

show(Version("2.11.2") < Version("3"), parse("2.10") > parse("2.9.3"), Version("3.0") == Version("3"))
show(Version("3.1").major, Version("3.1").micro, Version("3.1.4").release, Version("3.1.4").base_version)

show(ast.literal_eval(" {'a': [1, -2.5, None], 'b': (True, 'x' 'y')}"))

show([n for n in {3, 1, 2, 10}], list({5, 3}), list({8, 0}), list(set(range(40, 0, -3))))
