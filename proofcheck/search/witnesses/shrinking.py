"""The smallest model with some property: smaller shapes, simpler numbers, and then Hypothesis."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from proofcheck.models.model import Array
from proofcheck.search.equations import solve
from proofcheck.search.leads import FEWEST_SOLVED
from proofcheck.search.moves.climbing import Climb
from proofcheck.search.moves.resizing import resized
from proofcheck.search.moves.sampling import structured
from proofcheck.search.rationals import convergents, height, rational
from proofcheck.search.records import Candidate
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials
from proofcheck.search.witnesses.simplifying import Wanted, cost, simplify
from proofcheck.source import LimitError

BATCH = 192
GENERATIONS = 24
WORTH_CLIMBING = 8  # real numbers in a model; with fewer, sampling finds what there is
MOST_LADDERS, MOST_RUNGS = 8, 5  # numbers for Hypothesis to shrink, and simpler ones to offer for each


def shrunk(candidate: Candidate, wanted: Wanted, trials: Trials, work: float) -> list[Candidate]:
    """Ever simpler wanted models, the last of which is the simplest."""
    found = [candidate]

    def simplified(each: Candidate, generations: int) -> Candidate:
        genes = simplify(each.space, each.genes, wanted, trials, generations)
        return each if (genes == each.genes).all() else each._replace(genes=genes)

    with suppress(LimitError), trials.meter.allowing(work * 2 / 3):
        # Outcomes that a few edits rule out show which members can be dropped.
        while trials.meter.running and shapes.smaller(trials.problem, found[-1].space.shape):
            if not (smaller := _in_smaller_shape(found[-1], wanted, trials)):
                found.append(simplified(found[-1], GENERATIONS // 4))
                if found[-1] is found[-2]:
                    return found[1:]
                if not (smaller := _in_smaller_shape(found[-1], wanted, trials)):
                    break
            found.append(smaller)
    with suppress(LimitError), trials.meter.allowing(work / 3):
        found.append(simplified(found[-1], GENERATIONS))
    return found[1:]


def polished(candidate: Candidate, confirmed: Callable[[Candidate], bool]) -> Candidate:
    """Coarser fractions, with the kernel as the only judge: this works where floats see nothing."""
    from proofcheck.search.moves.generation import shrink

    genes = candidate.genes
    hardest = [i for i in np.argsort([-height(gene) for gene in genes])[:MOST_LADDERS] if genes[i]]
    ladders = []
    for gene in genes[hardest].tolist():
        near = [p / q for p, q in convergents(*rational(gene).as_integer_ratio())]
        simpler = [
            number for number in (0.0, 1.0, *near, float(f"{gene:.0e}")) if height(number) < height(gene)
        ]
        ladders.append([*list(dict.fromkeys(simpler))[:MOST_RUNGS], gene])

    def edited(numbers: list[float]) -> Candidate:
        column = genes.copy()
        column[hardest] = numbers
        return candidate._replace(genes=candidate.space.genome.tidy(column[:, None])[:, 0])

    return edited(shrink(ladders, lambda numbers: confirmed(edited(numbers))))


def _in_smaller_shape(candidate: Candidate, wanted: Wanted, trials: Trials) -> Candidate | None:
    """By dropping members or by sampling afresh; or, in a large shape, by climbing from what that leaves."""
    old, tried = candidate.space, []
    for shape in shapes.smaller(trials.problem, old.shape):
        if not trials.meter.running or not (space := trials.space(shape)):
            continue
        genome = space.genome
        carried = resized(candidate.genes, old.genome, genome, trials.rng, BATCH // 3)
        genes = np.hstack([carried, structured(genome, trials.rng, BATCH if genome.size else 1, 0.8)])
        if space.equations:
            genes = np.hstack([genes, solve(space, genes[:, :: BATCH // FEWEST_SOLVED], trials.meter)])
        if found := _simplest(space, genes, wanted):
            return found
        climbable = len(genome.smooth) >= WORTH_CLIMBING and not space.equations
        if climbable and sum(shape.sizes) < sum(old.shape.sizes):
            tried.append((space, genes))
    for space, genes in tried[-2:]:
        if found := _simplest(space, _climbed(space, genes, trials), wanted):
            return found
    return None


def _simplest(space: Space, genes: Array, wanted: Wanted) -> Candidate | None:
    genes = genes[:, wanted(space, genes)]
    return Candidate(space, genes[:, cost(space.genome, genes).argmin()]) if genes.shape[1] else None


def _climbed(space: Space, genes: Array, trials: Trials) -> Array:
    def evaluate(genes: Array) -> tuple[Array, Array]:
        return genes, trials.run(space, genes).ratio(trials.problem.noise)

    climb = Climb(space.genome, evaluate, *evaluate(genes), trials.rng, 2, lawless=False)
    while trials.meter.running and not climb.stalled and climb.fitness.max() <= 0:
        climb.step(BATCH)
    return climb.genes
