"""The points at which a formula can be read in more than one way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Choices:
    """One answer to each question, the first unless `picks` says otherwise."""

    def __init__(self, picks: Mapping[str, int] | None = None) -> None:
        self._picks = dict(picks or {})
        self._asked: dict[str, int] = {}
        self.strained: list[str] = []  # answers that a reader would not give unless told to
        self.narrowed = False  # whether an answer makes the claim a special case of the usual one

    def pick(self, question: str, answers: Sequence[T]) -> T:
        self._asked[question] = max(len(answers), self._asked.get(question, 0))
        return answers[min(self._picks.get(question, 0), len(answers) - 1)]

    def rather(self, question: str, *, strained: bool = False, narrower: bool = False) -> bool:
        """Whether to take the less usual of two readings, which `question` describes."""
        picked = self.pick(question, (False, True))
        if picked and strained and question not in self.strained:
            self.strained.append(question)
        self.narrowed |= picked and narrower
        return picked

    def agrees_with(self, other: "Choices") -> bool:
        """Whether the other would give the same answers to the questions that came up."""
        return all(self._picks.get(question) == other._picks.get(question) for question in self._asked)

    def others(self) -> Iterator[dict[str, int]]:
        """The picks that differ from these in one more of the questions that came up."""
        for question, count in self._asked.items():
            if question not in self._picks:
                yield from ({**self._picks, question: answer} for answer in range(1, count))


class Remembered(Generic[T]):
    """A function of some choices, called again only if a question that it asks has another answer."""

    def __init__(self, function: Callable[[Choices], T]) -> None:
        self._function = function
        self._known: list[tuple[Choices, T]] = []

    def __call__(self, choices: Choices) -> T:
        """The choices have not been asked anything yet. They end as if the function had asked them."""
        same = (each for each in self._known if each[0].agrees_with(choices))
        if not (known := next(same, None)):
            own = Choices(choices._picks)
            self._known.append(known := (own, self._function(own)))
        own, found = known
        choices._asked, choices.strained, choices.narrowed = dict(own._asked), [*own.strained], own.narrowed
        return found


def alternatives() -> Iterator[Choices]:
    """The usual answers, then those that differ in one, in two and so on. Use each before taking the next."""
    queue: list[dict[str, int]] = [{}]
    for picks in queue:
        yield (choices := Choices(picks))
        queue += [other for other in choices.others() if other not in queue]
