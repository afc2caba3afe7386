"""Core statements as formulas of the total logic.

That the sides are defined, and that they are finite, are formulas of their own, so the rules of a derivation
never meet an undefined or infinite value.
"""

from collections.abc import Callable

from proofcheck.core.goals import Statement
from proofcheck.core.terms import ONE, TRUE, Term, make
from proofcheck.kernel.derivation.definedness import Definedness, Need
from proofcheck.kernel.derivation.formulas import EVENTS, every, forall, implies, negation
from proofcheck.kernel.derivation.values import DOWN, NOWHERE, UP, Place
from proofcheck.kernel.grounds import Rejected


class Translation(Definedness):
    def goal(self, statement: Statement) -> Term:
        """A formula from which the statement follows."""
        return self._quantified(statement, Need.NECESSARY, implies)

    def theorem(self, statement: Statement) -> Term:
        """A formula that follows from the statement."""
        return self._quantified(statement, Need.SUFFICIENT, implies)

    def assumption(self, statement: Statement, need: Need) -> Term:
        """That the statement is defined and true."""
        return self._quantified(statement, need, every)

    def _quantified(self, statement: Statement, need: Need, join: Callable[[Term, Term], Term]) -> Term:
        sides = statement.lhs, statement.rhs

        def at(place: Place) -> Term:
            defined = every(*[self.defined(side, place, need) for side in sides])
            return join(defined, self._compared(statement.relation, *sides, place))

        is_asked = (join is implies) == (need is Need.NECESSARY)
        if any(term.random for term in (*sides, *statement.over)):
            return forall(self.space(), lambda outcome: self.across(statement.over, (outcome,), at, is_asked))
        return self.across(statement.over, NOWHERE, at, is_asked)

    def across(
        self, domains: tuple[Term, ...], place: Place, formula: Callable[[Place], Term], is_asked: bool
    ) -> Term:
        """For all values from nested domains. A formula that is given says nothing of undefined domains."""
        if not domains:
            return formula(place)
        domain = self.value(domains[0], place)
        inner = forall(
            domain, lambda value: self.across(domains[1:], (*place, value), formula, is_asked), *place
        )
        return inner if is_asked else implies(self.defined(domains[0], place, Need.SUFFICIENT), inner)

    def _compared(self, relation: str, lhs: Term, rhs: Term, place: Place) -> Term:
        if relation in (">=", ">"):
            return self._compared(relation.replace(">", "<"), rhs, lhs, place)
        left, right = self.value(lhs, place), self.value(rhs, place)
        if relation == "=" and lhs.op in EVENTS and rhs is ONE:
            return left
        rises = self.never(rhs, place, UP), self.never(lhs, place, DOWN)
        falls = self.never(lhs, place, UP), self.never(rhs, place, DOWN)
        match relation:
            case "<=":
                return implies(every(*rises), every(*falls, make("le", left, right)))
            case "<":
                return every(*falls, implies(every(*rises), make("lt", left, right)))
            case "=":
                forth = implies(every(*rises), every(*falls, make("eq", left, right)))
                return every(forth, implies(every(*falls), TRUE if falls == rises else every(*rises)))
            case "!=" if every(*rises, *falls) is TRUE:
                return negation(make("eq", left, right))
        raise Rejected(f"no rule covers `{relation}` between these sides")
