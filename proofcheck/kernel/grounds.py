"""What each checker of certificates answers."""

from typing import NamedTuple


class Rejected(Exception):
    """A certificate or a model that does not show what it is meant to. The message says where it fails."""


def require(condition: object, message: str, *parts: object) -> None:
    """The parts fill the message's braces, but are printed only if it is needed."""
    if not condition:
        raise Rejected(message.format(*parts))


class Grounds(NamedTuple):
    """What an accepted certificate rests on."""

    assumptions: tuple[int, ...] = ()  # positions in `Context.assumptions`
    lemmas: tuple[str, ...] = ()  # of the library, and earlier claims
    inhabited: bool = False  # whether it also shows that a model meets the assumptions and defines both sides
