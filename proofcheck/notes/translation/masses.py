"""Mass functions: `p(x, y)`, `p(x | y)`, `P_{X|Y}`, `p_i` and `Pr(...)`, whose arguments choose the law."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.formulas.operators import COUNTERS, value_of
from proofcheck.notes.formulas.shapes import (
    EVENTS,
    ONE,
    OpenList,
    Unreadable,
    applied,
    bare,
    call,
    free_names,
    head,
    is_call,
    joined,
    mapped,
    names,
    nodes,
    parts,
    substituted,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.translation import events, sets
from proofcheck.notes.translation.ledger import Binding
from proofcheck.notes.translation.uses import compares, leaves, slots

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator

_HOLE = Name("·")


class _Slot(NamedTuple):
    """A variable and its value, a variable that is its own argument, or an event with no variable."""

    variable: Expr | None
    value: Expr | None


def is_event(t: "Translator", shape: Expr) -> bool:
    inner = bare(shape)
    is_built = is_call(inner, *EVENTS, "cup", "cap", "minus", ":") or applied(inner).name in (
        "union",
        "intersection",
    )
    is_listed = is_call(inner, "each") and is_event(t, parts(inner, "each")[0])
    return (
        is_built
        or is_listed
        or head(parts(inner, "^")[0]).name in t.letters.events
        or (is_call(inner, "^") and parts(inner, "^")[1] in (Name("c"), Name("complement")))
    )


def _slots(
    t: "Translator", letter: str, sub: Expr | None, inside: Expr | None
) -> tuple[list[_Slot], list[_Slot]]:
    """The variables before the bar and after it, each with its argument."""
    if inside is not None and is_call(parts(inside, "|")[0], ";"):
        raise Unreadable("a mass function in it has a parameter")
    chosen = slots(sub) if sub else ([], [])
    arguments = slots(inside) if inside is not None else ([], [])
    listed = [each for side in arguments for each in side if is_call(each, "each")]
    if any(names(each)[0][0].islower() for each in listed):
        raise OpenList
    sides = []
    for variables, values in zip(chosen, arguments, strict=True):
        fixed = [each for each in variables if is_event(t, each) or t.ranging(each)]
        variables = [each for each in variables if each not in fixed]
        if variables and inside is None:
            values = [_default_value(each) for each in variables]
        if variables and len(variables) != len(values):
            raise Unreadable("a mass function in it has more variables than arguments, or fewer")
        named = [
            _slot(t, letter, value, variable) for variable, value in zip(variables, values, strict=False)
        ]
        sides.append(named + [_slot(t, letter, each, None) for each in [*values[len(named) :], *fixed]])
    return sides[0], sides[1]


def _default_value(variable: Expr) -> Expr:
    return Name(value_of(variable.name) if isinstance(variable, Name) else "v")


def _slot(t: "Translator", letter: str, argument: Expr, variable: Expr | None) -> _Slot:
    letters = t.letters
    if is_event(t, argument):
        return _Slot(None, argument)
    if isinstance(argument, Name) and argument.name[0].islower() and argument.name not in letters.random:
        letters.values |= set() if argument.name in t.parameters or argument == _HOLE else {argument.name}
    if letters.is_random(argument) and not t.ranging(argument):
        return _Slot(argument, None) if variable in (None, argument) else _Slot(variable, argument)
    return _Slot(variable or _variable(t, letter, argument), argument)


def _variable(t: "Translator", letter: str, value: Expr) -> Expr:
    """The variable whose value this is."""
    letters, name = t.letters, head(value).name
    if is_call(value, "each") or (head(value).sub and t.variable_of(name) in letters.families):
        raise OpenList
    own = t.variable_of(name) if name and value != _HOLE else ""
    stated = letters.law_of.get(letter)
    if stated and (
        own not in letters.random or (letter not in letters.structured and len(letters.law_of) > 1)
    ):
        return stated
    if own not in letters.random and (not own or name in COUNTERS or letter not in letters.structured):
        if len(letters.main) == 1:
            return Name(letters.main[0])
        if not own or (name in COUNTERS and letters.main):
            raise Unreadable(f"it is not clear whose mass function {letter} is")
    letters.random.add(own)
    return Name(own)


def _own_variable(t: "Translator", letter: str, shape: Expr) -> Expr:
    """A second joint distribution, such as `q` beside `p`, is that of a second set of variables."""
    tree = joined("tuple", t.variables(shape))
    if letter in t.letters.laws:
        return tree
    if not isinstance(tree, Name) or t.ledger.symbols[tree.name].kind != "random":
        raise Unreadable(f"{letter} is a second distribution of something other than plain variables")
    t.letters.random.add(name := f"{tree.name.rstrip(chr(39))}_{letter}")
    t.copies[name] = letter
    copy = t.value(Name(name, span=shape.span))
    t.ledger.unify(f"cal{tree.name}", f"cal{name}")
    return copy


def _events(t: "Translator", letter: str, found: list[_Slot]) -> list[Expr]:
    """Each slot as an event, or as its variable if it has no value."""
    trees: list[Expr] = []
    for variable, value in found:
        if variable is None and value is not None:
            if letter not in t.letters.laws:
                if not (is_call(value, "=") and head(parts(value, "=")[0]).name in t.letters.random):
                    raise Unreadable(f"{letter} is a second probability of events")
                variable, value = parts(value, "=")
            else:
                trees += events.conjuncts(t, value)
                continue
        if variable is not None and value is None:
            trees += (
                [_own_variable(t, letter, variable)]
                if letter not in t.letters.laws
                else t.variables(variable)
            )
        elif variable is not None and value is not None:
            equation = t.event(call("=", variable, value))
            trees.append(
                replace(equation, args=(_own_variable(t, letter, variable), parts(equation, "=")[1]))
                if isinstance(equation, Call)
                else equation
            )
    return trees


def _plain(t: "Translator", letter: str, sub: Expr | None) -> Expr:
    """A distribution that is nobody's law, or one of a family of them."""
    if t.helped.declares(letter):
        return t.helped.member(t, letter, parts(sub, ",") if sub else ())
    indices = parts(sub, ",") if sub else ()
    symbol = t.ledger.note(letter, "distribution", len(indices), 1)
    members = tuple(t.element(index, symbol.index(k)) for k, index in enumerate(indices))
    return Index(Name(letter), members) if members else Name(letter)


