"""Turns sums, integrals and their like into terms: which letters their scripts bind, and over what."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, stem
from proofcheck.notes.formulas.shapes import (
    DOTS,
    HOLE,
    applied,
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
)
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.terms import ALL, INFINITY, ONE, ZERO, Term, function, letter, minus, term

_OPERATORS = {"sup": "max", "inf": "min", "lim": "limit"}
_ORDERS = ("<", "<=", ">", ">=", "!=")


class TermBuilder(Protocol):
    """What the parts of the resolver may ask of the whole."""

    whole: Expr  # all that is being read
    plain: set[str]  # the names in it that are not always applied
    bound: list[str]  # by the binders that it is now inside
    types: Types
    choices: Choices

    def term(self, shape: Expr) -> Term: ...
    def terms(self, shapes: Iterable[Expr]) -> list[Term]: ...
    def letter(self, name: str, indices: Sequence[Term] = ()) -> Term: ...
    def indices(self, script: Expr | None) -> list[Term]: ...
    def event(self, shape: Expr) -> Term: ...


def _bound(r: TermBuilder, op: str, over: Sequence[Term], where: Term, body: Callable[[], Term]) -> Term:
    outer, r.bound = r.bound, [*r.bound, *(each.name for each in over if not each.args)]
    inside = body()
    r.bound = outer
    return term(op, Term("list", over), where, inside)


def each(r: TermBuilder, op: str, shape: Call, read: Callable[[Expr], Term]) -> Term:
    """The members that dots stand for."""
    body, counter, *ends = shape.args
    return _bound(r, op, [r.letter(names(counter)[0])], Term("range", r.terms(ends)), lambda: read(body))


def operator(r: TermBuilder, name: str, sub: Expr | None, sup: Expr | None, body: Expr) -> Term:
    op = _OPERATORS.get(name, name)
    if op in ("max", "min") and sub is None and is_call(bare(body), ","):
        return function(op, *r.terms(parts(bare(body), ",")))
    if op in ("union", "intersection", "listed"):
        return Term("unknown", [r.term(each) for each in (sub, sup, body) if each], op)
    if op == "limit" and is_call(sub, "->") and isinstance(sub.args[0], Name):
        target = sub.args[-1]
        point = r.term(target.args[0] if is_call(target, "^", "_") and "+" in names(target) else target)
        return _bound(r, op, [r.letter(sub.args[0].name)], term("list", point), lambda: r.term(body))
    groups = _groups(r, sub, sup, body)

    def nested(position: int) -> Term:
        if position == len(groups):
            return r.term(body)
        over, where = groups[position]
        return _bound(r, "max" if op == "limit" else op, over, where, lambda: nested(position + 1))

    return nested(0)


def _groups(r: TermBuilder, sub: Expr | None, sup: Expr | None, body: Expr) -> list[tuple[list[Term], Term]]:
    """The variables that share each domain, from the outside in."""
    main, *conditions = parts(sub or HOLE, ":", "|", ";")
    groups: list[tuple[list[Term], Term]] = []
    waiting: list[Term] = []  # the x of `x, y in S`
    items = [link for item in parts(bare(main), ",") for link in parts(item, "and")]
    for item in items:
        match item:
            case Call("cap" | "cup" | "minus" as operator, (Call("in", (left, first)), *others)):
                where = domain(r, call(operator, first, *others))  # `in` binds more tightly than these
                groups.append(([*waiting, *_variables(r, left)], where))
                waiting = []
            case Call("=", (left, low)) if sup or len(items) == 1 or DOTS in items:
                last = sup or (items[-1] if DOTS in items else None)
                where = Term("range", r.terms([low, last])) if last else _from(r, low)
                groups.append(([*waiting, *_variables(r, left)], where))
                waiting = []
                if DOTS in items:
                    break
            case Call("in" | "~" | "subset", (left, right)):
                # The `x in Val(X)` of a sum is over all values.
                is_whole = is_call(right, "apply", "*") and head(left).name.upper() in names(right)
                groups.append(([*waiting, *_variables(r, left)], ALL if is_whole else domain(r, right)))
                waiting = []
            case Call(relation) if relation in (*_ORDERS, "=", "not in"):
                conditions.append(item)
            case _:
                waiting += _variables(r, item)
    if waiting:
        groups.append((waiting, term("range", ONE, r.term(sup)) if sup else ALL))
    groups = [group for group in groups if group[0]]
    if not groups:
        over = _compared(r, conditions) or _unnamed(r, body)
        groups = [([r.letter(name) for name in over], _around(r, over, conditions, sup))]
    if conditions:
        groups[-1] = groups[-1][0], term("where", groups[-1][1], r.event(joined("and", conditions)))
    return groups


def _from(r: TermBuilder, low: Expr) -> Term:
    """`i = 1` with no upper end is over all."""
    return ALL if r.term(low) == ONE else term("range", r.term(low), INFINITY)


def _variables(r: TermBuilder, shape: Expr) -> list[Term]:
    found = []
    for member in parts(bare(shape), ",", "*"):
        if is_call(member, "each"):
            found.append(each(r, "each", member, r.term))
        elif is_call(bare(member), ","):
            found += _variables(r, member)
        elif (name := head(member).name) and member not in (HOLE, DOTS):
            own = r.letter(name).at(member.span) if isinstance(member, Name) else r.term(member)
            found.append(own if own.op == "letter" else r.letter(name))
    return found


def _compared(r: TermBuilder, conditions: list[Expr]) -> list[str]:
    """Of the letters in `i < j`, those that nothing else binds."""
    candidates = [name for name in counters(joined(",", conditions or [HOLE])) if name not in (*r.bound, "·")]
    fenced = (names(each)[:1] for condition in conditions for each in calls(condition, "norm", "abs"))
    candidates = candidates or next(fenced, [])
    return candidates[:1] + [name for name in candidates[1:] if name not in free_names(r.whole)]


def _around(r: TermBuilder, over: list[str], conditions: list[Expr], sup: Expr | None) -> Term:
    """A domain from which the conditions then choose."""
    lows, highs = list[Expr](), [sup] if sup else []
    for condition in conditions:
        match condition:
            case Call("<" | "<=", (low, high)) | Call(">" | ">=", (high, low)) if not calls(
                condition, "norm", "abs"
            ):
                lows += [low] if set(over).isdisjoint(names(low)) else []
                highs += [high] if set(over).isdisjoint(names(high)) else []
    if highs:
        return term("range", r.term(lows[0]) if lows else ONE, r.term(highs[0]))
    is_series = lows and not names(lows[0]) and set(over) <= COUNTERS | {"n", "m"}
    return term("range", ZERO, INFINITY) if is_series else ALL


def _unnamed(r: TermBuilder, body: Expr) -> list[str]:
    """What a sum with no subscript is over: its first free index, or else the point of its first mass."""
    free = free_names(body).difference(r.bound)
    scripts = [each.args[1] for each in calls(body, "_")] + [each.args[1] for each in calls(body, "^")]
    indices = [name for script in scripts for name in names(script) if name in free & (COUNTERS | {"n"})]
    masses = [each for each in calls(body, "apply") if stem(applied(each).name) in MASS_LETTERS | {"f"}]
    points = [name for each in masses for name in names(parts(each.args[1], "|")[0]) if name in free]
    return indices[:1] or list(dict.fromkeys(points))[:2] or ["x"]


def domain(r: TermBuilder, shape: Expr) -> Term:
    match shape:
        case Call("{}", (Call(",", (Call("each", (member, counter, low, high)),)),)) if member == counter:
            return Term("range", r.terms([low, high]))
        case Call("[]", (Call(":", (low, high)),)):
            return Term("range", r.terms([low, high]))
        case Call("[]", (high,)) if not is_call(high, ","):
            return term("range", ONE, r.term(high))
        case Call("{}", (Call(",", members),)) if not names(shape):
            return Term("list", r.terms(members))
        case Call("[]" | "()" | "[)" | "(]", (Call(",", (low, high)),)):
            return Term("interval", r.terms([low, high]))
        case Call("minus", (whole, Call("{}", (left_out,)))):
            return term("without", domain(r, whole), r.term(left_out))
    return ALL if head(shape).name.startswith("bb") else term("in", r.term(shape))


def integral(r: TermBuilder, sign: Expr, body: Expr, differential: Expr) -> Term:
    _, sub, sup = head(sign)
    over = _variables(r, differential)
    weight: Expr | None = None
    if is_call(differential, "apply"):  # against a measure, as in `d mu(x)`
        over, weight = _variables(r, parts(differential.args[1], "|")[0]), differential
    elif not over or not {each.name for each in over} & {name.replace("vec", "") for name in names(body)}:
        own = _variables(r, parts(sub, "in")[0]) if sub and not sup else []
        if own and own[0].name in names(body):  # as in `int_x f(x) d mu`
            over, sub, weight = own, None, differential
    where = Term("interval", r.terms([sub, sup])) if sub and sup else _region(r, sub) if sub else ALL

    def integrand() -> Term:
        if weight is None or weight == HOLE:
            return r.term(body)
        own = r.term(weight)
        density = own if is_call(weight, "apply") else Term("unknown", [own, *over], "density")
        return term("*", r.term(body), density)

    return _bound(r, "integral", over or [letter(name) for name in _unnamed(r, body)], where, integrand)


def _region(r: TermBuilder, sub: Expr) -> Term:
    """`A`, `x in A` or `x > c`."""
    return term("where", ALL, r.event(sub)) if is_call(sub, "in", *_ORDERS) else domain(r, sub)


def between(r: TermBuilder, shape: Call) -> Term | None:
    """`[F(x)]_a^b`, if there is no doubt of its variable."""
    (scripted, high), integrals = shape.args, calls(r.whole, "integral")
    bracket, low = parts(scripted, "_")
    named = [*(names(low)[:1] if is_call(low, "=") else ()), *(names(each.args[2])[0] for each in integrals)]
    variable = next((name for name in (*named, "x") if name in names(bracket)), None)
    if not variable or not is_call(bracket, "[]"):
        return None
    body, ends = r.term(bracket), [r.term(parts(end, "=")[-1]) for end in (high, low)]
    return minus(*(term("limit", term("list", letter(variable)), term("list", end), body) for end in ends))
