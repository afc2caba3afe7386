"""Notes as a claims file. Each claim is read back and checked, so that it has the verdict of its steps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent, wrap

from proofcheck.core.inference import declared
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Premise
from proofcheck.notes import Excerpt
from proofcheck.notes.hints.quotes import written
from proofcheck.notes.hints.use import hinted
from proofcheck.notes.verdicts import outcomes_of
from proofcheck.proofreading.checked import Checked
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.runner import check_source
from proofcheck.runner.steps import CachedChecker
from proofcheck.source import Source

WIDTH = 108  # of a comment's text
MIN_SHARED = 2  # premises in a setting, and claims that use it
MAX_NAMED = 3  # letters in a setting's name

Setting = tuple[Premise, ...]


@dataclass
class Item:
    """Steps of one chain that share their premises, or one step that has no claim."""

    name: str
    results: list[StepResult]
    claim: Claim | None
    remark: str = ""


def extract(checked: Checked) -> str:
    items = [
        item
        for excerpt, result in checked.results(checked.document.notes.excerpts, parallel=True)
        for item in _items(checked, excerpt, result)
    ]
    claims = [(item, item.claim) for item in items if item.claim]
    names = _distinct([item.name for item, _ in claims])
    for (item, claim), name in zip(claims, names, strict=True):
        item.claim = replace(claim, name=name)
    settings = _settings([claim.premises for _, claim in claims], names)
    stated = sum(len(item.results) for item in items if item.claim)
    steps = sum(len(item.results) for item in items)
    blocks = [
        _comment(
            f"From {Path(checked.source.name).name}: {stated} of its {steps} steps. The rest are comments."
        ),
        *(
            f"setting {name}:\n" + indent("\n".join(map(to_text, each)), "  ")
            for each, name in settings.items()
        ),
        *(_block(item, settings, checked.source) for item in items),
    ]
    return "\n\n".join(blocks)


def _items(checked: Checked, excerpt: Excerpt, result: ClaimResult) -> Iterator[Item]:
    name, claims = _name(checked, excerpt), list[Claim | None]([None] * len(result.steps))
    if any(step.verdict != Verdict.SKIPPED for step in result.steps):
        check = CachedChecker(checked.cache).step
        outcomes = outcomes_of(hinted(excerpt.passage), checked.options, check, lambda _, found, __: found)
        claims = [each.claim for each in outcomes]
    last = None
    for step, claim in zip(result.steps, claims, strict=True):
        item = _item(name, step, claim, checked)
        if last and last.claim and item.claim and not item.remark and _continues(last.claim, item.claim):
            last.claim = replace(last.claim, steps=last.claim.steps + item.claim.steps)
            last.results.append(step)
        else:
            yield (last := item)


def _item(name: str, step: StepResult, claim: Claim | None, checked: Checked) -> Item:
    if step.verdict == Verdict.SKIPPED:
        return Item(name, [step], None, f"Not checked: {step.reason}.")
    if step.verdict == Verdict.CONDITIONAL:
        why = (
            f"it is true if {step.true_if[0]}"
            if step.true_if
            else step.reason or "it is false as it was read"
        )
        return Item(name, [step], None, f"Conditional, which only notes can be: {why}.")
    if not claim:
        return Item(name, [step], None, "Tested on numbers only, so there is no claim for it.")
    [own] = claim.steps
    is_plain = re.fullmatch(r"[A-Za-z' ]+", own.reason) and not re.search(r"\b(given|expect)\b", own.reason)
    claim = replace(claim, steps=(replace(own, reason=own.reason if is_plain else ""),))
    terse = replace(checked.options, explain=False)
    again = check_source(Source("extracted.claims", to_text(claim)), terse, cache=checked.cache)
    verdict = again.claims[0].verdict if again.claims and not again.errors else None
    if verdict == step.verdict:
        return Item(name, [step], claim)
    if (step.verdict, verdict) == (Verdict.TESTED, Verdict.PROVED):
        why = f": {step.notes[0]}" if step.notes else ", since a step of notes gets less effort"
        return Item(name, [step], claim, f"Proved as it is stated here. In the notes it is only tested{why}.")
    why = f"as a claim it would be {verdict}" if verdict else "the notation cannot state it"
    return Item(name, [step], None, f"{step.verdict.capitalize()} in the notes, but {why}.")


def _continues(first: Claim, second: Claim) -> bool:
    is_linked = first.steps[-1].formula.args[-1] == second.steps[0].formula.args[0]
    return is_linked and (first.premises, first.over) == (second.premises, second.over)


def _name(checked: Checked, excerpt: Excerpt) -> str:
    """The label of its formula or its theorem, which the line that follows a passage has."""
    rows = checked.document.rows
    position = next(k for k, row in enumerate(rows) if row.annotations and row.span == excerpt.span)
    label = next(reversed(rows[position + 1].labels), "")
    name = "-".join(re.findall(r"[A-Za-z0-9]+(?:[._][A-Za-z0-9]+)*", label))
    return name or f"line-{excerpt.span.line}"


def _distinct(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    totals, seen, found = Counter([*names, *taken]), Counter[str](), []
    for name in names:
        seen[name] += 1
        found.append(f"{name}/{seen[name]}" if totals[name] > 1 else name)
    return found


def _settings(premises: list[Setting], taken: Sequence[str]) -> dict[Setting, str]:
    """Only what claims start with is shared, since the order of draws matters. The greatest saving first."""
    found: list[Setting] = []
    while True:
        counts = Counter(each[:size] for each in premises for size in range(MIN_SHARED, len(each) + 1))
        shared = [each for each, count in counts.items() if count >= MIN_SHARED]
        if not shared:
            break
        found.append(best := max(shared, key=lambda each: len(each) * (counts[each] - 1)))
        premises = [each for each in premises if each[: len(best)] != best]
    letters = (list(declared(each))[-MAX_NAMED:] for each in found)
    names = ["-".join(["with", *re.findall(r"[A-Za-z0-9_]+", " ".join(each))]) for each in letters]
    return dict(zip(found, _distinct(names, taken), strict=True))


def _block(item: Item, settings: dict[Setting, str], main: Source) -> str:
    first, claim = item.results[0], item.claim
    source = first.span.source
    place = f"Line {first.line}" if source.name == main.name else f"{Path(source.name).name}:{first.line}"
    if not claim:
        return _comment(f"{place}. {item.remark}", "  " + (first.reading or written(first.span)))
    hints = dict.fromkeys(hint for step in item.results for hint in step.hints)
    is_placed = claim.name.startswith("line-") and source.name == main.name
    remarks = [" ".join(filter(None, ["" if is_placed else f"{place}.", item.remark]))]
    setting = next((each for each in settings if claim.premises[: len(each)] == each), ())
    header, body = to_text(replace(claim, premises=claim.premises[len(setting) :])).split("\n", 1)
    using = f" using {settings[setting]}" if setting else ""
    expect = " expect proved" if all(step.verdict == Verdict.PROVED for step in item.results) else ""
    above = _comment(*remarks, *(f"Hint: {each}" for each in hints))
    return "\n".join(filter(None, [above, f"{header.removesuffix(':')}{using}{expect}:", body]))


def _comment(*paragraphs: str) -> str:
    """Wrapping also takes out line ends, after which an author's text would be read as a claim."""
    lines = (line for each in paragraphs for line in wrap(each, WIDTH, subsequent_indent="  "))
    return "\n".join(f"# {line}" for line in lines)
