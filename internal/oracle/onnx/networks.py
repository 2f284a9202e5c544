"""The Python side of the ONNX suite. Each command prints JSON.

export FOLDER   writes each network that ships with onnx as a dagmorph graph
count           says how often each rule fires in onnxscript, by network
time RUNS       gives the CPU seconds that onnxscript takes for all networks, at best
compare FOLDER  runs each graph in FOLDER beside its network, in onnxruntime
"""

import gc
import json
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import onnx
from onnx import helper, numpy_helper

Graph = dict[str, Any]

# What the fused operators do that onnxruntime lacks.
FUNCTIONS = [
    """<domain: "fused", opset_import: ["": 9]>
    MulAdd (x, a, b) => (y) { p = Mul(x, a)  y = Add(p, b) }""",
    """<domain: "fused", opset_import: ["": 9]>
    BatchNormRelu <epsilon> (x, scale, bias, mean, var) => (y) {
        n = BatchNormalization<epsilon: float = @epsilon>(x, scale, bias, mean, var)  y = Relu(n)
    }""",
]


def networks() -> Iterator[tuple[str, onnx.ModelProto]]:
    folder = Path(onnx.__file__).parent / "backend/test/data/light"
    for path in sorted(folder.glob("*.onnx")):
        yield path.stem.removeprefix("light_"), onnx.load(path)


def to_graph(model: onnx.ModelProto) -> Graph:
    """A node has the name of its first output. Any other output is a port."""
    nodes: list[Graph] = [{"id": value.name, "class": "Input"} for value in model.graph.input]
    producers = {value.name: (value.name, "") for value in model.graph.input}
    edges = []

    def add(node: Graph, operands: list[str]) -> None:
        nodes.append(node)
        for slot, operand in enumerate(operands):
            producer, port = producers[operand]
            edges.append({"from": producer, "out": port, "to": node["id"], "in": "input", "slot": slot})

    for node in model.graph.node:
        attrs = {attribute.name: plain(helper.get_attribute_value(attribute)) for attribute in node.attribute}
        add({"id": node.output[0], "class": node.op_type, "attrs": attrs}, node.input)
        for place, name in enumerate(node.output):
            producers[name] = (node.output[0], str(place) if place else "")
    for value in model.graph.output:
        add({"id": value.name + ":output", "class": "Output"}, [value.name])
    return {"version": 1, "nodes": nodes, "edges": edges}


def plain(value: Any) -> Any:
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value).tolist()
    return value.decode() if isinstance(value, bytes) else value


def to_nodes(graph: Graph) -> list[onnx.NodeProto]:
    """Undoes to_graph. The one output is called "result"."""
    operands: dict[str, dict[int, str]] = {}
    for edge in graph["edges"]:
        assert not edge.get("out"), "these networks use only first outputs"
        operands.setdefault(edge["to"], {})[edge.get("slot", 0)] = edge["from"]
    nodes = []
    for node in graph["nodes"]:
        given = operands.get(node["id"], {})
        inputs = [given[slot] for slot in range(len(given))]
        domain, _, op_type = node["class"].rpartition(".")
        if op_type == "Output":
            nodes.append(helper.make_node("Identity", inputs, ["result"]))
        elif op_type != "Input":
            nodes.append(helper.make_node(op_type, inputs, [node["id"]], domain=domain, **node.get("attrs", {})))
    return nodes


def rules() -> Any:
    """The rules of rules.go, in onnxscript's words."""
    from onnxscript.rewriter import pattern

    def with_relu(op_type: str, fused: str, domain: str, **extra: str) -> Any:
        def target(op: Any, x: Any) -> Any:
            return op.Relu(getattr(op, op_type)(x, _allow_other_inputs=True, _outputs=["inner"]))

        def replacement(op: Any, x: Any, inner: Any) -> Any:
            node = inner.producer()
            return getattr(op, fused)(*node.inputs, **node.attributes, **extra, _domain=domain)

        return pattern.RewriteRule(target, replacement, name=op_type + "-Relu")

    return pattern.RewriteRuleSet(
        [
            with_relu("Conv", "FusedConv", "com.microsoft", activation="Relu"),
            with_relu("Gemm", "FusedGemm", "com.microsoft", activation="Relu"),
            with_relu("BatchNormalization", "BatchNormRelu", "fused"),
            pattern.RewriteRule(
                lambda op, x, a, b: op.Add(op.Mul(x, a), b),
                lambda op, x, a, b: op.MulAdd(x, a, b, _domain="fused"),
                name="Mul-Add",
            ),
            pattern.RewriteRule(lambda op, x: op.Dropout(x), lambda op, x: x, name="Dropout"),
        ]
    )


