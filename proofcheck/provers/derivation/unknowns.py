"""Normal forms as plain polynomials: a root, a reciprocal or a test for zero is an unknown of its own."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from proofcheck.core.terms import Term, mul
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import EVENTS
from proofcheck.kernel.derivation.polynomials import (
    Monomial,
    Poly,
    Rational,
    constant,
    in_order,
    minus,
    power_term,
    quotient,
)
from proofcheck.kernel.derivation.scope import Scope

MAX_ROOT = 6  # a finer root would raise the degree of everything it occurs in too far


class Unknowns:
    """Each atom is a whole power of one unknown, its finest root, or of that root's reciprocal."""

    def __init__(self, scope: Scope, polys: list[Poly]) -> None:
        self.scope = scope
        self.powers: dict[Term, set[Rational]] = {}
        self.are_linear = True
        pending = list(reversed(polys))
        while pending:
            for monomial in pending.pop():
                self.are_linear &= len(monomial) < 2
                for atom, power in in_order(monomial):
                    self.are_linear &= power == 1 and atom.op not in ("abs", "log", "exp", "pi")
                    if atom not in self.powers and atom.op in ("add", "abs"):
                        pending.append(scope.normal(atom if atom.op == "add" else atom.args[0]))
                    self.powers.setdefault(atom, set()).add(power)
        roots = {atom: lcm(*[power.denominator for power in powers]) for atom, powers in self.powers.items()}
        self.roots = {atom: root for atom, root in roots.items() if root <= MAX_ROOT}

    def encode(self, poly: Poly) -> Poly:
        return {frozenset([self._unknown(*factor) for factor in part]): c for part, c in poly.items()}

    def _unknown(self, atom: Term, power: Rational) -> tuple[Term, int]:
        root = self.roots.get(atom, 1)
        if not power or (power * root).denominator != 1:
            return power_term(atom, power), 1
        return power_term(atom, quotient(1 if power > 0 else -1, root)), abs(int(power * root))

    def monomials(self) -> Iterator[Monomial]:
        """The unknowns, in the terms of the normal form."""
        for atom, root in self.roots.items():
            steps = {(power > 0) - (power < 0) for power in self.powers[atom]}
            steps |= {1} if root > 1 or atom.op != "add" else set()
            yield from (frozenset({(atom, quotient(step, root))}) for step in sorted(steps))

    def identities(self) -> Iterator[Poly]:
        """Polynomials in the unknowns whose normal forms are zero."""
        for atom, root in self.roots.items():
            step = Fraction(1, root)
            base: Poly = {frozenset({self._unknown(atom, step)}): 1}
            if atom.op in ("add", "num"):
                value = self.encode(self.scope.normal(atom))
                if root == 1:
                    base = value
                else:
                    yield minus({frozenset({self._unknown(atom, 1)}): 1}, value)
            elif atom.op == "abs":
                square = self.scope.normal(mul(atom.args[0], atom.args[0]))
                yield minus({frozenset({self._unknown(atom, 2)}): 1}, self.encode(square))
            elif atom.op in EVENTS:
                yield minus({frozenset({(atom, 2)}): 1}, base)
            is_unit = signs.of_atom(self.scope.theory, atom) <= signs.NONZERO
            if min(self.powers[atom]) < 0 and is_unit:
                yield minus(_times(base, self._unknown(atom, -step)), constant(1))
            elif 0 in self.powers[atom]:
                yield minus(_times(base, self._unknown(atom, 0)), base)


def _times(poly: Poly, factor: tuple[Term, int]) -> Poly:
    """By an unknown that does not occur in it."""
    return {part | {factor}: c for part, c in poly.items()}
