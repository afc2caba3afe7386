"""Sparse linear forms, and the one rule about the order of integers.

From `k - 1 >= 0` and `n - k >= 0`, the weights 1 and 1 show `n >= 0`: they leave the constant 1.
"""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from proofcheck.core.terms import ONE, Term
from proofcheck.kernel.grounds import Rejected

Key = TypeVar("Key", bound=Hashable)
Rational = int | Fraction
Linear = Mapping[Term, Rational]  # the coefficient of each integer unknown, and of ONE


def combined(*parts: tuple[Rational, Mapping[Key, Rational]]) -> dict[Key, Rational]:
    total: dict[Key, Rational] = {}
    for weight, form in parts:
        for key, coefficient in form.items():
            total[key] = total.get(key, 0) + weight * coefficient
    return nonzero(total)


def nonzero(form: Mapping[Key, Rational]) -> dict[Key, Rational]:
    """Key 0 is the mask of no variables, which have no entropy."""
    return {key: coefficient for key, coefficient in form.items() if coefficient and key != 0}


def check_order(
    claim: Linear, hypotheses: Mapping[Key, Linear], weights: Iterable[tuple[Key, Rational]]
) -> None:
    """A form is not negative if it is a constant, and multiples of hypotheses, none of which is."""
    total: Linear = {}
    for name, weight in weights:
        if name not in hypotheses or not isinstance(weight, Rational) or weight < 0:
            raise Rejected(f"{weight} times {name} is no multiple of any of {hypotheses}")
        total = combined((1, total), (weight, hypotheses[name]))
    rest = combined((1, claim), (-1, total))
    if rest.keys() - {ONE} or rest.get(ONE, 0) < 0:
        raise Rejected(f"the hypotheses add up to {total}, but the claim is {claim}")
