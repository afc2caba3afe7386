"""What a text can tell us. A fact is a shape: a relation, or a call of one of these.

`is`           (subjects, a name such as `random`, `distribution` or `convex`)
`defines`      (head, body, any `copy of` facts on the letters that only the body has)
`law of`       (mass function, variable)
`independent`, `pairwise independent`, `uncorrelated`, `same law`, `disjoint`, `partition`  (a list)
`->`           (the links of a Markov chain)
`function of`  (variable, variables)
`copy of`      (variable, variable): an independent one
`for all`      (a subscript such as `x in S`), after a formula on the command line
`maps`         (function, domain, codomain)
"""

from enum import IntEnum, StrEnum
from itertools import takewhile
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import MASS_LETTERS, is_built_in, quantity, variable_of
from proofcheck.notes.formulas.shapes import (
    BIG,
    DOTS,
    HOLE,
    ORDERS,
    SIZES,
    TWO,
    applied,
    bare,
    call,
    counters,
    head,
    is_call,
    names,
    nodes,
    parts,
)
from proofcheck.notes.formulas.statements import Chain

ANYTHING = HOLE  # the subject of "for independent variables"
_NO_SYMBOLS = frozenset({"...", "*", "/", "·", "+", "-", "infinity", "e", "bbR", "bbN", "bbZ", "complement"})
_NUMBERS: dict[Expr, str] = {Name("bbR"): "real", Name("bbN"): "integer", Name("bbZ"): "integer"}
_STRUCTURAL = frozenset({"in", "not in", "~", "->", "perp", ":", "subset", "same law"})


class Grade(IntEnum):
    """What something unread does to a step that is false as we read it."""

    NONE = 0
    DISTANT = 1  # nothing, if a small edit mends the step
    SLIGHT = 2  # nothing, unless a usual hypothesis would make the step true
    CLOSE = 3  # both, and the mending must be more than could happen by chance
    SERIOUS = 4  # the step is only conditional
    QUIET = 5  # the step is skipped
    OUT_OF_REACH = 6  # the step is skipped even if it is true of finite variables


class Doubt(NamedTuple):
    grade: Grade
    reason: str
    symbols: tuple[str, ...] = ()  # none, if it may be about any
    of_scene: bool = False  # whether it comes from the subject of the text, which "for any" overrides


class Role(StrEnum):
    CLAIM = "claim"
    CITED = "cited"  # said in passing, after "since" or "using"
    GIVEN = "given"  # a fact of the setting if it is not true in general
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
        case "is":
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
    for arg in args:
        _collect(arg, bound, found)


def is_symbol(shape: Expr) -> bool:
    """Whether this is a letter, perhaps with a subscript or a superscript that labels it."""
    name, _, sup = head(shape)
    return (
        bool(name) and not is_built_in(name) and name not in _NO_SYMBOLS and (not sup or is_call(sup, "()"))
    )


def is_constant(shape: Expr) -> bool:
    if isinstance(shape, Name):
        return shape.name in _NO_SYMBOLS or is_built_in(shape.name)
    return not isinstance(shape, Call) or all(
        map(is_constant, shape.args[bool(quantity(shape) in ("hb", "H")) :])
    )


def subjects_in(shape: Expr) -> list[Expr]:
    """The members of a term such as `X, Y`, `(X_i)_{i=1}^n` or `p(x)`, if it only names things."""
    inner = shape
    while isinstance(inner, Call) and inner.operator in ("_", "^") and not head(inner).name:
        inner = inner.args[0]
    if inner is not shape and is_call(inner, "()", "{}"):
        return [shape]
    members = list(parts(bare(shape), ","))
    named = all(
        head(member).name or _is_plain_application(member) or DOTS in parts(member, "row")
        for member in members
    )
    return members if named or all(is_call(member, "()") for member in members) else []


def _is_plain_application(shape: Expr) -> bool:
    if not (isinstance(shape, Call) and shape.operator == "apply"):
        return False
    inside = [node for node in nodes(shape.args[1]) if not is_call(node, ",", "|", ";", "||", ":", "_")]
    plain = all(isinstance(node, Name | Number) for node in inside)
    return plain and applied(shape).name not in ("", "H", "I", "E") and not is_built_in(applied(shape).name)


def is_condition(chain: Chain) -> bool:
    """Whether a chain only places letters, as `0 < p < 1`, `n = 2` and `X -> Y -> Z` do."""
    if any(link.relation in _STRUCTURAL for link in chain.links):
        return True
    sides = chain.sides
    if _lists_members(sides[0], sides[1]) or (chain.links[0].relation == "=" and is_call(sides[1], ",")):
        return True
    simple = [
        is_constant(side) or all(is_symbol(m) or is_constant(m) for m in parts(side, ",")) for side in sides
    ]
    return all(simple) and not all(map(is_constant, sides))


