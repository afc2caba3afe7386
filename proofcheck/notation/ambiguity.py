"""Undeclared names that were probably not meant as names.

Each would be taken for a variable of its own, and the verdict would be about another claim. So it is refused.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from proofcheck.notation.cursor import DERIVATIVES, TRANSPOSES
from proofcheck.notation.spelling import GREEK, KEYWORDS, OPERATORS
from proofcheck.notation.traversal import declared_name, walk
from proofcheck.notation.tree import Call, Claim, Declare, Define, Draw, Expr, Generator, Index, Name, Node
from proofcheck.notation.words import has_arrays
from proofcheck.source import InputError

_LETTER = re.compile(r"[A-Za-z](?:_?[0-9]+)?'*")
_LETTERS = re.compile(f"(?:{_LETTER.pattern}){{2,}}")
_APPLIED = re.compile(r"[a-z]?(?P<operator>log(?:2|10)?|ln|exp|sqrt|Var|E)(?P<argument>.+)")
_TWO_LETTERS = re.compile(r"[^\W\d_].*[^\W\d_]")
_MARKS = ("T", "^ᵀ", "d")  # of a transpose or a derivative
_WORDS = {*OPERATORS, *KEYWORDS, *GREEK.values(), "assume"}
# `sin x` must not be read as a product, nor must the words that the notation lacks.
_BRACKETED = {"sin", "cos", "tan", "arctan", "sinh", "cosh", "tanh", "det"}
_MISSING = {"lg", "sgn", "lim", "mod", "choose"}


def refuse_ambiguous_names(claim: Claim, tokens: set[str]) -> None:
    """`tokens` are the claim's own, which spare most claims the walk."""
    if tokens.isdisjoint(_MARKS) and not any(map(_TWO_LETTERS.search, tokens - _WORDS)):
        return
    nodes = list(walk(claim))
    known = _WORDS.union(_declared(nodes))
    indexed = {node.base.name for node in nodes if isinstance(node, Index) and isinstance(node.base, Name)}
    usage, arrays = _Usage(nodes), has_arrays(claim)
    for node in nodes:
        if isinstance(node, Call):
            if not arrays:
                _refuse_transpose(node, known, usage)
            _refuse_derivative(node, known, usage)
        if not isinstance(node, Name) or (name := node.name) in known:
            continue
        if name in _BRACKETED:
            raise InputError(f"expected a bracket after `{name}`: if it is a name, declare it", node.span)
        if name in _MISSING:
            raise InputError(f"`{name}` is not in the notation: if it is a name, declare it", node.span)
        if name not in indexed and (meant := usage.meant(name)):
            raise InputError(f"`{name}` is ambiguous: write {meant}, or declare it as one name", node.span)


def _refuse_transpose(call: Call, known: set[str], usage: "_Usage") -> None:
    """`x^T` is a power only if something says that T is a number. `x^T y` needs more: that x or y is."""
    if call.operator == "*":
        for power, factor in pairwise(call.args):
            between = call.span.source.text[power.span.end : factor.span.start]
            if (
                _is_raised_to_t(power)
                and not between.strip(" (")
                and known.isdisjoint(_names(power, factor) - {"T"})
            ):
                raise InputError(f"{TRANSPOSES}; for a power times a number, write `*`", power.span)
    elif _is_raised_to_t(call) and "T" not in known and usage.t_is_only_raised:
        raise InputError(f"{TRANSPOSES}; for a power, declare `real T` or `integer T`", call.span)


def _is_raised_to_t(node: Node) -> bool:
    match node:
        case Call("^", (base, Name("T"))):
            return bool(_names(base) - {"e", "pi"})
    return False


