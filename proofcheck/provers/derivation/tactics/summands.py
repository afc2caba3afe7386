"""A sum replaced by a simpler one that bounds it, so that a closed form or a lemma may apply."""

from collections.abc import Iterator
from functools import partial
from operator import is_

from proofcheck.core.terms import TRUE, Term, mul
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import marks, opened
from proofcheck.kernel.derivation.polynomials import as_term, atoms, divided, in_order
from proofcheck.kernel.derivation.rules import Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.gaps import cancelling, gap_of
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts
from proofcheck.provers.derivation.steps import Fact, added_up, at_most, first

MAX_REPLACEMENTS = 3  # tried on one goal; each starts a search of its own


def simpler_terms(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Over ranges only: elsewhere, comparing the two sides term by term does the same."""
    totals = [atom for atom in atoms(gap_of(scope, goal)) if atom.op == "sum" and atom.args[0].op == "range"]
    facts = [(total, fact) for total in totals for fact in _bounds(prover, scope, total)][:MAX_REPLACEMENTS]
    return first(
        cancelling(prover, scope, goal, fact, partial(is_, total), depth - 1) for total, fact in facts
    )


def _bounds(prover: Prover, scope: Scope, total: Term) -> Iterator[Fact]:
    """What is assumed of each term, and then the bounds that a factor is declared with."""
    index = scope.fresh(total.args[0], total)
    inner, term = scope.fixing(index), opened(total.args[1], index)
    for fact in prover.hypotheses(inner, term):
        if fact.claim.op == "le" and index in marks(fact.claim):
            yield added_up(index, TRUE, fact)
    for part in inner.normal(term):
        for atom, power in in_order(part) if len(part) > 1 else ():
            if power == 1 and atom.op == "name" and (home := inner.home(atom)):
                for limit in reversed(domains.limits(atom, home)):
                    claim = at_most(
                        *[mul(as_term({divided(part, [(atom, 1)]): 1}), side) for side in limit.args]
                    )
                    yield added_up(index, TRUE, prover.hoping(inner, claim))


def products_as_sums(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Where a product stands under a logarithm."""
    for part in closed_parts(as_term(gap_of(scope, goal)), "log"):
        if part.args[0].op == "prod":
            domain, body = part.args[0].args
            if equation := lemma(prover, scope, "product-as-sum", S=domain, x=body).prove():
                step = prover.prove(scope.assuming(equation.claim), goal, depth - 1)
                return step and Have(goal, (equation,), step)
    return None
