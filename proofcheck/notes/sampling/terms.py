"""What a formula means, with nothing yet known of its letters' types.

number      its value is its name
letter      (its indices); `call` (a letter, its arguments); `unknown` is an arbitrary function
arithmetic  `+` `*` `neg` `/` `^`, and `function`, whose name says which
arrays      `transpose` `dot` `norm` (what, which) `matrix` (rows) `entry` (array, its indices)
binders     `sum` `prod` `max` `min` `argmax` `argmin` `integral` `limit` `each` (variables, domain, body)
domains     `range` (low, high) `in` (set) `list` (members) `all` `where` (domain, event)
derivative  (body, variable, the point at which it is taken); `scaled` (body, variable) is a side of `∝`
solution    (value, unknown, the two sides of an equation with one taken from the other)
chance      `mass` (parameters, outcomes, given); `E` `Var` `Cov` (body, given, over, parameters); `H` `I`
            (variables, given); `cross` and `KL` (values, mass, mass); `ind` (event); `slot` (variable, value)
events      the relations, `and` `or` `not`, and `occurs` (letter)
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from operator import is_

from proofcheck.source import NOWHERE, Span

BINDERS = frozenset({"sum", "prod", "max", "min", "argmax", "argmin", "integral", "limit", "each"})
AVERAGES = frozenset({"E", "Var", "Cov"})
NAMED = ("letter", "call", "mass")  # what a definition can be of
WORKED_OUT = "worked out"  # the name of an integral that is never taken for an arbitrary linear operator

_LINES = ("all", "interval")
_NONE: frozenset[str] = frozenset()


class Term:
    """Immutable. Its place and its bold face take no part in equality."""

    __slots__ = ("_free", "_nodes", "args", "bold", "key", "letters", "name", "op", "size", "span")

    def __init__(
        self, op: str, args: Sequence["Term"] = (), name: str = "", span: Span = NOWHERE, bold: bool = False
    ) -> None:
        self.op, self.args, self.name, self.span, self.bold = op, tuple(args), name, span, bold
        letters, size, key = frozenset((name,)) if op == "letter" else _NONE, 1, hash((op, name))
        for arg in args:
            if not arg.letters <= letters:
                letters = letters | arg.letters if letters else arg.letters
            size += arg.size
            key = hash((key, arg.key))
        self.letters: frozenset[str] = letters
        self.size: int = size
        self.key: int = key  # of 64 bits, so that among the terms of one step it stands for this one
        self._nodes: list[Term] | None = None
        self._free: frozenset[str] | None = None

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term) or self.key != other.key:
            return False
        return self.op == other.op and self.name == other.name and self.args == other.args

    def __repr__(self) -> str:
        return f"{self.op}:{self.name}{list(self.args) or ''}"

    def over(self, args: Sequence["Term"]) -> "Term":
        """The same operator, with other operands."""
        return Term(self.op, args, self.name, self.span, self.bold)

    def at(self, span: Span) -> "Term":
        return Term(self.op, self.args, self.name, span, self.bold)

    def mapped(self, change: Callable[["Term"], "Term"]) -> "Term":
        args = [change(arg) for arg in self.args]
        return self if all(map(is_, args, self.args)) else self.over(args)

    def replaced(self, values: Mapping["Term", "Term"]) -> "Term":
        return values.get(self) or self.mapped(lambda arg: arg.replaced(values))

    def nodes(self) -> Sequence["Term"]:
        if self._nodes is None:
            self._nodes, stack = [], [self]
            while stack:
                self._nodes.append(term := stack.pop())
                stack += reversed(term.args)
        return self._nodes

    def all(self, *ops: str) -> list["Term"]:
        return [node for node in self.nodes() if node.op in ops]


def term(op: str, *args: Term) -> Term:
    return Term(op, args)


def number(value: float) -> Term:
    return Term("number", name=f"{value:.15g}") if value >= 0 else term("neg", number(-value))


def letter(name: str, *indices: Term) -> Term:
    return Term("letter", indices, name)


def function(name: str, *args: Term) -> Term:
    return Term("function", args, name)


def minus(left: Term, right: Term) -> Term:
    return term("+", left, term("neg", right))


def unsigned(part: Term) -> Term:
    return part.args[0] if part.op == "neg" else part


def factors(whole: Term) -> tuple[Term, ...]:
    return whole.args if whole.op == "*" else (whole,)


def point_of(outcome: Term) -> Term:
    """The `x` of a mass's `X = x`, or of its `x` alone."""
    return outcome.args[1] if outcome.op == "slot" else outcome


def variables(binder: Term) -> list[Term]:
    """The letters that a binder binds."""
    return [each.args[2] if each.op == "each" else each for each in binder.args[0].args]


def free_letters(whole: Term) -> frozenset[str]:
    if whole._free is None and whole.op in BINDERS:
        bound = {each.name for each in variables(whole) if not each.args}
        whole._free = (free_letters(whole.args[1]) | free_letters(whole.args[2])) - bound
    elif whole._free is None:
        own = frozenset((whole.name,)) if whole.op == "letter" else _NONE
        whole._free = own.union(*map(free_letters, whole.args))
    return whole._free


def is_elementary(whole: Term) -> bool:
    """Whether it is built of letters and numbers by arithmetic and known functions."""
    return all(
        node.op in ("letter", "number", "function", "+", "neg", "*", "/", "^") for node in whole.nodes()
    )


def is_over_reals(binder: Term) -> bool:
    """Whether it is an extremum over one number, of an explicit formula in that number."""
    if binder.op not in ("max", "min", "argmax", "argmin") or len(own := variables(binder)) != 1:
        return False
    domain, body = binder.args[1:]
    users = [node for node in body.nodes() if own[0].name in node.letters and node != own[0]]
    is_explicit = all(node.op in ("+", "neg", "*", "/", "^", "function", "sum", "E") for node in users)
    return bool(users) and is_explicit and (domain.args[0] if domain.op == "where" else domain).op in _LINES


def unshared(side: Term, other: Term) -> set[str]:
    """The letters whose values only one side uses, `X` and `x` being one. Sizes and sets are not values."""
    theirs = {name.lower() for name in other.letters} | {name.lower() for name in _placing(side)}
    return {name for name in map(str.lower, free_letters(side)) if name not in theirs}


def _placing(whole: Term) -> Iterator[str]:
    for node in whole.nodes():
        if node.op in ("letter", "range", "in"):
            yield from (name for arg in node.args for name in arg.letters)


ZERO, ONE, TWO, INFINITY = number(0), number(1), number(2), number(inf)
EMPTY, ALL = term("list"), term("all")
POINT = letter("·")  # the variable of `f'`, whose point is given apart
