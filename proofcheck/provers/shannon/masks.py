"""Sets of variables as bit masks, and forms over them that have a name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import Form, Rational, dependence, factors, union


class Dependence(NamedTuple):
    """A form that is `weight * dependence(groups, given)`. Of H(a | given), the groups are `a` twice."""

    weight: Rational
    groups: tuple[int, ...]
    given: int


def bits(mask: int) -> list[int]:
    return [1 << k for k in range(mask.bit_length()) if mask >> k & 1]


def subsets(mask: int) -> Iterator[int]:
    """In increasing order, from the empty one."""
    subset = 0
    yield 0
    while subset := (subset - mask) & mask:
        yield subset


def variables(form: Form) -> int:
    return union(row if isinstance(row, int) else _entropies(factors(row)) for row in form)


def magnitude(form: Form) -> Rational:
    """Of its greatest coefficient; 1 if it has none."""
    return max(max(form.values()), -min(form.values())) if form else 1


def _entropies(product: Iterable[object]) -> int:
    return union(factor for factor in product if isinstance(factor, int))


def between(a: int, b: int) -> Information:
    """H(a) + H(b) - H(a | b) - H(a & b); or, if `b` lies inside `a`, H(a) - H(b)."""
    return Information(a & ~b, b & ~a or a & ~b, a & b)


def recognised(form: Form) -> Dependence | None:
    """The form as a multiple of a conditional entropy, an information, or a total correlation."""
    masks = [row for row in form if isinstance(row, int)]
    if not masks or len(masks) < len(form):
        return None
    top = union(masks)
    given = top
    for mask in masks:
        given &= mask
    if len(masks) == 1:
        return Dependence(form[top], (top, top), 0)
    if top not in form:
        return None
    groups = tuple(mask & ~given for mask in masks if mask not in (top, given))
    weight = -form[top] if groups else form[top]
    groups = groups or (top & ~given,) * 2
    expected = dependence(groups, given)
    if len(expected) == len(form) and all(form.get(row) == weight * c for row, c in expected.items()):
        return Dependence(weight, groups, given)
    return None
