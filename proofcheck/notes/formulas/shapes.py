"""Shapes are trees of the notation's nodes, with operators for what is seen rather than meant.

scripts      `_` and `^` (base, script); a subscript is always inside a superscript
brackets     `()` `[]` `[)` `(]` `{}` `abs` `norm` `floor` `ceil` (what is inside)
`apply`      (head, what is inside the brackets after it): a function, an operator or a product
`row`        factors side by side, among them the names `*` and `/`; `*` once their scopes are settled
separators   `,` `;` `:` `||` `|`, tightest first
`each`       (term, counter, first, last): the members of a list that dots stand for
`unread`     (why, a checksum of its signs, the names in it)
`integral`   (the sign with its scripts, the integrand, the variable or a hole)
`matrix`     (its rows, each a `cells`); `angle` is what stands between angle brackets
`derivative` is a name, with the variables as its subscript: `d/dx`, or the head of `df/dx`
"""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from operator import is_
from typing import NamedTuple, TypeGuard

from proofcheck.notation.spelling import INTERVALS
from proofcheck.notation.tree import Call, Expr, Name, Node, Number
from proofcheck.notes.formulas.lexicon import TRIGONOMETRY
from proofcheck.source import NOWHERE, Span

MAX_QUOTED = 40  # characters of a formula in a message

ORDERS = frozenset({"=", "<=", ">=", "<", ">"})
FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}  # with the sides exchanged
WEAKENED = {"<": "<=", ">": ">=", ":=": "=", "=:": "="}
COMPARISONS = ORDERS | {"!=", "in", "not in"}
EVENTS = COMPARISONS | {"and", "or", "not"}
BRACKETS = frozenset({"()", "[]", "{}"})
BIG = frozenset(
    {"sum", "prod", "min", "max", "argmin", "argmax", "sup", "inf", "union", "intersection", "listed", "lim"}
)
DERIVATIVES = frozenset({"derivative", "partial", "nabla"})
# These need no brackets.
PREFIXES = (
    frozenset({"log", "ln", "lg", "exp", "bbE", "Var", "trace", "rank", "det"}) | TRIGONOMETRY | DERIVATIVES
)
SIZES = frozenset({"n", "m", "d", "N", "M", "K", "T"})
LAWS = frozenset({"law", "bernoulli", "uniform"})
HOLE = Name("·")  # as in `p(\cdot | x)`
INFINITY = Name("inf")  # in trees; a shape has `infinity`, since `inf` is also the binder
DOTS, TIMES, SLASH = Name("..."), Name("*"), Name("/")


class Unreadable(Exception):
    """A formula that we cannot give a meaning. The message says why, as the end of a sentence."""


class OpenList(Unreadable):
    def __init__(self) -> None:
        super().__init__("it has a list of values of unknown length")


class Head(NamedTuple):
    """A name with its scripts."""

    name: str
    sub: Expr | None = None
    sup: Expr | None = None


_NO_HEAD = Head("")


def quoted(span: Span) -> str:
    """The start of what was written, for a message."""
    return f"`{' '.join(span.text.split())[:MAX_QUOTED]}`" if span.text else "a part of it"


def is_macro(name: str) -> bool:
    """Whether this is a command whose definition was not found."""
    return name[:1] == "\\" and name[1:].rstrip("'").isalpha()


def call(operator: str, *args: Expr, span: Span = NOWHERE) -> Call:
    return Call(operator, args, span=span)


def integer(value: int) -> Expr:
    return Number(Fraction(value)) if value >= 0 else call("neg", Number(Fraction(-value)))


ZERO, ONE, TWO = integer(0), integer(1), integer(2)


def is_call(shape: Node | None, *operators: str) -> TypeGuard[Call]:
    return isinstance(shape, Call) and shape.operator in operators


def is_interval(shape: Node | None) -> TypeGuard[Call]:
    return isinstance(shape, Call) and shape.operator in INTERVALS


def minus(left: Expr, right: Expr) -> Call:
    return call("+", left, call("neg", right))


def argument(shape: Expr) -> Expr:
    """What an `apply` is applied to; else the shape itself."""
    return parts(shape, "apply")[-1]


def parts(shape: Expr, *operators: str) -> tuple[Expr, ...]:
    """The operands, if the shape is a call of one of these; else the shape alone."""
    return shape.args if isinstance(shape, Call) and shape.operator in operators else (shape,)


def joined(operator: str, items: Sequence[Expr], span: Span = NOWHERE) -> Expr:
    return items[0] if len(items) == 1 else Call(operator, tuple(items), span=span)


