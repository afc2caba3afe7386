"""The arithmetic that the evaluator needs, on arrays that broadcast, with the batch axis last."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, Protocol

from proofcheck.models.model import Array

Constant = Literal["pi", "infinity", "void", "error"]


class Numbers(Protocol):
    """Infinities, voids and errors behave as `core.terms` describes. Masses also take numpy's own `+ * /`."""

    cost: int  # of one entry, in units of one float's
    exact: bool

    def constant(self, value: int | Fraction | Constant) -> Array:
        """Of shape (1,)."""

    def cast(self, array: Array) -> Array:
        """From an array of numbers, integers or booleans."""

    def masses(self, array: Array) -> Array:
        """Like `cast`, for entries that are to take numpy's own arithmetic."""

    def undefined(self, array: Array) -> Array | None:
        """Where the entries are void or errors, if any are."""

    def at_most(self, a: Array, b: Array) -> Array:
        """Where a <= b. Undefined entries give anything."""

    def add(self, terms: Sequence[Array]) -> Array: ...
    def mul(self, factors: Sequence[Array]) -> Array: ...
    def div(self, a: Array, b: Array) -> Array: ...
    def pow(self, a: Array, b: Array) -> Array: ...
    def log(self, a: Array) -> Array: ...
    def exp(self, a: Array) -> Array: ...
    def abs(self, a: Array) -> Array: ...
    def floor(self, a: Array) -> Array: ...

    def positive(self, masses: Array) -> Array:
        """Where masses, which are finite and never negative, are not zero."""

    def entropy(self, masses: Array) -> Array:
        """Of masses that sum to 1 along the first axis."""

    def average(self, masses: Array, values: Array, axes: tuple[int, ...]) -> Array:
        """The sum over some axes of mass times value, in which a zero mass cancels anything."""

    def gather(self, values: Array, codes: Array, count: int) -> Array:
        """The sum of the values that have each code: (cells, batch) to (count, batch)."""

    def classes(self, values: Array) -> Array:
        """Codes from 0 for defined values of shape (cells, batch), equal in a column where the values are."""

    def rank(self, matrices: Array) -> Array:
        """Of defined entries of shape (rows, columns, ...). An error where one is infinite."""
