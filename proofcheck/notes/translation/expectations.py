"""Expectations with a subscript: `E_{x ~ p}`, `E_p`, `E_{p(x)}`, `E_X` and `E_{Y|X}`."""

from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.operators import quantity, value_of
from proofcheck.notes.formulas.shapes import (
    Unreadable,
    applied,
    argument,
    call,
    calls,
    counters,
    free_names,
    head,
    is_call,
    joined,
    mapped,
    names,
    parts,
    quoted,
    substituted,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.rewriting.values import lowered
from proofcheck.notes.translation import declared, laws
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import is_meant, leaves, slots


def subscripted(t: Translator, sub: Expr, inside: Expr) -> Expr:
    variables, law = _drawn(sub)
    if law is None or not (laws.is_law(t, law) or is_meant(law)):
        if law and applied(law).name:
            raise Unreadable(f"the distribution {quoted(law.span)} is not known")
        if not variables or t.letters.is_random(joined(",", variables)) or is_meant(sub):
            return _over_variables(t, sub, inside)
        law = call("apply", Name("p"), sub)
        t.letters.distributions.add("p")
    if not variables and not is_call(law, "apply") and not selector(head(law).sub):
        variables = [*map(Name, _averaged_in(t, inside))]
    return _under_law(t, law, variables, inside)


def _drawn(sub: Expr) -> tuple[list[Expr], Expr | None]:
    """The letters that a subscript names, and their distribution if it gives one."""
    match sub:
        case Call("~", (variables, law)):
            return slots(variables)[0], law
        case Call(",", draws) if all(is_call(each, "~") for each in draws):  # x ~ p, y ~ q
            pairs = [parts(each, "~") for each in draws]
            weights = [law if is_call(law, "apply") else call("apply", law, x) for x, law in pairs]
            return [x for x, _ in pairs], call("*", *weights)
        case Call(",", (*others, Call("~", (last, law)))):  # x, y ~ p
            if any(is_call(each, "~") for each in others):
                raise Unreadable("the subscript of an expectation in it is not understood")
            return [*others, last], law
    is_law = applied(sub).name or head(sub).name.startswith(("p", "q", "P", "Q"))
    return ([], sub) if is_law else (slots(sub)[0], None)


def _averaged_in(t: Translator, inside: Expr) -> list[str]:
    """What a bare `E_p` is over: the free values in it, or else its variables."""
    free = (free_names(inside) & t.letters.values) - t.bound.keys()
    values = [name for name in dict.fromkeys(names(inside)) if name in free]
    return values or [name for name in dict.fromkeys(leaves(inside)) if name in t.letters.random]


def _under_law(t: Translator, law: Expr, variables: list[Expr], inside: Expr) -> Expr:
    letter = head(parts(law, "apply")[0]).name
    values = [Name(value_of(name)) for each in variables for name in names(each)[:1]]
    chance, point, given = laws.pointwise(t, law, values)
    if free_names(inside).isdisjoint(point):  # it is written in variables, not in their values
        is_conditional = is_call(argument(law), "|") or is_call(head(law).sub, "|")
        has_variables = not set(map(t.variable_of, point + given)).isdisjoint(names(inside))
        if letter in t.letters.laws and has_variables and not is_conditional:
            return _over_variables(t, joined(",", [Name(t.variable_of(name)) for name in point]), inside)
        for name in point + [name for name in given if name in t.bound]:
            inside = lowered(inside, Name(t.variable_of(name)))
    inside = _applied_at(t, inside, point)
    is_random = is_call(inside, "|") or t.letters.is_random(inside)
    body = call("apply", Name("bbE"), inside) if is_random else inside
    if t.annotated.declares(letter) and point:
        return _under_declared(t, Name(letter), Name(point[0]), body)
    # A condition that nothing fixes is on its variable again.
    unfixed = set(given) - t.bound.keys() - t.letters.unbound
    chance = substituted(chance, {Name(name): Name(t.variable_of(name)) for name in unfixed})
    return t.over_values(point, lambda: call("*", t.number(chance), t.number(body)))


def _applied_at(t: Translator, shape: Expr, point: list[str]) -> Expr:
    """`E_p f` is the mean of `f(x)`."""
    match shape:
        case Name(name) if name in ("f", "g") or "function" in t.letters.kinds[name]:
            return call("apply", shape, joined(",", [*map(Name, point)]), span=shape.span)
        case Name(name) if name in t.letters.distributions:
            return laws.pointwise(t, shape, [*map(Name, point)]).mass
        case Call("apply", (target, inside)):
            is_function = head(target).name in ("log", "ln", "exp")
            return call("apply", target, _applied_at(t, inside, point)) if is_function else shape
    return shape if head(shape).sub else mapped(shape, lambda part: _applied_at(t, part, point))


def _under_declared(t: Translator, law: Name, point: Name, body: Expr) -> Expr:
    key = declared.index_key(t, law) or f"support {law.name}#"
    t.table.set(key).fixed = t.table.set(key).fixed or call("support", law)
    return t.summed({point.name: key}, lambda: call("*", Index(law, (point,)), t.number(body)))


def _over_variables(t: Translator, sub: Expr, inside: Expr) -> Expr:
    """`E_X` averages over `X` and may leave the other variables in it fixed."""
    own, given = slots(sub)
    if all(isinstance(each, Name) and each.name in t.letters.random for each in own):
        others = [] if given else _not_averaged(t, own, inside)
        may_be_fixed = others and t.letters.families.isdisjoint(others)
        if may_be_fixed and not t.choices.rather("an expectation with a subscript is over everything"):
            given = [*map(Name, others)]
    elif not (is_meant(sub) or t.letters.is_random(sub) or counters(sub) == ["theta"]):
        raise Unreadable("the subscript of an expectation in it is not understood")
    body, *conditions = parts(inside, "|")
    return Call("E", (t.number(body),), tuple(t.given(call("|", body, *conditions, *given))))


def _not_averaged(t: Translator, own: list[Expr], inside: Expr) -> list[str]:
    """The variables that neither this expectation names, nor one inside it."""
    inner = [each for each in calls(inside, "apply") if quantity(each) == "E" and applied(each).sub]
    named = [*own, *(parts(sub, "|")[0] for each in inner if (sub := applied(each).sub))]
    others = t.letters.random.difference(names(call(",", *named)))
    return [
        name for name in dict.fromkeys(leaves(call(",", inside, *map(argument, inner)))) if name in others
    ]
