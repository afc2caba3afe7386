"""Searches for uses of the copy lemma, best first by how nearly they make a target follow."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from time import monotonic

from proofcheck.kernel.shannon import Adder, Alike, Apart, Copy, Information, Part, Sum
from proofcheck.kernel.shannon.forms import Form, Row, union
from proofcheck.kernel.shannon.linear import combined
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.provers.shannon.cube import Cube
from proofcheck.provers.shannon.masks import atoms_of, entropies
from proofcheck.provers.shannon.offers import Effort
from proofcheck.provers.shannon.program import Column, Program

MAX_ATOMS = 8  # with the copies: a linear program then takes a tenth of a second
MAX_WORK = 12_000_000  # of one search, where a program on n atoms costs 6^n: one or two seconds
TOLERANCE = 1e-7  # of the solver's entropies, the greatest of which is 1

Copies = tuple[Copy, ...]


class CopySearch:
    def __init__(
        self, problem: LinearProblem, target: Form, columns: Sequence[Column], effort: Effort
    ) -> None:
        self.problem, self.target, self.columns, self.effort = problem, target, columns, effort
        self.atoms = atoms_of(entropies([target, *(column.form for column in columns)]))
        self.work = 0

    def run(self) -> tuple[Sum, Copies] | None:
        order = count()
        start = self._shortfall(()) if len(self.atoms) < MAX_ATOMS else None
        pending: list[tuple[float, int, Copies, dict[Row, float]]]
        pending = [(start[0], next(order), (), start[1])] if start else []
        while pending:
            shortfall, _, copies, worst = heapq.heappop(pending)
            for copy in self._promising(copies, worst):
                if self.work > MAX_WORK * self.effort.share or monotonic() > self.effort.deadline:
                    return None
                more = (*copies, copy)
                if (found := self._shortfall(more)) and found[0] < shortfall - TOLERANCE:
                    if found[0] < TOLERANCE and (parts := Program(*self._extended(more)).solve(self.target)):
                        return parts, more
                    heapq.heappush(pending, (found[0], next(order), more, found[1]))
        return None

    def _shortfall(self, copies: Copies) -> tuple[float, dict[Row, float]] | None:
        """What multiple of the joint entropy must be added to the target for it to follow."""
        columns, informations = self._extended(copies)
        everything = union(self.atoms)
        self.work += 6 ** len(self._atoms(copies))
        added = Column(Information(everything, everything, 0), -1, {everything: -1})
        return Program([added, *columns], informations).shortfall(self.target)

    def _promising(self, copies: Copies, worst: dict[Row, float]) -> Iterator[Copy]:
        """Copies that may rule out the `worst` entropies: over a set that determines no other variable."""
        atoms = self._atoms(copies)
        for originals in (1, 2)[: MAX_ATOMS - len(atoms)]:
            for size in range(2, len(atoms) - 1):
                for over in map(union, combinations(atoms, size)):
                    others = [atom for atom in atoms if not atom & over]
                    if all(worst[over | atom] > worst[over] + TOLERANCE for atom in others):
                        yield from (Copy(union(chosen), over) for chosen in combinations(others, originals))

    def _atoms(self, copies: Copies) -> list[int]:
        atoms = list(self.atoms)
        for copy, new, _ in Adder(self.problem, (), copies).copies:
            originals = [atom for atom in atoms if atom & copy.originals]
            atoms += [union(new[bit] for bit in new if bit & atom) for atom in originals]
        return atoms

    def _extended(self, copies: Copies) -> tuple[list[Column], list[Information]]:
        adder, atoms = Adder(self.problem, (), copies), self._atoms(copies)
        parts: list[Part] = []
        for number, (copy, _, older) in enumerate(adder.copies):
            inside = [atom for atom in atoms if atom & (copy.originals | copy.over)]
            sets = (union(some) for size in range(len(inside)) for some in combinations(inside, size + 1))
            parts += [Alike(number, mask) for mask in sets if mask & copy.originals]
            parts.append(Apart(number, union(atoms) & older & ~copy.over))
        signed = (Column(part, by, combined((by, adder.part(part)[0]))) for part in parts for by in (1, -1))
        return [*self.columns, *signed], Cube(set(atoms)).elementals() or []
