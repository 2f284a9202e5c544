"""Prints CPython's tree of each source as syntaxtest.Print prints ours.

Standard input is a JSON list of sources, each with a flag that says whether to compile
it too. The output is a list of their trees, with "!" and the message for one that fails,
or "?" if the failure says nothing of the grammar. An offset that CPython does not know is "¿".
"""

import ast
import gc
import itertools
import json
import re
import sys
import warnings
from typing import Any

OPERATORS = {
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**",
    "LShift": "<<", "RShift": ">>", "BitOr": "|", "BitXor": "^", "BitAnd": "&", "And": "and", "Or": "or",
    "Invert": "~", "Not": "not", "UAdd": "+", "USub": "-", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=",
    "Gt": ">", "GtE": ">=", "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in",
}  # fmt: skip

# Each of CPython's nodes as ours: the type, then its fields. "Ours:theirs" names a
# field of the node or a method of Printer, and any other word is printed as it is.
SHAPES = {
    "Expr": "ExprStmt X:value",
    "Assign": "Assign Targets:targets Value:value",
    "AugAssign": "AugAssign Target:target Op:op Value:value",
    "AnnAssign": "AnnAssign Target:target Annotation:annotation Value:value",
    "Import": "Import Names:names",
    "ImportFrom": "ImportFrom Level:level Module:module Names:names",
    "FunctionDef": "FuncDef Decorators:decorator_list Name:own_name TypeParams:type_params Params:params Returns:returns Body:body",
    "AsyncFunctionDef": "FuncDef Decorators:decorator_list Async Name:own_name TypeParams:type_params Params:params Returns:returns Body:body",
    "ClassDef": "ClassDef Decorators:decorator_list Name:own_name TypeParams:type_params Bases:bases Keywords:keywords Body:body",
    "If": "If Elif:is_elif Cond:test Body:body Else:orelse",
    "For": "For Target:target Iter:iter Body:body Else:orelse",
    "AsyncFor": "For Async Target:target Iter:iter Body:body Else:orelse",
    "While": "While Cond:test Body:body Else:orelse",
    "With": "With Items:items Body:body",
    "AsyncWith": "With Async Items:items Body:body",
    "Try": "Try Body:body Handlers:handlers Else:orelse Finally:finalbody",
    "TryStar": "Try Star Body:body Handlers:handlers Else:orelse Finally:finalbody",
    "Match": "Match Subject:subject Cases:cases",
    "Return": "Return Value:value",
    "Raise": "Raise Exc:exc Cause:cause",
    "Assert": "Assert Cond:test Msg:msg",
    "Delete": "Delete Targets:targets",
    "Global": "Global Names:own_names",
    "Nonlocal": "Global Nonlocal Names:own_names",
    "Pass": "Pass",
    "Break": "Break",
    "Continue": "Continue",
    "TypeAlias": "TypeAlias Name:name TypeParams:type_params Value:value",
    "TypeVar": "Param Kind=1 Name:name Annotation:bound Default:default_value",
    "TypeVarTuple": "Param Kind=2 Name:name Default:default_value",
    "ParamSpec": "Param Kind=4 Name:name Default:default_value",
    "alias": "Alias Name:name As:asname",
    "withitem": "WithItem Context:context_expr Target:optional_vars",
    "ExceptHandler": "Handler Type:type Name:own_name Body:body",
    "match_case": "Case Pattern:pattern Guard:guard Body:body",
    "JoinedStr": "FString Parts:parts",
    "FormattedValue": "Field X:value Conversion:converter Spec:format_spec",
    "TemplateStr": "Template Text:text",
    "Interpolation": "Field X:value Conversion:converter Spec:format_spec",
    "List": "List Elts:elts",
    "Tuple": "Tuple Elts:elts",
    "Set": "Set Elts:elts",
    "Dict": "Dict Keys:keys Values:values",
    "ListComp": "Comprehension Elt:elt Clauses:generators",
    "SetComp": "Comprehension Kind=1 Elt:elt Clauses:generators",
    "DictComp": "Comprehension Kind=2 Key:key Elt:value Clauses:generators",
    "GeneratorExp": "Comprehension Kind=3 Elt:elt Clauses:generators",
    "comprehension": "Clause Async:awaits Target:target Iter:iter Ifs:ifs",
    "Starred": "Starred X:value",
    "Attribute": "Attribute X:value Name:attr",
    "Subscript": "Subscript X:value Index:slice",
    "Slice": "Slice Lower:lower Upper:upper Step:step",
    "Call": "Call Func:func Args:args Keywords:keywords",
    "keyword": "Keyword Name:arg Value:value",
    "UnaryOp": "Unary Op:op X:operand",
    "BinOp": "Binary Op:op X:left Y:right",
    "BoolOp": "BoolOp Op:op Values:values",
    "Compare": "Compare X:left Ops:ops Rights:comparators",
    "IfExp": "IfExpr Cond:test Then:body Else:orelse",
    "Lambda": "Lambda Params:params Body:body",
    "NamedExpr": "Named Target:target Value:value",
    "Await": "Await X:value",
    "Yield": "Yield Value:value",
    "YieldFrom": "Yield From Value:value",
}


