"""Mass functions: `p(x, y)`, `p(x | y)`, `P_{X|Y}`, `p_i` and `Pr(...)`, whose arguments choose the law."""

from itertools import zip_longest
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.operators import COUNTERS, value_of
from proofcheck.notes.formulas.shapes import (
    HOLE,
    ONE,
    OpenList,
    Unreadable,
    call,
    head,
    is_call,
    joined,
    minus,
    names,
    parts,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.translation import declared, events, sets
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import compares, slots


class Slot(NamedTuple):
    """A variable and its value, a variable that is its own argument, or an event with no variable."""

    variable: Expr | None
    value: Expr | None


def mass(t: Translator, target: Expr, inside: Expr | None) -> Expr:
    letter, sub, _ = head(target)
    if t.annotated.is_exact and target == Name("Pr") and inside and compares(parts(inside, "|")[0]):
        outcomes = [each for event in slots(inside)[0] for each in events.conjuncts(t, event)]
        return Call("Pr", tuple(outcomes), tuple(t.given(inside)))
    if inside is None and not selector(sub):
        inside, sub = _implied_argument(t, letter, sub), None
    if inside and head(inside).name.removesuffix("bar") in t.letters.subsets and not selector(sub):
        return _mass_of_set(t, target, inside)
    if inside and is_plain(t, letter):
        law = plain(t, letter, sub)
        key = declared.index_key(t, law) or f"{letter}#{len(law.indices) if isinstance(law, Index) else 0}"
        points = parts(inside, ",")
        if t.annotated.declares(letter):
            return Index(law, tuple(declared.index(t, point, key) for point in points))
        return Index(law, tuple(t.element(point, key) for point in points))
    if sub and not selector(sub):
        raise Unreadable(f"the subscript of {letter} is not understood")
    return _of_variables(t, letter, *paired(t, letter, sub, inside))


def _implied_argument(t: Translator, letter: str, sub: Expr | None) -> Expr:
    """The `i` of `p_i`, or any point for `p` alone."""
    if sub is None:
        t.letters.values.add(point := next(iter(t.free), "x"))
        return Name(point)
    inside = joined(",", parts(sub, ",", "*"))
    if is_call(inside, ",", "|") and letter not in t.letters.structured:
        raise Unreadable(f"it is not clear what {letter} with two indices is")
    return inside


def _mass_of_set(t: Translator, target: Expr, inside: Expr) -> Expr:
    """`P(A)` or `P(A^c)`, where `A` is a set of outcomes."""
    subset = Name(head(inside).name.removesuffix("bar"))

    def term() -> Expr:
        within = sets.indicator(t, subset, Name("x"))
        return call("*", mass(t, target, Name("x")), within if inside == subset else minus(ONE, within))

    return t.summed({"x": f"{subset.name}#0"}, term)


def is_plain(t: Translator, letter: str) -> bool:
    """Whether a distribution is nobody's law, and has no marginals."""
    return t.annotated.declares(letter) or letter not in t.letters.laws | t.letters.structured


def plain(t: Translator, letter: str, sub: Expr | None) -> Expr:
    """Such a distribution, or one of a family of them."""
    indices = parts(sub, ",") if sub else ()
    if t.annotated.declares(letter):
        return declared.member(t, letter, indices)
    symbol = t.table.note(letter, "distribution", len(indices), 1)
    members = tuple(t.element(index, symbol.index(k)) for k, index in enumerate(indices))
    return Index(Name(letter), members) if members else Name(letter)


def _of_variables(t: Translator, letter: str, first: list[Slot], given: list[Slot]) -> Expr:
    outcomes, conditions = as_events(t, letter, first), as_events(t, letter, given)
    is_at_values = all(
        not slot.variable or (slot.value and not t.letters.is_random(slot.value)) for slot in first
    )
    if is_at_values and (letter in t.letters.laws or all(slot.value for slot in given)):
        return Call("Pr", tuple(outcomes), tuple(conditions))
    if not all(slot.variable for slot in first):
        raise Unreadable("a mass function in it has both events and variables")
    if letter in t.letters.laws or not given:
        return _at_outcome(t, letter, first, conditions)
    return call("/", _at_outcome(t, letter, first + given, []), _at_outcome(t, letter, given, []))


def _at_outcome(t: Translator, letter: str, found: list[Slot], conditions: list[Expr]) -> Expr:
    """`p(X | Y)`: a law, read at the value that its variables take."""
    pairs = [(variable, value or variable) for variable, value in found if variable]
    variables = [own_variable(t, letter, variable) for variable, _ in pairs]
    point = [t.variables(value)[0] for _, value in pairs]
    for variable, value in zip(variables, point, strict=True):
        t.table.unify(t.set_of(variable), t.set_of(value))
    return Index(Call("law", tuple(variables), tuple(conditions)), tuple(point))


def paired(
    t: Translator, letter: str, sub: Expr | None, inside: Expr | None
) -> tuple[list[Slot], list[Slot]]:
    """The variables before the bar and after it, each with its argument."""
    if inside and is_call(parts(inside, "|")[0], ";"):
        raise Unreadable("a mass function in it has a parameter")
    (variables, conditions), (values, given) = (slots(each) if each else ([], []) for each in (sub, inside))
    if any(is_call(each, "each") and names(each)[0][0].islower() for each in values + given):
        raise OpenList

    def side(chosen: list[Expr], arguments: list[Expr]) -> list[Slot]:
        fixed = [each for each in chosen if events.is_event(t, each) or t.ranging(each)]  # as in `P_{X|Y=y}`
        chosen = [each for each in chosen if each not in fixed]
        arguments = arguments if inside else list(map(default_value, chosen))
        if chosen and len(chosen) != len(arguments):
            raise Unreadable("a mass function in it has more variables than arguments, or fewer")
        return [_slot(t, letter, *pair) for pair in zip_longest(arguments + fixed, chosen)]

    return side(variables, values), side(conditions, given)


def default_value(variable: Expr) -> Expr:
    return Name(value_of(variable.name) if isinstance(variable, Name) else "v")


def _slot(t: Translator, letter: str, value: Expr, variable: Expr | None) -> Slot:
    letters = t.letters
    if events.is_event(t, value):
        return Slot(None, value)
    if isinstance(value, Name) and value.name[0].islower():
        letters.values |= {value.name} - letters.random - letters.parameters
    if letters.is_random(value) and not t.ranging(value):
        return Slot(value, None) if variable in (None, value) else Slot(variable, value)
    return Slot(variable or _variable(t, letter, value), value)


def _variable(t: Translator, letter: str, value: Expr) -> Expr:
    """The variable whose value this is."""
    letters, (name, sub, _) = t.letters, head(value)
    own = t.variable_of(name) if name and value != HOLE else ""
    if is_call(value, "each") or (sub and own in letters.families):
        raise OpenList
    is_joint = letter in letters.structured
    is_one_of_several = not is_joint and len(letters.law_of) > 1
    if letter in letters.law_of and (own not in letters.random or is_one_of_several):
        return letters.law_of[letter]
    if own not in letters.random and (not own or name in COUNTERS or not is_joint):
        if len(letters.main) == 1:
            return Name(letters.main[0])
        if not own or (name in COUNTERS and letters.main):
            raise Unreadable(f"it is not clear whose mass function {letter} is")
    letters.random.add(own)
    return Name(own)


def own_variable(t: Translator, letter: str, shape: Expr) -> Expr:
    """A second joint distribution, such as `q` beside `p`, is that of a second set of variables."""
    tree = t.variable(shape)
    if letter in t.letters.laws:
        return tree
    symbol = t.table.symbol_of(tree)
    if not (isinstance(tree, Name) and symbol and symbol.kind == "random"):
        raise Unreadable(f"{letter} is a second distribution of something other than plain variables")
    name = tree.name.rstrip("'") + f"_{letter}"
    t.letters.random.add(name)
    t.copies[name] = letter
    copy = t.value(Name(name, span=shape.span))
    t.table.unify(symbol.values, f"cal{name}")
    return copy


def as_events(t: Translator, letter: str, found: list[Slot]) -> list[Expr]:
    """Each slot as an event, or as its variable if it has no value."""
    trees: list[Expr] = []
    is_law = letter in t.letters.laws
    for variable, value in found:
        if variable and value:
            trees.append(_takes(t, letter, variable, value))
        elif variable:
            trees += t.variables(variable) if is_law else [own_variable(t, letter, variable)]
        elif value and is_law:
            trees += events.conjuncts(t, value)
        elif is_call(value, "=") and head(value.args[0]).name in t.letters.random:
            trees.append(_takes(t, letter, *value.args))
        else:
            raise Unreadable(f"{letter} is a second probability of events")
    return trees


def _takes(t: Translator, letter: str, variable: Expr, value: Expr) -> Expr:
    equation = t.event(call("=", variable, value))
    return call("=", own_variable(t, letter, variable), parts(equation, "=")[1], span=equation.span)
