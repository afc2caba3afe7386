"""Entropies, informations, divergences and moments, in the many ways in which they are written."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.formulas.operators import quantity, value_of
from proofcheck.notes.formulas.shapes import (
    ONE,
    TWO,
    Unreadable,
    applied,
    bare,
    call,
    counters,
    free_names,
    head,
    is_call,
    joined,
    mapped,
    names,
    nodes,
    parts,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.rewriting.sequences import lowered
from proofcheck.notes.translation import binders, masses
from proofcheck.notes.translation.ledger import Binding
from proofcheck.notes.translation.uses import leaves, slots

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator


def translated(t: "Translator", shape: Call) -> Expr:
    kind, inside = (
        quantity(shape),
        bare(shape.args[1]) if is_call(bare(shape.args[1]), "|") else shape.args[1],
    )
    first = parts(inside, "|")[0]
    match kind:
        case "H":
            return _entropy(t, first, inside)
        case "I":
            groups = parts(first, ";", ":") if is_call(first, ";", ":") else parts(first, ",")
            if len(groups) != 2 and is_call(first, ","):
                raise Unreadable("it is not clear which variables the information is between")
            if not all(
                t.letters.is_random(group)
                or t.helped.is_about(group)
                or is_call(group, ",")
                or t.helped.names
                for group in groups
            ):
                raise Unreadable("it has the information of something that is not a variable")
            tree = Call(
                "I", tuple(joined("tuple", t.variables(group)) for group in groups), tuple(t.given(inside))
            )
            return (
                call("neg", tree)
                if len(groups) == 3 and t.choices.rather("I(X;Y;Z) has the other sign")
                else tree
            )
        case "KL" | "TV":
            return _divergence(t, kind, inside)
        case "hb":
            return call("hb", t.number(inside))
        case "E" if applied(shape).sub:
            return _expectation(t, applied(shape).sub or ONE, inside)
        case "Var" | "Cov" if applied(shape).sub:
            raise Unreadable(f"the subscript of {kind} is not understood")
    is_random = t.letters.is_random(first) or t.helped.is_about(first) or t.helped.is_exact
    if not is_random and free_names(first) & t.letters.values - t.bound.keys():
        raise Unreadable("it averages over a letter that is a value elsewhere in it")
    arguments = parts(first, ",", ";") if kind == "Cov" else (first,)
    return Call(kind, tuple(map(t.number, arguments)), tuple(t.given(inside)))


def _surprisal(p: Expr) -> Expr:
    return call("*", p, call("log", p))


def _gap(p: Expr, q: Expr, power: int = 1) -> Expr:
    difference = call("+", p, call("neg", q))
    return call("abs", difference) if power == 1 else call("^", difference, TWO)


def _entropy(t: "Translator", first: Expr, inside: Expr) -> Expr:
    members = parts(bare(first), ",")
    if t.helped.is_exact and all(t.helped.declares(name) or name in t.bound for name in leaves(first)):
        tree = Call("H", tuple(t.variables(first)), tuple(t.given(inside)))
        if tree.given or any(map(t.helped.is_random, tree.args)):
            return tree
    is_member = (
        head(first).sub and head(first).name in t.letters.distributions and not selector(head(first).sub)
    )
    if is_member and head(first).name not in t.letters.applied and not t.helped.is_channel(head(first).name):
        return call("hb", t.number(first))
    if inside is first and masses.is_law(t, first) and not any(is_call(member, "each") for member in members):
        if len(members) == 2 and not any(head(member).sub for member in members):
            if not (halves := t.choices.pick("what H(P, Q) is", (None, ONE, TWO))):
                return _over_outcomes(t, members, lambda p, q: call("*", p, call("log", q)), negated=True)
            hellinger = _over_outcomes(t, members, lambda p, q: _gap(call("sqrt", p), call("sqrt", q), 2))
            return call("sqrt", call("/", hellinger, halves))
        if len(members) == 1:
            whole = masses.law(t, first)
            return call("H", whole) if whole else _over_outcomes(t, members, _surprisal, negated=True)
    if (t.letters.is_random(first) and not masses.is_law(t, first)) or t.helped.is_about(first):
        return Call("H", tuple(t.variables(first)), tuple(t.given(inside)))
    if inside is not first:
        raise Unreadable("it has the conditional entropy of something that is not a variable")
    if len(members) == 1 and not is_call(members[0], "each"):
        return call("hb", t.number(first))
    terms = [
        call("sum", binders.each(t, member, lambda each: _surprisal(t.number(each))))
        if isinstance(member, Call) and member.operator == "each"
        else _surprisal(t.number(member))
        for member in members
    ]
    return call("neg", joined("+", terms))


def _summed(t: "Translator", letters: Sequence[str], term: Callable[[], Expr]) -> Expr:
    """The sum of a term over all values of some letters."""
    keys = {name: t.alphabet_of_value(name) for name in letters}
    with t.binding({name: Binding(key) for name, key in keys.items()}):
        body = term()
    generators = tuple(Generator(name, t.ledger.domain(key)) for name, key in keys.items())
    return call("sum", Comprehension(body, generators)) if keys else body


def _over_outcomes(
    t: "Translator", laws: Sequence[Expr], term: Callable[..., Expr], negated: bool = False
) -> Expr:
    first, point, _ = masses.pointwise(t, laws[0])
    shapes = [first, *(masses.pointwise(t, law, [Name(name) for name in point])[0] for law in laws[1:])]
    if not point:
        raise Unreadable("it is not clear what its distributions are on")
    total = _summed(t, point, lambda: term(*map(t.number, shapes)))
    return call("neg", total) if negated else total


def _divergence(t: "Translator", kind: str, inside: Expr) -> Expr:
    first, *weight = parts(inside, "|")
    pair = parts(first, "||", ",", ";")
    if len(pair) != 2:
        raise Unreadable("a divergence in it does not have two arguments")
    if not any(
        masses.is_law(t, side) or t.letters.is_random(side) or t.helped.is_about(side) for side in pair
    ):
        return _scaled(t, kind, call(kind, *(call("bernoulli", t.number(side)) for side in pair)))
    _, _, given = masses.pointwise(t, pair[0]) if not t.helped.is_about(pair[0]) else (None, None, [])
    averaged = [name for name in given if name not in t.bound]
    if averaged and not weight and set(averaged) <= t.letters.unbound:
        averaged = [] if t.choices.rather("a conditional divergence is taken at one value") else averaged

    def between() -> Expr:
        laws = [masses.law(t, side) for side in pair]
        if laws[0] is None or laws[1] is None:
            if kind == "KL":
                return _over_outcomes(t, pair, lambda p, q: call("*", p, call("log", call("/", p, q))))
            return call("/", _over_outcomes(t, pair, _gap), TWO)
        keys = [masses.outcomes_key(t, law) for law in laws if law]
        if keys[0] and keys[1]:
            t.ledger.unify(keys[0], keys[1])
        return call(kind, laws[0], laws[1])

    if not averaged:
        return _scaled(t, kind, between())
    letter = next(name for name in names(weight[0] if weight else pair[0]) if name in t.letters.distributions)
    chance = call("apply", Name(letter), joined(",", [Name(name) for name in averaged]))
    return _summed(t, averaged, lambda: call("*", t.number(chance), _scaled(t, kind, between())))


def _scaled(t: "Translator", kind: str, tree: Expr) -> Expr:
    """Some authors leave the half out of total variation."""
    stated = t.letters.kinds["TV"]
    doubled = kind == "TV" and (
        "whole" in stated if stated else t.choices.rather("TV is the whole L1 distance")
    )
    return call("*", TWO, tree) if doubled else tree


def norm(t: "Translator", shape: Call) -> Expr | None:
    """`||P - Q||_1`, `||P - Q||_TV` or `||M||_F`."""
    if shape.operator != "_" or not is_call(shape.args[0], "norm", "abs"):
        return None
    inside, label = parts(shape.args[0], "norm", "abs")[0], shape.args[1]
    if label == Name("F"):
        return call("frobenius", t.helped.matrix(t, inside))
    match inside:
        case Call("+", (first, Call("neg", (second,)))) if masses.is_law(t, inside):
            if quantity(shape) == "TV":
                return _divergence(t, "TV", call(",", first, second))
            if label == ONE:
                return _over_outcomes(t, [first, second], _gap)
            if label == TWO:
                squares = _over_outcomes(t, [first, second], lambda p, q: _gap(p, q, 2))
                return call("sqrt", squares)
    raise Unreadable("it has vectors or matrices")


def _expectation(t: "Translator", sub: Expr, inside: Expr) -> Expr:
    """`E_{x ~ p}`, `E_p`, `E_{p(x)}`, `E_X` and `E_{Y|X}`."""
    variables, law = _drawn(sub)
    if law is None or not (masses.is_law(t, law) or t.helped.is_about(law)):
        if law is not None and applied(law).name:
            raise Unreadable(f"the distribution `{law.span.text[:30]}` is not known")
        if not variables or t.letters.is_random(joined(",", variables)) or t.helped.is_about(sub):
            return _partial(t, sub, inside)
        law = call("apply", Name("p"), sub)
        t.letters.distributions.add("p")
    letter = head(parts(law, "apply")[0]).name
    if not variables and not is_call(law, "apply") and not selector(head(law).sub):
        free = [
            n
            for n in dict.fromkeys(names(inside))
            if n in t.letters.values and n in free_names(inside) - t.bound.keys()
        ]
        variables = [
            Name(name) for name in free or dict.fromkeys(leaves(inside)) if free or name in t.letters.random
        ]
    values = [Name(value_of(name)) for each in variables for name in names(each)[:1]]
    chance, point, given = masses.pointwise(t, law, values)
    capitals = [
        name for name in map(t.variable_of, point + given) if name in leaves(inside) or name in names(inside)
    ]
    uses_values = not free_names(inside).isdisjoint(point)
    if (
        letter in t.letters.laws
        and capitals
        and not uses_values
        and not is_call(parts(law, "apply")[-1], "|")
    ) and not is_call(head(law).sub, "|"):
        return _partial(t, joined(",", [Name(t.variable_of(name)) for name in point]), inside)
    for name in [] if uses_values else point + [name for name in given if name in t.bound]:
        inside = lowered(inside, Name(t.variable_of(name)))
    inside = _applied_at(t, inside, point)
    if t.helped.declares(letter):
        return _under_declared(t, letter, point, inside)
    unfixed = [name for name in given if name not in t.bound and name not in t.letters.unbound]
    chance = mapped(chance, lambda part: _raised(t, part, unfixed))
    is_random = t.letters.is_random(parts(inside, "|")[0]) or is_call(inside, "|")
    body = call("apply", Name("bbE"), inside) if is_random else inside
    return _summed(t, point, lambda: call("*", t.number(chance), t.number(body)))


def _raised(t: "Translator", shape: Expr, values: list[str]) -> Expr:
    """The shape with these values, which nothing fixes, as their variables again."""
    if isinstance(shape, Name) and shape.name in values:
        return Name(t.variable_of(shape.name))
    return mapped(shape, lambda part: _raised(t, part, values))


def _drawn(sub: Expr) -> tuple[list[Expr], Expr | None]:
    """The letters that an expectation's subscript names, and their distribution if it gives one."""
    if isinstance(sub, Call) and sub.operator == "," and is_call(sub.args[-1], "~"):
        if any(is_call(each, "~") for each in sub.args[:-1]):
            draws = [parts(each, "~") for each in sub.args]
            weights = [law if is_call(law, "apply") else call("apply", law, x) for x, law in draws]
            return [x for x, _ in draws], call("*", *weights)
        last, law = parts(sub.args[-1], "~")
        return [*sub.args[:-1], last], law
    if isinstance(sub, Call) and sub.operator == "~":
        return slots(sub.args[0])[0], sub.args[1]
    is_law = (head(sub).name or applied(sub).name)[:1] in tuple("pqPQ") or applied(sub).name
    return ([], sub) if is_law else (slots(sub)[0], None)


