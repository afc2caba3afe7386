"""Puts one slip into a correct derivation, so that nothing but the mathematics betrays it."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random
from typing import NamedTuple

from proofcheck.checker import check_claim
from proofcheck.notation.tree import Call, Claim, Expr, Number
from proofcheck.options import Options
from proofcheck.results import ClaimResult, Verdict
from proofcheck.source import InputError
from proofcheck.teaching.edits import Edit, applied, edits
from proofcheck.teaching.samples import Samples
from proofcheck.teaching.sites import Site, difference, is_call, stutters, substituted
from proofcheck.teaching.slips import RARE

TRIES = 40  # edits screened for one step; a chain in which none of them fits has few that would
CONFIRMATIONS = 6  # full checks for one derivation, each of which may take seconds
# Operators that look alike on the page, so that one may stand where the derivation has only the other.
LOOKALIKES = {"sup": "inf", "max": "min", "argmax": "argmin", ">=": "<=", ">": "<", "!=": "="}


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
        fitting = [edit for edit in edits(claim, index) if _inconspicuous(claim, index, edit)]
        two_steps = []
        for edit in _shuffled(fitting, rng)[:TRIES]:
            for wrong in (_carried(claim, index, edit), applied(claim, index, edit.formula)):
                broken = _broken(wrong, samples)
                if broken == [index]:
                    yield edit.kind, wrong
                    break
                if broken == [index, index + 1]:
                    two_steps.append((edit.kind, wrong))
        yield from two_steps[:1]


def _shuffled(candidates: list[Edit], rng: Random) -> list[Edit]:
    """Each kind of slip is as likely to come first, however many edits it has. Rare slips come last."""
    order = {kind: rng.random() for kind in dict.fromkeys(edit.kind for edit in candidates)}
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
    """The steps that fail in the samples; None if some step makes no sense, or says nothing."""
    try:
        failures = [samples.failures(step.formula) for step in claim.steps]
    except InputError:
        return None
    pairs = zip(claim.steps, samples.claim.steps, strict=True)
    if None in failures or any(stutters(new.formula) > stutters(old.formula) for new, old in pairs):
        return None
    return [index for index, share in enumerate(failures) if share]


def _inconspicuous(claim: Claim, index: int, edit: Edit) -> bool:
    """Whether the edited step is built only as the derivation's own steps are, and keeps its direction."""
    formulas = [step.formula for step in claim.steps]
    if index > 0 and edit.formula.args[0] != formulas[index].args[0]:
        return False
    relations = [formula.operator for formula in formulas]
    relations[index] = edit.formula.operator
    directions = {relation[0] for relation in relations} - {"="}
    if edit.formula.operator != formulas[index].operator and (len(directions) > 1 or "!" in directions):
        return False
    return _shapes(edit.formula) <= {shape for formula in formulas for shape in _shapes(formula)}


def _shapes(formula: Call) -> set[tuple[str, str]]:
    """Which operator stands under which. The minus of a subtracted term does not count."""
    shapes = set()
    for site in list(Site(formula, {}).walk())[1:]:
        above = site.parent
        if is_call(site.node, "neg") and is_call(site.above, "+"):
            continue
        if above and is_call(above.node, "neg") and is_call(above.above, "+"):
            above = above.parent
        shapes.add((_head(above.node) if above and above.parent else "side", _head(site.node)))
    return shapes


def _head(node: Expr) -> str:
    if isinstance(node, Call):
        return LOOKALIKES.get(node.operator, node.operator)
    return "0" if node == Number(Fraction(0)) else type(node).__name__
