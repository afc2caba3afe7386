"""Pictures of a model, and of how tight a bound is."""

import re
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from proofcheck.notation import parse_claim, walk
from proofcheck.notation.traversal import declared_name
from proofcheck.notation.tree import Claim, Declare
from proofcheck.options import Options
from proofcheck.report.plot import Series, plot
from proofcheck.results import Example
from proofcheck.source import InputError
from proofcheck.teaching.samples import Samples

MAX_DOTS = 400  # more only blacken the plot and swell the page
BATCHES = 4  # of sampled models: about as many as there may be dots
MAX_STRIPS = 12
OUTLIERS = 0.03  # the share of the largest values that is left out, lest they crush the rest into a corner
MASS = re.compile(r"(?P<law>.+)\[(?P<outcome>[^\[\]]+)\]")  # as in `W[0][1]`


class Cell(NamedTuple):
    label: str
    share: float
    shade: int  # equal values have equal shades


class Strip(NamedTuple):
    """A variable or a distribution, drawn as the unit interval cut into its values."""

    name: str
    cells: list[Cell]


def strips(example: Example, premises: tuple[str, ...]) -> list[Strip]:
    """The random variables share one interval, so that a column is an outcome. Distributions follow."""
    laws: dict[str, list[tuple[str, Fraction | None]]] = defaultdict(list)
    for *values, mass in example.outcomes:
        for name, value in zip(example.variables, values, strict=True):
            laws[name].append((value, _fraction(mass)))
    for name, value in example.values.items():
        if (match := MASS.fullmatch(name)) and name.partition("[")[0] in _distributions(premises):
            laws[match["law"]].append((match["outcome"], _fraction(value)))
    return [Strip(name, cells) for name, law in laws.items() if (cells := _cells(law))][:MAX_STRIPS]


@lru_cache(maxsize=64)
def _distributions(premises: tuple[str, ...]) -> set[str]:
    """By their declarations, since the values of a function may happen to sum to 1 too."""
    try:
        nodes = list(walk(parse_claim("0 = 0", premises)))
    except InputError:
        return set()
    declared = (node for node in nodes if isinstance(node, Declare) and node.kind == "distribution")
    return {declared_name(target) for node in declared for target in node.targets}


def _cells(law: list[tuple[str, Fraction | None]]) -> list[Cell]:
    """Neighbours with one label make one cell. There are none unless the numbers are rational masses."""
    masses = [(label, mass) for label, mass in law if mass is not None and mass >= 0]
    if len(masses) < len(law) or sum(mass for _, mass in masses) != 1:
        return []
    labels = sorted({label for label, _ in masses})
    runs = [(label, sum(mass for _, mass in run)) for label, run in groupby(masses, lambda pair: pair[0])]
    return [Cell(label, float(mass), labels.index(label)) for label, mass in runs if mass]


def _fraction(text: str) -> Fraction | None:
    return Fraction(text) if re.fullmatch(r"-?\d{1,99}(/\d{1,99})?", text) else None


def tightness(claim: Claim, counterexample: Example | None) -> Markup | None:
    """An inequality's sides against each other in sampled models, unless those belie its verdict."""
    formula = claim.steps[0].formula
    if formula.operator not in ("<=", ">=", "<", ">"):
        return None
    samples = Samples(claim, Options(), BATCHES)
    if not counterexample and samples.failures(formula):
        return None
    lhs, rhs = samples.sides(formula)
    pairs = sorted(
        {(round(x, 6), round(y, 6)) for x, y in zip(lhs.tolist(), rhs.tolist(), strict=True)}, key=_magnitude
    )
    pairs = pairs[: len(pairs) - int(OUTLIERS * len(pairs))]
    dots = [pair for pair in pairs[:: 1 + len(pairs) // MAX_DOTS] if _magnitude(pair) < float("inf")]
    if len(dots) < 2:
        return None
    lefts, rights = zip(*dots, strict=True)
    ends = max(min(lefts), min(rights)), min(max(lefts), max(rights))
    if ends[0] >= ends[1]:  # as when a side is constant
        ends = min(*lefts, *rights), max(*lefts, *rights)
    diagonal = [(end, end) for end in ends]
    side = "above" if formula.operator[0] == "<" else "below"
    series = [Series("a model", dots, joined=False), Series("both sides equal", diagonal)]
    if counterexample and counterexample.lhs_float is not None and counterexample.rhs_float is not None:
        series.append(Series("the counterexample", [(counterexample.lhs_float, counterexample.rhs_float)]))
    caption = f"The step holds {side} the line, and is tight on it."
    if counterexample:
        caption = f"{_frequency(*samples.tally(formula))} {caption}"
    return plot(series, "left side", "right side", caption)


def _frequency(failed: int, models: int) -> str:
    if not failed:
        return f"It fails in none of {models} small sampled models, so a few examples would not show it."
    return f"It fails in {failed} of {models} small sampled models ({100 * failed / models:.3g}%)."


def _magnitude(pair: tuple[float, float]) -> float:
    return max(map(abs, pair))
