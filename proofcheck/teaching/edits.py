"""Every formula that one slip makes of another, and a chain with such a formula in it."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple, cast

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Claim, Expr, Step
from proofcheck.teaching.sites import Site, parts, substituted
from proofcheck.teaching.slips import COMMON, RARE, SLIPS
from proofcheck.teaching.vocabulary import Vocabulary, vocabulary_of

MAX_NODES = 300  # in a formula, some five lines; the edits of a longer one are too many to try


class Edit(NamedTuple):
    kind: str  # of slip: sign, ratio, index, variable, condition, relation, constant, exponent, operator, ...
    rarity: float
    formula: Call  # the whole formula after the edit


def edits(claim: Claim, index: int) -> list[Edit]:
    """Every small edit of one step, each once, the common ones first."""
    return formula_edits(claim.steps[index].formula, vocabulary_of(claim))


def formula_edits(formula: Call, vocabulary: Vocabulary, rarest: int = RARE) -> list[Edit]:
    """The same for any formula in a claim's terms, such as an assumption."""
    if len(list(walk(formula))) > MAX_NODES:
        return []
    sites = list(Site(formula, vocabulary.scope).walk())
    counts = Counter(site.node for site in sites if parts(site.node))
    found = []
    for site in sites:
        for kind, rarity, new in (change for slip in SLIPS for change in slip(site, vocabulary)):
            if rarity <= rarest:
                found.append(Edit(kind, rarity, cast(Call, site.put(new))))
                if counts[site.node] > 1 and rarity == COMMON:  # a slip is copied with its term
                    found.append(Edit(kind, rarity, cast(Call, substituted(formula, site.node, new))))
    distinct: dict[Call, Edit] = {}
    for edit in sorted(found, key=lambda edit: edit.rarity):
        distinct.setdefault(edit.formula, edit)
    distinct.pop(formula, None)
    return list(distinct.values())


def applied(claim: Claim, index: int, formula: Call) -> Claim:
    """The claim with a new formula for one step. Its neighbours share its sides, so they change with it."""
    steps = list(claim.steps)
    old, steps[index] = steps[index].formula, replace(steps[index], formula=formula)
    if index > 0 and (before := steps[index - 1].formula).args[1] == old.args[0]:
        steps[index - 1] = _with_sides(steps[index - 1], before.args[0], formula.args[0])
    if index + 1 < len(steps) and (after := steps[index + 1].formula).args[0] == old.args[1]:
        steps[index + 1] = _with_sides(steps[index + 1], formula.args[1], after.args[1])
    return replace(claim, steps=tuple(steps))


def _with_sides(step: Step, left: Expr, right: Expr) -> Step:
    return replace(step, formula=replace(step.formula, args=(left, right)))
