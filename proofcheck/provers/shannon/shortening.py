"""Joins the small steps that a linear program finds into the larger ones that a person would write."""

from proofcheck.kernel.shannon import Adder, Information, Lemma, Part, Sum
from proofcheck.kernel.shannon.forms import Form
from proofcheck.kernel.shannon.linear import Rational, combined
from proofcheck.provers.shannon.masks import recognised


def shortened(parts: Sum, adder: Adder) -> Sum:
    """By the chain rule, I(a; b | c) + I(a; d | b, c) = I(a; b, d | c), for terms of equal weight."""
    weights: dict[Information, Rational] = {}
    for weight, part in parts:
        if isinstance(part, Information):
            weights[part] = weights.get(part, 0) + weight
    while join := _joinable(weights):
        first, second, joined = join
        weight = weights.pop(first)
        del weights[second]
        weights[joined] = weights.get(joined, 0) + weight
    others = [
        _narrowed(weight, part, weights, adder) for weight, part in parts if not isinstance(part, Information)
    ]
    return (*zip(weights.values(), weights, strict=True), *others)


def _narrowed(
    weight: Rational, part: Part, informations: dict[Information, Rational], adder: Adder
) -> tuple[Rational, Part]:
    """Where only a part of a vanishing information is needed, take the rest out of `informations`."""
    form = combined((weight, adder.part(part)[0]))
    for information, amount in informations.items() if _is_negative_information(form) else ():
        if _is_negative_information(combined((1, form), (amount, adder.part(information)[0]))):
            del informations[information]
            return _narrowed(1, Lemma(((weight, part), (amount, information))), informations, adder)
    return weight, part


def _is_negative_information(form: Form) -> bool:
    found = recognised(form)
    return bool(found and found.weight < 0 and len(found.groups) == 2)


def _joinable(weights: dict[Information, Rational]) -> tuple[Information, Information, Information] | None:
    sides = [(a, b, each) for each in weights for a, b in {each[:2], each[1::-1]}]
    following = {(a, each.given, weights[each]): (b, each) for a, b, each in sides}
    for a, b, first in sides:
        given, weight = first.given, weights[first]
        if found := following.get((a, given | b, weight)):
            d, second = found
            # With H(a | b, c) as its last term, the chain is all of H(a | c).
            return first, second, Information(a, a if d == a else b | d, given)
    # H(a | c) + H(d | a, c) = H(a, d | c).
    entropies = {(each.given, weights[each]): each for each in weights if each.a == each.b}
    for first in entropies.values():
        if later := entropies.get((first.given | first.a, weights[first])):
            return first, later, Information(first.a | later.a, first.a | later.a, first.given)
    return None
