"""Views of dicts, kinds of dicts and sets, and iterators that are used in part."""

import copy
import os
from collections import OrderedDict
from itertools import count, dropwhile, islice, starmap, takewhile

from check import show

old, new = {"a": 1, "b": [2]}, {"b": [2], "a": 1}
show(old.keys() == new.keys(), old.keys() == {"a", "b"}, old.keys() == ["a", "b"], old.items() == new.items(), old.values() == old.values())
show(old.keys() >= {"a": 1, "A": 1}.keys(), {"a"} < old.keys(), sorted(old.keys() - ["a"]), sorted({"b", "c"} & old.keys()), sorted(old.keys() | {"c": 1}))
show(isinstance(old.keys(), list), str(old.keys()), f"{old.items()}")
try:
    show(old.keys() + ["c"])
except TypeError:
    show("no list")

show(OrderedDict(old) == OrderedDict(new), OrderedDict(old) == new, OrderedDict(old).copy() == OrderedDict(old))
base = more = frozenset({"a"})
more |= {"b"}
show(sorted(base), sorted(more), isinstance(more, set), isinstance(more - base, frozenset), base == {"a"})

steps = iter(["a", "b", "--", "c", "d", "e", "f"])
show(list(takewhile(lambda s: s != "--", steps)), next(dropwhile(lambda s: s == "c", steps)), list(steps))
letters = iter("abcde")
while chunk := list(islice(letters, 2)):
    show(chunk)
show(list(islice(count(), 2, 9, 3)), list(islice("abc", 1, None)), list(islice("abc", 2, 1)))
show(list(starmap(lambda a, b: a * b, [("x", 2)])))

depths = {"a": 0, "b": 0, "c": 0}
for name, depth in depths.items():
    show(depth)
    for later in "abc".partition(name)[2]:
        depths[later] = depth + 1

# A copy of what is picked leaves the original known.
stages = {"dev": {"n": 1}}
picked = stages[os.getenv("NO_SUCH", "dev")]
for other in (dict(picked), picked.copy(), copy.deepcopy(picked), {**picked}, picked | {}):
    other["n"] = 2
show(stages)

# So does a change to the copy under an open condition, and adding to a text that came from it.
merged = {**stages, **picked}
if os.getenv("NO_SUCH"):
    merged["n"] = 3
    path = stages["dev"]["n"]
else:
    path = "scratch"
path += "/" + str(len(stages))
show(stages, type(OrderedDict()) is OrderedDict, type(base) is frozenset)