def _applied_at(t: "Translator", shape: Expr, point: list[str]) -> Expr:
    """`E_p f` is the mean of `f(x)`."""
    if isinstance(shape, Name) and (shape.name in ("f", "g") or "function" in t.letters.kinds[shape.name]):
        return call("apply", shape, joined(",", [Name(name) for name in point]), span=shape.span)
    if isinstance(shape, Name) and shape.name in t.letters.distributions:
        return masses.pointwise(t, shape, [Name(name) for name in point])[0]
    if isinstance(shape, Call) and shape.operator == "apply":
        is_function = applied(shape).name in ("log", "ln", "exp")
        return call("apply", shape.args[0], _applied_at(t, shape.args[1], point)) if is_function else shape
    return shape if head(shape).sub else mapped(shape, lambda part: _applied_at(t, part, point))


def _under_declared(t: "Translator", letter: str, point: list[str], inside: Expr) -> Expr:
    law, name = Name(letter), point[0]
    key = t.helped.index_key(t, law) or f"support {letter}#"
    t.ledger.set(key).fixed = t.ledger.set(key).fixed or call("support", law)
    with t.binding({name: Binding(key)}):
        is_random = is_call(inside, "|") or t.letters.is_random(inside)
        body = t.number(call("apply", Name("bbE"), inside) if is_random else inside)
    return call(
        "sum",
        Comprehension(call("*", Index(law, (Name(name),)), body), (Generator(name, t.ledger.domain(key)),)),
    )


