"""Sets of variables as bit masks, and forms over them that have a name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import Form, dependence, factors, union
from proofcheck.kernel.shannon.linear import Rational


class Dependence(NamedTuple):
    """A form that is `weight * dependence(groups, given)`. Of H(a | given), the groups are `a` twice."""

    weight: Rational
    groups: tuple[int, ...]
    given: int


def bits(mask: int) -> list[int]:
    return [1 << k for k in range(mask.bit_length()) if mask >> k & 1]


def lowest(mask: int) -> int:
    """Its first variable."""
    return mask & -mask


def subsets(mask: int) -> Iterator[int]:
    """In increasing order, from the empty one."""
    subset = 0
    yield 0
    while subset := (subset - mask) & mask:
        yield subset


def atoms_of(masks: Collection[int]) -> list[int]:
    """The largest groups of variables that each mask has whole or lacks."""
    atoms = [union(masks)] if any(masks) else []
    for mask in masks:
        atoms = [part for atom in atoms for part in (atom & mask, atom & ~mask) if part]
    return atoms


def over_atoms(mask: int, atoms: Sequence[int]) -> int:
    """The same set, with one bit for each atom."""
    return sum([1 << k for k, atom in enumerate(atoms) if atom & mask])


def entropies(forms: Iterable[Form]) -> set[int]:
    """The masks that stand alone in these forms."""
    return {row for form in forms for row in form if isinstance(row, int)}


def is_linear(form: Form) -> bool:
    """Whether it has nothing but entropies."""
    return all(isinstance(row, int) for row in form)


def variables(form: Form) -> int:
    return union(row if isinstance(row, int) else _within(factors(row)) for row in form)


def magnitude(form: Form) -> Rational:
    """Of its greatest coefficient; 1 if it has none."""
    return max(max(form.values()), -min(form.values())) if form else 1


def _within(product: Iterable[object]) -> int:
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
    given = reduce(and_, masks)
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
