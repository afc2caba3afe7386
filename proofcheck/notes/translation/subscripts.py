"""What the subscript of a sum or its like says: its variables, where they lie, and what they must meet."""

from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import (
    COMPARISONS,
    OpenList,
    Unreadable,
    bare,
    call,
    calls,
    counters,
    free_names,
    head,
    is_call,
    joined,
    names,
    parts,
    quoted,
)
from proofcheck.notes.translation import sets
from proofcheck.notes.translation.symbols import Bound
from proofcheck.notes.translation.translator import Translator

_RELATIONS = COMPARISONS | {"~", "subset"}


class Place(NamedTuple):
    """Where one variable lies, in shapes."""

    low: Bound | None = None
    high: Bound | None = None
    domain: Expr | None = None


Places = dict[str, Place]


def separate(sub: Expr) -> list[Expr]:
    """`x in S, y in T : condition` as a subscript for each letter, if each is given its own set."""
    if is_call(sub, ";"):
        groups = list(sub.args)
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


def read(t: Translator, sub: Expr | None, sup: Expr | None, body: Expr) -> tuple[Places, list[Expr]]:
    """The variables, and the conditions on them."""
    if sub and any(head(each.args[0]).sub for each in calls(sub, "each")):
        raise OpenList
    main, *rest = parts(sub, ":", "|", ";") if sub else [call(",")]
    match main, rest:
        case Name(function), [Call("->", (source, Call("[]", (Call(",", (low, high)),))))]:  # f : S -> [0, 1]
            t.table.unify(f"{function}#0", sets.key_of(t, source))
            return {function: Place(Bound(low), Bound(high))}, []
    items = [link for item in parts(bare(main), ",", "and") for link in parts(item, "and")]
    places = dict.fromkeys(_variables(t, main, items) or _unnamed(t, body, main), Place())
    conditions = [each for part in rest for each in parts(part, ",")]
    waiting: list[str] = []  # the x of `x, y in S`
    for item in items:
        if not is_call(item, *_RELATIONS):
            if not counters(item):
                raise Unreadable(f"it ranges over {quoted(item.span)}")
            waiting += counters(item)
        elif (placed := _domains(item, places, waiting, sup)) is not None:
            places |= placed
            waiting = []
        elif limited := _limit(item, places):
            places |= limited
        else:
            conditions.append(item)
    return _with_shared_ends(places, sup), conditions


def _variables(t: Translator, main: Expr, items: list[Expr]) -> list[str]:
    """The first letter is one. A later letter that the step uses elsewhere is only a limit, as in `i < j`."""
    placed = [name for item in items if is_call(item, "in") for name in counters(item)]
    if len(placed) > len(set(placed)):
        raise Unreadable("a subscript in it binds one letter twice")
    candidates = [name for name in counters(main) if not t.annotated.declares(name)]
    if candidates and candidates[0] in t.bound and is_call(main, "and", "<", "<=", "!=", ">", ">="):
        variables = [name for name in candidates if name not in t.bound]
    else:
        known = {*t.bound, *t.free, *t.letters.unbound}
        variables = candidates[:1] + [
            name for name in candidates[1:] if name not in known or Name(name) in items
        ]
    return variables + [name for item in items if is_call(item, "in", "=") for name in counters(item)]


def _unnamed(t: Translator, body: Expr, conditions: Expr) -> list[str]:
    """What a sum with no counter is over: the values and indices in it that nothing else binds."""
    free = free_names(call(",", body, conditions)) - t.bound.keys()
    indices = {name for each in calls(body, "_") if head(each).name for name in names(each.args[1])}
    ranging = free & (t.letters.values | (indices & COUNTERS))
    found = [name for name in dict.fromkeys(names(body)) if name in ranging]
    return [name for name in found if name not in t.letters.unbound] or found


def _domains(item: Expr, places: Places, waiting: list[str], sup: Expr | None) -> Places | None:
    """The sets that `x in S` or `i = 1` gives, if it is no mere condition."""
    match item:
        case Call("in" | "subset" | "~" as relation, (left, right)):
            if not (own := counters(left)) or not places.keys() >= set(own):
                return None
            found = dict.fromkeys(waiting, Place(domain=right))
            for name, factor in zip(own, _factors(left, right), strict=True) if relation != "~" else ():
                found[name] = Place(domain=call("subset", right) if relation == "subset" else factor)
            return found
        case Call("=", (Name(name), first)) if name in places and (sup or is_call(first, ",")):
            domain = call("[]", call(":", first, sup)) if sup else first
            return dict.fromkeys([*waiting, name], Place(domain=domain))
    return None


def _factors(members: Expr, domain: Expr) -> tuple[Expr, ...]:
    """A set for each letter of `(x, y) in S * T` or `(x, y) in S^2`."""
    count = len(counters(members))
    if is_call(bare(members), ",") and len(parts(domain, "*")) == count:
        return parts(domain, "*")
    return (parts(domain, "^")[0],) * count if count > 1 else (domain,)


def _limit(item: Expr, places: Places) -> Places:
    """The end that `i <= n` gives, if it does not compare two of the variables."""
    match item:
        case Call("<" | "<=" as relation, (low, high)) | Call(">" | ">=" as relation, (high, low)):
            strict = "=" not in relation
            if isinstance(low, Name) and low.name in places and places.keys().isdisjoint(names(high)):
                return {low.name: places[low.name]._replace(high=Bound(high, strict))}
            if isinstance(high, Name) and high.name in places and places.keys().isdisjoint(names(low)):
                return {high.name: places[high.name]._replace(low=Bound(low, strict))}
    return {}


def _with_shared_ends(places: Places, sup: Expr | None) -> Places:
    """In `1 <= i < j <= n`, both ends are for both letters."""
    low = next((place.low for place in places.values() if place.low), None)
    high = Bound(sup) if sup else next((place.high for place in places.values() if place.high), None)
    return {
        name: place if place.domain else Place(place.low or low, place.high or high)
        for name, place in places.items()
    }
