"""What a text can tell us. A fact is a shape: a relation, or a call of one of these.

`is`           (subjects, a name such as `random`, `convex`, or `described` in words that are not read)
`defines`      (head, body, any `copy of` facts on the letters that only the body has)
`law of`       (mass function, variable)
`independent`, `pairwise independent`, `uncorrelated`, `same law`, `disjoint`, `partition`  (a list)
`->`           (the links of a Markov chain)
`function of`  (variable, variables)
`copy of`      (variable, variable): an independent one
`for all`      (a subscript such as `x in S`), after a formula on the command line
`shape`        (subjects, their rows and columns)
`maps`         (function, domain, codomain)
"""

import re
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import MASS_LETTERS, is_built_in, quantity, variable_of
from proofcheck.notes.formulas.shapes import (
    BIG,
    DOTS,
    HOLE,
    ONE,
    ORDERS,
    SIZES,
    TIMES,
    TWO,
    applied,
    bare,
    call,
    calls,
    counters,
    head,
    is_call,
    joined,
    names,
    nodes,
    parts,
)
from proofcheck.notes.formulas.statements import Chain, Link

ANYTHING = HOLE  # the subject of "for independent variables"
_NO_SYMBOLS = frozenset({"...", "*", "/", "·", "+", "-", "infinity", "e", "bbR", "bbN", "bbZ", "complement"})
_NUMBERS: dict[Expr, str] = {Name("bbR"): "real", Name("bbN"): "integer", Name("bbZ"): "integer"}
_STRUCTURAL = frozenset({"in", "not in", "~", "->", "perp", ":", "subset", "same law"})


class Unread(NamedTuple):
    """Words or a formula that might make a false step true."""

    reason: str
    symbols: tuple[str, ...] = ()  # none, if it may be about any


IN_A_CASE = Unread("it stands in one of several cases")


class Role(StrEnum):
    CLAIM = "claim"
    CITED = "cited"  # said in passing, after "since" or "using"
    GIVEN = "given"  # a fact of the setting if it is not true in general
    DENIED = "denied"  # asked, or said to be false
    HYPOTHESIS = "hypothesis"


def symbols(shape: Expr) -> frozenset[str]:
    """The letters that a shape is about. `p(x)` is about `X`, and the counter of a sum is about nothing."""
    found: set[str] = set()
    _collect(shape, frozenset(), found)
    return frozenset(found - _NO_SYMBOLS)


def _collect(shape: Expr, bound: frozenset[str], found: set[str]) -> None:
    if isinstance(shape, Name):
        if shape.name not in bound and not is_built_in(shape.name):
            found.update((shape.name, shape.name.removeprefix("cal")))
        return
    if not isinstance(shape, Call):
        return
    args = shape.args
    match shape.operator:
        case "unread":
            args = args[1:]
        case "is" | "shape":
            args = args[:1]
        case "row":
            sums = [each for each in map(head, args) if each.name in BIG]
            bound = bound.union(*(counters(each.sub)[:1] for each in sums))
        case "apply":
            name, sub, _ = head(args[0])
            if name in MASS_LETTERS:
                found.update(variable_of(value) for value in names(args[1]) if value[0].islower())
            elif kind := quantity(shape):
                args = (args[1], sub) if sub and kind == "E" else args[1:]
            elif name.endswith("'"):
                found.add(name.rstrip("'"))
    for arg in args:
        _collect(arg, bound, found)


def is_symbol(shape: Expr) -> bool:
    """Whether this is a letter, perhaps with a subscript or a superscript that labels it."""
    name, _, sup = head(shape)
    is_letter = bool(name) and not is_built_in(name) and name not in _NO_SYMBOLS
    return is_letter and (not sup or is_call(sup, "()"))


def is_constant(shape: Expr) -> bool:
    if isinstance(shape, Name):
        return shape.name in _NO_SYMBOLS or is_built_in(shape.name)
    if is_call(shape, "apply") and quantity(shape) in ("hb", "H"):
        return is_constant(shape.args[1])
    return not isinstance(shape, Call) or all(map(is_constant, shape.args))


def is_plain_application(shape: Expr) -> bool:
    if not is_call(shape, "apply"):
        return False
    inside = [node for node in nodes(shape.args[1]) if not is_call(node, ",", "|", ";", "||", ":", "_")]
    plain = all(isinstance(node, Name | Number) for node in inside)
    return plain and applied(shape).name not in ("", "H", "I", "E") and not is_built_in(applied(shape).name)


def is_condition(chain: Chain) -> bool:
    """Whether a chain only places letters, as `0 < p < 1`, `n = 2` and `X -> Y -> Z` do."""
    if any(link.relation in _STRUCTURAL for link in chain.links):
        compared = [link for link in chain.links if link.relation in ORDERS]
        return sum(not any(map(is_symbol, (link.left, link.right))) for link in compared) < 2
    sides = chain.sides
    if _lists_members(sides[0], sides[1]) or (chain.links[0].relation == "=" and is_call(sides[1], ",")):
        return True
    are_letters = all(is_symbol(each) or is_constant(each) for side in sides for each in parts(side, ","))
    return are_letters and not all(map(is_constant, sides))


