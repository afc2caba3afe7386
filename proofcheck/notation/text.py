"""A tree as text in the notation, which reads back as the same tree."""

from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction
from textwrap import indent
from typing import cast

from proofcheck.notation.spelling import INTERVALS, ORDERS
from proofcheck.notation.tree import (
    Assume,
    Base,
    Call,
    Claim,
    Comprehension,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Loop,
    Name,
    Node,
    Number,
    Step,
)


class Level(IntEnum):
    """How tightly an operator binds."""

    CHAIN = 0
    OR = 1
    AND = 2
    NOT = 3
    RELATION = 4
    RANGE = 5
    SUM = 6
    NEGATION = 7
    PRODUCT = 8
    POWER = 9
    ATOM = 10


LEVELS = {
    **{"->": Level.CHAIN, "functions": Level.CHAIN, "or": Level.OR, "and": Level.AND, "not": Level.NOT},
    **dict.fromkeys((*ORDERS, "in"), Level.RELATION),
    **{"..": Level.RANGE, "+": Level.SUM, "neg": Level.NEGATION},
    **{"*": Level.PRODUCT, "/": Level.PRODUCT, "^": Level.POWER},
}

FUNCTION_NAMES = frozenset({"f", "g", "phi", "psi"})  # printed as `f(x)`, which is the same as `f[x]`
_PLAIN_ZEROS = 6  # 0.000001 is written out, and 1e-7 is not


def to_text(node: Node) -> str:
    """A claim's premises are printed in full, those of its setting included."""
    match node:
        case Number() | Name() | Index() | Call() | Comprehension():
            return _expression(node)
        case Generator():
            return _for((node,)).removeprefix(" for ")
        case Declare():
            return _declaration(node) + _for(node.over)
        case Draw(targets, law, over):
            return f"random {_list(targets)} ~ {_expression(law, Level.SUM)}{_for(over)}"
        case Define(kind, target, Call("∝", (weight,)), over):
            return f"{kind} {_expression(target)} ∝ {_expression(weight)}{_for(over)}"
        case Define(kind, target, body, over):
            value = _domain(body) if kind == "set" else _expression(body)
            return f"{kind} {_expression(target)} = {value}{_for(over)}"
        case Assume(condition, over):
            return f"assume {_expression(condition)}{_for(over)}"
        case Base(base):
            return f"base {_expression(base, Level.SUM)}"
        case Loop(generator, body):
            return _block(f"for {to_text(generator)}:", map(to_text, body))
        case Step(formula):
            return _expression(formula)
        case Claim():
            return _claim(node)
    raise TypeError(f"not a node of the notation: {node!r}")


def decimal(value: Fraction) -> str | None:
    """The number's digits, if they end."""
    if value.denominator == 1:
        return str(value)
    if 10 ** (places := value.denominator.bit_length()) % value.denominator:
        return None
    digits = str(value * 10**places)
    places -= len(digits) - len(digits.rstrip("0"))
    digits = digits.rstrip("0")
    if places - len(digits) >= _PLAIN_ZEROS:
        return f"{digits}e-{places}"
    digits = digits.zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}"


def _claim(claim: Claim) -> str:
    title = f' "{claim.title}"' if claim.title else ""
    lines = [to_text(premise) for premise in claim.premises]
    for index, step in enumerate(claim.steps):
        formula = step.formula
        line = f"  {formula.operator} {_expression(formula.args[1], Level.SUM)}" if index else to_text(step)
        if index == len(claim.steps) - 1:
            line += _for(claim.over)
        reason = f"  by {step.reason}" if step.reason else ""
        given = f" given {_list(step.given)}" if step.given else ""
        lines.append(line + reason + given + _expect(step.expect))
    return _block(f"claim {claim.name}{title}{_expect(claim.expect)}:", lines)


def _expect(expectation: str | None) -> str:
    return f" expect {expectation}" if expectation else ""


def _block(header: str, lines: Iterable[str]) -> str:
    return header + "\n" + indent("\n".join(lines), "  ")


def _declaration(node: Declare) -> str:
    curved = node.kind in ("convex", "concave")
    keyword = f"{node.kind} function" if curved else node.kind
    head = f"{keyword} {_list(node.targets)}"
    match node.domain:
        case None:
            return head
        case Call("[)", (low, Name("inf"))) if node.kind == "integer":
            return f"{head} >= {_expression(low, Level.SUM)}"
        case domain if curved or node.kind == "distribution":
            return f"{head} on {_domain(domain)}"
        case domain:
            return head + _membership(domain)


def _membership(domain: Expr) -> str:
    if isinstance(domain, Call) and domain.operator == "~":
        return f" ~ {_list(domain.args)}"
    is_signature = isinstance(domain, Call) and domain.operator == "functions"
    return f": {_expression(domain)}" if is_signature else f" in {_domain(domain)}"


def _domain(domain: Expr) -> str:
    if isinstance(domain, Call) and domain.operator == "tuple":
        return " * ".join(_expression(part, Level.POWER) for part in domain.args)
    return _expression(domain, Level.RANGE)


