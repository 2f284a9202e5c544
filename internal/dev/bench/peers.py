"""Time one subgraph solver on one case: peers.py PEER CAP_SECONDS < case.json.

Prints the seconds and the count of the peer's fastest mode as JSON. Building the
peer's graph is not timed. A mode is stopped once it is slower than an earlier one, so
the likely winner goes first. If no mode ends within the cap, the count is -1.
"""

import json
import multiprocessing
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from operator import eq
from typing import Any

import igraph
import networkx
import rustworkx

Labelled = dict[str, Any]
Search = Callable[[], int]


def rustworkx_modes(graph: Labelled, pattern: Labelled) -> dict[str, Search]:
    def build(dag: Labelled) -> Any:
        built = rustworkx.PyDiGraph()
        built.add_nodes_from(dag["labels"])
        built.add_edges_from_no_data([tuple(edge) for edge in dag["edges"]])
        return built

    g, p = build(graph), build(pattern)
    labels = eq if len(set(graph["labels"])) > 1 else None

    def search(id_order: bool) -> int:
        found = rustworkx.vf2_mapping(g, p, node_matcher=labels, subgraph=True, induced=True, id_order=id_order)
        return sum(1 for _ in found)

    return {"id order": lambda: search(True), "VF2++ order": lambda: search(False)}


def networkx_modes(graph: Labelled, pattern: Labelled) -> dict[str, Search]:
    def build(dag: Labelled) -> Any:
        built = networkx.DiGraph()
        built.add_nodes_from((i, {"label": label}) for i, label in enumerate(dag["labels"]))
        built.add_edges_from(dag["edges"])
        return built

    g, p = build(graph), build(pattern)
    iso = networkx.isomorphism
    labels = iso.categorical_node_match("label", None)
    return {
        "VF2": lambda: sum(1 for _ in iso.DiGraphMatcher(g, p, node_match=labels).subgraph_isomorphisms_iter()),
        "ISMAGS": lambda: sum(1 for _ in iso.ISMAGS(g, p, node_match=labels).find_isomorphisms(symmetry=False)),
    }


def igraph_modes(graph: Labelled, pattern: Labelled) -> dict[str, Search]:
    """igraph's VF2 allows extra edges, which makes no difference on the hub."""
    colour = {label: i for i, label in enumerate(dict.fromkeys(graph["labels"]))}
    g, p = (igraph.Graph(len(dag["labels"]), dag["edges"], directed=True) for dag in (graph, pattern))
    g_colours, p_colours = ([colour[label] for label in dag["labels"]] for dag in (graph, pattern))
    return {"VF2": lambda: g.count_subisomorphisms_vf2(p, color1=g_colours, color2=p_colours)}


def timed(search: Search, result: Connection) -> None:
    start = time.perf_counter()
    count = search()
    result.send((time.perf_counter() - start, count))


def main() -> None:
    modes = {"rustworkx": rustworkx_modes, "networkx": networkx_modes, "igraph": igraph_modes}[sys.argv[1]]
    case = json.load(sys.stdin)
    best = {"seconds": float(sys.argv[2]), "count": -1, "mode": "every mode"}
    cap = float(sys.argv[2])
    fork = multiprocessing.get_context("fork")
    for mode, search in modes(case["graph"], case["pattern"]).items():
        receiver, sender = fork.Pipe(duplex=False)
        child = fork.Process(target=timed, args=(search, sender))
        child.start()
        if receiver.poll(cap):
            seconds, count = receiver.recv()
            if seconds < cap:
                cap, best = seconds, {"seconds": seconds, "count": count, "mode": mode}
        child.kill()
        child.join()
    json.dump(best, sys.stdout)


if __name__ == "__main__":
    main()
