"""Looks for the hints that the rules for matrices need."""

from collections.abc import Iterator
from itertools import islice, permutations, product

from proofcheck.core.analysis.terms import Shape, Term, subterms
from proofcheck.kernel.analysis.matrices import Matrix, Word, words
from proofcheck.kernel.analysis.proofs import LEFT, RIGHT
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import Hint
from proofcheck.kernel.analysis.spectra import of_two_factors
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.analysis.advice import Request, pack
from proofcheck.provers.analysis.offers import MAX_CANDIDATES


def traits(request: Request, scope: Scope, *_: object) -> Iterator[Hint]:
    """Of a recursion: definite, semidefinite, or just symmetric."""
    yield from (2, 1, 0)


def columns(request: Request, scope: Scope, matrix: Matrix, shape: Shape) -> Iterator[Hint]:
    """Each word that is a column times a row."""
    for position, word in enumerate(matrix if len(matrix) > 1 else ()):
        yield from ((position, i + 1) for i, letter in enumerate(word) if letter.shape[1] == 1)


def factors(request: Request, scope: Scope, word: Word) -> Iterator[Hint]:
    """The turn and the cut that leave a trace the fewest signs."""
    cuts = product(range(len(word)), repeat=2)
    yield min(cuts, key=lambda cut: len(of_two_factors(scope, cut, word)))


def orders(request: Request, scope: Scope, a: Term) -> Iterator[Hint]:
    yield from (
        k for k, each in enumerate(scope.context.assumptions) if each.relation == "<=_psd" and not each.over
    )


def rearrangements(request: Request, scope: Scope, gap: Term) -> Iterator[Hint]:
    """The matrices, among those that it inverts, by which to multiply it."""
    inverses = [letter for word in words(scope, gap) for letter in subterms(*word) if letter.op == "inverse"]
    factors = list(dict.fromkeys(each for letter in inverses for each in (letter.args[0], letter.args[0].T)))
    left, right = (
        [(side, each) for each in factors if each.shape[0] == size]
        for side, size in zip((LEFT, RIGHT), gap.shape, strict=True)
    )
    for moves in islice(
        [*zip(left), *zip(right), *product(left, right), *permutations(left, 2)], MAX_CANDIDATES
    ):
        yield tuple((side, pack(factor)) for side, factor in moves)
    raise Rejected("the two sides have different normal forms")
