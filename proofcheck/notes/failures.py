"""What to call a step that does not hold as it is read.

It is flagged if there is evidence of a slip: a near miss, an ill-formed formula, or a counterexample where
the text has said all that it assumes. The flag is `refuted` only if nothing is left in doubt.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Declare
from proofcheck.notes import hypotheses
from proofcheck.notes.context.facts import IN_A_CASE, Role, is_constant, symbols
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.formulas.shapes import ZERO, is_call, nodes
from proofcheck.notes.outcomes import Outcome, noted, passed, premises, printed, skipped
from proofcheck.notes.readings.reading import Reading
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.terms import free_letters
from proofcheck.notes.slips import losses
from proofcheck.notes.slips.evidence import Neighbours, sign_of_slip, slips
from proofcheck.notes.slips.near_misses import NearMiss
from proofcheck.notes.steps import Step
from proofcheck.results import Repair, StepResult, Verdict

MAX_REASONS = 2  # given for one verdict


class Failure:
    def __init__(self, step: Step, neighbours: Neighbours, is_claimed: bool) -> None:
        """One that is not claimed is a definition, unless it looks like a slip."""
        assert step.attempts
        self._step, self._attempts, self._passage, self._trial = step, step.attempts, step.passage, step.trial
        self._neighbours, self._is_claimed = neighbours, is_claimed
        self._is_exact = step.link.relation not in ("approx", "propto")
        self._is_general = self._passage.general or bool(self._passage.annotations.setting)

    def outcome(self) -> Outcome:
        step, neighbours = self._step, self._neighbours
        is_derivation = neighbours.is_corroborated or neighbours.is_bridged
        if self._passage.role == Role.DENIED and not is_derivation:
            return self._skipped("the text does not assert it")
        if step.types.bears_on(step.names, "modular"):
            return self._skipped("its arithmetic is not that of ordinary numbers")
        sign = sign_of_slip(self._attempts, step.types, neighbours, is_clear=not step.unread)
        sign = sign or step.against_proof()
        if sign or self._misses or self._may_be_false():
            step.consult()
            self._trial.widen()
            if outcome := passed(step):
                return outcome
        failed = self._trial.failed
        is_evident = bool(sign or (self._misses and not self._trial.true_if))
        # Beside a fault in its form, a counterexample to letters that are not explained would only mislead.
        is_shown = failed and self._is_claimed and not (sign and failed.unexplained)
        if failed and is_shown and (is_evident or self._may_be_false()):
            return self._with_counterexample(failed, sign)
        if is_evident:
            return self._on_numbers(sign)
        return (
            self._skipped(self._lack()) if self._is_claimed else skipped(step, "it is taken as a definition")
        )

    def _may_be_false(self) -> bool:
        """Whether its counterexample is evidence enough."""
        failed = self._trial.failed
        tests = (self._leaves_no_room, self._lacks_hypothesis, self._is_reversed)
        return bool(failed and self._is_claimed and any(test(failed) for test in tests))

    def _is_reversed(self, failed: Reading) -> bool:
        """Whether it is a theorem about chance the other way round, which numbers may not see."""
        step = self._step
        if self._passage.role != Role.CLAIM or not step.is_of_chance or step.is_continuous:
            return False
        turned = None if any(map(is_constant, step.shape.args)) else hypotheses.turned(failed.claim)
        return bool(turned and self._trial.check(turned).verdict == Verdict.PROVED)

    @cached_property
    def _misses(self) -> list[NearMiss]:
        is_exact = self._is_exact or self._attempts.step.left.op == "scaled"
        return slips(self._attempts, self._neighbours) if is_exact and not self._trial.true_if else []

    def _skipped(self, reason: str) -> Outcome:
        is_false = self._is_exact and bool(self._trial.failed or self._attempts.failed)
        return skipped(self._step, reason, is_false=is_false)

    def _is_told(self, failed: Reading) -> bool:
        """Whether the text says what each of its variables is."""
        passage = self._passage
        facts = (fact.args[0] if is_call(fact, "defines") else fact for fact in passage.facts)
        told = {*passage.introduced, *passage.annotations.declared}.union(*map(symbols, facts))
        return self._is_general or hypotheses.letters(failed.claim) <= told

    def _leaves_no_room(self, failed: Reading) -> bool:
        """Whether no hypothesis can be hiding in words that are not read."""
        step, passage = self._step, self._passage
        constants = [side for side in (step.link.left, step.link.right) if is_constant(side)]
        is_rounded = any("." in node.span.text for side in constants for node in nodes(side))
        if failed.unexplained or is_rounded or passage.role == Role.DENIED or step.is_continuous:
            return False
        if spells_out(step.link) and not self._trial.true_if:
            return True
        if passage.role == Role.GIVEN or IN_A_CASE in passage.unread:
            return False
        is_value = len(constants) == 1 and constants != [ZERO]
        is_to_solve = step.link.relation == "=" and not step.is_of_chance
        is_vague = passage.follows_unread and (is_value or is_to_solve or bool(self._trial.guesses))
        is_plain = self._is_general or not (_only_compares(failed) or is_vague)
        is_open = step.unread_on_letters if self._is_general else step.unread
        if self._is_told(failed) and not is_open and is_plain:
            return True
        return passage.role == Role.CLAIM and not (passage.follows_unread or is_value)

    def _with_counterexample(self, failed: Reading, sign: str) -> Outcome:
        true_if = self._true_if
        result = replace(self._trial.refuted(failed.claim), repairs=self._repairs())
        doubts = list(dict.fromkeys(self._doubts(failed)))[:MAX_REASONS]
        if doubts or true_if:
            result = replace(result, verdict=Verdict.CONDITIONAL, true_if=tuple(true_if) or result.true_if)
        return Outcome(noted(result, sign, *doubts, failed.partial), failed.claim)

    def _lacks_hypothesis(self, failed: Reading) -> bool:
        """Whether a usual one would make it true, though nothing unread is said of its variables."""
        step = self._step
        is_asserted = self._passage.role == Role.CLAIM and not (step.unread or failed.unexplained)
        return is_asserted and step.is_of_chance and not step.is_continuous and bool(self._true_if)

    @property
    def _true_if(self) -> list[str]:
        return self._trial.true_if or self._usual_hypotheses

    @cached_property
    def _usual_hypotheses(self) -> list[str]:
        """No hypothesis excuses a wrong coefficient: it helps by making the term 0, which one leaves out."""
        if not (failed := self._trial.failed):
            return []
        link, claim, holds = self._step.link, failed.claim, self._trial.holds
        if link.relation == "=" and any(miss.edit.kind in ("sign", "constant") for miss in self._misses):
            return []
        is_complete = self._is_told(failed) and not self._step.unread
        is_complete &= self._is_general or not self._passage.aside
        found = hypotheses.ranges(claim, failed.unbounded, holds, is_complete)
        if found or is_complete or spells_out(link) or hypotheses.is_large(claim):
            return found
        return hypotheses.usual(claim, holds)

    def _doubts(self, failed: Reading) -> Iterator[str]:
        """Why it may not be asserted as it was read."""
        step, passage, neighbours = self._step, self._passage, self._neighbours
        yield from (*step.unread, *self._trial.guesses)
        is_derived = neighbours.is_corroborated or (neighbours.is_chain and bool(passage.annotations.setting))
        # Words may excuse a lost part, as a convention excuses a lost sum, but hardly a changed one.
        is_changed = any(miss.edit.kind not in losses.KINDS for miss in self._misses)
        # Words often limit an inequality to some range.
        if not (is_derived and (self._is_general or (is_changed and step.link.relation == "="))):
            yield from (each.reason for each in passage.lead)
        if passage.aside and not (is_changed or spells_out(step.link) or is_derived):
            yield f"the text says “{passage.aside}”, which is not read"
        if not (passage.role == Role.CLAIM or self._is_general) or not passage.stated:
            yield "it may be a condition, or be said in passing"
        if spells_out(step.link) and any(m.is_on_left and m.edit.kind == "order" for m in self._misses):
            yield "it may define the quantity with its arguments in the other order"
        if self._misses and not is_changed and not self._may_be_false():
            yield "a hypothesis may excuse the part that it lacks"
        if _only_compares(failed) and not self._is_general:
            yield "it compares two things that the text does not tie together"
        if failed.unexplained:
            yield f"the text does not say what {failed.unexplained[0]} is, in words that are read"
        if step.is_continuous:
            yield "its variables are continuous, and the counterexample's are not"
        assumptions = elaborate(failed.claim).context.assumptions
        if any(each.relation == "independent" and not each.lhs.random for each in assumptions):
            yield "it calls things independent that were not read as random variables"
        untold = hypotheses.letters(failed.claim).difference(passage.introduced, passage.annotations.declared)
        if any(
            name.startswith("cal") or (name.endswith("'") and not self._is_told(failed)) for name in untold
        ):
            yield "one of its variables may be a set, or a copy of another"

    def _on_numbers(self, sign: str) -> Outcome:
        reading = self._misses[0].reading if self._misses else None
        result = StepResult(
            Verdict.CONDITIONAL,
            reading=printed(reading.step if reading else self._attempts.step),
            premises=premises(reading) if reading else (),
            repairs=self._repairs(),
            reason=sign or "it is false as read, and one small edit makes it hold",
        )
        return Outcome(result)

    def _repairs(self) -> tuple[Repair, ...]:
        found = []
        for edit, mended, _ in self._misses:
            repair = Repair(edit.kind, printed(mended), Verdict.TESTED, text(edit.old), text(edit.new))
            is_placed = edit.span.end and edit.span.source is self._passage.span.source
            found.append(
                replace(repair, old=edit.span.text, new=edit.text, span=edit.span) if is_placed else repair
            )
        return tuple(found)

    def _lack(self) -> str:
        """Names the symbol or the fact that is lacking."""
        trial, (left, _, right, _) = self._trial, self._attempts.step
        if not self._is_exact:
            return "it is only an approximation or an order of growth"
        if trial.true_if:
            return f"it is true if {trial.true_if[0]}, which the text was not read to say here"
        if not (trial.failed or self._attempts.failed):
            return trial.obstacle or "its sides could not be given values"
        ours, theirs = (
            {name.lower(): name for name in free_letters(side) if name[0].isalpha()} for side in (left, right)
        )
        if lone := sorted((ours | theirs)[name] for name in ours.keys() ^ theirs.keys()):
            return f"nothing that was read ties {', '.join(lone[:3])} to the other side"
        return "it is not true in general, and no small edit mends it"


def _only_compares(failed: Reading) -> bool:
    """Whether it is like `H(X) <= H(Y)`: one quantity of two things, which nothing ties together."""
    left, right = (
        [node.operator if isinstance(node, Call) else "" for node in walk(side)]
        for side in failed.claim.steps[0].formula.args
    )
    return left == right and all(isinstance(premise, Declare) for premise in failed.claim.premises)
