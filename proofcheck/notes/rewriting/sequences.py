"""Shorthands for sequences, such as `X^n` and `X_{<i}`, each rewritten as the members that it stands for."""

from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.linear import simplified, whole_number
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, is_built_in, quantity, stem
from proofcheck.notes.formulas.shapes import (
    BIG,
    DOTS,
    ONE,
    SIZES,
    TIMES,
    applied,
    argument,
    bare,
    call,
    calls,
    counters,
    head,
    integer,
    is_call,
    mapped,
    names,
    parts,
)
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.rewriting.ellipses import new_counter, written_out

_SEPARATORS = ("|", "||", ";", ":", ",", "()", "*")
OF_VARIABLES = ("independent", "same law", "pairwise independent", "uncorrelated", "->", "function of")
_TAKE_LISTS = (*OF_VARIABLES, "is")
_LENGTH = Name("n")


def unlisted(shape: Expr, scalars: set[str], choices: Choices, in_list: bool = False) -> Expr:
    """Brackets what only looks like a list of variables: `X \\cdot Y`, and `X^n` if X is a scalar."""
    match shape:
        case Call("^", (Name(name) as base, power)) if name in scalars:
            return replace(shape, args=(call("()", base, span=base.span), unlisted(power, scalars, choices)))
        case Call("row", (first, *rest)) if in_list and TIMES in rest and DOTS not in rest:
            is_plain = all(head(factor).name for factor in shape.args) and not is_built_in(head(first).name)
            if is_plain and not choices.rather("a dot between variables lists them"):
                shape = replace(shape, args=(call("()", first, span=first.span), *rest))
            in_list = False
        case Call("|", (first, *given)):
            rest = [unlisted(each, scalars, choices, in_list=True) for each in given]
            return replace(shape, args=(unlisted(first, scalars, choices, in_list), *rest))
        case Call("apply"):
            in_list = _takes_list(shape)
        case Call(operator):
            in_list = operator in _TAKE_LISTS or (in_list and operator in _SEPARATORS)
    return mapped(shape, lambda arg: unlisted(arg, scalars, choices, in_list))


def with_slices(shape: Expr) -> Expr:
    """`X^n`, `X_1^n`, `X_{<i}` and their like as `each`, wherever a list of variables can stand."""
    if not isinstance(shape, Call):
        return shape
    if shape.operator in _TAKE_LISTS:
        return mapped(shape, _listed)
    if _takes_list(shape) or stem(applied(shape).name) in MASS_LETTERS:
        return mapped(shape, lambda arg: _listed(arg) if arg is shape.args[1] else _in_script(arg))
    if applied(shape).name in BIG:
        return replace(shape, args=(_in_script(shape.args[0]), with_slices(shape.args[1])))
    if shape.operator == "|":
        return replace(shape, args=(with_slices(shape.args[0]), *map(_listed, shape.args[1:])))
    return mapped(shape, with_slices)


def _takes_list(shape: Expr) -> bool:
    return quantity(shape) in ("H", "I") or applied(shape).name in ("law", "support")


def _in_script(target: Expr) -> Expr:
    name, sub, sup = head(target)
    return call("_", Name(name), _listed(sub), span=target.span) if sub and not sup else target


def _listed(shape: Expr) -> Expr:
    if is_call(shape, *_SEPARATORS):
        return mapped(shape, _listed)
    if is_call(shape, "=", "in") and _slices(shape.args[0]):
        return mapped(shape, _listed)
    return call(",", *found, span=shape.span) if (found := _slices(shape)) else with_slices(shape)


def _slices(shape: Expr) -> list[Expr]:
    name, sub, sup = head(shape)
    if not name:
        return _indexed_list(shape)
    ranges: list[tuple[Expr, Expr]]
    match sub, sup:
        case None, Name() | Call("+") as high if _may_be_sequence(name) and sup != Name("c"):
            ranges = [(ONE, high)]
        case Name() | Number() | Call("+") as low, Name() | Call("+") as high:
            ranges = [(low, high)]
        case Call(":", (low, high)), None if not (is_call(low, ",") or is_call(high, ",")):
            ranges = [(low, high)]
        case Call("[]", (Call(":", (low, high)),)), None:
            ranges = [(low, high)]
        case Call("[]" | "<=", (high,)), None:
            ranges = [(ONE, high)]
        case Call("<", (bound,)), None:
            ranges = [(ONE, _moved(bound, -1))]
        case Call(">", (bound,)), None:
            ranges = [(_moved(bound, 1), _LENGTH)]
        case Call("neg" | "!=", (Name() as left_out,)), None:
            ranges = [(ONE, _moved(left_out, -1)), (_moved(left_out, 1), _LENGTH)]
        case _:
            return []
    counter = new_counter(shape)
    member = call("_", Name(name, span=shape.span), counter, span=shape.span)
    return [call("each", member, counter, low, high, span=shape.span) for low, high in ranges]


def _may_be_sequence(name: str) -> bool:
    return name != "e" and not name.startswith("cal")


def _indexed_list(shape: Expr) -> list[Expr]:
    """`(X_i)_{i=1}^n`, or `(X_s)_{s in S}`."""
    scripted, *sup = parts(shape, "^")
    match scripted, sup:
        case Call("_", (Call("()" | "{}", (term,)), Call("=", (Name() as counter, low)))), [high]:
            return [call("each", term, counter, low, high)]
        case Call("_", (Call("()" | "{}", (term,)), over)), [] if len(bound := counters(over)) == 1:
            if is_call(over, "in", ":") and not any(name.startswith("bb") for name in names(over)):
                return [call("apply", call("_", Name("listed"), over), term, span=shape.span)]
            last = over.args[-1] if is_call(over, "<=") else _LENGTH
            return [call("each", term, Name(bound[0]), ONE, last)]
    return []


def _moved(index: Expr, by: int) -> Expr:
    return simplified(call("+", index, integer(by)))


def lengths(shape: Expr) -> set[str]:
    """The letters that say how long a shape's lists and sums are."""
    sums = [each for each in map(head, calls(shape, "_", "^")) if each.name in BIG]
    ends = [
        *(end for each in calls(shape, "each") for end in each.args[2:]),
        *(each.sup for each in sums if each.sup),
    ]
    bound = {name for each in sums for name in counters(each.sub)}
    return {name for end in ends for name in names(end) if name in SIZES | COUNTERS} - bound


def unrolled(shape: Expr) -> Expr:
    """Sums, products and lists whose ends are numbers, written out term by term."""
    match applied(shape):
        case "sum" | "prod" as name, Call("=", (Name() as counter, low)), high if high and _are_whole(
            low, high
        ):
            terms = call("each", call("()", argument(shape)), counter, simplified(low), simplified(high))
            whole = written_out(call("+" if name == "sum" else "*", terms))
            return call("()", mapped(whole, unrolled), span=shape.span)
    match shape := written_out(mapped(shape, unrolled)):
        case Call("in", (members, Call("^"))) if is_call(bare(members), ","):  # x^n in X^n
            return bare(members)
    return shape


def _are_whole(*shapes: Expr) -> bool:
    return all(whole_number(shape) is not None for shape in shapes)
