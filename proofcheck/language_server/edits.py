"""What changed between two versions of a text, and where that leaves the ranges of the first."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, Self, TypeVar


class Range(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    def _replace(self, *, start: Any = ..., end: Any = ...) -> Self: ...


S = TypeVar("S", bound=Range)


class Edit(NamedTuple):
    """The old text from `start` to `end` gave way to one that is longer by `growth`."""

    start: int
    end: int
    growth: int

    def is_inside(self, place: Range) -> bool:
        return place.start <= self.start and self.end <= place.end

    def moved(self, places: Iterable[S]) -> list[S]:
        """Without those that the edit cuts into."""
        return [
            each
            if each.end <= self.start
            else each._replace(start=each.start + self.growth, end=each.end + self.growth)
            for each in places
            if each.end <= self.start or self.end <= each.start
        ]


def edit_between(old: str, new: str) -> Edit:
    shorter = min(len(old), len(new))
    before = _longest(shorter, lambda length: old.startswith(new[:length]))
    after = _longest(shorter - before, lambda length: old.endswith(new[len(new) - length :]))
    return Edit(before, len(old) - after, len(new) - len(old))


def _longest(limit: int, agrees: Callable[[int], bool]) -> int:
    return bisect_left(range(limit + 1), True, key=lambda length: not agrees(length)) - 1