def is_plain(t: "Translator", letter: str) -> bool:
    return t.helped.declares(letter) or (letter not in t.letters.laws and letter not in t.letters.structured)


def mass(t: "Translator", target: Expr, inside: Expr | None) -> Expr:
    letter, sub, _ = head(target)
    if t.helped.is_exact and target == Name("Pr") and inside and compares(parts(inside, "|")[0]):
        outcomes = [each for event in slots(inside)[0] for each in events.conjuncts(t, event)]
        return Call("Pr", tuple(outcomes), tuple(t.given(inside)))
    if sub and not selector(sub) and inside is None:  # p_i, or p_{ij}
        inside, sub = joined(",", parts(sub, ",", "*")), None
        if is_call(inside, ",", "|") and letter not in t.letters.structured:
            raise Unreadable(f"it is not clear what {letter} with two indices is")
    if inside is None and not sub:
        inside = Name(next(iter(t.free), "x"))
        t.letters.values.add(inside.name)
    if inside and head(inside).name.removesuffix("bar") in t.subsets and not selector(sub):
        return _mass_of_set(t, target, inside)
    if is_plain(t, letter) and inside is not None:
        law = _plain(t, letter, sub)
        key = t.helped.index_key(t, law) or f"{letter}#{len(law.indices) if isinstance(law, Index) else 0}"
        if t.helped.declares(letter):
            return Index(law, tuple(t.helped.index(t, each, key) for each in parts(inside, ",")))
        return Index(law, tuple(t.element(each, key) for each in parts(inside, ",")))
    if sub and not selector(sub):
        raise Unreadable(f"the subscript of {letter} is not understood")
    first, given = _slots(t, letter, sub, inside)
    values, conditions = _events(t, letter, first), _events(t, letter, given)
    if all(
        (value is not None and not t.letters.is_random(value)) or variable is None
        for variable, value in first
    ) and (letter in t.letters.laws or all(value is not None for _, value in given)):
        return Call("Pr", tuple(values), tuple(conditions))
    if any(variable is None for variable, _ in first):
        raise Unreadable("a mass function in it has both events and variables")
    return _at_random_point(t, letter, first, given)


def _at_random_point(t: "Translator", letter: str, first: list[_Slot], given: list[_Slot]) -> Expr:
    """`p(X | Y)`: a law, read at the outcome."""

    def joint(found: list[_Slot], conditions: list[Expr]) -> Expr:
        pairs = [(variable, value or variable) for variable, value in found if variable]
        variables = [_own_variable(t, letter, variable) for variable, _ in pairs]
        point = [t.variables(value)[0] for _, value in pairs]
        for variable, value in zip(variables, point, strict=True):
            if (keys := (t.set_of(variable), t.set_of(value))) and keys[0] and keys[1]:
                t.ledger.unify(keys[0], keys[1])
        return Index(Call("law", tuple(variables), tuple(conditions)), tuple(point))

    if letter in t.letters.laws or not given:
        return joint(first, _events(t, letter, given))
    return call("/", joint(first + given, []), joint(given, []))


def _mass_of_set(t: "Translator", target: Expr, inside: Expr) -> Expr:
    """`P(A)` or `P(A^c)`, where `A` is a set of outcomes."""
    subset = Name(head(inside).name.removesuffix("bar"))
    with t.binding({"x": Binding(f"{subset.name}#0")}):
        within = sets.indicator(t, subset, Name("x"))
        term = call(
            "*",
            mass(t, target, Name("x")),
            within if inside == subset else call("+", ONE, call("neg", within)),
        )
    return call("sum", Comprehension(term, (Generator("x", t.ledger.domain(f"{subset.name}#0")),)))


