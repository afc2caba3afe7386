"""Finds the term that dots repeat, as in `X_1, ..., X_n` and `a_1 + ... + a_n`."""

from fractions import Fraction
from itertools import count

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.linear import (
    Linear,
    combined,
    constant_of,
    is_fixed,
    linear,
    shifted,
    simplified,
    whole_number,
    written,
)
from proofcheck.notes.formulas.operators import VARIABLE_LETTERS
from proofcheck.notes.formulas.shapes import (
    DOTS,
    ONE,
    Unreadable,
    applied,
    bare,
    call,
    calls,
    head,
    integer,
    is_call,
    joined,
    mapped,
    names,
    nodes,
    parts,
    substituted,
)

MAX_PERIOD = 3  # as in `A_1, L_1, ..., A_T, L_T`, which has 2
MAX_WRITTEN_OUT = 12  # members of a list whose ends are numbers

_LISTS = (",", "+", "*", "->", "cup", "cap", "and", "or")


def without_dots(shape: Expr) -> Expr:
    if not isinstance(shape, Call) or DOTS not in nodes(shape):
        return shape
    if shape.operator not in _LISTS:
        return mapped(shape, without_dots)
    items = [without_dots(item) for item in _flattened(shape)]
    while DOTS in items:
        items = _filled(items, items.index(DOTS), shape.operator)
    return Call(shape.operator, tuple(items), span=shape.span)


def new_counter(shape: Expr) -> Name:
    taken = set(names(shape))
    spare = (letter + "'" * primes for primes in count() for letter in "ijkl")
    return Name(next(name for name in spare if name not in taken))


def _flattened(shape: Call) -> list[Expr]:
    """The items, with the commas or signs put back that are often left out beside dots."""
    items: list[Expr] = []
    for item in shape.args:
        factors = parts(item, "*")
        like_last = bool(items) and applied(items[-1]).name == applied(factors[0]).name != ""
        are_plain = all(head(factor).name or isinstance(factor, Number) for factor in factors)
        if DOTS not in factors or len(factors) == 1:
            items.append(DOTS if item == call("neg", DOTS) else item)
        elif (are_plain and shape.operator == ",") or like_last or DOTS in (factors[0], factors[-1]):
            at = factors.index(DOTS)
            items += [joined("*", run) for run in (factors[:at], (DOTS,), factors[at + 1 :]) if run]
        else:
            items.append(item)
    return items


def _filled(items: list[Expr], at: int, operator: str) -> list[Expr]:
    """The items with the dots at `at`, and the like items on either side of them, made one `each`."""
    counter = new_counter(call(",", *items))
    for period in range(1, min(MAX_PERIOD, at, len(items) - at - 1) + 1):
        before = joined(operator, items[at - period : at])
        after = joined(operator, items[at + 1 : at + 1 + period])
        if run := _aligned(before, after, counter):
            break
        if period == 1 and (run := _from_last(before, after, counter)):
            break
    else:
        raise Unreadable("its dots do not stand between like terms")
    term, first, last = run
    step = -1 if _descends(first, last) else 1
    start, end = at, at + 1 + period

    def matches(position: int, value: Linear) -> bool:
        given = joined(operator, items[position : position + period])
        return written_out(substituted(term, {counter: written(value)})) == written_out(given)

    first = shifted(first, step)
    while start >= period and matches(start - period, shifted(first, -step)):
        start, first = start - period, shifted(first, -step)
    while end + period <= len(items) and matches(end, shifted(last, step)):
        end, last = end + period, shifted(last, step)
    if 0 < start < at and linear(items[start - 1]) and linear(items[start]) and operator != "*":
        raise Unreadable("its dots do not count in steps of one")
    low, high = (first, last) if step > 0 else (last, first)
    return [*items[:start], call("each", term, counter, written(low), written(high)), *items[end:]]


def _descends(first: Linear, last: Linear) -> bool:
    gap = combined((1, last), (-1, first))
    letters = [coefficient for name, coefficient in gap.items() if name]
    return all(coefficient < 0 for coefficient in letters) if letters else constant_of(gap) < 0


