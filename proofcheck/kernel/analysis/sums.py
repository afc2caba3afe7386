"""The normal form of sums and products over a range of integers."""

from contextlib import suppress
from math import prod

from proofcheck.core.analysis.functions import exp, log
from proofcheck.core.analysis.terms import (
    Term,
    add,
    bind,
    dimension,
    opened,
    substitute,
    unit,
    zero,
)
from proofcheck.core.analysis.terms import constant as array
from proofcheck.kernel.analysis.matrices import (
    OF_MATRICES,
    Matrix,
    combined,
    letters,
    reversed_word,
    spelt,
    words,
)
from proofcheck.kernel.analysis.numbers import form
from proofcheck.kernel.analysis.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Undefined,
    Unknown,
    constant,
    product,
    read,
    single,
    total,
)
from proofcheck.kernel.analysis.scope import SIGNS, Scope
from proofcheck.kernel.analysis.series import antidifference, binomial, series
from proofcheck.kernel.analysis.signs import (
    ANY,
    ENDLESS,
    NEGATIVE,
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Hint,
    Signs,
    is_infinite,
)

MAX_PEELED = 3  # last terms that are taken out of a sum
MAX_WRITTEN = 40  # terms of a sum between two numbers that is written out


def ends(scope: Scope, term: Term) -> tuple[Poly, Poly]:
    low, high = scope.value(term.args[2]), scope.extended(term.args[3])
    if not (scope.is_integer(low) and (high == ENDLESS or scope.is_integer(high))):
        raise Unknown(f"an end of {low}..{high} may not be an integer")
    return low, high


def _written(term: Term, low: Poly, high: Poly) -> list[Term] | None:
    count = (high - low).rational
    if count is None or count > MAX_WRITTEN:
        return None
    return [opened(term, (low + k).term) for k in range(int(count) + 1)]


@form("prod", "greatest")
def _fold(scope: Scope, term: Term) -> Poly:
    low, high = ends(scope, term)
    if is_infinite(high):
        raise Unknown("a product or a maximum without end may not be finite")
    if term.op == "prod" and (factors := _written(term, low, high)) is not None:
        return prod(map(scope.value, factors), start=constant(1))
    if term.op == "prod" and (peeled := _peeled(scope, term, low, high)):
        return scope.value(peeled[0]) * scope.value(peeled[1])
    inside, k = scope.between(low, high, integer=True)
    body = inside.value(opened(term, k))
    if term.op == "prod" and inside.sign(body) == POSITIVE:
        return scope.surely(exp(bind("sum", k, log(body.term), low.term, high.term)))
    if term.op == "greatest":
        scope.require(high - low, NONNEGATIVE)
    return single(bind(term.op, k, body.term, low.term, high.term))


def pulled(scope: Scope, weight: Poly, is_inhabited: bool) -> Poly:
    """A factor that leaves a sum or an integral. If that may be empty, the factor may be undefined."""
    return weight if is_inhabited else scope.surely(weight.term)


@form("sum")
def _sum(scope: Scope, term: Term) -> Poly:
    low, high = ends(scope, term)
    if (parts := _written(term, low, high)) is not None:
        return scope.value(add(*parts))
    if peeled := _peeled(scope, term, low, high):
        return scope.value(add(*peeled))
    inside, k = scope.between(low, high, integer=True)
    try:
        body = inside.value(opened(term, k))
    except Undefined:
        raise
    except Unknown as error:
        return inside.apply(summed, scope, term, low, high, error)
    if is_infinite(high):
        return inside.apply(summed, scope, term, low, high, body) if body else body
    with suppress(Unknown):
        return inside.apply(summed, scope, term, low, high, body)
    is_inhabited = scope.sign(high - low) <= NONNEGATIVE
    return total(
        pulled(scope, weight, is_inhabited) * _sum_of(scope, inside, k, monomial, low, high)
        for monomial, weight in body.split(k.value)
    )


def _peeled(scope: Scope, term: Term, low: Poly, high: Poly) -> tuple[Term, Term] | None:
    """One that ends at n + 1, as one that ends at n and its last term."""
    if is_infinite(high) or not high.free or not 0 < high.terms.get(UNIT, 0) <= MAX_PEELED:
        return None
    if not scope.sign(high - low) <= NONNEGATIVE:
        return None
    return Term(term.op, (*term.args[:3], (high - 1).term), None, term.shape), opened(term, high.term)


def summed(
    inside: Scope, hint: Hint, scope: Scope, term: Term, low: Poly, high: Poly, body: Poly | Unknown
) -> Poly:
    """Only a cut does without the normal form of the summand."""
    match hint, body:
        case ("cut", point), _:
            return _cut(scope, point, term, low, high)
        case ("binomial",), Poly():
            return binomial(scope, term, low, high)
        case _, Poly() as poly if is_infinite(high):
            return series(inside, hint, scope, term, low, poly)
    raise Unknown(f"{hint} does not add up {body}")


def _cut(scope: Scope, packed: Hint, term: Term, low: Poly, high: Poly) -> Poly:
    """A sum is that before an integer of its range, the term there, and that after it."""
    point = scope.surely(scope.term(packed, may_be_random=True))
    if not scope.is_within(point.term, low.term, (point if is_infinite(high) else high).term):
        raise Unknown(f"{point} is not known to be in {low}..{high}")
    before, after = (
        Term("sum", (*term.args[:2], first.term, last.term))
        for first, last in ((low, point - 1), (point + 1, high))
    )
    with scope.careful():
        return scope.extended(before + opened(term, point.term) + after)


