"""What `distribution M[x] = ... for x in S` must be shown to be, before any step may rely on it."""

from collections.abc import Iterator
from dataclasses import replace

from proofcheck.core.goals import Context, Goal, Statement, opened, terms_of
from proofcheck.core.terms import ONE, ZERO, Term, abstract, add, div, fresh, instantiate, mul, subterms
from proofcheck.notation.tree import Define


def obligations(context: Context) -> Iterator[Goal]:
    """That the masses are never negative and add up to 1, from the other premises and the earlier masses.

    A draw takes its law for a distribution, so one that needs these masses may here have any law.
    """
    facts = [each for each in context.assumptions if isinstance(each.origin, Define)]
    for position, fact in enumerate(facts):
        unchecked = facts[position:]
        masses = set(map(subject, unchecked))
        declarations = {
            name: replace(each, kind="random", body=None)
            if each.kind == "draw" and masses & context.needs(terms_of(each))
            else each
            for name, each in context.declarations.items()
        }
        known = tuple(each for each in context.assumptions if not any(each is other for other in unchecked))
        yield Goal(Context(declarations, known), _with_divisor(fact, context))


def _with_divisor(fact: Statement, context: Context) -> Statement:
    """Normalised masses need a divisor that is not 0. The provers see that only outside the sum."""
    declaration, over = context.declarations[subject(fact)], opened(fact.over)
    outcomes = [fresh() for _ in declaration.indices[len(over) :]]
    match instantiate(declaration.body or ONE, *dict(over), *outcomes):
        case Term("div", (_, below)) if (
            outcomes and below.op != "num" and set(outcomes).isdisjoint(subterms(below))
        ):
            return replace(fact, rhs=add(fact.rhs, mul(ZERO, div(ONE, abstract(below, *dict(over))))))
    return fact


def subject(fact: Statement) -> str:
    """The name whose masses an obligation is about."""
    mass = fact.lhs
    while mass.op == "sum":
        mass = mass.args[1]
    return str(mass.value.name)
