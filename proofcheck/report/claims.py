"""Claims as a sheet: each with the comments above it, its premises, and its steps and reasons."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from markupsafe import Markup, escape

from proofcheck.notation import parse_claims
from proofcheck.notation.reading import led_by
from proofcheck.notation.tree import Claim
from proofcheck.report import typeset, wording
from proofcheck.report.mathml import mathml
from proofcheck.report.sheets import Entry, Row, Sheet
from proofcheck.report.stories import Story
from proofcheck.results import ClaimResult
from proofcheck.source import Source

_COMMENT = re.compile(r"(?m)(?:^#.*\w.*\n?)+")


def sheet(chains: Sequence[list[Story]], anchor: str) -> Sheet:
    """For the claims of one source. Steps of notes come here too, if their document cannot be shown."""
    source, in_notes = chains[0][0].claim.span.source, chains[0][0].claim.in_notes
    found = Sheet(source.name, anchor)
    reasons, position = {} if in_notes else _reasons(source), 0
    for number, chain in enumerate(chains, 1):
        claim = chain[0].claim
        if not in_notes:
            found.rows += _comments(source.text[position : claim.span.start])
            position = claim.span.start
        if wording.is_file(source.name) or chains[1:]:
            title, verdicts = escape(wording.title(claim)), Counter(each.result.verdict for each in chain)
            found.outline.append(Entry(title, f"{anchor}-{number}", 1, verdicts))
            place = (
                "" if in_notes else wording.joined(" · ", claim.title and claim.name, f"line {claim.line}")
            )
            heading = Markup("{} <small>{}</small>").format(title, place)
            found.rows.append(Row("claim-title", heading, anchor=found.outline[-1].anchor, heading=3))
        found.rows += _chain(claim, chain, reasons)
    return found


def _reasons(source: Source) -> dict[int, str]:
    """What the author put after `by`, by the place of its step."""
    with led_by(source.name):
        claims = parse_claims(source).claims
    return {step.span.start: step.reason for claim in claims for step in claim.steps}


def _comments(text: str) -> Iterator[Row]:
    for comment in _COMMENT.findall(text):
        yield Row("paragraph", escape(re.sub("(?m)^#+", "", comment).strip()))


def _chain(claim: ClaimResult, chain: list[Story], reasons: dict[int, str]) -> Iterator[Row]:
    if claim.premises:
        given = Markup().join(
            Markup("<li>{}</li>").format(typeset.formula(each, claim.premises)) for each in claim.premises
        )
        yield Row("premises", Markup('<ul class="given">{}</ul>').format(given))
    previous: Claim | None = None
    for story in chain:
        read = None if claim.in_notes else typeset.as_read(claim, story.result)
        line = read and typeset.lines(read, after=previous)[0]
        content = (
            mathml(" ".join(line.left + line.right), display=True)
            if line
            else Markup("<code>{}</code>").format(story.result.span.text or story.result.reading)
        )
        if reason := reasons.get(story.result.span.start):
            content += Markup(' <span class="reason">by {}</span>').format(reason)
        yield Row("display" + " continued" * bool(line and not line.left), content, [story])
        previous = read
    if (conclusion := claim.conclusion) and claim.verdict not in wording.FALSE:
        statement = typeset.formula(conclusion.reading, claim.premises)
        yield Row("conclusion", Markup("The conclusion {} is {}.").format(statement, conclusion.verdict))
