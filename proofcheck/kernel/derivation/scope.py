"""Where a step of a derivation stands: a theory, the variables that are fixed, and the facts that are noted.

A noted fact can be recalled, but changes no normal form, so that the theory's work is not done again.
"""

from functools import reduce

from proofcheck.core.goals import Context
from proofcheck.core.terms import MINUS_ONE, ZERO, Term, make
from proofcheck.kernel.derivation import domains, signs
from proofcheck.kernel.derivation.algebra import Normaliser
from proofcheck.kernel.derivation.conditions import is_false, literals
from proofcheck.kernel.derivation.formulas import EVENTS, FALSE, conjuncts, has_equation, opened, relation
from proofcheck.kernel.derivation.polynomials import Poly, constant
from proofcheck.kernel.derivation.signature import Signature
from proofcheck.kernel.derivation.signs import ANY, NONNEGATIVE, NULL, POSITIVE, Signs
from proofcheck.kernel.derivation.theory import Theory


class World(Signature):
    """A context, with its scopes: of no hypotheses, of its declarations, and of its assumptions too."""

    def __init__(self, context: Context, work_limit: float, theory: type[Theory] = Normaliser) -> None:
        super().__init__(context, work_limit)
        self.bare = Scope(self, theory(self), {}, frozenset())
        self.declared = self.bare.assuming(*self.totals).noting(*self.curves.values())
        formulas = [formula for formula in self.assumptions.values() if formula not in self.independences]
        self.scope = self.declared.assuming(*formulas).noting(*self.recursions)


class Scope:
    def __init__(
        self, world: World, theory: Theory, noted: dict[Term, None], variables: frozenset[Term]
    ) -> None:
        self.world, self.theory, self.noted, self.variables = world, theory, noted, variables
        self.work, self.hypotheses, self.knows_laws = world.work, theory.hypotheses, bool(theory.lawless)
        self._next: dict[object, Scope] = {(theory, (), frozenset()): self}

    def assuming(self, *formulas: Term) -> "Scope":
        return self._with(self.theory.assuming(*formulas))

    def lawful(self) -> "Scope":
        return self._with(self.theory.lawful())

    def noting(self, *formulas: Term) -> "Scope":
        return self._with(self.theory, tuple(conjuncts(make("and", *formulas))))

    def fixing(self, variable: Term) -> "Scope":
        return self._with(self.theory, (), frozenset({variable}))

    def _with(
        self, theory: Theory, noted: tuple[Term, ...] = (), new: frozenset[Term] = frozenset()
    ) -> "Scope":
        if (key := (theory, noted, new)) not in self._next:
            self._next[key] = Scope(
                self.world, theory, self.noted | dict.fromkeys(noted), self.variables | new
            )
        return self._next[key]

    def fresh(self, domain: Term, *terms: Term) -> Term:
        return self.theory.fresh(domain, *terms, *self.variables)

    def normal(self, term: Term) -> Poly:
        return self.theory.normal(term)

    def home(self, atom: Term) -> Term | None:
        return domains.home(self.theory, atom)

    def is_member(self, value: Term, domain: Term) -> bool:
        return domains.is_member(self.theory, value, domain)

    def is_trivial(self, formula: Term) -> bool:
        return self.normal(make("and", formula)) == constant(1)

    def holds(self, formula: Term) -> bool:
        """Whether a formula is evident from normal forms and signs. False says nothing."""
        if formula in self.hypotheses or formula in self.noted:
            self.world.used.add(formula)
            return True
        match formula:
            case _ if FALSE in self.noted:
                return True
            case Term("in", (value, Term("interval") as domain)):
                return all(map(self.holds, domains.limits(value, domain)))
            case Term("eq", (a, b)) if make("le", a, b) in self.noted and make("le", b, a) in self.noted:
                return True
            case Term("and", parts):
                return all(map(self.holds, parts))
            case Term("or", parts) if any(map(self.holds, parts)):
                return True
            case Term("prod", (Term("set", members), body)):
                return all(self.holds(opened(body, member)) for member in members)
            case Term("prod", (domain, body)):
                return self.holds(opened(body, self.fresh(domain, formula)))
            case Term("implies", (premise, conclusion)):
                inner = self.assuming(premise)
                return inner.holds(conclusion) or inner.is_absurd() or self.is_trivial(formula)
        if not (found := relation(formula)):
            return self.is_trivial(formula) or (formula is FALSE and self.is_absurd())
        gap, wanted = found[0], signs.OF_RELATION[found[1]]
        known = signs.of_poly(self.theory, self.normal(gap)) if wanted == NULL else self._signs(gap, wanted)
        if known <= wanted:
            return True
        # Rewriting by an equation may hide what was known of its left side.
        return any(map(has_equation, self.theory.own)) and self._with(self.theory.parent).holds(formula)

    def is_absurd(self) -> bool:
        """Whether one of the latest hypotheses is evidently false."""
        for formula in self.theory.own:
            if formula is FALSE or is_false(self.theory, literals(self.theory.parent, formula)):
                self.world.used.add(formula)
                return True
        return False

    def _signs(self, term: Term, wanted: Signs = frozenset()) -> Signs:
        """As it is written, since multiplying out hides a square. It stops at `wanted`."""
        found = ANY
        match term:
            case _ if make("lt", ZERO, term) in self.noted:
                return POSITIVE
            case _ if make("le", ZERO, term) in self.noted:
                found = NONNEGATIVE
            case Term("add", parts) if not any(MINUS_ONE in part.args[:1] for part in parts):
                found = reduce(signs.plus, [self._signs(part, wanted) for part in parts], NULL)
            case Term("mul" | "div", parts):
                found = reduce(signs.times, [self._signs(part, wanted) for part in parts], POSITIVE)
            case Term("pow", (base, Term("num", _, power))):
                found = signs.raised(ANY if power % 2 != 1 else self._signs(base), power)
            case Term("if", (_, *branches)):
                found = frozenset().union(*[self._signs(branch, wanted) for branch in branches])
            case Term("sum", (domain, body)) | Term("mean", (Term("each", (domain, body)),)):
                each = self._signs(opened(body, self.fresh(domain, term)), wanted)
                found = signs.plus(each, each) | NULL
            case _ if term.op in EVENTS or term.op in ("abs", "uncertainty"):
                found = NONNEGATIVE
        if len(found) < 2 or found <= wanted:
            return found
        return found & signs.of_poly(self.theory, self.normal(term))