def defined_by(chain: Chain, either_way: bool = False) -> tuple[Expr, Expr] | None:
    """The head and the body, if the chain has the form of a definition. The head may come last."""
    first, last = chain.links[0], chain.links[-1]
    pairs = [(last.right, last.left)] if last.relation == "=:" else []
    pairs += [(first.left, first.right)] if first.relation in ("=", ":=") else []
    is_reversible = (
        either_way and first is last and first.relation == "=" and not is_call(first.right, "apply")
    )
    if is_reversible and symbols(first.left).isdisjoint(symbols(first.right)):
        pairs.append((first.right, first.left))
    return next((pair for pair in pairs if _is_definable(pair[0]) and _defines(*pair)), None)


def _is_definable(target: Expr) -> bool:
    """The quantities that we know are not, and nor is the law of the variables."""
    if not is_call(target, "apply"):
        return is_symbol(squared(target) or target)
    own = target.args[0]
    is_law = own in (Name("p"), Name("P")) or any(letter[0].isupper() for letter in names(own)[1:])
    if quantity(target) or (is_law and head(own).name in MASS_LETTERS):
        return False
    return is_plain_application(target) or _is_new_quantity(target)


def _defines(target: Expr, body: Expr) -> bool:
    """A list of values does not, nor a recurrence, nor the value at one point."""
    own = target.args[0] if is_call(target, "apply") else squared(target) or target
    letter, index, _ = head(own)
    is_at_point = is_call(target, "apply") and is_constant(target.args[1]) and is_constant(body)
    if is_call(body, ",") or is_at_point:
        return False
    if index and not is_constant(index) and any(head(each).name == letter for each in calls(body, "_")):
        return False
    return not letter[0].islower() if _lists_members(own, body) else own not in nodes(body)


def squared(shape: Expr) -> Expr | None:
    """The sigma of `sigma^2`."""
    name, _, power = head(shape)
    return parts(shape, "^")[0] if name in ("sigma", "s", "tau", "v") and power == TWO else None


def _lists_members(whole: Expr, body: Expr) -> bool:
    """Whether this is `p = (p_1, ..., p_n)`."""
    if not is_call(body, "()", "[]", "{}"):
        return False
    letters = {head(member).name for member in parts(bare(body), ",", "row") if member != DOTS}
    return letters - {""} == {head(whole).name.removesuffix("vec")}


def _is_new_quantity(application: Call) -> bool:
    """Whether this is like `H_2(X)` or `I(x)`: plain letters, in something that only looks like ours."""
    name, sub, sup = applied(application)
    arguments = parts(application.args[1], ",", "||", ";", "|")
    is_new = bool(sub or sup) or (name == "I" and len(arguments) == 1)
    return name in ("H", "I") and is_new and all(map(is_symbol, arguments))


def facts_of(chain: Chain) -> list[Expr]:
    """A chain as hypotheses."""
    relations, sides = [link.relation for link in chain.links], chain.sides
    if relations == [":", "->"]:
        return [call("maps", *sides)]
    arrows = len(list(takewhile("->".__eq__, relations)))
    is_markov = arrows > 1  # one arrow is a channel or a limit
    chain_fact: list[Expr] = [call("->", *sides[: arrows + 1])] if is_markov else []
    return chain_fact + [fact for link in chain.links[arrows:] for fact in _facts_of(link)]


def in_space(subject: Expr, domain: Expr) -> list[Expr]:
    kind = _space(domain)
    return [call("is", subject, Name(kind)), call("shape", subject, *_sizes(domain))] if kind else []


def _space(domain: Expr) -> str:
    """What the members of a set such as `R^d` or `C` are, unless they are real numbers."""
    name, _, size = head(domain)
    if name == "bbC":
        return "complex"
    if name not in ("bbR", "Rvec", "R", "bbS") or not size or size in (Name("+"), Name("star")):
        return ""
    sizes = _sizes(domain)
    return "symmetric" if name == "bbS" else "matrix" if len(sizes) > 1 and ONE not in sizes else "vector"


def _sizes(domain: Expr) -> list[Expr]:
    size = head(domain).sup
    return [bare(each) for each in parts(size, "row") if each != TIMES] if size else []


def _facts_of(link: Link) -> list[Expr]:
    left, right = link.left, link.right
    match link.relation:
        case "perp":
            first, *given = parts(right, "|")
            pair = call(",", call("()", left), call("()", first))
            return [call("independent", joined("|", [pair, *given]))]
        case "=" | ":=" if _lists_members(left, right):
            return [call("is", bare(right), Name("listed"))]
        case "in" if right in _NUMBERS and not any(name[0].isupper() for name in symbols(left) - SIZES):
            return [call("is", left, Name(_NUMBERS[right]))]
        case "in" if found := in_space(left, right):
            return found
        case "same law":
            return [call("same law", call(",", left, right))]
        case "~" if "iid" in re.sub(r"[. ]", "", link.reason.lower()):
            return [call("~", left, right, span=link.span), call("independent", left)]
        case relation if relation in ORDERS | {"!=", "in", "~", "subset", ":=", "=:"}:
            return [call(relation.strip(":"), left, right, span=link.span)]
    return [call("unread", Name(f"{link.span.text} is not read"), left, right)]
