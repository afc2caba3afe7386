"""Gives the steps of an old report new certificates, by proving them again.

Of an old certificate only the outline is read: the name and text of each theorem that it rests on, and
which of them cites which. Nothing in it is believed, since each of those theorems is proved again too.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from proofcheck.checker import check_step
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Claim, Expr
from proofcheck.options import Options
from proofcheck.report.json import proof_fields
from proofcheck.report.verification import SavedStep, Unproved, rejecting, statement
from proofcheck.results import StepResult, Verdict
from proofcheck.source import InputError

MAX_GIVENS = 8  # guesses at what a step's `by ... given` named, each of which costs an attempt at a proof


class _Attempt(NamedTuple):
    claim: Claim
    result: StepResult


class Migration:
    """Each theorem is proved once, however many steps cite it."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._attempts: dict[tuple[str, str, tuple[int, ...]], _Attempt] = {}

    def renew(self, step: SavedStep) -> None:
        """Put a new proof in place of the step's old one. Raises Rejected or Unproved."""
        attempts: list[_Attempt] = []
        with rejecting():
            saved = [each["theorem.Saved"] for each in step.fields["proof"]["certificate"]["value"]]
            texts = [*(str(each[0]) for each in saved[:-1]), statement(step)]
            for text, (_, name, _, _, known) in zip(texts, saved, strict=True):
                attempts.append(self._attempt(str(name), text, [attempts[at].claim for at in known]))
        result = attempts[-1].result
        if found := result.counterexample:
            raise Rejected(f"it is false: the sides can be {found.lhs} and {found.rhs}")
        if not result.proof:
            outcome = f"skipped, since {result.reason}" if result.reason else "only tested"
            raise Unproved("; ".join([f"it is now {outcome}", *result.notes]))
        step.fields["proof"] = proof_fields(result.proof)

    def _attempt(self, name: str, text: str, cited: list[Claim]) -> _Attempt:
        key = name, text, tuple(map(id, cited))
        if key not in self._attempts:
            for attempt in self._tries(replace(storage.claim_of(text), name=name), tuple(cited)):
                self._attempts[key] = attempt
                if attempt.result.verdict != Verdict.TESTED:
                    break
        return self._attempts[key]

    def _tries(self, claim: Claim, cited: tuple[Claim, ...]) -> Iterator[_Attempt]:
        """A report does not say what its citations were `given`, so each condition of the claim is tried."""

        def attempt(given: tuple[Expr, ...]) -> _Attempt:
            citing = replace(claim, steps=(replace(claim.steps[0], cites=cited, given=given),))
            return _Attempt(citing, check_step(citing, 0, self._options))

        yield attempt(())
        for given in _conditions(claim)[:MAX_GIVENS] if cited else ():
            with suppress(InputError):  # such as an event, or a variable whose index is not the step's
                yield attempt(given)


def _conditions(claim: Claim) -> list[tuple[Expr, ...]]:
    """What stands after each bar, whole and one by one: the step's own first, then the latest premise's."""
    nodes = (node for part in (claim.steps[0], *reversed(claim.premises)) for node in walk(part))
    bars = [node.given for node in nodes if isinstance(node, Call) and node.given]
    return list(dict.fromkeys(each for bar in bars for each in (bar, *[(one,) for one in bar])))
