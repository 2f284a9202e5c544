"""What Python calls by itself while it makes a class."""

import enum
from dataclasses import dataclass, fields
from operator import attrgetter, itemgetter

from check import show


class Job:
    known = []

    def __init_subclass__(cls, pool="default", **others):
        super().__init_subclass__(**others)
        cls.label = f"{cls.__name__.lower()}/{pool}"
        Job.known.append(cls)


class Column:
    def __set_name__(self, owner, name):
        self.name = f"{owner.__name__}.{name}"


class Orders(Job, pool="big"):
    total = Column()


class Refunds(Orders):
    pass


show([job.label for job in Job.known], Refunds().total.name)


@dataclass(order=True)
class Source:
    name: str = "orders"


@dataclass
class Target:
    bucket: str = "lake"


@dataclass
class Copy(Source, Target):
    retries: int = 0


class Upper(Source):
    def __init__(self, name):
        super().__init__(name.upper())


class Heir(Upper):
    pass


show([f.name for f in fields(Copy)], Copy("b", "n").bucket, Upper("a").name, Heir("b").name)
sources = [Source("b"), Source("a")]
show([s.name for s in sorted(sources)], max(sources, key=attrgetter("name")).name, itemgetter(1, 0)("xy"))


class Stage(str, enum.Enum):
    PROD = "prod"
    DEV = "dev"

    @classmethod
    def _missing_(cls, value):
        return cls(value.lower()) if value.isupper() else None


class Counted(str, enum.Enum):
    A = enum.auto()
    B = enum.auto()


class Named(enum.Enum):
    def _generate_next_value_(name, start, count, last_values):
        return f"{name.lower()}{start}{count}{len(last_values)}"

    FIRST = enum.auto()
    _SECOND = enum.auto()


class Base(enum.StrEnum):
    pass


class Region(Base):
    NORTH = enum.auto()


class Size(enum.Enum):
    SMALL = ("m5.xlarge", 2)

    def __init__(self, machine, workers):
        self.cluster = f"{workers}x{machine}"


show("%s" % Stage.PROD, f"{Stage.PROD:>12}", Stage("DEV").name, "%s" % Region.NORTH, f"{Region.NORTH:>6}")
show([m.value for m in Counted], [m.value for m in Named], Size.SMALL.cluster)
