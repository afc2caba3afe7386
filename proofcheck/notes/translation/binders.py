"""Sums, products and extrema: what their subscripts bind, and over what."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.notation import replace, walk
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
    bare,
    call,
    counters,
    free_names,
    head,
    integer,
    is_call,
    joined,
    names,
    nodes,
    parts,
)
from proofcheck.notes.translation import sets
from proofcheck.notes.translation.ledger import INFINITY, Binding, is_interval

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator

_EXTREMA = ("min", "max", "sup", "inf")
_FLIPPED = {">": "<", ">=": "<="}


class _Bounds(NamedTuple):
    """What a subscript says of one variable."""

    low: tuple[Expr, bool] | None = None  # and whether it is strict
    high: tuple[Expr, bool] | None = None
    domain: Expr | None = None


def each(t: "Translator", shape: Call, read: Callable[[Expr], Expr]) -> Expr:
    """The members that dots stand for: a slice if they are plain and are not summed, else a comprehension."""
    term, counter, low, high = shape.args
    name = names(counter)[0]
    if any(letter in t.letters.values for letter in names(term)[:1]) and head(term).sub:
        raise OpenList
    binding, domain = _range(t, name, low, high)
    with t.binding({name: binding}):
        body = read(term)
    uses = sum(node == counter for node in walk(body))
    if read == t.value and isinstance(body, Index) and body.indices[-1] == counter and uses == 1:
        return Index(body.base, (*body.indices[:-1], domain), span=shape.span)
    return Comprehension(body, (Generator(name, domain),), span=shape.span)


def _range(t: "Translator", name: str, low: Expr, high: Expr) -> tuple[Binding, Expr]:
    if Name("infinity") in (*nodes(low), *nodes(high)):
        raise Unreadable("it has an infinite sum")
    ends = [t.number(simplified(end) if not end.span.end else end) for end in (low, high)]
    first, last = map(linear, ends)
    binding = Binding(f"range {name} {ends}#", None if first is None or last is None else (first, last))
    t.ledger.set(binding.key).fixed = domain = call("..", *ends)
    return binding, domain


def at_first_index(t: "Translator", tree: Expr) -> Expr:
    """The body of `mu = E[X_i]`, where the index is free: any member will do, so take the first."""
    for name in t.free:
        if name not in COUNTERS:
            raise Unreadable(f"a definition depends on {name}")
        for node in [node for node in walk(tree) if node == Name(name)]:
            tree = replace(tree, node, ONE)
    return tree


def translated(t: "Translator", shape: Call) -> Expr:
    (operator, sub, sup), body = applied(shape), shape.args[1]
    if operator in _EXTREMA and sub is None and is_call(bare(body), ","):
        return call(
            operator.replace("sup", "max").replace("inf", "min"), *_candidates(t, operator, bare(body))
        )
    is_event = operator in ("union", "intersection")
    with t.binding({}):
        over = bind(t, operator, sub, sup, body)
        term = (
            call("ind", t.event(body))
            if is_event
            else t.value(body)
            if operator == "listed"
            else t.number(body)
        )
    inside = Comprehension(term, over)
    if is_event:
        return call("=", call("max" if operator == "union" else "min", inside), ONE)
    return inside if operator == "listed" else call(operator, inside)


def bind(
    t: "Translator", operator: str, sub: Expr | None, sup: Expr | None, body: Expr
) -> tuple[Generator, ...]:
    """The generators that an operator's scripts stand for. Their variables are left bound."""
    if sub and len(groups := _separate(sub)) > 1:
        return tuple(each for group in groups for each in bind(t, operator, group, sup, body))
    bounds, conditions = _subscript(t, sub, sup, body)
    if not bounds:
        raise Unreadable(f"it is not clear what `{operator}` ranges over")
    *first, last = [_generator(t, operator, name, found, body, conditions) for name, found in bounds.items()]
    return *first, Generator(
        last.name, last.domain, t.event(joined("and", conditions)) if conditions else None
    )


def _separate(sub: Expr) -> list[Expr]:
    """`x in S, y in T : condition` as a subscript for each letter, if each is given its own set."""
    if is_call(sub, ";"):
        groups = list(parts(sub, ";"))
    else:
        members, *conditions = parts(sub, ":")
        *groups, last = parts(members, ",")
        if len(counters(members)) <= len(groups):
            return [sub]
        groups.append(joined(":", [last, *conditions]))
    return groups if all(map(_places_one_letter, groups)) else [sub]


def _places_one_letter(sub: Expr) -> bool:
    match parts(sub, ":"):
        case (Call("in", (Name(), _)), *_) | (Name(), Call("->")):
            return True
    return False


