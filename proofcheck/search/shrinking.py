"""The smallest model with some property: smaller shapes, simpler numbers, and then Hypothesis."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from proofcheck.search import shapes
from proofcheck.search.equations import solve
from proofcheck.search.rationals import convergents, rational
from proofcheck.search.records import Candidate
from proofcheck.search.resizing import resized
from proofcheck.search.sampling import structured
from proofcheck.search.simplifying import Wanted, cost, is_plain, simplify
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

BATCH = 192
GENERATIONS = 24
MOST_CHECKS = 40  # exact ones, for Hypothesis's shrinker
MOST_RUNGS = 6  # of one number's approximations


def shrunk(candidate: Candidate, wanted: Wanted, trials: Trials) -> list[Candidate]:
    """Ever simpler wanted models, the last of which is the simplest."""
    found = []
    smaller: Candidate | None = candidate
    with suppress(LimitError):
        while smaller:
            found.append(
                smaller._replace(genes=simplify(smaller.space, smaller.genes, wanted, trials, GENERATIONS))
            )
            smaller = _in_smaller_shape(found[-1], wanted, trials)
    return found


def polished(candidate: Candidate, confirmed: Callable[[Candidate], bool]) -> Candidate:
    """Coarser fractions for the numbers that are still hard to read, with the kernel as the only judge."""
    if is_plain(candidate.genes) or candidate.space.equations:
        return candidate
    from proofcheck.search.generation import shrink

    ladders = []
    for gene in candidate.genes.tolist():
        near = [p / q for p, q in convergents(*rational(gene).as_integer_ratio())]
        ladders.append([*near[:-1][:MOST_RUNGS], gene])
    verdicts = {tuple(candidate.genes.tolist()): True}

    def fails(genes: list[float]) -> bool:
        if tuple(genes) not in verdicts and len(verdicts) <= MOST_CHECKS:
            tidy = candidate.space.genome.tidy(np.array(genes)[:, None])[:, 0]
            verdicts[tuple(genes)] = tidy.tolist() == genes and confirmed(candidate._replace(genes=tidy))
        return verdicts.get(tuple(genes), False)

    if all(len(ladder) == 1 for ladder in ladders):
        return candidate
    return candidate._replace(genes=np.array(shrink(ladders, fails)))


def _in_smaller_shape(candidate: Candidate, wanted: Wanted, trials: Trials) -> Candidate | None:
    old = candidate.space
    for shape in shapes.smaller(trials.problem, old.shape):
        if not trials.meter.running or not (space := trials.space(shape)):
            continue
        genome = space.genome
        carried = resized(candidate.genes, old.genome, genome, trials.rng, BATCH // 3)
        genes = np.hstack([carried, structured(genome, trials.rng, BATCH if genome.size else 1, 0.8)])
        genes = solve(space, genes, trials.meter)
        genes = genes[:, wanted(space, genes)]
        if genes.shape[1]:
            return Candidate(space, genes[:, cost(genome, genes).argmin()])
    return None