def defined_by(chain: Chain, either_way: bool = False) -> tuple[Expr, Expr] | None:
    """The head and the body, if the chain has the form of a definition. The head may come last."""
    first, last = chain.links[0], chain.links[-1]
    pairs = [(last.right, last.left)] if last.relation == "=:" else []
    pairs += [(first.left, first.right)] if first.relation in ("=", ":=") else []
    if either_way and first.relation == "=" and not is_call(first.right, "apply") and first is last:
        pairs += [(first.right, first.left)] if symbols(first.left).isdisjoint(symbols(first.right)) else []
    for target, body in pairs:
        base = squared(target) or target
        if (
            quantity(target)
            or is_call(body, ",")
            or not (is_symbol(base) or _is_plain_application(target) or _is_new_quantity(target))
        ):
            continue
        own = target.args[0] if isinstance(target, Call) and target.operator == "apply" else base
        is_law = own in (Name("p"), Name("P")) or any(letter[0].isupper() for letter in names(own)[1:])
        if applied(target).name in MASS_LETTERS and is_law:  # whatever is said of it
            continue
        letter, index, _ = head(own)
        if (
            index
            and not is_constant(index)
            and any(head(node).name == letter and head(node).sub for node in nodes(body))
        ):
            continue
        if _lists_members(own, body) and names(own)[0][0].islower():
            continue
        if (own not in nodes(body) or _lists_members(own, body)) and not (
            is_constant(body) and is_call(target, "apply") and _at_point(target)
        ):
            return target, body
    return None


def squared(shape: Expr) -> Expr | None:
    """The sigma of `sigma^2`."""
    is_square = isinstance(shape, Call) and shape.operator == "^" and shape.args[1] == TWO
    return parts(shape, "^")[0] if is_square and head(shape).name in ("sigma", "s", "tau", "v") else None


def _lists_members(whole: Expr, body: Expr) -> bool:
    """Whether this is `p = (p_1, ..., p_n)`."""
    letters = {head(member).name for member in parts(bare(body), ",", "row") if member != DOTS}
    return is_call(body, "()", "[]", "{}") and letters - {""} == {head(whole).name.removesuffix("vec")}


def _at_point(target: Expr) -> bool:
    return isinstance(target, Call) and is_constant(target.args[1])


def _is_new_quantity(shape: Expr) -> bool:
    """Whether this is like `H_2(X)`, `I(x)` or `\\chi^2(P || Q)`: plain letters in something that we lack."""
    if not (isinstance(shape, Call) and shape.operator == "apply"):
        return False
    name, sub, sup = applied(shape)
    arguments = parts(shape.args[1], ",", "||", ";", "|")
    if not all(map(is_symbol, arguments)) or name not in ("H", "I"):
        return False
    return bool(sub or sup or (name == "I" and len(arguments) == 1))


def facts_of(chain: Chain) -> list[Expr]:
    """A chain as hypotheses."""
    relations, sides = [link.relation for link in chain.links], chain.sides
    if relations == [":", "->"]:
        return [call("maps", *sides)]
    arrows = len(list(takewhile("->".__eq__, relations)))
    facts: list[Expr] = (
        [call("->", *sides[: arrows + 1])] if arrows > 1 else []
    )  # one is a channel or a limit
    for link in chain.links[arrows:]:
        left, relation, right = link.left, link.relation, link.right
        if relation == "perp":
            first, *given = parts(right, "|")
            pair = call(",", *(call("()", side) for side in (left, first)))
            facts.append(call("independent", call("|", pair, *given) if given else pair))
        elif relation in ("=", ":=") and _lists_members(left, right):
            facts.append(call("is", bare(right), Name("listed")))
        elif (
            relation == "in"
            and right in _NUMBERS
            and not any(name[0].isupper() for name in symbols(left) - SIZES)
        ):
            facts.append(call("is", left, Name(_NUMBERS[right])))
        elif relation == "same law":
            facts.append(call("same law", call(",", left, right)))
        elif relation in ORDERS | {"!=", "in", "~", "subset", ":=", "=:"}:
            facts.append(call("=" if ":" in relation else relation, left, right, span=link.span))
            if relation == "~" and "iid" in link.reason.replace(".", "").replace(" ", "").lower():
                facts.append(call("independent", left))
        else:
            facts.append(call("unread", Name(f"{link.span.text} is not read"), left, right))
    return facts
