"""A relation between normal forms as a goal about real numbers, for the checkers of finite claims.

What those do not know becomes an arbitrary real, with the sign that is known of it.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, cast

from proofcheck.core import goals, terms
from proofcheck.core.analysis.terms import Term
from proofcheck.kernel.analysis.polynomials import Monomial, Poly, in_order, read, single, total
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE

_RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", NEGATIVE: "<", NONPOSITIVE: "<="}


class Translation:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.unknowns: dict[Term, terms.Term] = {}

    def sides(self, lhs: Poly, rhs: Poly) -> tuple[terms.Term, terms.Term]:
        shared = Poly({m: c for m, c in lhs.terms.items() if rhs.terms.get(m) == c})
        return self.poly(lhs - shared), self.poly(rhs - shared)

    def poly(self, poly: Poly) -> terms.Term:
        parts = ((self._monomial(monomial), Fraction(c)) for monomial, c in poly.ordered)
        return terms.add(*[terms.mul(*[terms.num(c)] * (c != 1), *factors) for factors, c in parts])

    def _monomial(self, monomial: Monomial) -> list[terms.Term]:
        exponent = total(read(atom.args[0]) * e for atom, e in monomial if atom.op == "exp")
        factors = [terms.make("exp", self.poly(exponent))] if exponent else []
        for atom, e in in_order(monomial):
            if atom.op != "exp":
                power = (
                    self._atom(atom)
                    if abs(e) == 1
                    else terms.make("pow", self._atom(atom), terms.num(abs(e)))
                )
                factors.append(power if e > 0 else terms.div(terms.ONE, power))
        return factors

    def _atom(self, atom: Term) -> terms.Term:
        if atom.op in ("pi", "group"):
            return self.poly(read(atom.args[0])) if atom.args else terms.make("pi")
        if atom.op == "abs" or (atom.op == "log" and self.scope.sign(read(atom.args[0])) == POSITIVE):
            return terms.make(atom.op, self.poly(read(atom.args[0])))
        return self.unknowns.setdefault(atom, terms.Term("name", (), terms.Symbol(f"u{len(self.unknowns)}")))


def abstracted(scope: Scope, lhs: Poly, rhs: Poly, relation: str, facts: Iterable[int]) -> goals.Goal:
    """With these of the scope's facts as its assumptions."""
    translation = Translation(scope)
    statement = goals.Statement(cast(goals.Relation, relation), *translation.sides(lhs, rhs))
    assumptions = []
    for poly, strict in [scope.facts[number] for number in facts]:
        high = Poly({monomial: c for monomial, c in poly.terms.items() if c > 0})
        assumptions.append(
            goals.Statement(">" if strict else ">=", translation.poly(high), translation.poly(high - poly))
        )
    declarations = {}
    for position, (atom, name) in enumerate(translation.unknowns.items()):
        kind: Literal["integer", "value"] = "integer" if scope.is_integer(single(atom)) else "value"
        declarations[name.value.name] = goals.Declaration(
            name.value.name, kind, (), terms.REALS, place=(position,)
        )
        if atom.op not in ("name", "var") and (sign := _RELATIONS.get(scope.sign(single(atom)))):
            assumptions.append(goals.Statement(cast(goals.Relation, sign), name, terms.ZERO))
    return goals.Goal(goals.Context(declarations, tuple(assumptions)), statement)