def _candidates(t: "Translator", operator: str, members: Expr) -> list[Expr]:
    return [
        call(operator, each(t, member, t.number))
        if isinstance(member, Call) and member.operator == "each"
        else t.number(member)
        for member in parts(members, ",")
    ]


def _subscript(
    t: "Translator", sub: Expr | None, sup: Expr | None, body: Expr
) -> tuple[dict[str, _Bounds], list[Expr]]:
    """The variables that a binder binds, and the conditions that they must meet."""
    if sub and any(is_call(node, "each") and head(parts(node, "each")[0]).sub for node in nodes(sub)):
        raise OpenList
    main, *rest = parts(sub, ":", "|", ";") if sub else [call(",")]
    conditions = [each for part in rest for each in parts(part, ",")]
    items = [link for item in parts(bare(main), ",", "and") for link in parts(item, "and")]
    match main, rest:
        case Name(function), [Call("->", (source, Call("[]", (Call(",", (low, high)),))))]:  # f : S -> [0, 1]
            t.ledger.unify(f"{function}#0", sets.key_of(t, source))
            return {function: _Bounds((low, False), (high, False))}, []
    if len(placed := [name for item in items if is_call(item, "in") for name in counters(item)]) > len(
        set(placed)
    ):
        raise Unreadable("a subscript in it binds one letter twice")
    known = {*t.bound, *t.free, *t.letters.unbound}
    candidates = [name for name in counters(main) if name not in t.helped.names]
    variables = candidates[:1] + [name for name in candidates[1:] if name not in known or Name(name) in items]
    if is_call(main, "and", "<", "<=", "!=", ">", ">=") and variables and variables[0] in t.bound:
        variables = [name for name in candidates if name not in t.bound]
    variables += [name for item in items if is_call(item, "in", "=") for name in counters(item)]
    bounds = dict.fromkeys(variables or _unnamed(t, body, [main]), _Bounds())
    waiting: list[str] = []
    for item in items:
        if not is_call(item, "=", "in", "~", "subset", "<", "<=", ">", ">=", "!=", "not in"):
            waiting += counters(item)
            if not counters(item):
                raise Unreadable(f"it ranges over `{' '.join(item.span.text.split())[:30]}`")
        elif not _bounded(item, bounds, waiting, sup):
            conditions.append(item)
    lows, highs = (b.low for b in bounds.values()), (b.high for b in bounds.values())
    shared = _Bounds(next(filter(None, lows), None), next(filter(None, highs), None))
    for name, found in bounds.items():
        ceiling = found.high or ((sup, False) if sup else shared.high)
        bounds[name] = found if found.domain else _Bounds(found.low or shared.low, ceiling)
    return bounds, conditions


def _unnamed(t: "Translator", body: Expr, conditions: list[Expr]) -> list[str]:
    """What a sum with no counter is over: the values and indices in it that nothing else binds."""
    free = free_names(call(",", body, *conditions))
    indices = {name for node in nodes(body) if head(node).sub for name in names(head(node).sub or node)}
    found = [name for name in dict.fromkeys(names(body)) if name in free and name not in t.bound]
    found = [name for name in found if name in t.letters.values or name in indices & COUNTERS]
    return [name for name in found if name not in t.letters.unbound] or found


def _bounded(item: Expr, bounds: dict[str, _Bounds], waiting: list[str], sup: Expr | None) -> bool:
    """Take one relation as the range of the variables in it, if it is that and not a condition."""
    if not isinstance(item, Call) or len(item.args) != 2:
        return False
    relation, (left, right) = item.operator, item.args
    own = counters(left)
    if relation in ("in", "subset", "~") and own and set(own) <= bounds.keys():
        factors = parts(right, "*") if is_call(bare(left), ",") else (right,)
        factors = (
            factors if len(factors) == len(own) else (parts(right, "^")[0] if own[1:] else right,) * len(own)
        )
        bounds |= dict.fromkeys(waiting, _Bounds(domain=right))
        domains = [call("subset", right) if relation == "subset" else factor for factor in factors]
        bounds |= {
            name: _Bounds(domain=domain) for name, domain in zip(own, domains, strict=True) if relation != "~"
        }
        waiting.clear()
        return True
    if relation == "=" and isinstance(left, Name) and left.name in bounds and (sup or is_call(right, ",")):
        bounds |= dict.fromkeys(
            [*waiting, left.name], _Bounds(domain=call("[]", call(":", right, sup)) if sup else right)
        )
        waiting.clear()
        return True
    if relation in _FLIPPED:
        relation, left, right = _FLIPPED[relation], right, left
    for variable, limit, side in ((left, right, "high"), (right, left, "low")):
        is_limit = bounds.keys().isdisjoint(names(limit)) and relation in ("<", "<=")
        if is_limit and isinstance(variable, Name) and variable.name in bounds:
            old, new = bounds[variable.name], (limit, relation == "<")
            bounds[variable.name] = old._replace(high=new) if side == "high" else old._replace(low=new)
            return True
    return False