def _refuse_derivative(call: Call, known: set[str], usage: "_Usage") -> None:
    """`d/dx`, `df/dx`, `d^2/dx^2`, `d/(d x)` and `d/d x` would be quotients."""

    def is_differential(name: str) -> bool:
        letter = name[1:]
        is_letter = _LETTER.fullmatch(letter) or letter in GREEK.values() or letter in usage.names
        return name[0] == "d" and name not in known and bool(is_letter)

    match call:
        case Call("/", (above, below)):
            under = _leading(below)
            is_spaced = under == "d" and "d" not in known and _is_juxtaposed(below)
            is_over = any(
                name == "d" or is_differential(name) for name in _names(above) if name != under or is_spaced
            )
            found = is_over and (is_spaced or is_differential(under))
        case Call("*", (Call("/", (Name("d"), Name("d"))), *_)):
            found = "d" not in known
        case _:
            found = False
    if found:
        raise InputError(f"{DERIVATIVES}; for a quotient, declare its names with `real`", call.span)


def _is_juxtaposed(expr: Expr) -> bool:
    return isinstance(expr, Index) or (
        isinstance(expr, Call) and expr.operator == "*" and "*" not in expr.span.text
    )


def _leading(expr: Expr) -> str:
    """The name that a product, a power or an application starts with, or else a blank."""
    match expr:
        case Name(name):
            return name
        case Index(first) | Call("*" | "^", (first, *_)):
            return _leading(first)
    return " "


def _names(*exprs: Expr) -> set[str]:
    return {node.name for expr in exprs for node in walk(expr) if isinstance(node, Name)}


class _Usage:
    """What a claim does with its letters, and so what a longer name may have been meant as."""

    def __init__(self, nodes: list[Node]) -> None:
        self.names = {node.name for node in nodes if isinstance(node, Name)}
        self.t_is_only_raised = nodes.count(Name("T")) == sum(map(_is_raised_to_t, nodes))
        self.indices = {node.name for node in nodes if isinstance(node, Generator)}
        self.variables = set(_variables(nodes))
        # Small letters are more often a word, so only capitals are suspected for sharing a single letter.
        capitals = [name for name in self.variables if name.isupper()]
        self.owners = Counter(part for name in capitals for part in set(_parts(name)))

    def meant(self, name: str) -> str | None:
        return self._subscripted(name) or self._applied(name) or self._run_together(name)

    def _applied(self, name: str) -> str | None:
        """`logx` and `xlogx`, as a PDF gives them."""
        found = _APPLIED.fullmatch(name)
        if found and found["argument"] in self.names:
            return f"`{found['operator']}({found['argument']})` with its brackets"
        return None

    def _subscripted(self, name: str) -> str | None:
        """`x_i` under a `for i` would be one number, the same for every `i`."""
        stem, _, subscript = name.partition("_")
        indices = [subscript] if subscript in self.indices else _parts(subscript)
        if self.indices.issuperset(indices):
            return f"`{stem}[{','.join(indices)}]` for a member of a family"
        return None

    def _run_together(self, name: str) -> str | None:
        """`H(XY)` is two variables in ITIP and one in Citip, and `ab` may be a product."""
        parts = _parts(name)
        is_variable = name in self.variables
        shares_a_letter = is_variable and name.isupper() and any(self.owners[part] > 1 for part in parts)
        if len(parts) == 1 or not (shares_a_letter or self.names.issuperset(parts)):
            return None
        return f"`{','.join(parts)}` for a tuple" if is_variable else f"`{'*'.join(parts)}` for a product"


def _parts(word: str) -> list[str]:
    return _LETTER.findall(word) if _LETTERS.fullmatch(word) else [word]


def _variables(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Call) and node.operator in ("H", "I", "independent", "->"):
            yield from _members(node.args + node.given)


def _members(groups: Iterable[Expr]) -> Iterator[str]:
    for group in groups:
        if isinstance(group, Name):
            yield group.name
        elif isinstance(group, Call) and group.operator == "tuple":
            yield from _members(group.args)


def _declared(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        match node:
            case Generator(name):
                yield name
            case Define(target=target):
                yield declared_name(target)
            case Declare(targets=targets) | Draw(targets=targets):
                yield from map(declared_name, targets)