def _for(over: tuple[Generator, ...]) -> str:
    text = ""
    for index, generator in enumerate(over):
        text += (", " if index else " for ") + generator.name
        shares_domain = any(following.domain is generator.domain for following in over[index + 1 : index + 2])
        if generator.condition:
            text += f"{_membership(generator.domain)} if {_expression(generator.condition)}"
        elif not shares_domain:
            text += _membership(generator.domain)
    return text


def _list(items: Iterable[Expr], separator: str = ", ", level: Level = Level.CHAIN) -> str:
    return separator.join([_expression(item, level) for item in items])


def _expression(node: Expr, level: Level = Level.CHAIN) -> str:
    """In brackets, if it binds less tightly than `level`."""
    match node:
        case Name(name):
            return name
        case Call(operator) if operator in LEVELS:
            return f"({_infix(node)})" if LEVELS[operator] < level else _infix(node)
        case Call():
            return _call(node)
        case Number(value):
            return decimal(value) or f"({value})"
        case Index(Name(name), indices) if name in FUNCTION_NAMES:
            return f"{name}({_list(indices)})"
        case Index(base, indices):
            return f"{_expression(base, Level.ATOM)}[{_list(indices)}]"
        case Comprehension(body, over):
            return f"({_expression(body)}{_for(over)})"


def _infix(node: Call) -> str:
    operator, args = node.operator, node.args
    match operator:
        case "+":
            return _expression(args[0], Level.NEGATION) + "".join(map(_signed, args[1:]))
        case "neg":
            return "-" + _expression(args[0], Level.PRODUCT)
        case "*":
            leading = Level.PRODUCT if isinstance(args[0], Call) and args[0].operator == "/" else Level.POWER
            return f"{_expression(args[0], leading)} * {_list(args[1:], ' * ', Level.POWER)}"
        case "/":
            return f"{_expression(args[0], Level.PRODUCT)} / {_expression(args[1], Level.POWER)}"
        case "^":
            return _list(args, "^", Level.ATOM)
        case "..":
            return _list(args, "..", Level.SUM)
        case "not":
            return "not " + _expression(args[0], Level.NOT)
        case "in":
            return f"{_expression(args[0], Level.RANGE)} in {_domain(args[1])}"
        case "functions":
            return " -> ".join(map(_domain, args))
        case "and" | "or":
            return _list(args, f" {operator} ", Level(LEVELS[operator] + 1))
    return _list(args, f" {operator} ", Level.SUM)


def _signed(term: Expr) -> str:
    if isinstance(term, Call) and term.operator == "neg":
        return " - " + _expression(term.args[0], Level.PRODUCT)
    return " + " + _expression(term, Level.PRODUCT)


def _call(node: Call) -> str:
    operator, args = node.operator, node.args
    if operator in INTERVALS:
        return operator[0] + _list(args) + operator[1]
    match operator, args:
        case "tuple", (only,):
            return f"({_expression(only)},)"
        case "tuple", _:
            return f"({_list(args)})"
        case "set", _:
            return f"{{{_list(args, level=Level.SUM)}}}"
        case "∝" | "~", _:
            return f"{operator} {_list(args)}"
        case "space", _:
            return f"R^({_list(args, '×')})" if len(args) > 1 else f"R^{_list(args, level=Level.ATOM)}"
        case "norm", (inner, *which):
            subscript = which and (f"_{_list(which)}" if _is_plain(which[0]) else f"_({_list(which)})")
            return f"‖{_expression(inner, Level.SUM)}‖{subscript or ''}"
        case "'", _:
            name, indices = primed(node)
            return f"{name}({_list(indices)})"
        case "limit", (Comprehension(body, (Generator(name, Call(_, point)),)),):
            inside = f"{_expression(body)} as {name} -> {_list(point)}"
        case "I", _:
            inside = "; ".join(map(_group, args))
        case "KL", _:
            inside = _list(args, " || ")
        case _, (Comprehension(body, over),):
            inside = _expression(body) + _for(over)
        case _:
            inside = _list(args)
    if node.given:
        inside += " | " + _list(node.given)
    return f"{operator}[{inside}]" if operator in ("E", "Var", "Cov") else f"{operator}({inside})"


def _is_plain(subscript: Expr) -> bool:
    return subscript in (Number(Fraction(1)), Number(Fraction(2))) or (
        isinstance(subscript, Name) and subscript.name.isalnum() and subscript.name != "F"
    )


def primed(node: Expr) -> tuple[str, tuple[Expr, ...]]:
    """The `f''` and the `x` of `f''(x)`."""
    if isinstance(node, Index):
        return _expression(node.base), node.indices
    name, indices = primed(cast(Call, node).args[0])
    return name + "'", indices


def _group(group: Expr) -> str:
    is_list = isinstance(group, Call) and group.operator == "tuple" and len(group.args) > 1
    return _expression(group)[1:-1] if is_list else _expression(group)
