"""Sums over a variable, over its alphabet or over a list of its values, each as a sum over its values."""

from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import MASS_LETTERS, quantity, stem, value_of, variable_of
from proofcheck.notes.formulas.shapes import (
    BIG,
    applied,
    argument,
    call,
    calls,
    counters,
    head,
    is_call,
    joined,
    mapped,
    names,
    parts,
    substituted,
)
from proofcheck.notes.rewriting.choices import Choices


def lowered(shape: Expr, variable: Name) -> Expr:
    """The shape where `variable` takes its value: `f(X)` is `f(x)`, and `H(Y | X)` is `H(Y | X = x)`."""
    value = Name(value_of(variable.name))

    def conditioned(inside: Expr) -> Expr:
        first, *given = parts(inside, "|")
        members = [each for part in given for each in parts(part, ",")]
        fixed = [call("=", each, value) if each == variable else each for each in members]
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


def over_values(shape: Expr, enumerated: set[str], sizes: list[Expr], choices: Choices) -> Expr:
    """`enumerated` holds the x of each `x_i` that lists values. How many they are is added to `sizes`."""
    name, sub, sup = applied(shape)
    if name not in BIG or not sub or not isinstance(shape, Call):
        return mapped(shape, lambda arg: over_values(arg, enumerated, sizes, choices))
    body = shape.args[1]
    for counter in map(Name, counters(sub)):
        letter = counter.name.removeprefix("cal")
        is_variable = letter[:1].isupper() and (name == "sum" or letter in ("X", "Y", "Z"))
        listed = enumerated & {head(each).name for each in calls(body, "_") if each.args[1] == counter}
        if is_variable and not is_call(sub, "subset"):
            body, sub = lowered(body, Name(letter)), substituted(sub, {counter: Name(value_of(letter))})
        elif len(listed) == 1:
            letter = listed.pop()
            value = _new_value(body, letter)
            body = substituted(body, {call("_", Name(letter), counter): value, counter: value})
            sizes += [call("size", Name(variable_of(letter)), sup)] if isinstance(sup, Name) else []
            sub, sup = substituted(parts(sub, "=")[0], {counter: value}), None
        elif not listed and _weighs(body, variable := Name(variable_of(counter.name))):
            is_meant = choices.rather(f"{variable.name} stands for {counter.name} in the sum", strained=True)
            body = lowered(body, variable) if is_meant else body
    target = call("_", Name(name), sub)
    target = call("^", target, sup) if sup else target
    return replace(shape, args=(target, over_values(body, enumerated, sizes, choices)))


def _new_value(body: Expr, letter: str) -> Name:
    """The letter, with enough primes to tell it from the values that the body has."""
    primed = {name for name in names(body) if name.rstrip("'") == letter} - {letter}
    return Name(letter + "'" * (len(primed) or _has_bare(body, Name(letter))))


def _has_bare(shape: Expr, letter: Name) -> bool:
    if sub := head(shape).sub:
        return _has_bare(sub, letter)
    return any(_has_bare(arg, letter) for arg in shape.args) if isinstance(shape, Call) else shape == letter


def _weighs(shape: Expr, variable: Name) -> bool:
    """Whether a mass function is taken at a random variable, outside any expectation."""
    if stem(applied(shape).name) in MASS_LETTERS:
        return any(variable in parts(side, ",") for side in parts(argument(shape), "|"))
    if not isinstance(shape, Call) or quantity(shape):
        return False
    return any(_weighs(arg, variable) for arg in shape.args)
