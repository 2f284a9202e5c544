"""Prints CPython's tree of each source as syntaxtest.Print prints ours.

Standard input is a JSON list of sources. The output is a list of their trees, with
"!" and the message for one that does not parse, and "?" before one that parses but
does not compile.
"""

import ast
import itertools
import json
import sys
import warnings
from typing import Any

OPERATORS = {
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**",
    "LShift": "<<", "RShift": ">>", "BitOr": "|", "BitXor": "^", "BitAnd": "&", "And": "and", "Or": "or",
    "Invert": "~", "Not": "not", "UAdd": "+", "USub": "-", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=",
    "Gt": ">", "GtE": ">=", "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in",
}  # fmt: skip

# Each of CPython's nodes as ours: the type, then its fields. "Ours=theirs" names a
# field of the node or a method of Printer, and a bare word is a flag that is set.
SHAPES = {
    "Expr": "ExprStmt@ X=value",
    "Assign": "Assign@ Targets=targets Value=value",
    "AugAssign": "AugAssign@ Target=target Op=op Value=value",
    "AnnAssign": "AnnAssign Target=target Annotation=annotation Value=value",
    "Import": "Import@ Names=names",
    "ImportFrom": "ImportFrom@ Level=level Module=module Names=names",
    "FunctionDef": "FuncDef Decorators=decorator_list Name=name Params=params Returns=returns Body=body",
    "AsyncFunctionDef": "FuncDef Decorators=decorator_list Async Name=name Params=params Returns=returns Body=body",
    "ClassDef": "ClassDef Decorators=decorator_list Name=name Bases=bases Keywords=keywords Body=body",
    "If": "If Elif=is_elif Cond=test Body=body Else=orelse",
    "For": "For Target=target Iter=iter Body=body Else=orelse",
    "AsyncFor": "For Async Target=target Iter=iter Body=body Else=orelse",
    "While": "While Cond=test Body=body Else=orelse",
    "With": "With Items=items Body=body",
    "AsyncWith": "With Async Items=items Body=body",
    "Try": "Try Body=body Handlers=handlers Else=orelse Finally=finalbody",
    "TryStar": "Try Star Body=body Handlers=handlers Else=orelse Finally=finalbody",
    "Match": "Match Subject=subject Cases=cases",
    "Return": "Return@ Value=value",
    "Raise": "Raise Exc=exc Cause=cause",
    "Assert": "Assert Cond=test Msg=msg",
    "Delete": "Delete Targets=targets",
    "Global": "Global Names=names",
    "Nonlocal": "Global Nonlocal Names=names",
    "alias": "Alias Name=name As=asname",
    "withitem": "WithItem Context=context_expr Target=optional_vars",
    "ExceptHandler": "Handler Type=type Name=name Body=body",
    "match_case": "Case Pattern=pattern Guard=guard Body=body",
    "JoinedStr": "FString Parts=parts",
    "FormattedValue": "Field X=value Conversion=converter Spec=format_spec",
    "List": "List Elts=elts",
    "Tuple": "Tuple Elts=elts",
    "Set": "Set Elts=elts",
    "Dict": "Dict Keys=keys Values=values",
    "ListComp": "Comprehension@ Elt=elt Clauses=generators",
    "SetComp": "Comprehension@ Kind=1 Elt=elt Clauses=generators",
    "DictComp": "Comprehension@ Kind=2 Key=key Elt=value Clauses=generators",
    "GeneratorExp": "Comprehension@ Kind=3 Elt=elt Clauses=generators",
    "comprehension": "Clause Async=awaits Target=target Iter=iter Ifs=ifs",
    "Starred": "Starred X=value",
    "Attribute": "Attribute X=value Name=attr",
    "Subscript": "Subscript@ X=value Index=slice",
    "Slice": "Slice Lower=lower Upper=upper Step=step",
    "Call": "Call Func=func Args=args Keywords=keywords",
    "keyword": "Keyword Name=arg Value=value",
    "UnaryOp": "Unary Op=op X=operand",
    "BinOp": "Binary Op=op X=left Y=right",
    "BoolOp": "BoolOp@ Op=op Values=values",
    "Compare": "Compare@ X=left Ops=ops Rights=comparators",
    "IfExp": "IfExpr@ Cond=test Then=body Else=orelse",
    "Lambda": "Lambda@ Params=params Body=body",
    "NamedExpr": "Named Target=target Value=value",
    "Await": "Await X=value",
    "Yield": "Yield Value=value",
    "YieldFrom": "Yield From Value=value",
}