def count() -> dict[str, dict[str, int]]:
    from onnxscript import ir

    counts = {}
    for name, network in networks():
        model = ir.serde.deserialize_model(network)
        fired = {rule.name: rule.apply_to_model(model) for rule in rules().rules}
        counts[name] = {rule: times for rule, times in fired.items() if times}
    return counts


def least_time(runs: int) -> dict[str, float]:
    from onnxscript import ir

    rule_set, least, fired = rules(), math.inf, 0
    for _ in range(runs):
        models = [ir.serde.deserialize_model(network) for _, network in networks()]
        gc.collect()
        start = time.process_time()
        fired = sum(rule_set.apply_to_model(model) for model in models)
        least = min(least, time.process_time() - start)
    return {"seconds": least, "count": fired}


def random_inputs(network: onnx.ModelProto) -> dict[str, Any]:
    """The networks fill each weight with one constant, which would hide a mix-up of two."""
    generator = numpy.random.default_rng(0)
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in network.graph.initializer}
    shapes = {n.output[0]: tuple(stored[n.input[0]]) for n in network.graph.node if n.op_type == "ConstantOfShape"}
    for value in network.graph.input:
        if value.name not in stored:
            shapes[value.name] = tuple(dim.dim_value for dim in value.type.tensor_type.shape.dim)
    positive = {n.input[i] for n in network.graph.node if n.op_type == "BatchNormalization" for i in (1, 4)}
    positive |= {n.input[0] for n in network.graph.node if n.op_type == "Unsqueeze"}
    inputs = {}
    for name, shape in shapes.items():
        values = generator.random(shape, dtype=numpy.float32)
        if name in positive:
            values += 0.5
        else:
            values -= 0.5
            values *= math.sqrt(24 / math.prod(shape[1:]))  # keeps the variance from layer to layer
        inputs[name] = values
    return inputs


def run(network: onnx.ModelProto, nodes: list[onnx.NodeProto], inputs: dict[str, Any]) -> Any:
    """Returns the result of nodes, without the Softmax that would flatten it."""
    import onnxruntime

    nodes = [
        helper.make_node("Identity", n.input, n.output) if n.op_type == "Softmax" else n
        for n in nodes
        if n.op_type != "ConstantOfShape"
    ]
    declared = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, x.shape) for name, x in inputs.items()]
    result = helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(nodes, "network", declared, [result], network.graph.initializer),
        ir_version=8,
        opset_imports=[*network.opset_import, helper.make_opsetid("com.microsoft", 1), helper.make_opsetid("fused", 1)],
        functions=[onnx.parser.parse_function(text) for text in FUNCTIONS],
    )
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return session.run(None, inputs)[0]


def compare(folder: Path) -> dict[str, float]:
    """Gives, for each file NETWORK*.json, its largest error as a part of the result's spread."""
    errors = {}
    for name, network in networks():
        inputs = random_inputs(network)
        output = helper.make_node("Identity", [network.graph.output[0].name], ["result"])
        want = run(network, [*network.graph.node, output], inputs)
        assert numpy.isfinite(want).all() and want.std() > 0, name
        for path in folder.glob(name + "*.json"):
            got = run(network, to_nodes(json.loads(path.read_text())), inputs)
            errors[path.stem] = float(abs(got - want).max() / want.std())
    return errors


def export(folder: Path) -> list[str]:
    names = []
    for name, network in networks():
        (folder / f"{name}.json").write_text(json.dumps(to_graph(network)))
        names.append(name)
    return names


def main(command: str, argument: str = "") -> Any:
    match command:
        case "export":
            return export(Path(argument))
        case "count":
            return count()
        case "time":
            return least_time(int(argument))
        case "compare":
            return compare(Path(argument))
    raise SystemExit(__doc__)


if __name__ == "__main__":
    json.dump(main(*sys.argv[1:]), sys.stdout)
