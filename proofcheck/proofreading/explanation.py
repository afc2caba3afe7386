"""`proofcheck explain`: how a line was read, what its symbols were taken for, and what it lacks."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from proofcheck.notes import Excerpt
from proofcheck.notes.hints.files import entry, path_of
from proofcheck.notes.hints.use import hinted
from proofcheck.notes.verdicts import step_of
from proofcheck.proofreading.checked import Checked
from proofcheck.proofreading.fixes import comment
from proofcheck.proofreading.symbols import Symbol, symbols_of
from proofcheck.report import suggestions, text
from proofcheck.report.terminal import bold, dim, labelled, plain, quote, row
from proofcheck.report.wording import counted
from proofcheck.results import ClaimResult, Relation, Report, StepResult, Verdict
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import InputError, Source, Span

MAX_UNREAD = 3  # remarks on words that were not read
_ROLES = {
    "definition": "a definition, which later steps may use",
    "hypothesis": "a hypothesis, which later steps may use",
    "mention": "a mention, which asserts nothing",
    "ignored": "nothing: a comment or a hint says to ignore it",
    "unread": "nothing: its relation is not one that is checked",
}


class Explanation(NamedTuple):
    claim: ClaimResult
    step: StepResult
    symbols: list[Symbol]
    unread: list[str]


def is_on(span: Span, source: Source, line: int) -> bool:
    return span.source.name == source.name and span.line <= line <= source.position(span.end)[0]


def check_line(source: Source, line: int) -> None:
    """Raises InputError if there is no such line."""
    last = source.position(max(len(source.text) - 1, 0))[0]
    if not 1 <= line <= last:
        raise InputError(f"{source.name} has no line {line}: its lines are 1 to {last}")


def nothing_on(source: Source, line: int, steps: list[Span]) -> InputError:
    own = {span.line for span in steps if span.source.name == source.name}
    nearest = min(own, key=lambda each: (abs(each - line), each), default=None)
    advice = f"the nearest step is on line {nearest}" if nearest else "nor does the rest of the file"
    return InputError(f"line {line} of {source.name} has no step or other relation: {advice}")


def explain_line(checked: Checked, line: int) -> tuple[list[Explanation], list[Relation]]:
    """The steps on a line, and its other relations. Raises InputError if it has neither."""
    source, notes = checked.source, checked.document.notes
    excerpts = [each for each in notes.excerpts if is_on(each.span, source, line)]
    found = []
    for excerpt, claim in checked.results(excerpts, guess=True):
        # A line of a chain that has no sign of its own leads up to the next.
        later = [step for step in claim.steps if step.line > line][:1]
        for step in [step for step in claim.steps if is_on(step.span, source, line)] or later:
            found.append(_explained(checked, excerpt, claim, step))
    relations = [each for each in notes.relations if is_on(each.span, source, line)]
    if not (found or relations):
        raise nothing_on(source, line, [each.span for each in notes.excerpts])
    return found, relations


def _explained(checked: Checked, excerpt: Excerpt, claim: ClaimResult, result: StepResult) -> Explanation:
    passage = hinted(excerpt.passage)
    link = passage.links[claim.steps.index(result) - len(claim.steps)]
    step = step_of(passage, link, checked.options, CachedChecker(checked.cache).step)
    if result.verdict != Verdict.SKIPPED:
        step.consult()
    reading = step.trial.failed if result.counterexample else step.trial.accepted
    is_decided = result.verdict in (Verdict.PROVED, Verdict.TESTED)
    unread = [] if is_decided else list(dict.fromkeys(step.unread))[-MAX_UNREAD:]
    return Explanation(
        claim, result, symbols_of(step, reading.claim if reading else None, checked.document.parts), unread
    )


def render(explanation: Explanation) -> str:
    claim, step, symbols, unread = explanation
    width = max((len(each.name) for each in symbols), default=0)
    table = [
        line
        for name, meaning, sources in symbols
        for line in (
            f"{bold(name.ljust(width))}  {plain(meaning)}",
            *(f"{' ' * width}  {dim(f'from {each}')}" for each in sources),
        )
    ]
    lines = [
        text.render_step(claim, step, verbose=True),
        *labelled("symbols", table),
        *row("not read", *unread),
    ]
    return "\n".join([*lines, *_offers(claim, step)])


def _offers(claim: ClaimResult, step: StepResult) -> Iterator[str]:
    for suggestion in step.suggestions:
        request = suggestions.Ranked(suggestion, []).request
        effect = "" if suggestion.symbol else "; with it the step holds"
        if fix := comment(claim.span, suggestion.hint):
            where, pasted = f"above line {fix.span.line}", fix.text
        else:
            where = f"into {path_of(claim.file)}"
            pasted = entry(suggestion.hint, [] if suggestion.kind == "macro" else [step.span])
        yield from row("lacking", f"{request}{effect}. Paste this {where}:")
        yield from labelled("", map(bold, pasted.splitlines()))
    if step.verdict == Verdict.SKIPPED and not step.suggestions:
        yield from row("lacking", "no one hint was found that would decide it")


def render_relation(relation: Relation) -> str:
    span = relation.span
    heading = f"{bold('no step')}  {dim(f'{span.source.name}:{span.line}:{span.column}')}"
    return "\n".join([heading, *quote(span, "blue"), *row("read as", _ROLES[relation.role])])


def render_ranking(report: Report) -> str:
    """In the form of a file of hints, so that what is confirmed can be pasted as it is."""
    ranked = sorted(suggestions.ranked(report.claims), key=lambda each: each.steps[0].source.name)
    blocks = []
    for file, group in groupby(ranked, key=lambda each: each.steps[0].source.name):
        blocks.append(dim(f"# For {path_of(file)}. These are guesses: keep only what is true."))
        for each in group:
            lines = list(dict.fromkeys(str(span.line) for span in each.steps))
            effect = "May decide" if each.suggestion.symbol else "Decides"
            steps = f"{counted(len(each.steps), 'step')} (line{'s' * (len(lines) > 1)} {', '.join(lines)})"
            pasted = entry(each.suggestion.hint, [] if each.suggestion.kind == "macro" else each.steps)
            blocks.append(
                "\n".join([dim(f"# {effect} {steps}: {each.request}."), *map(plain, pasted.splitlines())])
            )
    return "\n\n".join(blocks) or "# No hint was found that would decide a step."