def _aligned(before: Expr, after: Expr, counter: Name) -> tuple[Expr, Linear, Linear] | None:
    """The term of which both are instances, and its counter's value in each."""
    ends: list[Linear] = []

    def common(a: Expr, b: Expr) -> Expr | None:
        if a == b:
            return a
        low, high = linear(a), linear(b)
        if low is not None and high is not None:
            gap = combined((1, high), (-1, low))
            are_variables = not is_fixed(low) and any(name.startswith(VARIABLE_LETTERS) for name in gap)
            if are_variables or any(abs(weight) != 1 for name, weight in gap.items() if name):
                return None
            ends.extend(() if ends else (low, high))
            for sign in (1, -1):
                if gap == combined((sign, ends[1]), (-sign, ends[0])):
                    return written(combined((1, low), (sign, {counter.name: Fraction(1)}), (-sign, ends[0])))
            return None
        if is_call(b, "^") and b.args[0] == a:
            a = call("^", a, ONE)
        if not (isinstance(a, Call) and is_call(b, a.operator) and len(a.args) == len(b.args)):
            return None
        args = [arg for arg in map(common, a.args, b.args) if arg is not None]
        return Call(a.operator, tuple(args), span=b.span) if len(args) == len(a.args) else None

    term = common(before, after)
    return (term, ends[0], ends[1]) if term is not None and ends else None


def _from_last(before: Expr, after: Expr, counter: Name) -> tuple[Expr, Linear, Linear] | None:
    """Take the last term as the pattern, as for `H(X_2 | X_1) + ... + H(X_n | X_1, ..., X_{n-1})`."""
    bound = {names(each.args[1])[0] for each in calls(after, "each")}
    sizes = {name for script in _scripts(after) for name in names(script)} - bound - set(names(before))
    if len(sizes) != 1:
        return None
    size = Name(sizes.pop())
    term = substituted(after, {size: counter})
    for value in range(MAX_WRITTEN_OUT):
        reached = _greatest_script(written_out(substituted(after, {size: integer(value)})))
        if reached == _greatest_script(before) is not None:
            return term, shifted({}, value), {size.name: Fraction(1)}
    return None


def _scripts(shape: Expr) -> list[Expr]:
    """Its subscripts, and the ends of its lists."""
    return [
        *(each.args[1] for each in calls(shape, "_")),
        *(end for each in calls(shape, "each") for end in each.args[2:]),
    ]


def _greatest_script(shape: Expr) -> int | None:
    return max((value for value in map(whole_number, _scripts(shape)) if value is not None), default=None)


def written_out(shape: Expr) -> Expr:
    """The shape with its indices simplified, and each short list whose ends are numbers given in full."""
    shape = mapped(shape, written_out)
    if not isinstance(shape, Call):
        return shape
    operator, args = shape.operator, shape.args
    if operator in ("_", "^", "each"):
        kept = 2 if operator == "each" else 1
        args = (*args[:kept], *map(simplified, args[kept:]))
        return args[0] if (operator, args[1]) == ("^", ONE) else Call(operator, args, span=shape.span)
    if operator in _LISTS:
        members = [member for arg in args for member in _members(arg, operator)]
        empty = {"+": integer(0), "*": ONE}.get(operator, call(operator))
        if len(members) == 1 and is_call(members[0], "each"):
            return call(operator, *members, span=shape.span)
        return joined(operator, members, shape.span) if members else empty
    if operator == "|" and args[-1] == call(","):
        return joined("|", args[:-1], shape.span)
    is_number = operator == "()" and (form := linear(shape)) is not None and is_fixed(form)
    return bare(shape) if is_number else shape


def _members(item: Expr, operator: str) -> list[Expr]:
    if is_call(item, "each"):
        term, counter, *ends = item.args
        low, high = map(whole_number, ends)
        if low is not None and high is not None and high - low < MAX_WRITTEN_OUT:
            instances = [written_out(substituted(term, {counter: integer(k)})) for k in range(low, high + 1)]
            return [member for instance in instances for member in parts(instance, operator)]
    return list(parts(item, operator)) if operator == "," else [item]