ESCAPED = re.compile(rb'[^ -~]|["\\]')


def quote(data: bytes) -> str:
    return '"' + ESCAPED.sub(lambda found: b"\\x%02x" % found[0][0], data).decode() + '"'


def constant(value: Any) -> str:
    if isinstance(value, bool):
        return "(Bool Value)" if value else "(Bool)"
    if isinstance(value, (float, complex)):
        digits = format(value.real + value.imag, ".17g").replace("inf", "+Inf")
        return f"(Float {digits} {str(isinstance(value, complex)).lower()})"
    if isinstance(value, str):
        return quote(value.encode("utf-8", "surrogatepass"))
    if isinstance(value, bytes):
        return "b" + quote(value)
    return {None: "(None)", ...: "(Ellipsis)"}.get(value, str(value))


UNKNOWN = "¿"
PLACES_IN_FSTRINGS = sys.version_info >= (3, 12)


class Printer:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.lines = [0, 0, *itertools.accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self.places = True

    def show(self, node: Any) -> str:
        kind = type(node).__name__
        if kind == "Name":
            return f"{node.id}{self.place(node)}"
        if kind == "Constant":
            return constant(node.value) + self.place(node)
        if kind == "list":
            return "[" + " ".join(map(self.show, node)) + "]"
        if kind in FIELDS:
            return self.show_fields(node, kind) + self.place(node)
        if isinstance(node, ast.pattern):
            return self.show_pattern(node) + self.place(node)
        return "_" if node is None else OPERATORS.get(kind) or str(node)

    def show_fields(self, node: Any, kind: str) -> str:
        places = self.places
        if kind == "JoinedStr":
            self.places = PLACES_IN_FSTRINGS
        text, fields = FIELDS[kind]
        for name, theirs, method in fields:
            value = method(self, node) if method else getattr(node, theirs, None) if theirs else True
            if value is True:
                text += " " + name
            elif value:
                text += f" {name}={self.show(value)}"
        self.places = places
        return f"({text})"

    def node(self, kind: str, **fields: Any) -> str:
        return f"({kind}" + "".join(f" {name}={self.show(value)}" for name, value in fields.items() if value) + ")"

    def span(self, node: Any) -> tuple[int, int]:
        return self.lines[node.lineno] + node.col_offset, self.lines[node.end_lineno] + node.end_col_offset

    def place(self, node: Any) -> str:
        if not self.places or not hasattr(node, "lineno"):
            return unplaced("")
        start, end = self.span(node)
        if getattr(node, "decorator_list", None):
            start = self.source.rindex(b"@", 0, self.span(node.decorator_list[0])[0])
        return f"@{start}:{end}"

    def own_name(self, node: Any) -> str | None:
        return node.name and unplaced(node.name)

    def own_names(self, node: ast.Global) -> list[str]:
        return [unplaced(name) for name in node.names]

    def is_elif(self, node: ast.If) -> bool:
        return self.source.startswith(b"elif", self.span(node)[0])

    def awaits(self, node: ast.comprehension) -> bool:
        return bool(node.is_async)

    def converter(self, node: ast.FormattedValue) -> int:
        return max(node.conversion, 0)

    def parts(self, node: ast.JoinedStr) -> list[ast.expr]:
        return [part for part in node.values if not isinstance(part, ast.Constant) or part.value]

    def text(self, node: Any) -> str:
        return self.node("FString", Parts=self.parts(node)) + self.place(node)

    def params(self, node: Any) -> list[str]:
        args = node.args
        kinds = [args.posonlyargs, args.args, [args.vararg], args.kwonlyargs, [args.kwarg]]
        defaults = dict(zip(reversed(args.posonlyargs + args.args), reversed(args.defaults)))
        defaults.update(zip(args.kwonlyargs, args.kw_defaults))
        return [self.param(arg, kind, defaults.get(arg)) for kind, group in enumerate(kinds) for arg in filter(None, group)]

    def param(self, arg: ast.arg, kind: int, default: ast.expr | None) -> str:
        """Our parameter includes its stars and its default, and CPython's does not."""
        start, end = self.place(arg).removeprefix("@").split(":")
        starred = kind in (2, 4)
        place = f"@{UNKNOWN if starred else start}:{UNKNOWN if default else end}"
        return self.node("Param", Kind=kind, Name=arg.arg, Annotation=arg.annotation, Default=default) + place

    def show_pattern(self, node: Any) -> str:
        match node:
            case ast.MatchValue():
                return self.show(node.value).removesuffix(self.place(node.value))
            case ast.MatchSingleton():
                return constant(node.value)
            case ast.MatchSequence():
                start, end = self.span(node)
                bracketed = self.source[start] == ord("[") and (not node.patterns or self.span(node.patterns[0])[0] > start)
                return self.node("List" if bracketed and self.source[end - 1] == ord("]") else "Tuple", Elts=node.patterns)
            case ast.MatchStar():
                return self.node("Starred", X=unplaced(node.name or "_"))
            case ast.MatchMapping():
                rest = [unplaced(node.rest)] if node.rest else []
                return self.node("Dict", Keys=node.keys + [None] * len(rest), Values=node.patterns + rest)
            case ast.MatchClass():
                pairs = zip(node.kwd_attrs, node.kwd_patterns)
                keywords = [unplaced(self.node("Keyword", Name=name, Value=value)) for name, value in pairs]
                return self.node("Call", Func=node.cls, Args=node.patterns, Keywords=keywords)
            case ast.MatchOr(patterns=[*others, last]):
                first = ast.MatchOr(others) if len(others) > 1 else others[0]
                return self.node("Binary", Op="|", X=first, Y=last)
        return self.node("Named", Target=unplaced(node.name), Value=node.pattern) if node.pattern else node.name or "_"


def unplaced(text: str) -> str:
    return f"{text}@{UNKNOWN}:{UNKNOWN}"


def fields_of(shape: str) -> tuple[str, list[tuple[str, str, Any]]]:
    head, *fields = shape.split()
    parts = [field.partition(":") for field in fields]
    return head, [(name, theirs, getattr(Printer, theirs, None)) for name, _, theirs in parts]


FIELDS = {kind: fields_of(shape) for kind, shape in SHAPES.items()}


def tree(source: str, compiles: bool) -> str:
    try:
        module = ast.parse(source)
        if compiles:
            compile(module, "", "exec")
    except SyntaxError as error:
        # CPython takes the "(a)" of "(a).b: int" for the whole target, against its own manual.
        misled = error.msg == "illegal target for annotation" and re.search(r"(^|[;:])\s*\(", source, re.MULTILINE)
        return "?" if misled or error.msg.startswith("future feature") else f"!{error}"
    except ValueError:  # CPython 3.14 trips over "{a=}" deep within formats
        return "?"
    return Printer(source.encode()).show(module.body)


if __name__ == "__main__":
    gc.disable()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    json.dump([tree(case["Source"], case["Compile"]) for case in json.load(sys.stdin)], sys.stdout)
