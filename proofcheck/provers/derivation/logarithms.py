"""The normal form splits the logarithm of a product. These put the products together again."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from proofcheck.core.terms import Term, add, make, mul, num
from proofcheck.kernel.derivation.formulas import marks
from proofcheck.kernel.derivation.polynomials import UNIT, Monomial, Poly, as_atom, as_term, in_order, plus
from proofcheck.provers.derivation.gaps import coefficients, proportional, transposed

MAX_GROUPS = 4  # in one goal
MAX_EXPONENT = 4  # of a factor under a logarithm, once the exponents are whole

Groups = list[tuple[Poly, Poly]]  # each a sum of logarithms, and what it is multiplied by


def groupings(gap: Poly) -> Iterator[Groups]:
    """Ways to write the logarithms in a gap as a few weighted logarithms of products."""
    logs = coefficients(gap, lambda atom: atom.op == "log" and bool(marks(atom)))
    logs.pop(UNIT, None)
    if not logs or not all(map(as_atom, logs)):
        return
    constants = coefficients(gap, lambda atom: atom.op == "log")
    whole = {part: weight for part, weight in constants.items() if as_atom(part)}
    found = []
    for table in (whole, logs) if logs.keys() <= whole.keys() else (logs,):
        found += [proportional(table), [(total, weight) for weight, total in proportional(transposed(table))]]
        if not plus(*table.values()):
            found += [
                [({part: 1, pivot: -1}, weight) for part, weight in table.items() if part != pivot]
                for pivot in table
                if next(iter(pivot))[0].args[0].op == "add"
            ]
    seen: list[object] = []
    for groups in sorted(found, key=len):
        shape = {frozenset(total) for total, _ in groups}
        if len(groups) <= MAX_GROUPS and shape not in seen and all(_is_modest(total) for total, _ in groups):
            seen.append(shape)
            yield groups


def _unit(logs: Poly) -> Fraction:
    return Fraction(gcd(*[c.numerator for c in logs.values()]), lcm(*[c.denominator for c in logs.values()]))


def _is_modest(logs: Poly) -> bool:
    return all(
        abs(Fraction(c)) <= MAX_EXPONENT * _unit(logs) or not marks(as_term({part: 1}))
        for part, c in logs.items()
    )


def as_logarithm(logs: Poly, root: int = 1) -> tuple[Fraction, Term]:
    """A positive c and a product u, where the sum is c log(u) and the exponents in u^root are coprime."""
    unit = _unit(logs) * root
    factors = [
        make("pow", make("abs", *atom.args), num(c / unit)) for part, c in logs.items() for atom, _ in part
    ]
    return unit, mul(*factors)


def exponent(exponentials: Monomial) -> Term:
    """The logarithm of a product."""
    logs = [
        (atom.args[0] if atom.op == "exp" else make("log", atom), power)
        for atom, power in in_order(exponentials)
    ]
    return add(*[mul(num(power), log) for log, power in logs])
