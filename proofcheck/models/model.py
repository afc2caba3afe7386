"""A batch of models of one shape. An exact model is a batch of one.

Every array has the batch axis last, of length 1 where the whole batch agrees, which is faster.
Arrays hold float64, or in an exact model objects (`flint.fmpq` or `models.reals.Real`). Members of
declared sets are 0, 1, 2, ...; these and other integers are best held in arrays of an integer type.
"""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Key = tuple[Any, ...]  # a name, then its indices, each an int or a Fraction: ("W", 0, 1)
Env = tuple[Any, ...]  # the values of the bound variables, innermost first


@dataclass(frozen=True, slots=True)
class Block:
    """Some `random` variables, whose values are settled together by one of n outcomes.

    The outcome's law may depend on the outcomes behind `parents`, which are earlier draws or
    variables of other blocks. A dense joint law is one block; a Markov chain is one for each link.
    """

    values: dict[Key, Array]  # each of shape (n, batch)
    masses: Array  # of shape (outcomes behind each parent..., n, batch)
    parents: tuple[Key, ...] = ()


@dataclass(slots=True)
class Model:
    sizes: dict[Key, int] = field(default_factory=dict)  # each set's size, and each `integer`
    # Each `value` and each mass of a `distribution`, of shape (batch,). A convex function is the
    # greatest, and a concave one the least, of some lines: (lines, 2, batch), slope then intercept.
    values: dict[Key, Array] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)  # each `random` variable is in exactly one
