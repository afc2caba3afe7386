"""What the laws of the random variables say of a sum over the outcomes.

A draw can be averaged out under its own masses, if nothing else in the term depends on it. Variables that are
assumed to be independent can be read at outcomes of their own.
"""

from collections.abc import Iterator

from proofcheck.core.terms import BINDERS, ONE, Term, add, bind, bound, instantiate, make, mul, sub
from proofcheck.kernel.derivation import domains, signs
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    every,
    marks,
    mass,
    opened,
    order,
    over,
    substitute,
)
from proofcheck.kernel.derivation.polynomials import Monomial, Poly, as_term, monomial_term
from proofcheck.kernel.derivation.theory import Theory

ANCESTORS = 4  # how far back to follow the draws on which a draw depends


def integrated(
    theory: Theory, indices: frozenset[Term], monomial: Monomial
) -> tuple[frozenset[Term], Poly] | None:
    """Another sum with the same value, in which fewer random variables are read at one outcome."""
    for outcome in sorted(indices, key=order) if theory.lawless else ():
        if outcome.args[0] is OUTCOMES and (mass(outcome), 1) in monomial:
            body = monomial_term(monomial - {(mass(outcome), 1)})
            for law in _averaged, _separated, _listed:
                if found := law(theory, body, outcome):
                    return indices, theory.expand(mul(mass(outcome), found))
    return None


def _reads(
    theory: Theory, term: Term, outcome: Term, whole: frozenset[Term] = frozenset(), beside: Term = ONE
) -> list[Term]:
    """The random variables that a term reads at an outcome, or terms that are to be taken `whole`.

    An index that is bound inside the term becomes a new variable, which is not in `beside` either. Any other
    use of the outcome is listed too.
    """
    found, seen, pending = [], set(), [term]
    while pending:
        part = pending.pop()
        if part in seen or outcome not in marks(part):
            continue
        seen.add(part)
        if part in whole or part.op == "free":
            found.append(part)
        elif part.op == "name" and theory.signature.is_random(part) and part.args[-1] is outcome:
            found.append(part)
            pending += part.args[:-1]
        elif part.op in BINDERS:
            pending += [part.args[0], opened(part.args[1], theory.fresh(part.args[0], term, part, beside))]
        else:
            pending += part.args
    return sorted(found, key=order)


def _is_at_hand(read: Term, body: Term) -> bool:
    """Whether a read is one variable, not a family that is bound inside the body."""
    return marks(read) <= marks(body)


def _clash(first: Term, second: Term) -> Term:
    """That two reads of one family are of the same member."""
    return every(*[make("eq", *pair) for pair in zip(first.args[:-1], second.args[:-1], strict=True)])


def _unless(clashes: list[Term], body: Term, simpler: Term) -> Term:
    """Where two members are the same, the normal form makes one of them, which is progress too."""
    return make("if", make("or", *clashes), body, simpler) if clashes else simpler


# Draws


def _averaged(theory: Theory, body: Term, outcome: Term) -> Term | None:
    reads = _reads(theory, body, outcome)
    if any(read.op != "name" for read in reads):
        return None
    for draw in reads:
        law = theory.signature.families[draw.value.name].law
        if law and _is_at_hand(draw, body) and domains.home(theory, draw):
            domain, masses = instantiate(law, *draw.args).args
            others = [
                read for read in reads if read is not draw and not _ignores(theory, read, draw, ANCESTORS)
            ]
            if outcome not in marks(domain) and all(_is_sibling(theory, read, draw, body) for read in others):
                value = theory.fresh(domain, body, masses)
                average = over("sum", value, mul(opened(masses, value), substitute(body, {draw: value})))
                return _unless([_clash(read, draw) for read in others], body, average)
    return None


def _is_sibling(theory: Theory, read: Term, draw: Term, body: Term) -> bool:
    """Whether `read` is another member of the draw's family, and ignores it unless they are the same."""
    return (
        read.value == draw.value
        and _is_at_hand(read, body)
        and all(a is b or a.op == b.op == "free" for a, b in zip(read.args, draw.args, strict=True))
        and _parents_ignore(theory, read, draw, ANCESTORS)
    )


def _ignores(theory: Theory, read: Term, draw: Term, depth: int) -> bool:
    """Whether a random variable is neither the draw nor one of its descendants."""
    if read.op != "name":
        return False
    if _is_earlier(theory, read, draw):
        return True
    distinct = read.value != draw.value or not theory.expand(_clash(read, draw))
    return distinct and _parents_ignore(theory, read, draw, depth)


def _parents_ignore(theory: Theory, read: Term, draw: Term, depth: int) -> bool:
    law = theory.signature.families[read.value.name].law
    if not (law and depth):
        return False
    parents = _reads(theory, instantiate(law, *read.args), read.args[-1], beside=draw)
    return all(_ignores(theory, parent, draw, depth - 1) for parent in parents)


