"""What follows `by`: prose, in which earlier claims, instances of lemmas and a `given` are picked out.

by the chain rule and tail(X := Y^2, t := c) given Z
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice

from proofcheck.notation.cursor import END
from proofcheck.notation.expressions import Expressions
from proofcheck.notation.layout import tokenize
from proofcheck.notation.spelling import CLAIM_NAME
from proofcheck.notation.tree import Claim, Instance, Step, Substitution
from proofcheck.source import InputError, Span

_GIVEN = re.compile(r"\sgiven\s(?=\s*\S)")
_WORD = re.compile(rf"(?P<name>{CLAIM_NAME})(?P<instance>(?=\(\s*[\w'′*]+(?:[(\[][\w'′, ]*[)\]])*\s*:=))?")
MAX_INSTANCES = 20  # each reads the rest of its line, and is written out for the prover
_SUGGESTED_FROM = 200  # the latest claims; comparing each word with all would cost their square


def with_reason(step: Step, span: Span, citable: Mapping[str, Claim]) -> Step:
    """The step with this reason, after any that it has."""
    if not span.text:
        raise InputError("expected a reason after `by`", span)
    cites, misspelt = {claim.name: claim for claim in step.cites}, dict(step.misspelt)
    text, after = span.source.text, span.start  # the end of the last instance
    for word in _WORD.finditer(text, span.start, span.end):
        if word.start() < after:
            continue
        if (name := word["name"]) in citable:
            cites[name] = citable[name]
        elif name not in misspelt and (meant := _near(name, citable)):
            misspelt[name] = meant
        if word["instance"] is not None:
            step, after = _with_instance(step, Span(span.source, *word.span()), span.end, name in citable)
    if given := _GIVEN.search(text, after, span.end):
        parser = Expressions(tokenize(span._replace(start=given.end())))
        try:
            variables = parser.arguments()
            parser.expect(END, "the end of the line")
        except InputError:
            if cites:  # otherwise it is prose, such as "the bound given in Section 2"
                raise
        else:
            step, span = replace(step, given=tuple(variables)), span._replace(end=given.start())
    reason = ", ".join(filter(None, (step.reason, " ".join(span.text.split()))))
    return replace(step, reason=reason, cites=tuple(cites.values()), misspelt=tuple(misspelt.items()))


def _with_instance(step: Step, name: Span, end: int, is_claim: bool) -> tuple[Step, int]:
    """Also where the instance ends."""
    if len(step.instances) + len(step.unread) >= MAX_INSTANCES:
        raise InputError(f"this is past the limit of {MAX_INSTANCES} instances for one step", name)
    parser = _Instances(tokenize(Span(name.source, name.end, end)))
    try:
        instance = parser.instance(name)
    except InputError as error:
        if is_claim:
            raise
        return replace(step, unread=(*step.unread, (name.text, error))), name.end
    return replace(step, instances=(*step.instances, instance)), parser.ends[parser.at - 1]


class _Instances(Expressions):
    def instance(self, name: Span) -> Instance:
        self.expect("(")
        substitutions = self.listed(self._substitution)
        over = self.generators()
        self.expect(")", "`,` or `)`")
        return Instance(name.text, tuple(substitutions), over, span=name)

    def _substitution(self) -> Substitution:
        name, parameters = self.name(), []
        while self.peek() in ("[", "("):
            closing = "]" if self.take() == "[" else ")"
            parameters += self.listed(self.expect_name)
            self.expect(closing)
        self.expect("=", "`:=`")
        return Substitution(name.name, tuple(parameters), self.expression(), span=name.span)


def _near(word: str, citable: Mapping[str, Claim]) -> str:
    """The claim that a word is a slip or two away from, if any is."""
    latest = islice(reversed(citable.keys()), _SUGGESTED_FROM if len(word) > 3 else 0)  # type: ignore[call-overload]
    alike = {name.lower(): name for name in latest if abs(len(name) - len(word)) <= 2}
    return "".join(alike[name] for name in get_close_matches(word.lower(), alike, 1, 0.8)) if alike else ""
