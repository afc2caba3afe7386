"""The kinds of slip that people make, each as the changes that it can make at one site of a formula.

Most changes have their inverse among them, so they both make and mend. They know only the tree: some give
nonsense, which the type check then turns away.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import ceil, floor

from proofcheck.notation.spelling import CONDITIONAL, LOGARITHMS, RELATIONS
from proofcheck.notation.tree import Call, Comprehension, Expr, Index, Name, Number
from proofcheck.teaching.sites import (
    ARITHMETIC,
    FUNCTIONS,
    MOMENTS,
    Site,
    flattened,
    is_call,
    members,
    names,
    parts,
)
from proofcheck.teaching.vocabulary import Sort, Vocabulary

# How seldom a slip of just this form is made. Repairs try the common ones first.
COMMON, LIKELY, RARE = 1, 2, 3
MAX_NAMES = 6  # that one name may be mistaken for, or that may be missing from one place
FEW_NAMES = 4  # among more, any one mix-up is less likely
FEW = 6  # the greatest numerator of a fraction that is written as one
ONE, TWO = Number(Fraction(1)), Number(Fraction(2))
OPPOSITE = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "!=", "!=": "="}
OTHER_STRICTNESS = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}
DUAL = {"inf": "sup", "min": "max", "argmin": "argmax", "and": "or"}
DUAL |= {dual: operator for operator, dual in DUAL.items()}
MISTAKEN_FOR = {"sum": ("prod", "max"), "prod": ("sum",), "max": ("sum",), "E": ("Var",), "Var": ("E",)}
OTHER_BASE = {"log": ("log2", "ln"), "ln": ("log2",), "log2": ("ln",), "log10": ("ln",)}

Change = tuple[str, int, Expr]  # a kind, a rarity, and what to put at the site


def _signs(site: Site, _: Vocabulary) -> Iterator[Change]:
    node, above = site.node, site.above
    is_term = is_call(above, "+") or (site.is_quantity and not is_call(above, *ARITHMETIC))
    match node:
        case Call("neg", (inner,)):
            yield "sign", COMMON, inner
        case Call("+", (first, Call("neg", (second,)))) if is_term:
            yield "sign", COMMON, Call("+", (second, negated(first)))
        case Call("+") | Number(0):
            pass
        case _ if is_term and not is_call(above, *LOGARITHMS, "sqrt", "abs", "hb"):
            is_right_side = (len(site.ancestry), site.position) == (2, 1)
            yield "sign", COMMON if is_right_side or is_call(above, "+", "exp") else RARE, negated(node)


def _ratios(site: Site, _: Vocabulary) -> Iterator[Change]:
    match site.node:
        case Call("/", (top, bottom)) if not _is_constant(site.node):
            if not _is_constant(bottom):
                yield "ratio", COMMON, bottom if top == ONE else Call("/", (bottom, top))
            if top != ONE:
                yield "ratio", RARE if _is_constant(bottom) else LIKELY, _product(top, bottom)
        case Call("*", factors):
            for position, factor in enumerate(factors):
                if isinstance(factor, Name | Index | Number) or position == len(factors) - 1:
                    rarity = LIKELY if isinstance(factor, Name) else RARE
                    yield "ratio", rarity, Call("/", (_joined("*", _without(factors, position)), factor))
        case Name() | Index() if site.is_quantity and not is_call(site.above, *ARITHMETIC, *MOMENTS):
            yield "ratio", LIKELY if is_call(site.above, *FUNCTIONS) else RARE, Call("/", (ONE, site.node))


def _orders(site: Site, _: Vocabulary) -> Iterator[Change]:
    node = site.node
    match node:
        case Call("KL", (first, second)):
            yield "order", COMMON, Call("KL", (second, first))
        case Call("H" | "Pr", args, given) if given:
            yield "order", COMMON, replace(node, args=given, given=args)
        case Call("I" | "independent", (first, second), given) if given:
            condition = _joined("tuple", given)
            yield "order", LIKELY, replace(node, args=(first, condition), given=members(second))
            yield "order", LIKELY, replace(node, args=(condition, second), given=members(first))
        case Call("->", links):
            for i, j in combinations(range(len(links)), 2):
                swapped = list(links)
                swapped[i], swapped[j] = links[j], links[i]
                yield "order", COMMON if j == i + 1 else LIKELY, Call("->", tuple(swapped))
            for i, link in enumerate(links):
                if is_call(link, "tuple"):
                    yield "order", LIKELY, Call("->", (*links[:i], *members(link), *links[i + 1 :]))
        case Index(_, (first, second)):
            yield "index", LIKELY, replace(node, indices=(second, first))


def _renamings(site: Site, vocabulary: Vocabulary) -> Iterator[Change]:
    if not isinstance(site.node, Name):
        return
    name = site.node.name
    if name in site.scope:
        for other, domain in site.scope.items():
            yield "index", COMMON if domain == site.scope[name] else RARE, Name(other)
    elif name in vocabulary.sorts:
        is_common = len(vocabulary.sorts) <= FEW_NAMES and not isinstance(site.above, Index)
        for other in vocabulary.nearest(name)[: MAX_NAMES + 1]:
            sorts = {vocabulary.sorts[name], vocabulary.sorts[other]}
            if len(sorts) == 1:
                yield "variable", COMMON if is_common else LIKELY, Name(other)
            elif sorts == {Sort("let"), Sort("random")}:
                yield "variable", LIKELY, Name(other)


def _entries(site: Site, vocabulary: Vocabulary) -> Iterator[Change]:
    """One entry or slice of a family for another that the claim mentions."""
    if isinstance(node := site.node, Index):
        others = (each for each in vocabulary.entries if each.base == node.base)
        yield from (("index", LIKELY, other) for other in _in_reach(others, site, vocabulary))


def _shifts(site: Site, vocabulary: Vocabulary) -> Iterator[Change]:
    """Off by one: in an index, at the end of a range, or in a count."""
    node = site.node
    is_index = is_call(site.above, "..") or (isinstance(site.above, Index) and site.position > 0)
    counts = isinstance(node, Name) and (
        is_call(site.scope.get(node.name), "..") or vocabulary.sorts.get(node.name) == Sort("integer")
    )
    kind, rarity = ("index", COMMON) if is_index else ("constant", LIKELY)
    match node:
        case Call("+", (base, Number(1) | Call("neg", (Number(1),)))):
            yield kind, rarity, base
        case Number(value) if is_index:
            yield from ((kind, rarity, Number(near)) for near in (value - 1, value + 1) if near >= 0)
        case _ if (counts or is_call(node, "size")) and not is_call(site.above, "+"):
            yield from ((kind, rarity, Call("+", (node, step))) for step in (negated(ONE), ONE))


def _conditions(site: Site, vocabulary: Vocabulary) -> Iterator[Change]:
    node = site.node
    if not (isinstance(node, Call) and node.operator in CONDITIONAL):
        return
    for position in range(len(node.given)):
        yield "condition", LIKELY, replace(node, given=_without(node.given, position))
    absent = _absent(node, site, vocabulary)
    for new in absent:
        fits = (new in vocabulary.variables) == (node.operator in ("H", "I", "independent"))
        if fits or node.operator != "Pr":
            yield "condition", COMMON if fits else RARE, replace(node, given=(*node.given, new))
    if node.operator == "H":
        for rarity, group in _regroupings(node.args, absent):
            yield "variable", rarity, replace(node, args=group)
        if node.given:
            yield "condition", LIKELY, replace(node, args=node.args + node.given, given=())
        elif len(node.args) == 2:
            yield "condition", LIKELY, replace(node, args=node.args[:1], given=node.args[1:])
    if node.operator == "I" or (node.operator == "independent" and len(node.args) == 2):
        for position, argument in enumerate(node.args):
            for rarity, group in _regroupings(members(argument), absent):
                args = (*node.args[:position], _joined("tuple", group), *node.args[position + 1 :])
                yield "variable", rarity, replace(node, args=args)


def _absent(node: Call, site: Site, vocabulary: Vocabulary) -> list[Expr]:
    """The variables and events that could stand in this call, and do not."""
    present = {member for part in node.args + node.given for member in members(part)}
    pool = vocabulary.variables + (() if node.operator in ("H", "I") else vocabulary.events)
    pasts = (past for each in (*present, *pool) for past in _pasts(each, site))
    return _in_reach(
        (new for new in (*pool, *sorted(pasts, key=repr)) if new not in present), site, vocabulary
    )


def _pasts(node: Expr, site: Site) -> Iterator[Expr]:
    """`X[1..i-1]` for `X[i]`: what a chain rule conditions on."""
    match node:
        case Index(base, (Name(name) as counter,)):
            match site.scope.get(name):
                case Call("..", (first, _)):
                    yield Index(base, (Call("..", (first, Call("+", (counter, negated(ONE))))),))


def _in_reach(pool: Iterable[Expr], site: Site, vocabulary: Vocabulary) -> list[Expr]:
    """The first few whose bound names are all bound here."""
    out_of_reach = vocabulary.bound - site.scope.keys()
    return [new for new in dict.fromkeys(pool) if out_of_reach.isdisjoint(names(new))][:MAX_NAMES]


def _regroupings(group: tuple[Expr, ...], absent: Sequence[Expr]) -> Iterator[tuple[int, tuple[Expr, ...]]]:
    yield from ((LIKELY, _without(group, position)) for position in range(len(group)) if len(group) > 1)
    yield from ((RARE, (*group, new)) for new in absent)


def _relations(site: Site, _: Vocabulary) -> Iterator[Change]:
    node = site.node
    if not (isinstance(node, Call) and node.operator in RELATIONS):
        return
    if site.parent or node.operator != "=":
        yield "relation", COMMON, replace(node, operator=OPPOSITE[node.operator])
    if node.operator in OTHER_STRICTNESS:
        yield "relation", LIKELY, replace(node, operator=OTHER_STRICTNESS[node.operator])
    if not site.parent:
        others = ("<=", ">=") if node.operator == "=" else ("=",)
        yield from (("relation", LIKELY, replace(node, operator=other)) for other in others)


def _constants(site: Site, _: Vocabulary) -> Iterator[Change]:
    node, above = site.node, site.above
    if not site.is_quantity or (above and _is_constant(above)):
        return
    is_operand = is_call(above, "*", "/", "^")
    if value := value_of(node):
        kind = "exponent" if is_call(above, "^") and site.position == 1 else "constant"
        for rarity, near in _nearby(value):
            is_odd_divisor = is_call(above, "/") and site.position == 1 and near.denominator > 1
            if near >= 0 and not (is_operand and near in (0, 1)) and not is_odd_divisor:
                yield kind, max(rarity, LIKELY if is_call(above, "^", *FUNCTIONS) else COMMON), number(near)
        return
    match node:
        case Call("*", (coefficient, *rest)) if value_of(coefficient):
            yield (
                "constant",
                COMMON if 0 < (value_of(coefficient) or 0) <= 2 else LIKELY,
                _joined("*", tuple(rest)),
            )
        case Call("/", (top, divisor)) if value_of(divisor):
            yield "constant", COMMON if divisor == TWO else LIKELY, top
            if divisor != TWO and not _has_coefficient(top):
                yield "constant", COMMON, Call("/", (_product(TWO, top), divisor))
        case _ if value is None and not (is_operand or is_call(node, "+", "neg") or is_call(above, *MOMENTS)):
            rarity = LIKELY if is_call(above, "+", "sqrt", "exp") else RARE
            if _is_term(site) and (
                len(site.ancestry) == 2 or any(map(_has_coefficient, parts(above or node)))
            ):
                rarity = COMMON
            yield "constant", rarity, _product(TWO, node)
            yield "constant", rarity, _quotient(node, TWO)


def _nearby(value: Fraction) -> Iterator[tuple[int, Fraction]]:
    if value.denominator > 1 and value.numerator > FEW:  # a decimal, which is near what it should be
        yield from ((COMMON, Fraction(near)) for near in (floor(value), ceil(value)))
        return
    yield from ((COMMON, value * 2), (COMMON if value.numerator % 2 == 0 or value < 1 else LIKELY, value / 2))
    for near in (floor(value), ceil(value), 1 / value, value + 1, value - 1):
        yield LIKELY, Fraction(near)
    yield from ((RARE, value * 4), (RARE, value / 4))


def _exponents(site: Site, _: Vocabulary) -> Iterator[Change]:
    match site.node:
        case Call("^", (inner, Number())) | Call("sqrt", (inner,)):
            yield "exponent", COMMON if parts(site.node)[1:] in ((), (TWO,)) else LIKELY, inner
        case node if site.is_quantity and not _is_constant(node) and not is_call(site.above, "^", "sqrt"):
            if not is_call(node, "neg", "*", "/"):
                yield "exponent", COMMON if isinstance(node, Name) else LIKELY, Call("^", (node, TWO))
            if not is_call(node, "neg"):
                yield "exponent", RARE, Call("sqrt", (node,))


def _operators(site: Site, _: Vocabulary) -> Iterator[Change]:
    node = site.node
    if not isinstance(node, Call):
        return
    if node.operator in DUAL:
        yield "operator", COMMON, replace(node, operator=DUAL[node.operator])
    for other in MISTAKEN_FOR.get(node.operator, ()):
        yield "operator", RARE, replace(node, operator=other)
    for other in OTHER_BASE.get(node.operator, ()):
        yield "log base", LIKELY, replace(node, operator=other)
    match node:
        case Call("abs", (inner,)):
            yield "operator", COMMON, inner
        case Call("+", (_, Call("neg"))) if site.is_quantity and not is_call(site.above, "abs", "^"):
            yield "operator", RARE, Call("abs", (node,))
        case Call("+" | "*", (first, second)) if site.is_quantity and not is_call(second, "neg"):
            yield "operator", RARE, Call("*" if node.operator == "+" else "+", (first, second))
    match node:  # a function on the wrong side of an expectation
        case Call("E", (Call(operator, (inner, *rest)) as function,)) if operator in (*FUNCTIONS, "^"):
            yield "operator", LIKELY, replace(function, args=(replace(node, args=(inner,)), *rest))
        case Call(operator, (Call("E", (inner,)) as mean, *rest)) if operator in (*FUNCTIONS, "^"):
            yield "operator", LIKELY, replace(mean, args=(replace(node, args=(inner, *rest)),))


def _terms(site: Site, _: Vocabulary) -> Iterator[Change]:
    node = site.node
    if isinstance(node, Call) and node.operator in ("+", "*") and site.is_quantity:
        for position in range(len(node.args)):
            yield "extra term", RARE, _joined(node.operator, _without(node.args, position))


def _factors(site: Site, vocabulary: Vocabulary) -> Iterator[Change]:
    node = site.node
    if node == ONE and site.is_quantity and is_call(site.above, "*", "/"):
        yield from (
            ("missing factor", LIKELY, each) for each in _in_reach(vocabulary.factors, site, vocabulary)
        )
    if site.is_quantity and isinstance(site.above, Comprehension) and not is_call(node, "+", "neg"):
        for law, domain in vocabulary.laws:  # the weights of an average
            for index in site.above.over:
                if index.domain == domain and law not in names(node):
                    yield "missing factor", LIKELY, _product(Index(Name(law), (Name(index.name),)), node)
    if _is_term(site) and not is_call(node, "+", "neg") and not _is_constant(node):
        for factor in _in_reach(vocabulary.factors, site, vocabulary):
            if not any(each.node == factor for each in site.walk()):
                yield "missing factor", RARE, _product(factor, node)
                yield "missing factor", RARE, _quotient(node, factor)


SLIPS: tuple[Callable[[Site, Vocabulary], Iterator[Change]], ...] = (
    *(_signs, _ratios, _renamings, _entries, _shifts, _orders, _conditions),
    *(_relations, _constants, _exponents, _operators, _terms, _factors),
)


def negated(node: Expr) -> Expr:
    return node.args[0] if isinstance(node, Call) and node.operator == "neg" else Call("neg", (node,))


def _without(nodes: tuple[Expr, ...], position: int) -> tuple[Expr, ...]:
    return nodes[:position] + nodes[position + 1 :]


def _joined(operator: str, nodes: tuple[Expr, ...]) -> Expr:
    return nodes[0] if len(nodes) == 1 else Call(operator, nodes)


def _product(factor: Expr, node: Expr) -> Expr:
    """As a person would write it: with no brackets, and above the line of a fraction."""
    match node:
        case Call("/", (top, bottom)):
            return Call("/", (factor if top == ONE else _product(factor, top), bottom))
    return flattened(flattened(Call("*", (factor, node)), 1), 0)


def _quotient(node: Expr, divisor: Expr) -> Expr:
    match node:
        case Call("/", (top, bottom)) if not _is_constant(bottom):
            return Call("/", (top, _product(divisor, bottom)))
    return Call("/", (node, divisor))


def _is_term(site: Site) -> bool:
    """Whether it is a side, or is added to or taken from one."""
    return site.is_quantity and all(is_call(each.node, "+", "neg") for each in site.ancestry[1:-1])


def _has_coefficient(node: Expr) -> bool:
    return isinstance(node, Call) and node.operator == "*" and _is_constant(node.args[0])


def value_of(node: Expr) -> Fraction | None:
    match node:
        case Number(value):
            return value
        case Call("/", (Number(top), Number(bottom))) if bottom:
            return top / bottom
    return None


def _is_constant(node: Expr) -> bool:
    return value_of(node) is not None


def number(value: Fraction) -> Expr:
    top, bottom = Number(Fraction(value.numerator)), Number(Fraction(value.denominator))
    return top if value.denominator == 1 else Call("/", (top, bottom))