def spanning(first: Span, last: Span) -> Span:
    """From the start of one to the end of the other, unless a macro has taken that from another file."""
    source, start, end = first
    return Span(source, start, last.end) if source is last.source and last.end > end else first


def covering(shapes: Sequence[Node]) -> Span:
    return spanning(shapes[0].span, shapes[-1].span) if shapes else NOWHERE


def bare(shape: Expr) -> Expr:
    """The shape without brackets around it."""
    while isinstance(shape, Call) and shape.operator in BRACKETS:
        shape = shape.args[0]
    return shape


def head(shape: Expr) -> Head:
    """The name is empty if the shape is not a name with scripts."""
    sub = sup = None
    if isinstance(shape, Call) and shape.operator == "^":
        shape, sup = shape.args
    if isinstance(shape, Call) and shape.operator == "_":
        shape, sub = shape.args
    return Head(shape.name, sub, sup) if isinstance(shape, Name) else _NO_HEAD


def applied(shape: Expr) -> Head:
    """The head of an `apply`."""
    return head(shape.args[0]) if isinstance(shape, Call) and shape.operator == "apply" else _NO_HEAD


def nodes(shape: Expr) -> list[Expr]:
    """Each before its operands."""
    found, stack = [], [shape]
    while stack:
        found.append(shape := stack.pop())
        if type(shape) is Call:
            stack += shape.args[::-1]
    return found


def calls(shape: Expr, *operators: str) -> list[Call]:
    return [node for node in nodes(shape) if type(node) is Call and node.operator in operators]


def names(shape: Expr) -> list[str]:
    return [node.name for node in nodes(shape) if type(node) is Name]


def mapped(shape: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The shape with `change` made to each of its operands."""
    if not isinstance(shape, Call):
        return shape
    args = tuple([change(arg) for arg in shape.args])
    return shape if all(map(is_, args, shape.args)) else Call(shape.operator, args, span=shape.span)


def substituted(shape: Expr, values: Mapping[Expr, Expr]) -> Expr:
    if isinstance(shape, Call) and shape.operator == "each" and shape.args[1] in values:
        values = {old: new for old, new in values.items() if old != shape.args[1]}
    return values.get(shape) or mapped(shape, lambda arg: substituted(arg, values))


def counters(sub: Expr | None) -> list[str]:
    """The names that the subscript of a sum or its like may bind, as in `x, y`, `i = 1` or `1 <= i < j`."""
    match sub:
        case Name(name):
            return [name]
        case Call("," | "and" | "()" | "*" | "row", items):
            return list(dict.fromkeys(name for item in items for name in counters(item)))
        case Call("=" | "in" | "not in" | "~" | ":" | "|" | ";" | "subset" | "->", (first, *_)):
            return counters(first)
        case Call("<" | "<=" | ">" | ">=" | "!=", (first, *rest)):
            later = [name for name in counters(joined(",", rest or [ONE])) if name not in SIZES]
            return counters(first) + later
    return []


def free_names(shape: Expr) -> set[str]:
    if not isinstance(shape, Call):
        return set(names(shape))
    if shape.operator == "each":
        return set[str]().union(*map(free_names, shape.args)).difference(names(shape.args[1]))
    if shape.operator == "integral":
        return (free_names(shape.args[1]) - set(names(shape.args[2]))) | free_names(shape.args[0])
    found: set[str] = set()
    for arg in reversed(shape.args):  # a sum binds in what comes after it, in a row or an `apply`
        name, sub, _ = head(arg)
        binds = shape.operator in ("row", "apply") and (name in BIG or is_call(sub, "~"))
        own = counters(sub) if binds else []
        if is_call(sub, "<", "<=", "!="):  # the `t` of `s < t` is only a limit, unless the terms use it
            own = own[:1] + [each for each in own[1:] if each in found]
        found = (found | free_names(arg)).difference(own)
    return found


def spelling(shape: Expr) -> str:
    """A script as part of a name: `e`, `max`, `1` or `t_minus_1`."""
    match shape:
        case Name(name):
            return {"+": "plus", "-": "minus"}.get(name, re.sub(r"\W", "", name.replace("'", "prime")))
        case Number(value):
            return str(value).replace("/", "_over_")
        case Call("row" | "*" | "()", items):
            return "".join(map(spelling, items))
        case Call("neg", (item,)):
            return f"minus_{spelling(item)}"
        case Call(operator, items):
            return "_".join([*([] if operator in ("+", ",", "_") else ["of"]), *map(spelling, items)])
    return ""
