"""All subsets of a few variables, and which of Shannon's inequalities on them a proof could use.

Let some variables share one fair bit while the rest are constant. If that meets every fact and leaves the
target at zero, then every term of a proof is zero there too. That often rules out nearly all of them.
A set of subsets is held as one integer, with a bit for each.
"""

import re
from collections.abc import Sequence
from itertools import combinations
from math import inf, lcm
from typing import TYPE_CHECKING

from proofcheck.kernel.shannon import Information
from proofcheck.kernel.shannon.forms import Form, union
from proofcheck.provers.shannon.masks import atoms_of, magnitude, over_atoms

if TYPE_CHECKING:
    from proofcheck.models.model import Array

MAX_ATOMS = 16  # the tables have 2^16 entries
MAX_EXACT = 2**50  # sums of integers below this are exact as floats


class Cube:
    """Variables that every set has together, or lacks together, count as one atom."""

    def __init__(self, masks: set[int]) -> None:
        self.masks = masks
        self.atoms = atoms_of(masks)
        self.violated = False  # whether some fair bit meets every fact and makes the target negative
        self._tight = 0
        self._holding: list[int] = []  # for each atom, the subsets that hold it
        self._meeting: dict[int, int] = {}
        if len(self.atoms) <= MAX_ATOMS:
            full = (1 << (1 << len(self.atoms))) - 1
            # Subset s holds atom k just when bit k of s is set: 2^k zeros, then 2^k ones, and so on.
            self._holding = [full // ((1 << (1 << k)) + 1) << (1 << k) for k in range(len(self.atoms))]

    def sift(self, target: Form, facts: Sequence[Form]) -> None:
        """Try every fair bit."""
        import numpy as np

        if not self._holding:
            return
        positions = {mask: over_atoms(mask, self.atoms) for mask in self.masks}
        inside = np.zeros((1 + len(facts), 1 << len(self.atoms)))
        for table, form in zip(inside, (target, *facts), strict=True):
            scale = lcm(*(weight.denominator for weight in form.values()))
            if scale * len(form) * magnitude(form) > MAX_EXACT:
                return
            rows = [row for row in form if isinstance(row, int) and row in positions]
            table[[positions[row] for row in rows]] = [int(form[row] * scale) for row in rows]
        for k in range(len(self.atoms)):  # each entry becomes the sum of those of its subsets
            halves = inside.reshape(-1, 2, 1 << k)
            halves[:, 1] += halves[:, 0]
        # Every set counts but those inside the complement.
        values = inside[:, -1:] - inside[:, ::-1]
        admitted = (values[1:] >= 0).all(0)
        self.violated = bool((admitted & (values[0] < 0)).any())
        self._tight = packed(admitted & (values[0] == 0))

    def allows(self, a: int, b: int) -> bool:
        """Whether a proof could use `between(a, b)`."""
        meeting = self._meeting
        for mask in (a, b, a & b):
            if mask not in meeting:
                holding = zip(self.atoms, self._holding, strict=False)
                meeting[mask] = self._tight & union([subsets for atom, subsets in holding if atom & mask])
        return (meeting[a] & meeting[b] if b & ~a else meeting[a]) == meeting[a & b]

    def elementals(self, limit: float = inf) -> list[Information] | None:
        """Those that a proof could use, of the inequalities that imply all others; unless over `limit`."""
        if len(self.atoms) > MAX_ATOMS:
            return None
        everything, count = union(self.atoms), 0
        usable = {}  # for two atoms, the complements of the sets that they may be given
        for i, j in combinations(range(len(self.atoms)), 2):
            both = self._holding[i] & self._holding[j]
            # Their information is positive if both have the fair bit, and nothing that is given has.
            barred = self._tight & both
            for k, holding in enumerate(self._holding):
                barred |= (barred & ~holding) << (1 << k)
            usable[self.atoms[i], self.atoms[j]] = both & ~barred
            count += (both & ~barred).bit_count()
            if count > limit:
                return None
        complements = [everything]
        for atom in self.atoms:
            complements += [mask ^ atom for mask in complements]
        alone = (atom for atom in self.atoms if self.allows(everything, everything ^ atom))
        found = [Information(atom, atom, everything ^ atom) for atom in alone]
        for (a, b), subsets in usable.items():
            found += [Information(a, b, complements[k]) for k in _members(subsets)]
        return found


def packed(flags: "Array") -> int:
    """The positions that are true, as one integer."""
    import numpy as np

    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _members(subsets: int) -> list[int]:
    """By its text, since shifting an integer this long for each bit would take quadratic time."""
    return [found.start() for found in re.finditer("1", f"{subsets:b}"[::-1])]
