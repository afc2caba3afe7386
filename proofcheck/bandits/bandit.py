"""A finite Bayesian bandit, in exact numbers. Parameters and actions are counted from 0."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from proofcheck.source import InputError

Law = Mapping[Fraction, Fraction]  # each possible loss, and its probability


class Move(NamedTuple):
    """What one round can show: an action and one of its losses."""

    action: int
    loss: Fraction
    likelihood: tuple[Fraction, ...]  # of that loss, under each parameter


@dataclass(frozen=True)
class Bandit:
    prior: tuple[Fraction, ...]
    loss: tuple[tuple[Law, ...], ...]  # by parameter, then by action
    name: str = "bandit"
    dimension: int | None = None  # of a linear bandit
    in_unit_ball: bool = False  # whether a linear bandit's features and parameters all are

    @property
    def actions(self) -> int:
        return len(self.loss[0])

    @cached_property
    def means(self) -> tuple[tuple[Fraction, ...], ...]:
        return tuple(
            tuple(sum((loss * mass for loss, mass in law.items()), Fraction(0)) for law in row)
            for row in self.loss
        )

    @cached_property
    def optimal(self) -> tuple[int, ...]:
        """Each parameter's optimal action. Ties go to the first."""
        return tuple(row.index(min(row)) for row in self.means)

    @cached_property
    def support(self) -> tuple[int, ...]:
        return tuple(p for p, mass in enumerate(self.prior) if mass)

    @cached_property
    def played(self) -> tuple[int, ...]:
        """The actions that may be optimal, which are the only ones that Thompson sampling plays."""
        return tuple(sorted({self.optimal[p] for p in self.support}))

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return tuple(
            self.move(action, loss)
            for action in self.played
            for loss in sorted({loss for p in self.support for loss in self.loss[p][action]})
        )

    @property
    def bounded(self) -> bool:
        """Whether every loss that can occur lies in [0, 1]."""
        return all(0 <= loss <= 1 for p in self.support for law in self.loss[p] for loss in law)

    def move(self, action: int, loss: Fraction) -> Move:
        return Move(action, loss, tuple(row[action].get(loss, Fraction(0)) for row in self.loss))

    def after(self, action: int, loss: Fraction | int) -> "Bandit":
        """The same bandit, with the posterior after this observation as its prior."""
        if action not in range(self.actions):
            raise InputError(f"there is no action {action}: they run from 0 to {self.actions - 1}")
        likelihood = self.move(action, Fraction(loss)).likelihood
        joint = [mass * chance for mass, chance in zip(self.prior, likelihood, strict=True)]
        if not (total := sum(joint)):
            raise InputError(f"action {action} cannot lose {loss} at this point")
        return replace(self, prior=tuple(mass / total for mass in joint))
