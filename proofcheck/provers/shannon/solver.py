"""Finds the sum for one case of a problem: by greed if it can, else by ever larger linear programs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from proofcheck.kernel.shannon import Adder, Copy, Sum, is_slack
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form
from proofcheck.kernel.shannon.linear import combined
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.provers.shannon.columns import Columns, without_constants
from proofcheck.provers.shannon.copying import CopySearch
from proofcheck.provers.shannon.masks import variables
from proofcheck.provers.shannon.offers import Effort, offers
from proofcheck.provers.shannon.program import Column, Program
from proofcheck.provers.shannon.shortening import shortened
from proofcheck.provers.shannon.uncrossing import uncross

MAX_SINGLE_FACTS = 8  # that are tried one at a time with greed alone
STRICT_BONUS = 1e4  # makes a strict fact worth many lines of proof


class Solver:
    def __init__(self, problem: LinearProblem, target: Form, facts: Sequence[Fact], effort: Effort) -> None:
        self.problem, self.target, self.facts, self.effort = problem, target, facts, effort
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
            for informations, complete in offers(self.problem, self.varying, offered, self.effort):
                program = Program(offered, informations, self.effort.deadline)
                found = program.solve(self.varying)
                self.beyond = complete and program.infeasible
                if found is not None and self.problem.sign == ">" and not self._suffices(found):
                    found = program.solve(self.varying, STRICT_BONUS)
                if found is not None and self._suffices(found):
                    return shortened(found, Adder(self.problem, self.facts, ()))
        return None

    def copied(self) -> tuple[Sum, tuple[Copy, ...]] | None:
        """For a target that `programmed` found to be beyond Shannon's inequalities."""
        found = CopySearch(self.problem, self.varying, self.widest, self.effort).run()
        if not (found and self._suffices(*found)):
            return None
        parts, copies = found
        return shortened(parts, Adder(self.problem, self.facts, copies)), copies

    def _greedy_sums(self) -> Iterator[Sum]:
        if (found := uncross(self.varying)) is not None:
            yield found
        if self.facts:
            zeros = Columns(self.problem, self.facts, self.target).zeros(variables(self.target))
            for zero in islice(zeros, MAX_SINGLE_FACTS):
                if (found := uncross(combined((1, self.varying), (-1, zero.form)))) is not None:
                    yield (*found, (zero.scale, zero.part))

    def _suffices(self, parts: Sum, copies: Sequence[Copy] = ()) -> bool:
        """The sum matches the target but for constants, which are left to the kernel's own test."""
        strict = self.problem.sign == ">"
        if not strict and len(self.varying) == len(self.target) and not self.facts:
            return True
        form, sign = Adder(self.problem, self.facts, copies).total(parts)
        return is_slack(self.problem, combined((1, self.target), (-1, form)), strict and sign != ">")
