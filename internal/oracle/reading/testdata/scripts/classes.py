import dataclasses
import enum
from typing import NamedTuple

from check import show


class Base:
    kind = "base"
    made = []

    def __init__(self, name):
        self.name = name
        Base.made.append(name)

    def describe(self):
        return [self.kind, self.name]

    @property
    def loud(self):
        return self.name.upper()

    @classmethod
    def named(cls, name):
        return cls(name + "!")

    @staticmethod
    def plain(x):
        return x + 1


class Left(Base):
    kind = "left"

    def describe(self):
        return ["L", *super().describe()]


class Right(Base):
    def describe(self):
        return ["R", *super(Right, self).describe()]


class Both(Left, Right):
    def __str__(self):
        return "both " + self.name

    def __add__(self, other):
        return self.name + other

    def __iter__(self):
        return iter(self.name)

    def __enter__(self):
        return self.name

    def __exit__(self, kind, error, trace):
        return kind is KeyError


both = Both.named("x")
show(both.describe(), both.loud, Both.plain(1), f"{both}", both + "y", list(both), Base.made, type(both).__name__)
show(isinstance(both, Right), isinstance(Base("b"), Left), getattr(both, "absent", 0), hasattr(both, "name"))
setattr(both, "extra", 1)
show(sorted(vars(both)))
with both as name:
    raise KeyError(name)


@dataclasses.dataclass(frozen=True)
class Table:
    name: str
    keys: list = dataclasses.field(default_factory=list)
    size: int = 1


table = Table("t", size=2)
show(table.keys, table == Table("t", [], 2), dataclasses.asdict(dataclasses.replace(table, name="u")))


class Point(NamedTuple):
    x: int
    y: int = 0


class Stage(enum.Enum):
    RAW = "raw"
    CLEAN = "clean"


class Size(enum.IntEnum):
    SMALL = enum.auto()
    LARGE = enum.auto()


show(Point(1).y, [(s.name, s.value) for s in Stage], Stage("raw") is Stage.RAW, Stage["CLEAN"].value, str(Stage.RAW), Size.LARGE + 1)
