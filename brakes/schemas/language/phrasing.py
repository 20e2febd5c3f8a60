"""An expression in words, for the reasons of a decision."""

import ast
from itertools import pairwise

from brakes.schemas.language.functions import SYNONYMS
from brakes.wording import one_of, spoken

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "×", ast.Div: "/", ast.FloorDiv: "//", ast.And: "and", ast.Or: "or"}
_RELATIONS = {
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Lt: "is below",
    ast.LtE: "is at most",
    ast.Gt: "is above",
    ast.GtE: "is at least",
    ast.In: "is one of",
    ast.NotIn: "is none of",
}
_OF_A_LIST = {"sum": "total", "min": "lowest", "max": "highest", "average": "average"}
_CALLS = {
    "startswith": "{} starts with {}",
    "endswith": "{} ends with {}",
    "contains": "{} contains {}",
    "len": "number of {}",
    "count": "number of {}",
    "date": "{}",
    "round": "{}, rounded",
    "ceil": "{}, rounded up",
    "floor": "{}, rounded down",
}


def phrase(node: ast.expr) -> str:
    match node:
        case ast.Name(id="as_of"):
            return "case date"
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return spoken(name)
        case ast.Constant(value=value):
            return f"{value:,}" if type(value) is int else str(value)
        case ast.Subscript(value=table):
            return phrase(table)
        case ast.BinOp(left=left, op=op, right=right):
            return f"{_grouped(left)} {_SIGNS[type(op)]} {_grouped(right)}"
        case ast.BoolOp(op=op, values=operands):
            return f" {_SIGNS[type(op)]} ".join(map(_grouped, operands))
        case ast.UnaryOp(op=op, operand=operand):
            return ("not " if isinstance(op, ast.Not) else "-") + _grouped(operand)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return f"{phrase(body)} if {phrase(test)}, else {phrase(otherwise)}"
        case ast.Compare(left=low, ops=[ast.LtE() | ast.Lt() as first, second], comparators=[middle, high]):
            above = "at least" if isinstance(first, ast.LtE) else "above"
            below = _RELATIONS[type(second)].removeprefix("is ")
            return f"{phrase(middle)} is {above} {phrase(low)} and {below} {phrase(high)}"
        case ast.Compare(left=left, ops=ops, comparators=rest):
            links = zip(ops, pairwise([left, *rest]), strict=True)
            return " and ".join(f"{phrase(a)} {_RELATIONS[type(op)]} {phrase(b)}" for op, (a, b) in links)
        case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
            return ", ".join(map(phrase, elements))
        case ast.GeneratorExp() | ast.ListComp():
            element = "" if isinstance(node.elt, ast.Name) else f"{phrase(node.elt)} of "
            return element + _source(node)
        case ast.Call(func=ast.Attribute(value=text, attr=name), args=arguments):
            return _call(SYNONYMS.get(name, name), [text, *arguments])
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _call(SYNONYMS.get(name, name), arguments)
    return ast.unparse(node)


def _grouped(node: ast.expr) -> str:
    return f"({phrase(node)})" if isinstance(node, ast.BinOp | ast.BoolOp | ast.IfExp) else phrase(node)


def _source(node: ast.GeneratorExp | ast.ListComp, *, single: bool = False) -> str:
    conditions = " and ".join(_grouped(test) for each in node.generators for test in each.ifs)
    listed = phrase(node.generators[-1].iter)
    return (one_of(listed) if single else listed) + (f" where {conditions}" if conditions else "")


def _call(name: str, arguments: list[ast.expr]) -> str:
    first, *others = map(phrase, arguments)
    if isinstance(listed := arguments[0], ast.GeneratorExp | ast.ListComp):
        if name in ("any", "all"):  # A reason puts "a", "no" or "every" before this.
            return f'{_source(listed, single=True)} meets "{phrase(listed.elt)}"'
        if isinstance(listed.elt, ast.Compare | ast.BoolOp | ast.UnaryOp) or name == "count":
            test = "" if isinstance(listed.elt, ast.Name) else f' that meet "{phrase(listed.elt)}"'
            return f"number of {_source(listed)}{test}"
        if name == "len" or (name == "sum" and phrase(listed.elt) == "1"):
            return f"number of {_source(listed)}"
    if name in _OF_A_LIST:
        return f"{_OF_A_LIST[name]} of {first} and {' and '.join(others)}" if others else f"{_OF_A_LIST[name]} {first}"
    if name == "count" and others:
        return f"number met of {', '.join([first, *others])}"
    return _CALLS[name].format(first, *others) if name in _CALLS else f"{spoken(name)} {' and '.join([first, *others])}"
