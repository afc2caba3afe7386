"""The tables in `laws/`: claims that the rule `Evident` must accept, beside near misses that it must not.

A line at the margin gives the premises of the indented rows below it, up to the next empty line. A semicolon
and a space start a new line of a claim. Each row opens with one of these words:

yes, no               The claim is evident; it is false, and is not evident.
total, partial        The same, but of the total values, with no regard to where the sides are defined.
defined, undefined    The expression is evidently defined; in some model the total values do not show it.
keeps                 The expression has the value of its normal form, as any row's sides must.
refused               The claim is outside the total logic.

`ind(EVENT) = 1` is read as the event itself, and `1 = ind(EVENT)` asks for its normal form.
In a `keeps` row, two spaces stand before the `for`.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from proofcheck.core.elaborate import elaborate
from proofcheck.core.terms import TRUE
from proofcheck.kernel.derivation.definedness import Need
from proofcheck.kernel.derivation.total import Translation
from proofcheck.notation import parse_claim

ACCEPTED = ("yes", "total", "defined")


class Row(NamedTuple):
    table: str
    kind: str
    text: str

    def __str__(self):
        return f"{self.table}.txt {self.kind} {self.text}"

    def formula(self, world):
        statement = goal_of(self.text).statement
        if self.kind in ("defined", "undefined"):
            return world.translation.assumption(statement, Need.SUFFICIENT)
        is_total = self.kind in ("total", "partial", "keeps")
        return (_Total(world.context) if is_total else world.translation).goal(statement)


class _Total(Translation):
    def defined(self, term, place, need):
        return TRUE


@cache
def claim_of(text):
    return parse_claim(text.replace("; ", "\n"))


@cache
def goal_of(text):
    return elaborate(claim_of(text)).steps[0]


def _rows(path):
    premises = ""
    for line in path.read_text("utf-8").splitlines():
        if line.lstrip().startswith("#"):
            continue
        if not line.startswith(" "):
            premises = line and f"{premises}{line}; "
            continue
        kind, text = line.split(maxsplit=1)
        if kind in ("defined", "undefined"):
            *more, last = text.split("; ")
            text = "; ".join([*more, f"{last} = {last}"])
        elif kind == "keeps":
            expression, _, indices = text.partition("  for ")
            text = f"{expression} = 0" + f" for {indices}" * bool(indices)
        yield Row(path.stem, kind, premises + text)


ROWS = [row for path in sorted(Path(__file__).with_name("laws").glob("*.txt")) for row in _rows(path)]