def _sum_of(scope: Scope, inside: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Poly:
    body = product(monomial).term
    whole = bind("sum", k, body, low.term, high.term)
    if body.op == "name" and (declaration := scope.context.declarations[body.value]).kind == "masses":
        at = {each.var: index for each, index in zip(declaration.over, body.args, strict=True)}
        own = [scope.surely(substitute(end, at)) for end in declaration.over[-1][1:]]
        if (
            body.args[-1] is k
            and not any(k.value in each.free for each in body.args[:-1])
            and own == [low, high]
        ):
            return constant(1)
    with suppress(Unknown):
        if found := _contracted(scope, k, monomial, low, high) or _sifted(scope, k, monomial, low, high):
            return scope.surely(found)
    if scope.sign(high - low + 1) <= NONNEGATIVE:
        with suppress(Unknown):
            steps = inside.apply(antidifference, body)
            return scope.surely(substitute(steps, {k: high.term + 1}) - substitute(steps, {k: low.term}))
    return single(whole)


def _contracted(scope: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Term | None:
    """Over all i, e_i adds up to the vector of ones, and e_i e_i^T to the identity."""
    if any(atom.op != "trace" or e not in (1, 2) for atom, e in monomial):
        return None
    chains = [
        letters(atom.args[0])
        for atom, e in sorted(monomial, key=lambda item: item[0].key)
        for _ in range(int(e))
    ]
    chains = [chain if k.value in chain[-1].free else reversed_word(scope, chain) for chain in chains]
    size = chains[0][-1].shape[0] if chains else 1
    if size == 1 or (low, high) != (constant(1), scope.value(dimension(size))):
        return None
    if any(
        chain[-1] is not unit(k, size) or any(k.value in each.free for each in chain[1:-1])
        for chain in chains
    ):
        return None
    rows = [spelt(chain[:-1]) for chain in chains]
    if len(chains) == 1 and chains[0][0] is unit(k, size).T:
        return Term("trace", (spelt(chains[0][1:-1], (size, size)),))
    if len(chains) > 2 or any(k.value in row.free for row in rows):
        return None
    return rows[0] * (rows[1].T if len(rows) == 2 else array("ones", (size, 1)))


def _sifted(scope: Scope, k: Term, monomial: Monomial, low: Poly, high: Poly) -> Term | None:
    """A sum over all k but one is the whole sum less that term."""
    for atom, _ in monomial:
        if atom.op == "positive" and atom.args[0].op == "abs":
            gap = read(atom.args[0].args[0])
            for side in (1, -1):
                at = (single(k) - gap * side).term
                if k.value not in at.free and scope.is_within(at, low.term, high.term):
                    rest = product(item for item in monomial if item[0] is not atom).term
                    return bind("sum", k, rest, low.term, high.term) - substitute(rest, {k: at})
    return None


def _sum_of_words(scope: Scope, term: Term) -> Matrix:
    low, high = ends(scope, term)
    if is_infinite(high):
        raise Unknown("a series of matrices has no normal form")
    if (written := _peeled(scope, term, low, high) or _written(term, low, high)) is not None:
        return words(scope, add(zero(term.shape), *written))
    inside, k = scope.between(low, high, integer=True)
    parts = []
    for word, c in words(inside, opened(term, k)).items():
        moving = [i for i, letter in enumerate(word) if k.value in letter.free]
        for monomial, weight in c.split(k.value):
            core = word[moving[0] : moving[-1] + 1] if moving else ()
            whole = bind("sum", k, product(monomial).term * spelt(core), low.term, high.term)
            weight = pulled(scope, weight, scope.sign(high - low) <= NONNEGATIVE)
            if not core:
                with scope.careful():  # if the sum is empty, the word may be undefined
                    parts.append((weight * scope.value(whole), words(scope, spelt(word, term.shape))))
                continue
            mirror = bind(
                "sum", k, product(monomial).term * spelt(reversed_word(inside, core)), low.term, high.term
            )
            is_turned = mirror.shape[1] == 1 or (whole.shape[1] != 1 and mirror.key < whole.key)
            letter = mirror.T if is_turned else whole
            parts.append((weight, {(*word[: moving[0]], letter, *word[moving[-1] + 1 :]): constant(1)}))
    return combined(parts)


OF_MATRICES["sum"] = _sum_of_words


def _sign_of_total(scope: Scope, atom: Term) -> Signs:
    low, high = scope.value(atom.args[2]), scope.extended(atom.args[3])
    inside, k = scope.under(atom)
    signs = inside.sign(inside.value(opened(atom, k)))
    if atom.op == "greatest" or signs >= POSITIVE | NEGATIVE:
        return signs if atom.op == "greatest" else ANY
    is_inhabited = scope.sign(high - low) <= (NONNEGATIVE if atom.op == "sum" else POSITIVE)
    if not is_inhabited:
        return signs | NULL
    if atom.op == "sum" and signs == NONNEGATIVE:
        with suppress(Unknown):
            return inside.apply(somewhere_positive, scope, atom)
    return signs


def somewhere_positive(inside: Scope, packed: Hint, scope: Scope, atom: Term) -> Signs:
    """If some weights have a positive total then one is positive, and the sum has its term there."""
    k, weight, there = inside.variables[-1], inside.term(packed), inside.copy()
    if scope.sign(scope.surely(bind("sum", k, weight, *atom.args[2:]))) == POSITIVE:
        there.learn(there.value(weight), strict=True)
        if there.sign(there.value(opened(atom, k))) == POSITIVE:
            return POSITIVE
    raise Unknown(f"the term of {atom} is not known to be positive where {weight} is")


SIGNS |= dict.fromkeys(("sum", "integral", "greatest"), _sign_of_total)
