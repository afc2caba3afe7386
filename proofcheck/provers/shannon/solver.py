"""Finds the sum for one case of a problem: by greed if it can, else by ever larger linear programs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from proofcheck.kernel.shannon import Adder, Information, Sum, is_slack
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form, combined, union
from proofcheck.kernel.shannon.problem import Problem
from proofcheck.provers.shannon.columns import Columns, without_constants
from proofcheck.provers.shannon.lattice import among, elementals, hidden
from proofcheck.provers.shannon.masks import variables
from proofcheck.provers.shannon.program import Column, Program
from proofcheck.provers.shannon.uncrossing import uncross

# Sizes of the lattice of sets over which all of Shannon's inequalities are offered.
SMALL_LATTICE = 2**5  # at once: a millisecond
QUICK_LATTICE = 2**7  # before the search has looked for a counterexample: some 20 ms
MAX_LATTICE = 2**8
MAX_SINGLE_FACTS = 8  # tried one at a time with greed alone
STRICT_BONUS = 1e3  # makes a strict fact worth many lines of proof


class Solver:
    def __init__(self, problem: Problem, target: Form, facts: Sequence[Fact], deep: bool) -> None:
        self.problem, self.target, self.facts = problem, target, facts
        self.limit = MAX_LATTICE if deep else QUICK_LATTICE
        self.varying = without_constants(target)
        self.beyond = False  # whether the target was found not to follow from Shannon's inequalities

    def greedy(self) -> Sum | None:
        return next(filter(self._suffices, self._greedy_sums()), None)

    def programmed(self) -> Sum | None:
        columns = Columns(self.problem, self.facts, self.target)
        if columns.hopeless:
            return None
        for chosen in columns.levels():
            offered = columns.within(chosen)
            for informations, complete in self._informations(offered):
                program = Program(offered, informations)
                found = program.solve(self.varying)
                self.beyond = complete and program.infeasible
                if found is not None and self.problem.sign == ">" and not self._suffices(found):
                    found = Program(columns.within(chosen, STRICT_BONUS), informations).solve(self.varying)
                if found is not None and self._suffices(found):
                    return found
        return None

    def _greedy_sums(self) -> Iterator[Sum]:
        if (found := uncross(self.varying)) is not None:
            yield found
        if self.facts:
            zeros = Columns(self.problem, self.facts, self.target).zeros(variables(self.target))
            for zero in islice(zeros, MAX_SINGLE_FACTS):
                if (found := uncross(combined((1, self.varying), (-1, zero.form)))) is not None:
                    yield (*found, (zero.scale, zero.part))

    def _informations(self, columns: Sequence[Column]) -> Iterator[tuple[list[Information], bool]]:
        """Ever more inequalities, and whether they are all that there are."""
        forms = [self.varying, *(column.form for column in columns)]
        masks = {row for form in forms for row in form if isinstance(row, int)}
        readers = [self.problem.reader, *(rounds.reader for rounds in self.problem.rounds)]
        worlds = [union(bits.values()) for reader in readers for bits in reader.bits.values()]
        families = [{mask for mask in masks if mask & world} for world in worlds]

        def complete(limit: int) -> list[Information] | None:
            lists = [elementals(family, limit) for family in families]
            return None if None in lists else [each for found in lists for each in found or ()]

        mentioned = [each for family in families if len(family) < 300 for each in among(family)]
        if (everything := complete(SMALL_LATTICE)) is None:
            yield mentioned, False
            everything = complete(self.limit)
        if everything is not None:
            yield list(dict.fromkeys([*mentioned, *everything])), True

    def _suffices(self, parts: Sum) -> bool:
        """The sum matches the target but for constants, which are left to the kernel's own test."""
        strict = self.problem.sign == ">"
        if not strict and len(self.varying) == len(self.target) and not self.facts:
            return True
        form, sign = Adder(self.problem, self.facts, ()).total(parts)
        return is_slack(self.problem, combined((1, self.target), (-1, form)), strict and sign != ">")
