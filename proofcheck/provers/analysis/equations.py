"""Looks for the steps that make the difference of two matrices vanish."""

from contextlib import suppress
from itertools import islice, permutations, product

from proofcheck.core.analysis.goals import Goal
from proofcheck.core.analysis.terms import (
    Term,
    subterms,
)
from proofcheck.kernel.analysis.matrices import words
from proofcheck.kernel.analysis.polynomials import Unknown
from proofcheck.kernel.analysis.proofs import LEFT, RIGHT
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.provers.analysis.offers import MAX_CANDIDATES, Offer


def rearrangement(scope: Scope, gap: Term, goal: Goal) -> list[Offer]:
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
        moved = gap
        for side, factor in moves:
            moved = factor * moved if side == LEFT else moved * factor
        with scope.careful(), suppress(Unknown):
            if not words(scope, moved):
                return list(moves)
    return []
