"""What a relation between consecutive members of a sequence says of sums along it."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from proofcheck.core.quantities import square
from proofcheck.core.terms import ONE, ZERO, Term, add, make, mul, neg, sub, subterms
from proofcheck.kernel.derivation.formulas import (
    marks,
    opened,
    over,
    substitute,
)
from proofcheck.kernel.derivation.polynomials import (
    Monomial,
    Rational,
    as_term,
    atoms,
    constant,
    minus,
    monomial_term,
)
from proofcheck.kernel.derivation.rules import Evident, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.gaps import gap_of, ratio, reduced
from proofcheck.provers.derivation.matching import earlier, indices_of, recurrences
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import closed_parts, is_series
from proofcheck.provers.derivation.steps import Fact, at_most, first, ready
from proofcheck.provers.derivation.tactics.induction import along, induction
from proofcheck.provers.derivation.tactics.termwise import termwise

MAX_RECURRENCES = 3  # tried on one goal
FIRST_SHARE = 0.8  # of the work that is left, for the likelier of two ways


class Recurrence(NamedTuple):
    """A fact for each value of `counter`, with a member of a sequence and the next one in it."""

    counter: Term
    fact: Fact
    member: Term  # the earlier of the two

    def at(self, term: Term, value: Term) -> Term:
        return substitute(term, {self.counter: value})


def _recurrences(prover: Prover, scope: Scope, goal: Term) -> Iterator[Recurrence]:
    for source in recurrences(scope):
        if scope.world.without_sets(marks(source)).isdisjoint(marks(goal)):
            continue
        domain = next(
            part.args[0] for part in subterms(source) if part.op == "prod" and part.args[0].op == "range"
        )
        if domain.loose:
            continue
        index = scope.fresh(domain, goal)
        for fact in prover.relations(
            scope.fixing(index), ready(Evident(source)), make("tuple", index, goal, source)
        ):
            if member := earlier(fact.claim, index):
                yield Recurrence(index, fact, member)


def _telescoped(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Add up a recurrence, so that only its ends are left, and take that from the goal."""
    found = list(islice(_recurrences(prover, scope, goal), MAX_RECURRENCES))
    return first(
        _with_squares(prover, scope, goal, each, depth - 1) or _added_up(prover, scope, goal, each, depth - 1)
        for each in found
    )


def _added_up(prover: Prover, scope: Scope, goal: Term, recurrence: Recurrence, depth: int) -> Step | None:
    index, fact, member = recurrence
    if fact.claim.op not in ("le", "eq"):
        return None
    plain, (start, last) = scope.world.declared.fixing(index), index.args[0].args
    gap, following = gap_of(plain, fact.claim), add(index, ONE)

    def is_potential(part: Monomial, weight: Rational) -> bool:
        later = plain.normal(recurrence.at(monomial_term(part, weight), following))
        return index in marks(monomial_term(part)) and all(gap.get(m) == -c for m, c in later.items())

    potential = as_term({part: weight for part, weight in gap.items() if is_potential(part, weight)})
    rest = as_term(plain.normal(add(as_term(gap), neg(potential), recurrence.at(potential, following))))
    if potential is ZERO:
        return None
    # The sum stops where it reaches the member that the goal has, if that is in range.
    reached = [sub(x, ONE) for x in indices_of(scope, member, index, goal)]
    before = make("range", sub(start, ONE), last)
    end = (
        first(
            x
            for x in reached
            if scope.is_member(x, before) and gap_of(scope, at_most(start, x)) != constant(-1)
        )
        or last
    )
    n = scope.fresh(make("range", *[as_term(scope.normal(x)) for x in (before.args[0], end)]), goal, index)
    total = make("sum", make("range", start, n), over("sum", index, rest).args[1])
    relation = make(
        fact.claim.op, recurrence.at(potential, add(n, ONE)), add(recurrence.at(potential, start), total)
    )
    claim = opened(over("prod", n, relation).args[1], n.args[0].args[1])
    summed = Fact(claim, partial(along, prover, scope, n, relation))
    present = atoms(gap_of(scope, claim))
    targets = [x for x in present if x.op == "sum"], [x for x in present if x.op == "name" and x.args]
    weight = first(
        ratio(scope, gap_of(scope, goal), gap_of(scope, claim), each.__contains__) for each in targets
    )
    return reduced(prover, scope, goal, [(weight, summed)], depth) if weight else None


def _with_squares(
    prover: Prover, scope: Scope, goal: Term, recurrence: Recurrence, depth: int
) -> Step | None:
    """For x' = x + d, the growth of a x^2 + b x gives the sums of x d and of d."""
    index, fact, member = recurrence
    gap = gap_of(scope, goal)
    totals = [
        x for x in atoms(gap) if x.op == "sum" and x.args[0].op == "range" and member.value.name in marks(x)
    ]
    later = fact.claim.args[1]
    # A sequence that is declared in pieces is read through a test of the index.
    state = first(x for x in subterms(later) if x is member or (x.op == "if" and member in x.args))
    if fact.claim.op != "eq" or not totals or not state:
        return None
    t = scope.fresh(totals[0].args[0], goal, index)
    if not (at := first(indices_of(scope, member, index, opened(totals[0].args[1], t)))):
        return None
    (start, last), old, new = t.args[0].args, recurrence.at(state, at), recurrence.at(later, at)

    def grown(before: Term, after: Term) -> Term:
        steps = make("sum", make("range", start, t), over("sum", t, sub(after, before)).args[1])
        return make("eq", steps, sub(after, substitute(before, {t: start})))

    squares, lines = (
        gap_of(scope, substitute(grown(*x), {t: last})) for x in (map(square, (old, new)), (old, new))
    )
    if not (a := ratio(scope, gap, squares, totals.__contains__)):
        return None
    b = ratio(scope, minus(gap, scope.theory.times(scope.normal(a), squares)), lines, is_series) or ZERO
    relation = grown(*[add(mul(a, square(x)), mul(b, x)) for x in (old, new)])
    growth = Fact(substitute(relation, {t: last}), partial(along, prover, scope, t, relation))
    return reduced(prover, scope, goal, [(ONE, growth)], 1)


def by_coordinates(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Under a recurrence for each coordinate of a vector, the sums over coordinates are opened first."""
    domains = [
        part.args[0]
        for source in recurrences(scope)
        for part in subterms(source)
        if part.op == "prod" and part.args[0].op == "name" and part.args[0] in subterms(goal)
    ]
    is_open = domains and not any(x.args[0] is domains[0] for x in scope.variables)
    return termwise(prover, scope, goal, depth + 1, domains[0]) if is_open else None


def along_sequence(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Induction suits a goal about one member of a sequence. For one about sums, the steps are added up."""
    if goal.op not in ("le", "lt", "eq") or not recurrences(scope):
        return None
    ways = [_telescoped] * (goal.op != "eq")
    if recurrences(scope, make("tuple", *closed_parts(goal, "name"))):
        has_sums = any(total.args[0].op == "range" for total in closed_parts(goal, "sum"))
        ways.insert(len(ways) if has_sums else 0, induction)
    shares = [*[FIRST_SHARE] * (len(ways) - 1), 1]
    return first(
        prover.attempt(share, partial(way, prover, scope, goal, depth))
        for way, share in zip(ways, shares, strict=False)
    )
