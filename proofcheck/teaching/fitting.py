"""The round number that a constant must be for a false step to hold in the samples."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import cast

from proofcheck.notation.tree import Call
from proofcheck.source import InputError
from proofcheck.teaching.edits import Edit
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import FUNCTIONS, Site, is_call
from proofcheck.teaching.slips import COMMON, number, value_of

FITTED = COMMON + 0.25  # the rarity of such a slip
MAX_CONSTANTS = 6  # fitted in one step
NEXT = 2  # of the constants that hold, nearest first: the samples may miss that the nearest is false
_ROUND = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64)
# A bound has a round constant. An equation leaves no choice, so it may have any.
BOUNDS = sorted({Fraction(n) ** sign for n in _ROUND for sign in (1, -1)})
EQUATIONS = sorted({Fraction(n, d) ** sign for n in range(1, 129) for d in (1, 2, 3, 4) for sign in (1, -1)})


def fitted(formula: Call, samples: Samples) -> Iterator[Edit]:
    """An equation is fitted as the inequality that it breaks."""
    is_equation = formula.operator == "="
    halves = [replace(formula, operator=each) for each in ("<=", ">=")] if is_equation else [formula]
    if not (broken := next(filter(samples.fails, halves), None)):
        return
    for site, old in islice(_constants(broken), MAX_CONSTANTS):
        values = EQUATIONS if is_equation else BOUNDS
        if is_call(site.above, "/"):
            values = [each for each in values if each.denominator == 1]
        for outwards in ([each for each in values if each > old], [v for v in values[::-1] if v < old]):
            with suppress(InputError):
                for value in _holding(site, outwards, samples)[: 1 if is_equation else NEXT]:
                    if value != 1 or not is_call(site.above, "*", "/"):  # to drop it is another edit
                        yield Edit(
                            "constant",
                            FITTED + (value.denominator > old.denominator),
                            replace(_with(site, value), operator=formula.operator),
                        )


def _constants(formula: Call) -> Iterator[tuple[Site, Fraction]]:
    for site in Site(formula, {}).walk():
        is_part = site.above is not None and (
            is_call(site.above, "^", *FUNCTIONS) or value_of(site.above) is not None
        )
        if site.is_quantity and not is_part and (value := value_of(site.node)):
            yield site, value


def _holding(site: Site, values: Sequence[Fraction], samples: Samples) -> Sequence[Fraction]:
    """By bisection, since a bound that holds goes on holding as its constant moves further."""

    def holds(value: Fraction) -> bool:
        return not samples.fails(_with(site, value))

    return values[bisect_left(values, True, key=holds) :] if values and holds(values[-1]) else ()


def _with(site: Site, value: Fraction) -> Call:
    return cast(Call, site.put(number(value)))
