"""How far floats can be trusted on one problem, learnt from the counterexamples that the kernel refuses."""

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.scoring import HUGE, Scores
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.problem import Problem

SMALL, LARGE, OVERFLOWING = range(3)  # the ways for a model's numbers to be wild
LEVELS = 6  # of wildness: each takes in twice as many decades as the last
TAME_DOUBT = 1e-6  # with ordinary numbers, a larger gap that the kernel refuses was a jump, not rounding
# An equality that holds within rounding may let the square root of that through to the claim, and in a
# wild model much more.
EQUALITY_DOUBT = (1e-9, 1e-5, 1e-3, 1, 1, 1)
REFUSED_TIES = 2  # after so many, sides that merely look equal no longer break a strict inequality


class Doubt:
    """Rounding depends on the scale, so each way and level of being wild has a threshold of its own."""

    def __init__(self, problem: Problem) -> None:
        self.noise, self.strict = problem.noise, problem.statement.relation in ("<", ">", "!=")
        equalities = any(each.relation == "=" for each in problem.constraints)
        self._gaps = np.tile(EQUALITY_DOUBT, (3, 1)) * equalities
        self._refusals = np.zeros((3, LEVELS))

    def suspects(self, genome: Genome, genes: Array, scores: Scores) -> Array:
        """Which models look like counterexamples, by more than rounding has been seen to explain."""
        tied = (scores.tied >= 0) & self.strict
        result: Array = scores.admitted & ((scores.up > scores.down + self.noise) | tied)
        if len(at := np.flatnonzero(result)):
            grade = wildness(genome, genes[:, at], scores.up[at])
            result[at] = (scores.gap[at] > self._gaps[grade]) | (
                tied[at] & (self._refusals[grade] < REFUSED_TIES)
            )
        return result

    def refused(self, genome: Genome, genes: Array, scores: Scores) -> None:
        """Of a batch of one."""
        [way], [level] = wildness(genome, genes, scores.up)
        tame = level == 0 and way != OVERFLOWING
        grades = slice(OVERFLOWING) if tame else way, slice(level, None)
        gap = min(4 * scores.gap[0], TAME_DOUBT if tame else 1)
        self._gaps[grades] = np.maximum(self._gaps[grades], gap)
        self._refusals[grades] += 1


def wildness(genome: Genome, genes: Array, sides: Array) -> tuple[Array, Array]:
    """In what way each model's numbers are far from 1, and how far."""
    if genome.weight.any():
        genes = genes / np.where(genome.weight[:, None], genome.over_rows(np.maximum, genes), 1)
    decades = np.log10(np.where((genes == 0) | genome.label[:, None], 1, np.abs(genes)))
    small, large = -decades.min(axis=0, initial=0), decades.max(axis=0, initial=0)
    level = np.log2(np.maximum(np.maximum(small, large) / 1.6, 1)).astype(int)
    way = np.where(sides >= HUGE, OVERFLOWING, np.where(large > small, LARGE, SMALL))
    return way, np.minimum(level, LEVELS - 1)
