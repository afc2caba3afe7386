"""Finds the sum for one case of a problem: by greed if it can, else by ever larger linear programs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from proofcheck.kernel.shannon import Adder, Copy, Information, Sum, is_slack
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form, combined, union
from proofcheck.kernel.shannon.problem import Problem
from proofcheck.provers.shannon.columns import Columns, without_constants
from proofcheck.provers.shannon.copying import CopySearch
from proofcheck.provers.shannon.cube import Cube
from proofcheck.provers.shannon.masks import variables
from proofcheck.provers.shannon.neighbours import among, cancelled, near
from proofcheck.provers.shannon.program import Column, Program
from proofcheck.provers.shannon.shortening import shortened
from proofcheck.provers.shannon.uncrossing import uncross

# How many elemental inequalities are put in one linear program.
FEW_ELEMENTALS = 400  # with no guessing first: a few milliseconds
QUICK_ELEMENTALS = 1000  # before the search has looked for a counterexample: all those of 7 variables
MAX_ELEMENTALS = 70_000  # all those of 12 variables
MAX_GUESSED_SETS = 400  # whose pairs are gone through for informations
MAX_SINGLE_FACTS = 8  # that are tried one at a time with greed alone
STRICT_BONUS = 1e3  # makes a strict fact worth many lines of proof


class Solver:
    def __init__(self, problem: Problem, target: Form, facts: Sequence[Fact], deep: bool) -> None:
        self.problem, self.target, self.facts, self.deep = problem, target, facts, deep
        self.varying = without_constants(target)
        self.beyond = False  # whether the target was found not to follow from Shannon's inequalities
        self.widest: Sequence[Column] = ()  # the last columns that were offered

    def greedy(self) -> Sum | None:
        return next(filter(self._suffices, self._greedy_sums()), None)

    def programmed(self) -> Sum | None:
        columns = Columns(self.problem, self.facts, self.target)
        if columns.hopeless:
            return None
        for chosen in columns.levels():
            offered = columns.within(chosen)
            self.beyond, self.widest = False, offered
            for informations, complete in self._informations(offered):
                program = Program(offered, informations)
                found = program.solve(self.varying)
                self.beyond = complete and program.infeasible
                if found is not None and self.problem.sign == ">" and not self._suffices(found):
                    found = program.solve(self.varying, STRICT_BONUS)
                if found is not None and self._suffices(found):
                    return shortened(found)
        return None

    def copied(self) -> tuple[Sum, tuple[Copy, ...]] | None:
        """For a target that `programmed` found to be beyond Shannon's inequalities."""
        found = CopySearch(self.problem, self.varying, self.widest).run()
        return (shortened(found[0]), found[1]) if found and self._suffices(*found) else None

    def _greedy_sums(self) -> Iterator[Sum]:
        if (found := uncross(self.varying)) is not None:
            yield found
        if self.facts:
            zeros = Columns(self.problem, self.facts, self.target).zeros(variables(self.target))
            for zero in islice(zeros, MAX_SINGLE_FACTS):
                if (found := uncross(combined((1, self.varying), (-1, zero.form)))) is not None:
                    yield (*found, (zero.scale, zero.part))

    def _informations(self, columns: Sequence[Column]) -> Iterator[tuple[list[Information], bool]]:
        """Ever more inequalities, and whether they are all that a proof could use."""
        signed = [*self.varying.items(), *((r, -w) for column in columns for r, w in column.form.items())]
        plus = {row for row, weight in signed if isinstance(row, int) and weight > 0}
        minus = {row for row, weight in signed if isinstance(row, int) and weight < 0}
        readers = [self.problem.reader, *(rounds.reader for rounds in self.problem.rounds)]
        worlds = [union(bits.values()) for reader in readers for bits in reader.bits.values()]
        cubes = [Cube({mask for mask in plus | minus if mask & world}) for world in worlds]
        if not self.problem.rounds:
            for cube in cubes:
                cube.sift(self.varying, [column.form for column in columns])
            if any(cube.violated for cube in cubes):
                return

        def elementals(limit: int) -> list[Information] | None:
            lists = [cube.elementals(limit) for cube in cubes]
            return None if None in lists else [each for found in lists for each in found or ()]

        everything = elementals(FEW_ELEMENTALS)
        if everything is None:
            if len(plus | minus) <= MAX_GUESSED_SETS:
                guesses = (near(plus & cube.masks, minus & cube.masks, cube.allows) for cube in cubes)
                yield [each for guess in guesses for each in guess], False
            everything = elementals(QUICK_ELEMENTALS)
        for _ in range(0 if everything is not None else 3 if self.deep else 1):
            if len(plus | minus) <= MAX_GUESSED_SETS:
                hidden = cancelled(plus, minus)
                plus, minus = plus | hidden, minus | hidden
            if len(plus | minus) <= MAX_GUESSED_SETS:
                families = ([mask for mask in plus | minus if not mask & ~world] for world in worlds)
                yield (
                    [each for cube, masks in zip(cubes, families) for each in among(masks, cube.allows)],
                    False,
                )
        if everything is None and self.deep:
            everything = elementals(MAX_ELEMENTALS)
        if everything is not None:
            yield everything, True

    def _suffices(self, parts: Sum, copies: Sequence[Copy] = ()) -> bool:
        """The sum matches the target but for constants, which are left to the kernel's own test."""
        strict = self.problem.sign == ">"
        if not strict and len(self.varying) == len(self.target) and not self.facts:
            return True
        form, sign = Adder(self.problem, self.facts, copies).total(parts)
        return is_slack(self.problem, combined((1, self.target), (-1, form)), strict and sign != ">")
