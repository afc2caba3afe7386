"""Makes a certificate of a step, by listing the side conditions that its check needs."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

from proofcheck.core.goals import Goal, Statement
from proofcheck.kernel.derivation.rules import MAX_WORK, Checker, Derivation, Lesson, Step
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.conditions import Seeker, seeking


class _Rehearsal(Checker):
    def imported(self, statement: Statement, certificate: object) -> None:
        """It has no side conditions."""


def certified(goal: Goal, step: Step, known: Sequence[Theorem] = ()) -> Derivation:
    """A new world is asked only what the step needs, not all that was tried. A wrong step is Rejected."""
    world = seeking(goal.context, MAX_WORK)
    _Rehearsal(world, known).check(goal, Derivation(step))
    return Derivation(step, lessons(world))


def lessons(world: World) -> tuple[Lesson, ...]:
    runs = groupby(cast("Seeker", world.bare.theory).learnt, key=lambda pair: pair[0])
    return tuple(Lesson(theory.path, tuple(condition for _, condition in run)) for theory, run in runs)
