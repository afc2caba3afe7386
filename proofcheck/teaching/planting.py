"""Puts one slip into a correct derivation, so that nothing but the mathematics betrays it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import NamedTuple

from proofcheck.checker import check_claim
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.disguise import is_plausible, looks_natural
from proofcheck.teaching.edits import Edit, applied, edits
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import difference, substituted
from proofcheck.teaching.slips import RARE

TRIES = 60  # edits screened for one step; a chain in which none of them fits has few that would
CONFIRMATIONS = 6  # full checks for one derivation, each of which may take seconds


class Planted(NamedTuple):
    claim: Claim
    result: ClaimResult
    kind: str


def plant(claim: Claim, samples: Samples, options: Options, rng: Random) -> Planted | None:
    """The claim with a slip in it. The checker has refuted the steps that it breaks, and no others fail."""
    for kind, wrong in islice(_proposals(claim, samples, rng), CONFIRMATIONS):
        result = check_claim(wrong, options)
        believed = [bool(samples.failures(step.formula)) for step in wrong.steps]
        refuted = [step.verdict == Verdict.REFUTED for step in result.steps]
        if refuted == believed and all(step.verdict != Verdict.SKIPPED for step in result.steps):
            return Planted(wrong, result, kind)
    return None


def _proposals(claim: Claim, samples: Samples, rng: Random) -> Iterator[tuple[str, Claim]]:
    """The step is drawn first, so that its place in the chain is no clue."""
    for index in rng.sample(range(len(claim.steps)), len(claim.steps)):
        left = claim.steps[index].formula.args[0]
        proposed = [edit for edit in edits(claim, index) if index == 0 or edit.formula.args[0] == left]
        slipped = (
            (edit.kind, wrong)
            for edit in _shuffled(proposed, rng)
            for wrong in dict.fromkeys((_carried(claim, index, edit), applied(claim, index, edit.formula)))
            if looks_natural(claim, wrong)
        )
        two_steps = []
        for kind, wrong in islice(slipped, TRIES):
            broken = _broken(wrong, samples)
            if broken == [index]:
                yield kind, wrong
            elif broken == [index, index + 1]:
                two_steps.append((kind, wrong))
        yield from two_steps[:1]


def _shuffled(candidates: list[Edit], rng: Random) -> list[Edit]:
    """Each kind of slip is as likely to come first, however many edits it has. Rare slips come last.

    So does a wrong relation, which fits almost every step and would otherwise be half of a set.
    """
    kinds = dict.fromkeys(edit.kind for edit in candidates)
    order = {kind: rng.random() + (kind == "relation") for kind in kinds}
    return sorted(candidates, key=lambda edit: (edit.rarity == RARE, order[edit.kind], rng.random()))


def _carried(claim: Claim, index: int, edit: Edit) -> Claim:
    """The slip as its writer would go on with it: in every later line too."""
    site, new = difference(claim.steps[index].formula, edit.formula)
    wrong = applied(claim, index, edit.formula)
    for later in range(index + 1, len(claim.steps)):
        formula = wrong.steps[later].formula
        sides = (*formula.args[:-1], substituted(formula.args[-1], site.node, new))
        wrong = applied(wrong, later, replace(formula, args=sides))
    return wrong


def _broken(claim: Claim, samples: Samples) -> list[int] | None:
    """The steps that fail in the samples; None if some step makes no sense, or is false at a glance."""
    old, new = ([step.formula for step in each.steps] for each in (samples.claim, claim))
    try:
        failures = list(map(samples.failures, new))
    except InputError:
        return None
    false = [index for index, share in enumerate(failures) if share]
    return (
        false if None not in failures and all(is_plausible(old[n], new[n], samples) for n in false) else None
    )