def law(t: "Translator", shape: Expr) -> Expr | None:
    """A distribution as a whole, if the notation has a word for it."""
    shape = bare(shape)
    target, *inside = parts(shape, "apply")
    letter, sub, sup = head(target)
    if letter == "bernoulli" and inside:
        return call("bernoulli", t.number(inside[0]), span=shape.span)
    if letter == "uniform" and inside:
        domain = call("{}", *inside) if is_call(inside[0], ",") else inside[0]
        return call("uniform", t.ledger.domain(sets.key_of(t, domain)))
    if letter == "law" and inside:
        return Call("law", tuple(t.variables(parts(inside[0], "|")[0])), tuple(t.given(inside[0])))
    if is_call(shape, "meant"):
        return t.helped.meant(t, shape)
    if sup or not letter:
        return None
    if letter in t.letters.definitions and letter not in t.letters.random and not inside:
        return law(t, t.letters.definitions[letter])
    if letter in t.letters.random and not inside:
        return call("law", t.value(shape), span=shape.span)
    if letter not in t.letters.distributions:
        return None
    if is_plain(t, letter):
        return replace(_plain(t, letter, sub), span=shape.span)
    if not sub and not inside:
        variables = (
            [t.letters.law_of[letter]] if letter in t.letters.law_of else map(Name, t.letters.main or ["X"])
        )
        t.letters.random |= set() if t.letters.main else {"X"}
        return Call("law", tuple(_own_variable(t, letter, each) for each in variables), span=shape.span)
    first, given = _slots(t, letter, sub, inside[0] if inside else None)
    if any(variable is None for variable, _ in first):
        return None
    variables = [_own_variable(t, letter, variable) for variable, _ in first if variable]
    return Call("law", tuple(variables), tuple(_events(t, letter, given)), span=shape.span)


def outcomes_key(t: "Translator", tree: Expr) -> str | None:
    """The key of the set that a distribution of one variable is on."""
    if isinstance(tree, Call):
        return t.set_of(tree.args[0]) if tree.operator == "law" and len(tree.args) == 1 else None
    name = tree.base if isinstance(tree, Index) else tree
    symbol = t.ledger.symbols.get(name.name) if isinstance(name, Name) else None
    return symbol.index(symbol.arity) if symbol else t.helped.index_key(t, tree)


def pointwise(t: "Translator", shape: Expr, values: Sequence[Expr] = ()) -> tuple[Expr, list[str], list[str]]:
    """A distribution as its mass at a point. Also the letters of the point, and of what it is given."""
    point: dict[str, None] = {}
    given: dict[str, None] = {}
    spare = Name(
        next(name for name in ("x", "x'", "x''") if name not in t.bound and name not in t.letters.families)
    )
    where = joined(",", list(values) or [spare])

    def value(each: Expr) -> Expr:
        is_variable = isinstance(each, Name) and each.name in t.letters.random
        return _default_value(each) if is_variable else where if each == _HOLE else each

    def visit(node: Expr) -> Expr:
        target, *inside = parts(node, "apply")
        letter, sub, _ = head(target)
        if is_call(node, "table"):
            point.update(dict.fromkeys(names(where)))
            return call("()", substituted(parts(node, "table")[1], {parts(node, "table")[0]: where}))
        if isinstance(node, Name) and letter in t.letters.definitions and is_law(t, node):
            return call("()", visit(t.letters.definitions[letter]))
        if letter not in t.letters.distributions and letter != "Pr":
            return mapped(node, visit)
        if inside or selector(sub):
            arguments = slots(inside[0] if inside else sub or node)
            first, rest = (
                [value(each) for each in side if inside or not is_event(t, each)] for side in arguments
            )
            first = list(values) if not inside and len(values) == len(first) else first
        else:
            first, rest = list(parts(where, ",")), []
        point.update(dict.fromkeys(each.name for each in first if isinstance(each, Name)))
        given.update(dict.fromkeys(each.name for each in rest if isinstance(each, Name)))
        argument = call("|", joined(",", first), joined(",", rest)) if rest else joined(",", first)
        return call("apply", target, argument, span=node.span)

    result = visit(shape)
    t.letters.values |= point.keys() | given.keys()
    free = free_names(result)
    return (
        result,
        [name for name in point if name in free],
        [name for name in given if name in free - point.keys()],
    )


def is_law(t: "Translator", shape: Expr) -> bool:
    """Whether a shape is a distribution, or a mixture or product of them."""
    letters = t.letters
    for node in nodes(shape):
        name = head(node).name or applied(node).name
        if is_call(node, "table") or name in ("bernoulli", "uniform", "law") or name in letters.distributions:
            return not any(is_call(each, *EVENTS) for each in slots(parts(node, "apply")[-1])[0])
    defined = [name for name in leaves(shape) if name in letters.definitions and name not in letters.random]
    return any(_defines_law(t, name) for name in defined)


def _defines_law(t: "Translator", name: str) -> bool:
    """Whether a definition such as `M = (P + Q)/2` uses distributions whole."""
    body = t.letters.definitions[name]
    return not any(is_call(node, "apply") for node in nodes(body)) and not t.letters.distributions.isdisjoint(
        names(body)
    )
