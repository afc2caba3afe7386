"""A certificate as the short sum of non-negative terms that a person would write."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofcheck.core.goals import Goal
from proofcheck.core.terms import instantiate, sub
from proofcheck.kernel.shannon import (
    Adder,
    Alike,
    Apart,
    Information,
    Lemma,
    Part,
    Shannon,
    Sum,
    Telescope,
    cases,
)
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form
from proofcheck.kernel.shannon.linear import combined
from proofcheck.kernel.shannon.problem import read
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Assume
from proofcheck.provers.shannon.writing import Writer, Written
from proofcheck.results import Proof

MAX_QUOTED = 60  # characters of an assumption that is quoted beside a term
MAX_ALIGNED = 40  # characters of a term after which the reasons are lined up

_REASONS = {
    "function": "one is a function of the others",
    "draw": "the draw is fresh",
    "size": "entropy is at most the log of the number of values",
    "law": "it is drawn from that law",
    "range": "it is declared so",
    "extreme": "of the min, max or abs",
    "case": "this is the case at hand",
}


class _Line(NamedTuple):
    term: Written  # with its sign
    reason: str


def explain(theorem: Theorem) -> Proof:
    certificate = theorem.certificate
    if not isinstance(certificate, Shannon):
        raise TypeError("not a certificate of the Shannon prover")
    return _Explanation(theorem.goal, certificate).proof()


class _Explanation:
    def __init__(self, goal: Goal, certificate: Shannon) -> None:
        self.goal, self.certificate = goal, certificate
        self.problem = read(goal, certificate.frame)
        self.writer = Writer(goal, self.problem, certificate.copies)
        self.text: list[str] = []
        self.latex: list[str] = []

    def proof(self) -> Proof:
        problem, certificate = self.problem, self.certificate
        for number in range(len(certificate.copies)):
            self._say(self.writer.copy(number))
        both_ways = problem.sign == "="
        forward = self.goal.statement.relation[0] != "<"
        settled = False
        for k, (target, facts) in enumerate(cases(problem, certificate.splits)):
            backward = both_ways and k % 2 == 1
            if not (backward and settled):
                adder = Adder(problem, facts, certificate.copies)
                settled = self._case(target, certificate.sums[k], adder, forward != backward)
        method = "Shannon's inequalities" if any(certificate.sums) else "expanding into joint entropies"
        method += " and the copy lemma" * bool(certificate.copies) + ", round by round" * bool(problem.rounds)
        body = " \\\\\n".join(self.latex)
        return Proof(method, tuple(self.text), f"\\begin{{align*}}\n{body}\n\\end{{align*}}")

    def _case(self, target: Form, parts: Sum, adder: Adder, forward: bool) -> bool:
        """Write one sum, and say whether each of its terms is zero."""
        for fact in adder.facts[len(self.problem.facts) :]:
            gap = self.writer.form(fact.form).unsigned()
            self._say(Written(f"if {gap.text} = 0:", rf"\text{{if }} {gap.latex} = 0:"))
        lines = list(self._lines(parts, adder))
        if remainder := combined((1, target), (-1, adder.total(parts)[0])):
            lines.append(_Line(self.writer.form(remainder), "a constant, not negative"))
        sides = "left - right" if forward else "right - left"
        if self._is_scaled():
            sides = f"a positive multiple of {sides}"
        self._equation(sides, lines or [_Line(Written("+ 0", "+ 0"), "all terms cancel")])
        for number in range(len(self.problem.rounds)):
            steps = [(w, part) for w, part in parts if isinstance(part, Telescope) and part.rounds == number]
            if steps:
                self._say(self.writer.telescope(number, [(w, part.carried) for w, part in steps]))
        return all(line.reason.startswith(("= 0", "all")) for line in lines)

    def _lines(self, parts: Sum, adder: Adder) -> Iterator[_Line]:
        for weight, part in parts:
            if isinstance(part, Information):
                yield _Line(self.writer.information(weight, part), ">= 0")
            elif reason := self._reason(part, adder.facts):
                form, sign = adder.part(part)
                vanishes = sign == "=" or isinstance(part, Lemma)
                yield _Line(
                    self.writer.form(combined((weight, form))), f"{'=' if vanishes else sign} 0, {reason}"
                )

    def _reason(self, part: Part, facts: Sequence[Fact]) -> str:
        """Empty for the bookkeeping of sums."""
        match part:
            case Lemma(((_, first), *_)):
                return self._reason(first, facts)
            case Alike():
                return "as the copy has the same law"
            case Apart():
                return "as the copy is drawn afresh"
            case int() if (number := facts[part].assumption) is not None:
                origin = self.goal.context.assumptions[number].origin
                text = to_text(origin.condition) if isinstance(origin, Assume) else ""
                return f"as {text}" if 0 < len(text) <= MAX_QUOTED else "by assumption"
            case int() if facts[part].reason != "sum":
                return f"as {_REASONS[facts[part].reason]}"
        return ""

    def _is_scaled(self) -> bool:
        reader, statement = self.problem.reader, self.goal.statement
        if not reader.atoms:
            return False
        difference = reader.form(instantiate(sub(statement.lhs, statement.rhs), *reader.indices))
        return difference.keys() != self.problem.target.keys()

    def _equation(self, sides: str, lines: Sequence[_Line]) -> None:
        first = lines[0].term.unsigned()
        terms = [Written(f"= {first.text}", f"= {first.latex}"), *(line.term for line in lines[1:])]
        width = min(MAX_ALIGNED, max(len(term.text) for term in terms))
        self.text.append(sides)
        self.latex.append(rf"& \text{{{sides.replace('-', '$-$')}}}")
        for term, line in zip(terms, lines, strict=True):
            self.text.append(f"  {term.text:{width}}   [{line.reason}]")
            sign = line.reason.partition(",")[0].replace(">=", r"\ge")
            self.latex.append(rf"& \quad {term.latex}" + (f" && ({sign})" if sign.endswith("0") else ""))

    def _say(self, sentence: Written) -> None:
        self.text.append(sentence.text)
        self.latex.append(f"& {sentence.latex}")
