"""Translates facts on where letters lie: bounds, alphabets, sizes and signatures."""

from collections.abc import Iterator

from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import (
    FLIPPED,
    INFINITY,
    ONE,
    ORDERS,
    SIZES,
    Unreadable,
    applied,
    argument,
    bare,
    call,
    free_names,
    head,
    is_call,
    is_interval,
    names,
    parts,
)
from proofcheck.notes.translation import binders, laws, sets
from proofcheck.notes.translation.symbols import Bound, Symbol
from proofcheck.notes.translation.translator import Translator

_CURVED = {"convex", "concave"}
_OUTCOMES = frozenset("abcdef")  # in `p(a) = 1/2`, these are no variables


def members(t: Translator, subject: Expr) -> Iterator[Expr]:
    """Each member of a list, with a free index in the place of dots, whose range the symbol table is told."""

    def touch(law: Expr) -> Expr:
        is_whole = head(law).name in t.letters.applied
        return (laws.law(t, law) or law) if is_whole else t.number(law)

    for member in parts(bare(subject), ","):
        if is_call(member, "each"):
            binders.each(t, member, touch if laws.is_law(t, member) else t.value)
            yield from parts(member.args[0], ",")
        else:
            yield member


def symbol_of(t: Translator, member: Expr) -> Symbol | None:
    """The declared letter that a member is, or the family if it is any one of it."""
    target, *inside = parts(member, "apply")
    name, sub, sup = head(target)
    if not name or sup or name in t.letters.distributions or t.annotated.declares(name) or t.ranging(member):
        return None
    indices = [*(parts(sub, ",") if sub else ()), *inside]
    if not all(isinstance(each, Name) and each.name not in SIZES | t.letters.random for each in indices):
        return None
    symbol = t.table.symbols.get(name)
    if not symbol or indices or name in t.letters.definitions:
        symbol = t.table.symbol_of(t.value(member))
        t.quantified()
    return symbol if symbol and symbol.kind != "let" else None


def placed(t: Translator, subject: Expr, domain: Expr) -> None:
    if is_call(domain, "^") and head(domain).name == "bbR":
        raise Unreadable("it is a vector")
    are_integers = head(domain).name.partition("_")[0] in ("bbN", "bbZ")
    for member in members(t, subject):
        if not are_integers:
            _place(t, member, domain)


def _place(t: Translator, member: Expr, domain: Expr) -> None:
    """To be on or in a set is one thing for a distribution, and others for a function or a variable."""
    target = parts(member, "apply")[0]
    name, letters = head(target).name, t.letters
    symbol = t.table.symbols.get(name)
    if name in letters.distributions and not head(member).sub and not sets.has_two_ends(domain):
        if key := laws.outcomes_key(t, laws.law(t, target)):
            _within(t, key, domain)
    elif letters.kinds[name] & _CURVED:
        if is_interval(found := sets.written(t, domain)) and symbol:
            _bound_by(t, symbol, found)
    elif binding := t.ranging(member, as_index=name in COUNTERS and not symbol):
        t.quantified()
        if name not in COUNTERS and not (isinstance(domain, Name) and domain.name in letters.subsets):
            _within(t, binding.key, domain)
    else:
        is_used = symbol or name in letters.random or name in letters.definitions
        is_only_counter = isinstance(member, Name) and not is_used and sets.is_named(t, domain)
        is_whole_function = "function" in letters.kinds[name] and not is_call(member, "apply")
        if not (is_only_counter or is_whole_function):
            _member_of(t, member, domain)


def _within(t: Translator, key: str, domain: Expr) -> None:
    body = t.letters.definitions.get(head(domain).name, domain)
    if sets.is_enumeration(body):
        first, *others = parts(bare(body), ",")
        _count(t, key, first.args[3] if is_call(first, "each") else call("+", ONE, *[ONE] * len(others)))
    if not sets.is_enumeration(domain):
        t.table.unify(key, sets.key_of(t, domain))


def _member_of(t: Translator, member: Expr, domain: Expr) -> None:
    symbol = symbol_of(t, member)
    found = None if sets.is_finite_letter(domain) or sets.is_enumeration(domain) else sets.written(t, domain)
    key = t.set_of(t.value(member)) if head(member).name in t.letters.random else None
    if symbol and (is_interval(found) or (symbol.kind == "integer" and is_call(found, ".."))):
        t.quantified()
        _bound_by(t, symbol, found)
    elif key and not is_interval(found):
        t.quantified()
        _within(t, key, domain)
    elif found:
        t.assume(call("in", t.number(member), found))
    elif symbol:
        raise Unreadable(f"{symbol.name} lies in a set that is not known")


