"""Lists, with networkx, every match of each problem on standard input."""

import json
import sys
from typing import Any

import networkx as nx


def graph(spec: dict[str, Any]) -> Any:
    g = nx.DiGraph()
    g.add_nodes_from((i, {"labels": set(labels)}) for i, labels in enumerate(spec["labels"]))
    g.add_edges_from(spec["edges"] or [])
    return g


def matches(problem: dict[str, Any]) -> list[list[int]] | None:
    matcher = nx.isomorphism.DiGraphMatcher(
        graph(problem["graph"]),
        graph(problem["pattern"]),
        node_match=lambda node, variable: variable["labels"] <= node["labels"],
    )
    found = matcher.subgraph_monomorphisms_iter() if problem["extra_edges"] else matcher.subgraph_isomorphisms_iter()
    return sorted(sorted(variables, key=variables.__getitem__) for variables in found) or None


json.dump([matches(problem) for problem in json.load(sys.stdin)], sys.stdout)
