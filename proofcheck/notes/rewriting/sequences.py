"""Shorthands for sequences and for sums over values, rewritten in one way each."""

from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.linear import simplified, whole_number
from proofcheck.notes.formulas.operators import (
    COUNTERS,
    MASS_LETTERS,
    is_built_in,
    quantity,
    stem,
    value_of,
    variable_of,
)
from proofcheck.notes.formulas.shapes import (
    BIG,
    DOTS,
    ONE,
    SIZES,
    TIMES,
    applied,
    bare,
    call,
    counters,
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
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.rewriting.ellipses import written_out

_SEPARATORS = ("|", "||", ";", ":", ",", "()", "*")
_TAKE_LISTS = ("independent", "same law", "pairwise independent", "uncorrelated", "->", "function of", "is")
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
    if isinstance(shape, Call) and shape.operator in ("=", "in") and _slices(shape.args[0]):
        return mapped(shape, _listed)
    return call(",", *found, span=shape.span) if (found := _slices(shape)) else with_slices(shape)


def _slices(shape: Expr) -> list[Expr]:
    name, sub, sup = head(shape)
    if not name:
        return _indexed_list(shape)
    ranges: list[tuple[Expr, Expr]]
    match sub, sup:
        case None, Name() | Call("+") as high if name != "e" and sup != Name("c") and name[:3] != "cal":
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
    counter = Name(next(each for each in ("i", "j", "k", "l", "i'") if each not in names(shape)))
    member = call("_", Name(name, span=shape.span), counter, span=shape.span)
    return [call("each", member, counter, low, high, span=shape.span) for low, high in ranges]


def _indexed_list(shape: Expr) -> list[Expr]:
    """`(X_i)_{i=1}^n`, or `(X_s)_{s in S}`."""
    scripted, *sup = parts(shape, "^")
    match scripted, sup:
        case Call("_", (Call("()" | "{}", (term,)), Call("=", (Name() as counter, low)))), [high]:
            return [call("each", term, counter, low, high)]
        case Call("_", (Call("()" | "{}", (term,)), over)), [] if len(bound := counters(over)) == 1:
            if is_call(over, "in", ":") and not any(name.startswith("bb") for name in names(over)):
                return [call("apply", call("_", Name("listed"), over), term, span=shape.span)]
            return [
                call(
                    "each",
                    term,
                    Name(bound[0]),
                    ONE,
                    parts(over, "<=")[-1] if is_call(over, "<=") else _LENGTH,
                )
            ]
    return []


def _moved(index: Expr, by: int) -> Expr:
    return simplified(call("+", index, integer(by)))


def lowered(shape: Expr, variable: Name) -> Expr:
    """The shape where `variable` takes its value: `f(X)` is `f(x)`, and `H(Y | X)` is `H(Y | X = x)`."""
    value = Name(value_of(variable.name))

    def conditioned(inside: Expr) -> Expr:
        first, *given = parts(inside, "|")
        fixed = [
            call("=", each, value) if each == variable else each
            for part in given
            for each in parts(part, ",")
        ]
        return call("|", first, joined(",", fixed)) if given else inside

    match shape:
        case Name() if shape == variable:
            return replace(value, span=shape.span)
        case Call("apply", (target, inside)) if quantity(shape) in ("H", "I", "E", "Var", "Cov"):
            return replace(shape, args=(target, conditioned(inside)))
        case Call("_", (Name(name) as letter, sub)) if stem(name) in MASS_LETTERS:
            return replace(shape, args=(letter, conditioned(sub)))
        case Call("=", (left, _)) if left == variable:
            return shape
    return mapped(shape, lambda arg: lowered(arg, variable))


def over_values(shape: Expr, is_enumerated: set[str], sizes: list[Expr], choices: Choices) -> Expr:
    """Sums over `X`, over its alphabet or over the `i` of `x_i`, as sums over `x`. Adds facts to `sizes`."""
    name, sub, sup = applied(shape)
    if name not in BIG or not sub or not isinstance(shape, Call):
        return mapped(shape, lambda arg: over_values(arg, is_enumerated, sizes, choices))
    body = shape.args[1]
    for counter in counters(sub):
        letter = counter.removeprefix("cal")
        listing = [n for n in nodes(body) if head(n).sub == Name(counter) and head(n).name in is_enumerated]
        if letter[:1].isupper() and (name == "sum" or letter in tuple("XYZ")) and not is_call(sub, "subset"):
            body, sub = lowered(body, Name(letter)), substituted(sub, {Name(counter): Name(value_of(letter))})
        elif not listing and _weighs(body, variable := Name(variable_of(counter))):
            if choices.rather(f"{variable.name} stands for {counter} in the sum", strained=True):
                body = lowered(body, variable)
        elif listing and len({head(node).name for node in listing}) == 1:
            letter = head(listing[0]).name
            value = Name(
                letter + "'" * sum(each.rstrip("'") == letter for each in set(names(body)) - {letter})
            )
            value = Name(value.name + "'") if value in _unindexed(body, letter) else value
            body = substituted(body, {call("_", Name(letter), Name(counter)): value, Name(counter): value})
            sizes += [call("size", Name(variable_of(letter)), sup)] if isinstance(sup, Name) else []
            sub, sup = substituted(parts(sub, "=")[0], {Name(counter): value}), None
    target = call("_", Name(name), sub)
    target = call("^", target, sup) if sup else target
    return replace(shape, args=(target, over_values(body, is_enumerated, sizes, choices)))


def _weighs(shape: Expr, variable: Name) -> bool:
    """Whether a mass function is taken at a random variable, outside any expectation."""
    if stem(applied(shape).name) in MASS_LETTERS:
        return variable in (
            each for side in parts(parts(shape, "apply")[1], "|") for each in parts(side, ",")
        )
    return (
        isinstance(shape, Call) and not quantity(shape) and any(_weighs(arg, variable) for arg in shape.args)
    )


def _unindexed(shape: Expr, letter: str) -> list[Expr]:
    """The uses of a letter that have no subscript."""
    if head(shape).sub:
        return _unindexed(head(shape).sub or shape, letter)
    inside = shape.args if isinstance(shape, Call) else ()
    return (
        [shape] if shape == Name(letter) else [found for arg in inside for found in _unindexed(arg, letter)]
    )


def lengths(shape: Expr) -> set[str]:
    """The letters that say how long a shape's lists and sums are."""
    ends = [end for node in nodes(shape) if is_call(node, "each") for end in parts(node, "each")[2:]]
    ends += [end for node in nodes(shape) if head(node).name in BIG and (end := head(node).sup)]
    bound = {name for node in nodes(shape) if head(node).name in BIG for name in counters(head(node).sub)}
    return {name for end in ends for name in names(end) if name in SIZES | COUNTERS} - bound


def unrolled(shape: Expr) -> Expr:
    """Sums, products and lists whose ends are numbers, written out term by term."""
    name, sub, sup = applied(shape)
    if (
        name in ("sum", "prod")
        and isinstance(shape, Call)
        and isinstance(sub, Call)
        and sub.operator == "="
        and sup
    ):
        counter, low = sub.args
        if isinstance(counter, Name) and whole_number(low) is not None and whole_number(sup) is not None:
            terms = call("each", call("()", shape.args[1]), counter, simplified(low), simplified(sup))
            whole = written_out(call("+" if name == "sum" else "*", terms))
            return call("()", mapped(whole, unrolled), span=shape.span)
    shape = written_out(mapped(shape, unrolled))
    if isinstance(shape, Call) and shape.operator == "in" and is_call(shape.args[1], "^"):
        return bare(shape.args[0]) if is_call(bare(shape.args[0]), ",") else shape  # x^n in X^n
    return shape