def _bound_by(t: Translator, symbol: Symbol, interval: Call) -> None:
    (low, high), opening, closing = interval.args, interval.operator[0], interval.operator[-1]
    if low != call("neg", INFINITY):
        _bound(t, symbol, ">" if opening == "(" else ">=", low)
    if high != INFINITY:
        _bound(t, symbol, "<" if closing == ")" else "<=", high)


def _bound(t: Translator, symbol: Symbol, relation: str, limit: Expr) -> None:
    """A number goes in the declaration if there is room for it. Any other limit is assumed."""
    symbol = t.table.numbering(symbol.values) or symbol
    t.table.set(symbol.values).numeric = True
    is_number = not (names(limit) or isinstance(limit, Index) or symbol.body)
    bound = Bound(limit, strict="=" not in relation)
    if is_number and relation[0] == ">" and not symbol.low:
        symbol.low = bound
    elif is_number and relation[0] == "<" and not symbol.high:
        symbol.high = bound
    elif symbol.kind not in _CURVED:
        member, over = t.table.any_member(symbol)
        t.table.assume(call(relation, member, limit), over)


def maps(t: Translator, function: Expr, source: Expr, target: Expr) -> None:
    name = head(function).name
    if name in t.letters.random:
        placed(t, function, target)
    elif not (symbol := t.table.symbols.get(name)):
        return
    elif symbol.kind not in _CURVED:
        _signature(t, symbol, source, target)
    elif head(source).name in ("", "bbR") and not sets.is_named(t, source):
        placed(t, function, source)


def _signature(t: Translator, function: Symbol, source: Expr, target: Expr) -> None:
    if sets.is_finite_letter(source) and function.arity == 1:
        t.table.unify(function.index(0), sets.key_of(t, source))
    if sets.is_finite_letter(target):
        t.table.unify(function.values, sets.key_of(t, target))
    elif is_interval(found := sets.written(t, target)):
        _bound_by(t, function, found)
    else:
        t.table.set(function.values).fixed = found


def size(t: Translator, subject: Expr, count: Expr) -> None:
    for member in members(t, subject):
        law = laws.law(t, member) if laws.is_law(t, member) else None
        _count(t, laws.outcomes_key(t, law) or sets.key_of(t, member), count)


def _count(t: Translator, key: str, count: Expr) -> None:
    """That a set has `count` members, which defines that letter if nothing else has."""
    symbol = t.table.symbol_of(count)
    if (isinstance(count, Name) and not symbol) or t.table.set(key).ranges:
        return
    counted = call("size", t.table.domain(key))
    if symbol and symbol.kind in ("integer", "real") and not symbol.low and not symbol.high:
        symbol.kind, symbol.body = "let", counted
        t.letters.definitions[symbol.name] = counted
    elif not symbol or symbol.body != counted:
        t.assume(call("=", counted, t.number(count)))


def related(t: Translator, relation: str, left: Expr, right: Expr) -> None:
    if not names(left) or (is_call(right, ",") and relation != "="):
        relation, left, right = FLIPPED[relation], right, left
    distributions = t.letters.distributions
    if sum(isinstance(each, Name) and each.name in distributions for each in parts(right, "*")) > 1:
        raise Unreadable("it has a product of distributions")
    if relation == "=":
        if any(
            applied(side).name in distributions and _OUTCOMES & set(names(side)) for side in (left, right)
        ):
            raise Unreadable("it names particular outcomes")
        if is_call(right, ","):
            return placed(t, left, call("{}", right))
        if right == ONE and _sums_weights(t, left):
            return None
    for member in members(t, left) if right != Name("infinity") else ():
        _relate(t, relation, member, right)
    return None


def _sums_weights(t: Translator, shape: Expr) -> bool:
    """Weights are read as a distribution, which sums to 1 already."""
    return applied(shape).name == "sum" and any(
        "weights" in t.letters.kinds[n] for n in names(argument(shape))[:1]
    )


def _relate(t: Translator, relation: str, member: Expr, other: Expr) -> None:
    free, ranging = free_names(call(",", member, other)), COUNTERS | t.letters.values
    if free <= ranging | SIZES and (free & ranging) - t.table.symbols.keys():  # as in `i != j`
        t.restrictions.append(call(relation, member, other))
        return
    if isinstance(member, Name) and member.name in t.letters.distributions:
        member = laws.pointwise(t, member).mass
    is_bound = relation in ORDERS - {"="} and not names(other)
    if is_bound and (symbol := symbol_of(t, member)):
        _bound(t, symbol, relation, t.number(other))
    else:
        t.assume(t.event(call(relation, member, other)))
