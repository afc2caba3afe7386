"""Answers the kernel's requests for hints by trying candidates, and writes down those that worked.

A certificate must take the kernel the same way again with no search. So while hints are being written down,
whatever a search or a failed candidate has left in a scope is undone.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from proofcheck.core.analysis.terms import ShapeError, Term
from proofcheck.kernel.analysis.packing import Packed
from proofcheck.kernel.analysis.polynomials import Unknown
from proofcheck.kernel.analysis.proofs import Hints
from proofcheck.kernel.analysis.scope import Scope, lasting
from proofcheck.kernel.analysis.signs import Hint, T
from proofcheck.kernel.grounds import Rejected

Rule = Callable[..., Any]


class Request(NamedTuple):
    rule: Rule
    subject: tuple[Any, ...]
    outer: "Request | None"  # the one whose hint was being found or followed when this was made
    failures: list[Rejected]  # of the candidates so far
    memo: dict[object, Any]  # for what proposers work out once in a whole check

    def enclosing(self) -> Iterator[tuple[Any, ...]]:
        """The subjects of the outer requests for the same rule."""
        request = self.outer
        while request:
            if request.rule is self.rule:
                yield request.subject
            request = request.outer


# `proposer(request, scope, *subject)` yields hints. If none works, the kernel gets the last failure.
Proposer = Callable[..., Iterator[Hint]]


class _Tables(NamedTuple):
    """What has been worked out in a scope."""

    known: dict[Any, Any]
    signs: dict[Any, Any]
    atoms: dict[Any, Any]


class _State:
    """Of a scope, which changes only by new values of its attributes and new entries in its tables."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.attributes = scope, dict(vars(scope))
        self.tables = _Tables(scope.known, scope.signs, scope.atoms)
        self.lengths = list(map(len, self.tables))

    def restore(self) -> None:
        vars(self.scope).update(self.attributes)
        for table, length in zip(self.tables, self.lengths, strict=True):
            while len(table) > length:
                table.popitem()


class Advice:
    def __init__(self, proposers: Mapping[Rule, Proposer]) -> None:
        self._proposers = proposers
        self._request: Request | None = None
        self._written: list[Hint] | None = None  # one for each request so far, if they are being kept
        self._drafts: dict[Scope, tuple[_Tables, _Tables]] = {}  # the search's tables, beside the kernel's
        self._memo: dict[object, Any] = {}

    def written(self, check: Callable[[], object]) -> Hints:
        """The hints that take a check, which asks this adviser, to its end."""
        self._written = hints = list[Hint]()
        try:
            check()
        finally:
            self._written, self._drafts, self._memo = None, {}, {}
        return tuple((number, hint) for number, hint in enumerate(hints) if hint is not None)

    def __call__(self, rule: Callable[..., T], scope: Scope, *subject: object) -> T:
        outer = self._request
        self._request = request = Request(rule, subject, outer, [], self._memo)
        hints = self._proposers[rule](request, scope, *subject)
        if self._written is not None:
            hints = self._writing(hints, scope, self._written)
        try:
            for hint in hints:
                try:
                    return rule(scope, hint, *subject)
                except (Rejected, ShapeError) as error:
                    request.failures.append(error if isinstance(error, Rejected) else Unknown(str(error)))
        finally:
            self._request = outer
        raise request.failures[-1] if request.failures else Unknown("no closed form or reason was found")

    def _writing(self, hints: Iterator[Hint], scope: Scope | None, written: list[Hint]) -> Iterator[Hint]:
        """Each hint is looked for on drafts of the tables, and tried as if nothing had come before it."""
        states, position = [], len(written)
        while scope:
            states.append(_State(scope))
            scope = scope.outer
        while True:
            written[position:], self._written = [None], None
            for state in states:
                state.restore()
                self._draft(state)
            try:
                hint = next(hints, None)
            finally:
                self._written = written
                for state in states:
                    state.restore()
            if hint is None:
                return
            written[position] = hint
            yield hint

    def _draft(self, state: _State) -> None:
        """Earlier searches in a scope are remembered for as long as the kernel's own results are."""
        scope, own = state.scope, state.tables
        then, draft = self._drafts.get(scope, (None, None))
        if not (then and draft and then.known is own.known):
            draft = _Tables({}, {}, {})
        elif then.signs is not own.signs:
            draft = _Tables(draft.known, {}, lasting(draft.atoms))
        for table, entries in zip(draft, own, strict=True):
            table.update(entries)
        self._drafts[scope] = own, draft
        scope.known, scope.signs, scope.atoms = draft


def pack(term: Term) -> Packed:
    return (term.op, term.value, term.shape, *map(pack, term.args))