def _is_earlier(theory: Theory, read: Term, draw: Term) -> bool:
    ours, theirs = (theory.signature.families[term.value.name] for term in (read, draw))
    for loop, (own, other) in enumerate(zip(ours.place, theirs.place, strict=False)):
        if own != other or loop == len(ours.rounds):
            return own < other
        lead = theory.expand(sub(draw.args[theirs.rounds[loop]], read.args[ours.rounds[loop]]))
        known = signs.of_poly(theory, lead)
        counts_up = ours.indices[ours.rounds[loop]].op == "range"
        if not known <= (signs.NONNEGATIVE if counts_up else signs.NULL):
            return False
        if known == signs.POSITIVE:
            return True
    return False


def _listed(theory: Theory, body: Term, outcome: Term) -> Term | None:
    """A variable with a few listed values occurs only as the indicators of all of them but the last."""
    for read in _reads(theory, body, outcome):
        if (
            read.op == "name"
            and read.value.name in theory.signature.listed
            and (home := domains.home(theory, read))
        ):
            events = [make("eq", read, value) for value in home.args[:-1]]
            pinned = {as_term(theory.expand(event)) for event in events}.intersection((body, *body.args))
            if _is_at_hand(read, body) and not pinned:
                cases = zip((*events, sub(ONE, add(*events))), home.args, strict=True)
                return add(*[mul(event, substitute(body, {read: value})) for event, value in cases])
    return None


# Independence


def leaves_of(theory: Theory, variable: Term) -> frozenset[Term]:
    """The terms that a random variable is a tuple of."""
    if variable.op == "tuple":
        return frozenset().union(*[leaves_of(theory, part) for part in variable.args])
    return frozenset({variable, as_term(theory.declared.expand(variable))})


def _index_in(theory: Theory, family: Term, read: Term, outcome: Term) -> Term | None:
    """The index at which `read` is a member of an `each`. In a random range, its position is unknown."""
    if family.op != "each" or outcome in marks(family.args[0]):
        return None
    index = theory.index_in(family, read)
    return index if index and outcome not in marks(index) else None


def _is_part(theory: Theory, read: Term, leaves: frozenset[Term], outcome: Term) -> bool:
    return read in leaves or any(_index_in(theory, leaf, read, outcome) for leaf in leaves)


def _splits(
    theory: Theory, members: Term, reads: list[Term], outcome: Term
) -> Iterator[tuple[list[Term], list[Term]]]:
    """If all reads are parts of members: those of one member, and the events that others are of it too."""
    if members.op == "tuple":
        groups = [leaves_of(theory, member) for member in members.args]
        parts = [[read for read in reads if _is_part(theory, read, group, outcome)] for group in groups]
        if set(reads) == set().union(*parts):
            yield from ((part, []) for part in parts)
        return
    indices = {read: index for read in reads if (index := _index_in(theory, members, read, outcome))}
    if 0 < len(indices) == len(reads):
        first, *others = dict.fromkeys(indices.values())
        clashes = [make("eq", first, other) for other in others]
        if all(_is_of_variables(clash) or not theory.expand(clash) for clash in clashes):
            yield [read for read in reads if indices[read] is first], clashes


def _is_of_variables(clash: Term) -> bool:
    return all(side.op == "free" for side in clash.args)


def _separated(theory: Theory, body: Term, outcome: Term) -> Term | None:
    for source, statement in theory.signature.independences.items():
        members, given = opened(statement, outcome).args
        whole = leaves_of(theory, given) | (
            leaves_of(theory, members) if members.op == "tuple" else frozenset()
        )
        every_read = _reads(theory, body, outcome, whole)
        reads = [read for read in every_read if not _is_part(theory, read, leaves_of(theory, given), outcome)]
        for part, clashes in _splits(theory, members, reads, outcome):
            if 0 < len(part) < len(reads) and all(_is_at_hand(read, body) for read in every_read):
                theory.signature.used.add(source)
                moves = {read: read in part for read in every_read}
                return _unless(clashes, body, _resampled(body, moves, given, outcome))
    return None


def _resampled(body: Term, moves: dict[Term, bool], given: Term, outcome: Term) -> Term:
    """The mean of the body when some of its reads move to another outcome, at which `given` is the same."""

    def moved(other: Term) -> Term:
        places = {
            read: substitute(read, {outcome: other if does else outcome}) for read, does in moves.items()
        }
        return substitute(body, places)

    alike = make("filter", OUTCOMES, make("eq", substitute(given, {outcome: bound(0)}), given))
    return make("mean", bind("each", alike, moved))