def quote(data: bytes) -> str:
    return '"' + "".join(chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\x{c:02x}" for c in data) + '"'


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


class Printer:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.lines = [0, 0, *itertools.accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self.spans = True

    def show(self, node: Any) -> str:
        kind = type(node).__name__
        if isinstance(node, list):
            return "[" + " ".join(map(self.show, node)) + "]"
        if not isinstance(node, ast.AST):
            return "_" if node is None else str(node)
        if isinstance(node, ast.pattern):
            return self.show_pattern(node)
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Constant):
            return constant(node.value)
        if kind in OPERATORS:
            return OPERATORS[kind]
        spans, self.spans = self.spans, self.spans and kind != "JoinedStr"
        head, *fields = SHAPES.get(kind, kind).split()
        words = [head.replace("@", "@{}:{}".format(*self.span(node)) if spans and "@" in head else "")]
        for name, _, theirs in (field.partition("=") for field in fields):
            value = getattr(self, theirs)(node) if hasattr(self, theirs) else getattr(node, theirs, theirs or True)
            words.append(self.field(name, value))
        self.spans = spans
        return "(" + " ".join(filter(None, words)) + ")"

    def field(self, name: str, value: Any) -> str:
        return name if value is True else f"{name}={self.show(value)}" if value else ""

    def node(self, kind: str, **fields: Any) -> str:
        return "(" + " ".join(filter(None, [kind, *itertools.starmap(self.field, fields.items())])) + ")"

    def span(self, node: Any) -> tuple[int, int]:
        return self.lines[node.lineno] + node.col_offset, self.lines[node.end_lineno] + node.end_col_offset

    def is_elif(self, node: ast.If) -> bool:
        return self.source.startswith(b"elif", self.span(node)[0])

    def awaits(self, node: ast.comprehension) -> bool:
        return bool(node.is_async)

    def converter(self, node: ast.FormattedValue) -> int:
        return max(node.conversion, 0)

    def parts(self, node: ast.JoinedStr) -> list[ast.expr]:
        return [part for part in node.values if not isinstance(part, ast.Constant) or part.value]

    def params(self, node: Any) -> list[str]:
        args = node.args
        kinds = [args.posonlyargs, args.args, [args.vararg], args.kwonlyargs, [args.kwarg]]
        defaults = dict(zip(reversed(args.posonlyargs + args.args), reversed(args.defaults)))
        defaults.update(zip(args.kwonlyargs, args.kw_defaults))
        return [
            self.node("Param", Kind=kind, Name=arg.arg, Annotation=arg.annotation, Default=defaults.get(arg))
            for kind, group in enumerate(kinds)
            for arg in filter(None, group)
        ]

    def show_pattern(self, node: Any) -> str:
        match node:
            case ast.MatchValue():
                return self.show(node.value)
            case ast.MatchSingleton():
                return constant(node.value)
            case ast.MatchSequence():
                start, end = self.span(node)
                bracketed = self.source[start] == ord("[") and (not node.patterns or self.span(node.patterns[0])[0] > start)
                return self.node("List" if bracketed and self.source[end - 1] == ord("]") else "Tuple", Elts=node.patterns)
            case ast.MatchStar():
                return self.node("Starred", X=node.name or "_")
            case ast.MatchMapping():
                rest = [node.rest] if node.rest else []
                return self.node("Dict", Keys=node.keys + [None] * len(rest), Values=node.patterns + rest)
            case ast.MatchClass():
                keywords = [self.node("Keyword", Name=name, Value=value) for name, value in zip(node.kwd_attrs, node.kwd_patterns)]
                return self.node("Call", Func=node.cls, Args=node.patterns, Keywords=keywords)
            case ast.MatchOr(patterns=[*others, last]):
                first = ast.MatchOr(others) if len(others) > 1 else others[0]
                return self.node("Binary", Op="|", X=first, Y=last)
        return self.node("Named", Target=node.name, Value=node.pattern) if node.pattern else node.name or "_"


def tree(source: str) -> str:
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        return f"!{error}"
    printed = Printer(source.encode()).show(module.body)
    try:
        compile(module, "", "exec")
    except SyntaxError:
        return "?" + printed
    return printed


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    json.dump([tree(source) for source in json.load(sys.stdin)], sys.stdout)