def _partial(t: "Translator", sub: Expr, inside: Expr) -> Expr:
    """`E_X` averages over `X` and may leave the other variables in it fixed."""
    own, given = slots(sub)
    inner = [applied(node).sub for node in nodes(inside) if quantity(node) == "E"]
    averaged = {name for each in (joined(",", own), *inner) if each for name in names(parts(each, "|")[0])}
    spread = [
        parts(node, "apply")[1] for node in nodes(inside) if quantity(node) == "E" and applied(node).sub
    ]
    others = [
        n
        for n in dict.fromkeys(leaves(call(",", inside, *spread)))
        if n in t.letters.random and n not in averaged
    ]
    is_plain = all(isinstance(each, Name) and each.name in t.letters.random for each in own)
    if others and is_plain and not given and not any(name in t.letters.families for name in others):
        given = (
            []
            if t.choices.rather("an expectation with a subscript is over everything")
            else [*map(Name, others)]
        )
    if (
        not is_plain
        and not t.helped.is_about(sub)
        and not t.letters.is_random(sub)
        and counters(sub) != ["theta"]
    ):
        raise Unreadable("the subscript of an expectation in it is not understood")
    body, *conditions = parts(inside, "|")
    whole = call("|", body, *conditions, *given)
    return Call("E", (t.number(body),), tuple(t.given(whole)))
