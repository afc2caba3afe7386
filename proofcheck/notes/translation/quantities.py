"""Entropies, informations, divergences and moments, in the many ways in which they are written."""

from collections.abc import Callable, Sequence

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import quantity
from proofcheck.notes.formulas.shapes import (
    LAWS,
    ONE,
    TWO,
    Unreadable,
    applied,
    bare,
    call,
    free_names,
    head,
    is_call,
    joined,
    minus,
    names,
    parts,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.translation import binders, declared, expectations, laws
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import is_meant, leaves


def translated(t: Translator, shape: Call) -> Expr:
    kind, sub, inside = quantity(shape), applied(shape).sub, shape.args[1]
    inside = bare(inside) if is_call(bare(inside), "|") else inside
    match kind:
        case "H":
            return _entropy(t, inside)
        case "I":
            return _information(t, inside)
        case "KL" | "TV":
            return _divergence(t, kind, inside)
        case "hb":
            return call("hb", t.number(inside))
        case "E" if sub:
            return expectations.subscripted(t, sub, inside)
        case _ if sub:
            raise Unreadable(f"the subscript of {kind} is not understood")
    first = parts(inside, "|")[0]
    free_values = (free_names(first) & t.letters.values) - t.bound.keys()
    if free_values and not (_varies(t, first) or t.annotated.is_exact):
        raise Unreadable("it averages over a letter that is a value elsewhere in it")
    arguments = parts(first, ",", ";") if kind == "Cov" else (first,)
    return Call(kind, tuple(map(t.number, arguments)), tuple(t.given(inside)))


def _varies(t: Translator, shape: Expr) -> bool:
    return t.letters.is_random(shape) or is_meant(shape)


def _information(t: Translator, inside: Expr) -> Expr:
    first = parts(inside, "|")[0]
    groups = parts(first, ";", ":", ",")
    if len(groups) != 2 and is_call(first, ","):
        raise Unreadable("it is not clear which variables the information is between")
    if not (t.annotated.names or all(_varies(t, group) or is_call(group, ",") for group in groups)):
        raise Unreadable("it has the information of something that is not a variable")
    tree = Call("I", tuple(map(t.variable, groups)), tuple(t.given(inside)))
    is_negated = len(groups) == 3 and t.choices.rather("I(X;Y;Z) has the other sign")
    return call("neg", tree) if is_negated else tree


def _entropy(t: Translator, inside: Expr) -> Expr:
    """Of variables, of a distribution, of one probability or of a list of them."""
    first = parts(inside, "|")[0]
    members, is_conditional = parts(bare(first), ","), inside is not first

    def of_variables() -> Call:
        return Call("H", tuple(t.variables(first)), tuple(t.given(inside)))

    if t.annotated.is_exact and all(t.annotated.declares(name) or name in t.bound for name in leaves(first)):
        tree = of_variables()
        if is_conditional or any(map(t.annotated.is_random, tree.args)):
            return tree
    if _is_one_mass(t, first):
        return call("hb", t.number(first))
    is_law, has_dots = laws.is_law(t, first), any(is_call(member, "each") for member in members)
    if is_law and not is_conditional and not has_dots:
        if len(members) == 2 and not any(head(member).sub for member in members):
            return _of_two_laws(t, members)
        if len(members) == 1:
            whole = laws.law(t, first)
            return call("H", whole) if whole else call("neg", _over_outcomes(t, members, _p_log_p))
    if (t.letters.is_random(first) and not is_law) or is_meant(first):
        return of_variables()
    if is_conditional:
        raise Unreadable("it has the conditional entropy of something that is not a variable")
    if len(members) == 1 and not has_dots:
        return call("hb", t.number(first))
    return call("neg", joined("+", [_entropy_term(t, member) for member in members]))


def _is_one_mass(t: Translator, shape: Expr) -> bool:
    """Whether `p_i` is a mass of `p`, rather than one of several distributions."""
    name, sub, _ = head(shape)
    is_member = bool(sub) and name in t.letters.distributions and not selector(sub)
    return is_member and name not in t.letters.applied and not t.annotated.is_channel(name)


def _entropy_term(t: Translator, member: Expr) -> Expr:
    if is_call(member, "each"):
        return call("sum", binders.each(t, member, lambda each: _p_log_p(t.number(each))))
    return _p_log_p(t.number(member))


def _of_two_laws(t: Translator, pair: Sequence[Expr]) -> Expr:
    """`H(P, Q)` is the cross-entropy."""
    return call("neg", _over_outcomes(t, pair, lambda p, q: call("*", p, call("log", q))))


def _p_log_p(p: Expr) -> Expr:
    return call("*", p, call("log", p))


def _gap(p: Expr, q: Expr) -> Expr:
    return call("abs", minus(p, q))


def _squared_gap(p: Expr, q: Expr) -> Expr:
    return call("^", minus(p, q), TWO)


def _over_outcomes(t: Translator, shapes: Sequence[Expr], term: Callable[..., Expr]) -> Expr:
    """The sum of a term in the masses of some distributions."""
    first, point, _ = laws.pointwise(t, shapes[0])
    others = [laws.pointwise(t, shape, [*map(Name, point)]).mass for shape in shapes[1:]]
    if not point:
        raise Unreadable("it is not clear what its distributions are on")
    return t.over_values(point, lambda: term(*map(t.number, (first, *others))))


def _divergence(t: Translator, kind: str, inside: Expr) -> Expr:
    """One between conditional laws is averaged over their condition, as in `D(p(y|x) || q(y|x))`."""
    first, *weight = parts(inside, "|")
    if len(pair := parts(first, "||", ",", ";")) != 2:
        raise Unreadable("a divergence in it does not have two arguments")
    if not any(laws.is_law(t, side) or _varies(t, side) for side in pair):
        return _scaled(t, kind, call(kind, *(call("bernoulli", t.number(side)) for side in pair)))
    is_spelled_out = is_meant(pair[0]) or applied(pair[0]).name in LAWS
    given = [] if is_spelled_out else laws.pointwise(t, pair[0]).given
    averaged = [name for name in given if name not in t.bound]
    may_be_fixed = not weight and t.letters.unbound.issuperset(averaged)
    if not averaged or (may_be_fixed and t.choices.rather("a conditional divergence is taken at one value")):
        return _between(t, kind, pair)
    letter = next((name for name in names([*weight, *pair][0]) if name in t.letters.distributions), "Pr")
    chance = call("apply", Name(letter), joined(",", [*map(Name, averaged)]))
    return t.over_values(averaged, lambda: call("*", t.number(chance), _between(t, kind, pair)))


def _between(t: Translator, kind: str, pair: Sequence[Expr]) -> Expr:
    first, second = (laws.law(t, side) for side in pair)
    if first and second:
        t.table.unify(laws.outcomes_key(t, first), laws.outcomes_key(t, second))
        return _scaled(t, kind, call(kind, first, second))
    if kind == "KL":
        return _over_outcomes(t, pair, lambda p, q: call("*", p, call("log", call("/", p, q))))
    return _scaled(t, kind, call("/", _over_outcomes(t, pair, _gap), TWO))


def _scaled(t: Translator, kind: str, tree: Expr) -> Expr:
    """Some authors leave the half out of total variation."""
    if kind != "TV":
        return tree
    stated = t.letters.kinds["TV"]
    is_whole = "whole" in stated if stated else t.choices.rather("TV is the whole L1 distance")
    return call("*", TWO, tree) if is_whole else tree


def norm(t: Translator, shape: Expr) -> Expr | None:
    """`||P - Q||_1`, `||P - Q||_TV` or `||M||_F`."""
    if not (is_call(shape, "_") and is_call(fenced := shape.args[0], "norm", "abs")):
        return None
    inside, label = fenced.args[0], shape.args[1]
    if label == Name("F"):
        return call("frobenius", declared.matrix(t, inside))
    match inside:
        case Call("+", (first, Call("neg", (second,)))) if laws.is_law(t, inside):
            if quantity(shape) == "TV":
                return _divergence(t, "TV", call(",", first, second))
            if label == ONE:
                return _over_outcomes(t, [first, second], _gap)
            if label == TWO:
                return call("sqrt", _over_outcomes(t, [first, second], _squared_gap))
    raise Unreadable("it has vectors or matrices")
