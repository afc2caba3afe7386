"""What the parts of the resolver may ask of the whole."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.types import Types
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.terms import Term


class Reader(Protocol):
    whole: Expr  # all that is being read
    plain: set[str]  # the names in it that are not always applied
    bound: list[str]  # where the reader now is
    types: Types
    choices: Choices

    def term(self, shape: Expr) -> Term: ...
    def terms(self, shapes: Iterable[Expr]) -> list[Term]: ...
    def letter(self, name: str, indices: Sequence[Term] = ()) -> Term: ...
    def indices(self, script: Expr | None) -> list[Term]: ...
    def event(self, shape: Expr) -> Term: ...