def _generator(
    t: "Translator", operator: str, name: str, bounds: _Bounds, body: Expr, conditions: list[Expr]
) -> Generator:
    """Binds the variable, too. Bounds that make no range are added to the conditions."""
    variable, (low, high, domain) = Name(name), bounds
    if domain and (cut := sets.described(t, domain, variable)):
        domain = cut[0]
        conditions.append(cut[1])
    scripts = [
        head(node).sub or parts(node, "apply")[-1]
        for node in nodes(body)
        if head(node).sub or applied(node).name
    ]
    is_discrete = (
        name in t.letters.values
        or name in COUNTERS - {"s", "t"}
        or any(variable in parts(s, ",") for s in scripts if s in t.letters.indices)
    )
    is_function = any(applied(node).name == name for node in nodes(body)) or name in ("f", "g")
    binding, written = (
        Binding(t.alphabet_of_value(name) if name not in COUNTERS else f"any {name}#"),
        None,
    )
    if operator in _EXTREMA and (is_function or is_call(domain, "subset") or name[0].isupper()):
        written = _test_functions(t, name, bounds, body)
    elif operator in _EXTREMA and (_is_continuum(domain) if domain else not is_discrete):
        written = sets.written(t, domain) if domain else _interval(t, bounds)
        binding = Binding(f"real {name}#")
    elif isinstance(domain, Name) and domain.name in t.subsets:
        conditions.append(call("in", variable, domain))
    elif domain and isinstance(shape := _range_shape(t, domain), tuple):
        binding, written = _range(t, name, *shape)
    elif domain:
        binding = Binding(sets.key_of(t, domain))
    elif high and (low or name in COUNTERS | SIZES):
        first = simplified(call("+", low[0], integer(low[1]))) if low and low[1] else low[0] if low else ONE
        last = simplified(call("+", high[0], integer(-1))) if high[1] else high[0]
        binding, written = _range(t, name, first, last)
    elif low and name not in t.letters.values and t.letters.kinds[name] != {"real"} and not is_discrete:
        raise Unreadable("it has an infinite sum")
    else:
        conditions += [call("<" if low[1] else "<=", low[0], variable)] if low else []
        conditions += [call("<" if high[1] else "<=", variable, high[0])] if high else []
        if (
            name in COUNTERS
            and t.letters.length
            and not t.choices.rather(f"`{name}` does not run up to {t.letters.length}")
        ):
            binding, written = _range(t, name, ONE, Name(t.letters.length))
    if written and is_interval(written) and operator not in _EXTREMA:
        raise Unreadable("it sums over an interval")
    t.bound = {**t.bound, name: binding}
    return Generator(name, written or t.ledger.domain(binding.key))


def _is_continuum(domain: Expr) -> bool:
    return head(domain).name.startswith("bbR") or (
        is_interval(domain) and is_call(parts(domain, "[]", "[)", "(]", "()")[0], ",")
    )


def _range_shape(t: "Translator", domain: Expr) -> tuple[Expr, Expr] | None:
    """The ends of `[n]` or `{1, ..., n}`."""
    match parts(domain, "{}")[0]:
        case Call(",", (Call("each", (term, counter, low, high)),)) if term == counter:
            return low, high
        case Call("[]", (Call(":", (low, high)),)):
            return low, high
        case Call("[]", (high,)) if not is_call(high, ","):
            return ONE, high
    return None


def _interval(t: "Translator", bounds: _Bounds) -> Expr:
    low, open_below = (
        (t.number(bounds.low[0]), bounds.low[1]) if bounds.low else (call("neg", INFINITY), True)
    )
    high, open_above = (t.number(bounds.high[0]), bounds.high[1]) if bounds.high else (INFINITY, True)
    return call("[("[open_below] + "])"[open_above], low, high)


def _test_functions(t: "Translator", name: str, bounds: _Bounds, body: Expr) -> Expr:
    """The functions that `sup_{0 <= f <= 1}` is over. They serve for sets too, if the term is linear."""
    values: Expr = call("[]", ZERO, ONE)
    if name[0].isupper():
        terms = [parts(term, "neg")[0] for term in parts(bare(parts(bare(body), "abs")[0]), "+")]
        if not all(
            applied(term).name in t.letters.distributions and parts(term, "apply")[1] == Name(name)
            for term in terms
        ):
            raise Unreadable("it optimises over sets")
    elif bounds.low and bounds.high:
        values = _interval(t, bounds)
    elif name in t.letters.distributions:
        raise Unreadable("it optimises over distributions")
    else:
        raise Unreadable("it optimises over functions")
    return call("functions", t.ledger.domain(f"{name}#0"), values)
