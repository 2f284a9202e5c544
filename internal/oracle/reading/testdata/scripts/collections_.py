import collections
import copy
import json
import pathlib
import re
import types

import yaml
from check import show

items = [3, 1, 2]
items.append(5), items.insert(0, 9), items.extend("ab"), items.remove(1)
show(items.pop(), items.pop(0), items)
items[1:3] = [7]
del items[-1]
items.sort(reverse=True)
show(items, items.copy() == items, items.copy() is items)

table = {"a": 1}
table.setdefault("b", []).append(2)
table.update([("c", 3)], a=0)
table |= {"d": 4}
show(table.pop("c"), table.pop("z", None), table, [*table], 1 in {1.0: 0, True: 1})

nested = {"steps": [{"args": ["x"]}]}
shallow, deep = copy.copy(nested), copy.deepcopy(nested)
nested["steps"][0]["args"].append("y")
show(shallow, deep)

groups = collections.defaultdict(list)
for word in "ant bee ape".split():
    groups[word[0]].append(word)
show(dict(groups), dict(collections.OrderedDict(b=1, a=2)))

Pair = collections.namedtuple("Pair", "left right")
show(Pair(1, right=2).right, tuple(Pair(1, 2)), Pair(1, 2) == (1, 2))
show(sorted({1, 2, 3} & {2, 3, 4}), sorted({1, 2} ^ {2, 3}), {1} <= {1, 2}, len({(1, "a"), (1.0, "a")}))
show(json.loads('{"a": [1, 2.0, null, true, "\\u00e9"], "a2": {}}'), json.dumps({"é": (1, None)}, separators=(",", ":")))
show(yaml.safe_load("base: &b {on: yes, n: 010, v: 1.50}\nmore:\n  <<: *b\n  v: ~\n  list: [a, '1', 1_000]\n  text: |\n    x\n"))
show(re.sub(r"[^a-z0-9]+", "_", "my table.v2"), re.split(r"[,;] *", "a, b;c"))
show(re.sub(r"[-_]{2,}", lambda m: m.group(0)[0], "a--b__-c_d"), re.sub(r"(\d)(x)?", lambda m: f"<{m[2]}{m[1]}>", "1x 2"))
found = re.match(r"(?P<stem>\w+)(-x)?\.sql", "load.sql.j2")
show(found.group(), found["stem"], found.groups(), re.fullmatch("a|ab", "ab")[0], re.search("b", "a") is None)
show(re.compile(r"\W").sub("_", "a b"), re.findall(r"(\d)\w", "1a 2b"), bool(re.compile("b").match("ab")))
show(re.findall(r"^a|\bb|c$", "aab bb cc"), re.findall(r"(x)?y", "xy y"), re.split(r"\b,|^a", "aa,b, ,"), re.findall("a*b|a", "aabaa"))
show(types.SimpleNamespace(size=2).size, pathlib.Path("a.tar.gz").stem, pathlib.Path("x", "b.sql").suffix)

sizes = {"a": 1}
keys, values, pairs = sizes.keys(), sizes.values(), sizes.items()
sizes["b"] = 2
show("b" in keys, len(values), list(pairs))
for key, size in pairs:
    sizes[key] = size + 1
del sizes["a"]
show(list(keys), list(values), dict(pairs))
