"""Turns an accepted certificate into a theorem."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from proofcheck.core.goals import Goal
from proofcheck.kernel.grounds import Grounds, Rejected

if TYPE_CHECKING:
    from proofcheck.models.model import Model

# Each has `check(goal, certificate, known) -> Grounds` for the certificate classes that it defines.
CHECKERS = ("proofcheck.kernel.shannon", "proofcheck.kernel.derivation", "proofcheck.kernel.calculus")
_SEAL = object()


@dataclass(frozen=True, eq=False)
class Theorem:
    """`goal` holds wherever both its sides are defined, as they are in some model. Only `prove` makes one."""

    goal: Goal
    certificate: object
    grounds: Grounds
    model: "Model | None"  # which shows that the assumptions can be met, if the certificate does not
    known: tuple["Theorem", ...]
    name: str  # of its claim
    text: str  # its premises and its step, in the notation
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes theorems")


class Uninhabited(Rejected):
    """The certificate is right, but nothing shows that its assumptions can be met."""


def checked(goal: Goal, certificate: object, known: Sequence[Theorem]) -> Grounds:
    """That the goal holds wherever its sides are defined, if they are anywhere."""
    home = ".".join(type(certificate).__module__.split(".")[:3])
    if home not in CHECKERS or any(type(theorem) is not Theorem for theorem in known):
        raise Rejected("not a certificate, or it cites what is not a theorem")
    grounds: Grounds = import_module(home).check(goal, certificate, known)
    return grounds


def prove(
    goal: Goal,
    certificate: object,
    model: "Model | None" = None,
    known: Sequence[Theorem] = (),
    name: str = "",
    text: str = "",
) -> Theorem:
    grounds = checked(goal, certificate, known)
    if not grounds.inhabited:
        # Imported here so that an entropy identity is proved without loading numpy.
        from proofcheck.kernel.counterexample import admits

        if model is None or not admits(goal, model):
            raise Uninhabited("no model is known to meet the assumptions and define both sides")
    return Theorem(goal, certificate, grounds, model, tuple(known), name, text, _SEAL)
