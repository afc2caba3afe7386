"""Which kind of model gives a claim its meaning."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.elaborate import Meaning, elaborate
from proofcheck.notation.tree import Claim
from proofcheck.notation.words import has_arrays, refuse_unknown_laws
from proofcheck.source import InputError, LimitError

if TYPE_CHECKING:
    from proofcheck.core.analysis.elaborate import Meaning as Analytic


class Finite(NamedTuple):
    claim: Claim  # with any vectors written as families of reals
    meaning: Meaning


def finite_meaning(claim: Claim) -> Meaning:
    """For Hypothesis, which draws a vector entry by entry. Raises InputError if finite models will not do."""
    if isinstance(found := meaning_of(claim), Finite):
        return found.meaning
    from proofcheck.core.entries import by_entries, is_analytic

    if not is_analytic(plain := by_entries(claim)):
        with suppress(InputError):
            return elaborate(plain)
    raise InputError("Hypothesis draws no models with matrices, calculus or named laws", claim.span)


def meaning_of(claim: Claim) -> "Finite | Analytic":
    """Finite models come first, so a claim that they can read loads nothing more."""
    try:
        return Finite(claim, elaborate(claim))
    except InputError:
        from proofcheck.core.entries import by_entries, is_analytic

        refuse_unknown_laws(claim)
        if not is_analytic(claim):
            raise
    if not has_arrays(claim) and not is_analytic(plain := by_entries(claim)):
        return Finite(plain, elaborate(plain))
    from proofcheck.core.analysis import elaborate as analysis
    from proofcheck.core.analysis.scope import Unsupported

    try:
        return analysis.elaborate(claim)
    except Unsupported:
        if is_analytic(plain := by_entries(claim)):
            raise
    except LimitError as error:
        raise InputError(str(error), claim.span) from None
    return Finite(plain, elaborate(plain))
