"""Translates sums, products and extrema, with the generators that their scripts stand for."""

from collections.abc import Callable

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.formulas.linear import linear, simplified
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import (
    ONE,
    SIZES,
    ZERO,
    OpenList,
    Unreadable,
    applied,
    argument,
    bare,
    call,
    head,
    integer,
    is_call,
    joined,
    names,
    nodes,
    parts,
)
from proofcheck.notes.translation import sets, subscripts
from proofcheck.notes.translation.subscripts import Place
from proofcheck.notes.translation.symbols import Binding, Bound, interval
from proofcheck.notes.translation.translator import Translator

_EXTREMA = {"min": "min", "max": "max", "inf": "min", "sup": "max"}  # and what each is of a few numbers
_OF_EVENTS = {"union": "max", "intersection": "min"}  # and what each is of their indicators

Range = tuple[Binding, Expr | None]  # and the set, unless the symbol table is to find it


def each(t: Translator, shape: Call, read: Callable[[Expr], Expr]) -> Expr:
    """The members that dots stand for: a slice if they are plain and are not summed, else a comprehension."""
    term, counter, low, high = shape.args
    name = names(counter)[0]
    if head(term).sub and head(term).name in t.letters.values:
        raise OpenList
    binding, domain = _between(t, name, low, high)
    with t.binding({name: binding}):
        body = read(term)
    is_member = (
        isinstance(body, Index) and body.indices[-1] == counter and list(walk(body)).count(counter) == 1
    )
    if is_member and isinstance(body, Index) and read == t.value:
        return Index(body.base, (*body.indices[:-1], domain), span=shape.span)
    return Comprehension(body, (Generator(name, domain),), span=shape.span)


def translated(t: Translator, shape: Call) -> Expr:
    (operator, sub, sup), body = applied(shape), shape.args[1]
    if operator in _EXTREMA and sub is None and is_call(members := bare(body), ","):
        candidates = [
            call(operator, each(t, member, t.number)) if is_call(member, "each") else t.number(member)
            for member in members.args
        ]
        return call(_EXTREMA[operator], *candidates)
    with t.binding({}):
        over = bind(t, operator, sub, sup, body)
        if operator in _OF_EVENTS:
            indicators = Comprehension(call("ind", t.event(body)), over)
            return call("=", call(_OF_EVENTS[operator], indicators), ONE)
        if operator == "listed":
            return Comprehension(t.value(body), over)
        return call(operator, Comprehension(t.number(body), over))


def bind(
    t: Translator, operator: str, sub: Expr | None, sup: Expr | None, body: Expr
) -> tuple[Generator, ...]:
    """The generators that an operator's scripts stand for. Their variables are left bound."""
    if sub and len(groups := subscripts.separate(sub)) > 1:
        return tuple(generator for group in groups for generator in bind(t, operator, group, sup, body))
    places, conditions = subscripts.read(t, sub, sup, body)
    if not places:
        raise Unreadable(f"it is not clear what `{operator}` ranges over")
    generators = []
    for name, place in places.items():
        if place.domain and (cut := sets.described(t, place.domain, Name(name))):
            place = place._replace(domain=cut[0])
            conditions.append(cut[1])
        continuous = _continuous_range(t, name, place, body) if operator in _EXTREMA else None
        binding, domain = continuous or _finite_range(t, name, place, body, conditions)
        t.bound = {**t.bound, name: binding}
        generators.append(Generator(name, domain or t.table.domain(binding.key)))
    *first, last = generators
    return *first, Generator(
        last.name, last.domain, t.event(joined("and", conditions)) if conditions else None
    )


def _alphabet(t: Translator, name: str) -> Binding:
    return Binding(f"any {name}#" if name in COUNTERS else t.alphabet_of_value(name))


def _is_discrete(t: Translator, name: str, body: Expr) -> bool:
    if name in t.letters.values or name in COUNTERS - {"s", "t"}:
        return True
    scripts = (
        head(node).sub or argument(node) for node in nodes(body) if head(node).sub or applied(node).name
    )
    return any(Name(name) in parts(script, ",") for script in scripts if script in t.letters.indices)


def _continuous_range(t: Translator, name: str, place: Place, body: Expr) -> Range | None:
    """What an extremum is over, if that is functions, sets or real numbers."""
    is_function = name in ("f", "g") or any(applied(node).name == name for node in nodes(body))
    if is_function or is_call(place.domain, "subset") or name[0].isupper():
        values = _test_values(t, name, place, body)
        return _alphabet(t, name), call("functions", t.table.domain(f"{name}#0"), values)
    if place.domain:
        is_real = head(place.domain).name.startswith("bbR") or sets.has_two_ends(place.domain)
        return (Binding(f"real {name}#"), sets.written(t, place.domain)) if is_real else None
    return None if _is_discrete(t, name, body) else (Binding(f"real {name}#"), _interval(t, place))


def _test_values(t: Translator, name: str, place: Place, body: Expr) -> Expr:
    """Where the functions of `sup_{0 <= f <= 1}` lie. They serve for sets too, if the term is linear."""
    if name[0].isupper():
        terms = [parts(term, "neg")[0] for term in parts(bare(parts(bare(body), "abs")[0]), "+")]
        if all(
            applied(term).name in t.letters.distributions and argument(term) == Name(name) for term in terms
        ):
            return call("[]", ZERO, ONE)
        raise Unreadable("it optimises over sets")
    if place.low and place.high:
        return _interval(t, place)
    raise Unreadable(
        f"it optimises over {'distributions' if name in t.letters.distributions else 'functions'}"
    )


def _interval(t: Translator, place: Place) -> Expr:
    low, high = (end and end._replace(value=t.number(end.value)) for end in (place.low, place.high))
    return interval(low, high)


def _finite_range(t: Translator, name: str, place: Place, body: Expr, conditions: list[Expr]) -> Range:
    """What makes no range is added to the conditions."""
    variable, (low, high, domain) = Name(name), place
    if isinstance(domain, Name) and domain.name in t.letters.subsets:
        conditions.append(call("in", variable, domain))
        return _alphabet(t, name), None
    if domain:
        ends = sets.ends_of(domain)
        return _between(t, name, *ends) if ends else (Binding(sets.key_of(t, domain)), None)
    if high and (low or name in COUNTERS | SIZES):
        return _between(t, name, _whole_end(low or Bound(ONE), 1), _whole_end(high, -1))
    if low and t.letters.kinds[name] != {"real"} and not _is_discrete(t, name, body):
        raise Unreadable("it has an infinite sum")
    conditions += [call("<" if low.strict else "<=", low.value, variable)] if low else []
    conditions += [call("<" if high.strict else "<=", variable, high.value)] if high else []
    length = t.letters.length if name in COUNTERS else ""
    if length and not t.choices.rather(f"`{name}` does not run up to {length}"):
        return _between(t, name, ONE, Name(length))
    return _alphabet(t, name), None


def _whole_end(end: Bound, inwards: int) -> Expr:
    return simplified(call("+", end.value, integer(inwards))) if end.strict else end.value


def _between(t: Translator, name: str, low: Expr, high: Expr) -> tuple[Binding, Expr]:
    if "infinity" in names(call(",", low, high)):
        raise Unreadable("it has an infinite sum")
    ends = [
        t.number(end if end.span.end else simplified(end)) for end in (low, high)
    ]  # as written, if it was
    first, last = map(linear, ends)
    binding = Binding(f"range {name} {ends}#", None if first is None or last is None else (first, last))
    t.table.set(binding.key).fixed = domain = call("..", *ends)
    return binding, domain
