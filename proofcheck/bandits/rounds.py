"""What is reported of each round."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal

# A Fraction is exact, a Decimal is an exact value rounded to 25 digits, and a float is computed in floats.
Figure = Fraction | Decimal | float


@dataclass(frozen=True)
class Round:
    """Round T, and the totals up to it. A ratio is None where it is 0/0 after every history."""

    T: int
    bayes_regret: Figure  # summed over rounds 1 to T
    round_regret: Figure
    round_information_gain: Figure  # I(A*; A_T, L_T | history), averaged over histories
    round_max_ratio: Figure | None  # the greatest regret(h)^2 / gain(h) over histories h
    max_ratio_up_to_T: Figure | None
    round_max_ratio_scalar_denominator: Figure | None  # the same, over the averaged gain
    distinct_posteriors: int | None  # at the start of the round; unknown in a simulation
    method: Literal["exact", "enumerated", "simulated"]
    # In a simulation: the 95% confidence intervals of the first three figures, by name.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
