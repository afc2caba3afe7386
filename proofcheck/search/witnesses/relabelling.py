"""Of the counterexamples that differ only in their labels, the one that is shortest in words."""

from contextlib import suppress

import numpy as np

from proofcheck.examples import words
from proofcheck.models.model import Array
from proofcheck.search.moves.sampling import crisp
from proofcheck.search.records import Candidate
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.plan import UnmetError
from proofcheck.search.spaces.space import Space, exactly
from proofcheck.search.trials import Trials
from proofcheck.search.witnesses.simplifying import Wanted
from proofcheck.source import LimitError

BATCH = 384  # models on four outcomes, among which some are two fair bits and functions of them
MOST_TRIED = 4  # of those, and of the outcomes to count labels from


def speakable(candidate: Candidate, wanted: Wanted, trials: Trials) -> list[Candidate]:
    """One such model, if any has words. Four outcomes that do are preferred to three that do not."""
    space, found = candidate.space, {}
    listed = [table.along == "outcomes" for table in space.genome.tables]
    with suppress(LimitError):
        if any(listed) and trials.meter.running:
            found = _by_words(space, candidate.genes[:, None], wanted)
        if not found and any(listed) and all(listed) and space.shape.width == 3:
            found = _on_four_outcomes(space, wanted, trials)
    return [found[text] for text in sorted(found, key=lambda text: (len(text), text))[:1]]


def _on_four_outcomes(three: Space, wanted: Wanted, trials: Trials) -> dict[str, Candidate]:
    if not (space := trials.space(three.shape._replace(width=4))):
        return {}
    genes = crisp(space.genome, trials.rng, BATCH)
    genes = genes[:, wanted(space, genes) & (genes <= 1).all(axis=0)]
    # Fair bits have the most spread.
    spread = genes.reshape(len(genes) // 4, 4, genes.shape[1]).var(axis=1).sum(axis=0)
    return _by_words(space, genes[:, spread == spread.max()][:, :MOST_TRIED], wanted) if genes.size else {}


def _by_words(space: Space, genes: Array, wanted: Wanted) -> dict[str, Candidate]:
    """These models and their relabellings, those that have words."""
    starts = range(min(space.shape.width, MOST_TRIED))
    relabelled = [_relabelled(space.genome, column, first) for column in genes.T for first in starts]
    genes = np.unique(np.column_stack([genes, *relabelled]), axis=1)
    found = {}
    for column in genes[:, wanted(space, genes)].T[: 3 * MOST_TRIED]:
        with suppress(UnmetError):
            found[words(space.exact(exactly(column)))] = Candidate(space, column)
    found.pop("", None)
    return found


def _relabelled(genome: Genome, genes: Array, first: int) -> Array:
    """With each variable's values rising in the order that they appear, from one outcome on."""
    genes = genes.copy()
    for table, rows in genome:
        if table.along == "outcomes" and not table.law:
            for row in genes[rows].reshape(-1, table.shape[-1]):
                seen = list(dict.fromkeys(np.roll(row, -first).tolist()))
                renamed = dict(zip(seen, sorted(seen), strict=True))
                row[:] = [renamed[value] for value in row.tolist()]
    return genes
