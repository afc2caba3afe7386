"""A derivation as a person would write it: the main line of the argument, without its side conditions."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from proofcheck.core import printing
from proofcheck.core.goals import Statement
from proofcheck.core.terms import ONE, ZERO, Term, add, make, rewrite, subterms
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    age,
    conjuncts,
    negation,
    opened,
    relation,
    variable,
    variables,
)
from proofcheck.kernel.derivation.rules import (
    MAX_WORK,
    Arithmetic,
    Cases,
    Cited,
    Derivation,
    Evident,
    Fix,
    Have,
    Imported,
    Induction,
    Lawful,
    Step,
    Summed,
    Suppose,
    Use,
)
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.shannon import Shannon
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.reading import Reader
from proofcheck.results import Proof

_LETTERS = {"range": "ijkst", "interval": "uvrz", "outcomes": "ω"}
_SAME_FORM = "as both sides have the same normal form"
_LAWS = "Average out the draws, and split what is independent."


class Line(NamedTuple):
    """Words, a formula, and the reason for it."""

    indent: int
    words: str
    formula: Term | None = None
    reason: str = ""


def explain(theorem: Theorem) -> Proof:
    if not isinstance(theorem.certificate, Derivation):
        raise TypeError("this theorem has another kind of certificate")
    world = seeking(theorem.goal.context, MAX_WORK)
    argument = _Argument(world, [known.name for known in theorem.known])
    lines, writer = list(argument.lines(theorem.certificate.step, 0, is_main=True)), Writer(world)
    lines = [
        line for line, before in zip(lines, [None, *lines], strict=False) if not writer.repeats(line, before)
    ]
    is_identity = {line.reason for line in lines} - {""} == {_SAME_FORM}
    latex = "\\begin{align*}\n" + " \\\\\n".join(map(writer.latex, lines)) + "\n\\end{align*}"
    return Proof("normal form" if is_identity else "derivation", tuple(map(writer.text, lines)), latex)


class _Argument:
    def __init__(self, world: World, known: list[str]) -> None:
        self.known = known
        self.sources = dict.fromkeys(world.scope.hypotheses, "by assumption")  # of what is merely recalled
        self.sources |= {formula: f"by the shape of {name}" for name, formula in world.curves.items()}

    def lines(self, step: Step, indent: int, is_main: bool = False) -> Iterator[Line]:
        """What a step adds to the argument. Off the main line, what is evident goes without saying."""
        match step:
            case Evident(claim) if is_main or claim in self.sources:
                reason = _SAME_FORM if _relation_in(claim).op == "eq" else "by the signs of its terms"
                yield Line(indent, "", _relation_in(claim), self.sources.get(claim, reason))
            case Have():
                yield from self._having(step, indent, is_main)
            case Fix(_, index, inner):
                is_outcome = index.args[0] is OUTCOMES
                yield (
                    Line(indent, "At any outcome:")
                    if is_outcome
                    else Line(indent, "For any", make("in", index, *index.args))
                )
                yield from self.lines(inner, indent + 1, is_main=True)
            case Suppose(claim, inner, quietly):
                if not quietly:
                    yield Line(indent, "Suppose", claim.args[0])
                yield from self.lines(inner, indent, is_main)
            case Lawful(_, inner):
                if is_main:
                    yield Line(indent, _LAWS)
                yield from self.lines(inner, indent, is_main)
            case Cases(_, event, yes, no):
                for case, inner in (event, yes), (negation(event), no):
                    yield Line(indent, "If", case)
                    yield from self.lines(inner, indent + 1, is_main=True)
            case Use(claim) | Cited(claim) | Imported(claim) if source := self._source(step):
                yield Line(indent, "", _relation_in(claim), source)
            case Use(claim, fact, arguments) if not isinstance(fact, Evident):
                for premise in (each for each in arguments if isinstance(each, Have)):
                    yield from self.lines(premise, indent)
                yield from self.lines(fact, indent)
                yield Line(indent, "In particular", _relation_in(claim))
            case Arithmetic(claim, facts, parts):
                shown = [line for fact in facts for line in self.lines(fact, indent)]
                is_linear = all(len(part.facts) < 2 and part.root is ONE for part in parts)
                reason = "by products and squares" if not is_linear else "" if shown else "by arithmetic"
                yield from (*shown, Line(indent, "Hence" if shown else "", claim, reason))
            case Summed(claim, inner):
                yield from (*self.lines(_unweighted(inner), indent), Line(indent, "Adding up,", claim))
            case Induction(_, base, inner):
                yield Line(indent, "By induction. First,")
                yield from (
                    *self.lines(base, indent + 1, is_main=True),
                    *self.lines(inner, indent, is_main=True),
                )

    def _having(self, step: Have, indent: int, is_main: bool) -> Iterator[Line]:
        shown: list[Line] = []
        for fact in step.facts:
            source = self._source(fact)
            self.sources |= dict.fromkeys(conjuncts(fact.claim), source) if source else {}
            # A theorem is shown where it is used, and finiteness goes without saying.
            if relation(fact.claim if source else _relation_in(fact.claim)):
                shown += self.lines(fact, indent, is_main and step.claim.op == "and")
        yield from shown
        if not (shown and isinstance(step.step, Evident)):
            yield from self.lines(step.step, indent, is_main)
        elif relation(step.claim):
            yield Line(indent, "Hence", step.claim)

    def _source(self, step: Step) -> str:
        match step:
            case Cited(_, str() as name):
                return f"by lemma {name}"
            case Cited(_, int() as position, _, given):
                return f"by {self.known[position] or 'an earlier step'}" + ", under the condition" * bool(
                    given
                )
            case Imported(_, _, certificate):
                return "by Shannon's inequalities" if isinstance(certificate, Shannon) else "by calculus"
            case Use(_, inner) | Fix(_, _, inner):
                return self._source(inner)
        return self.sources.get(step.claim, "") if isinstance(step, Evident) else ""


class Writer:
    """Gives each variable one name for the whole proof."""

    def __init__(self, world: World) -> None:
        self.reader, self.taken = Reader(world), set(world.context.declarations)
        self.names: dict[Term, str] = {}

    def repeats(self, line: Line, before: Line | None) -> bool:
        if not (before and line.formula and before.formula) or line.words not in ("Hence", ""):
            return False
        return line.indent == before.indent and self._statement(line.formula) == self._statement(
            before.formula
        )

    def text(self, line: Line) -> str:
        formula = printing.show(self._statement(line.formula), self.names) if line.formula else ""
        said = filter(None, [line.words, "a contradiction" if line.formula is FALSE else formula])
        return "    ".join(
            filter(None, ["  " * line.indent + " ".join(said) + self._where(line), line.reason])
        )

    def latex(self, line: Line) -> str:
        formula = printing.latex(self._statement(line.formula), self.names) if line.formula else ""
        words, reason = (text.replace("_", r"\_") for text in (line.words, line.reason))
        return (
            "&"
            + r"\quad " * line.indent
            + rf"\text{{{words} }}" * bool(words)
            + formula
            + rf" && \text{{{reason}}}" * bool(reason)
        )

    def _where(self, line: Line) -> str:
        core = line.formula and self._statement(line.formula)
        present = set(subterms(core.lhs, core.rhs)) if core else set()
        values = [
            (self.names[value], of) for value, of, _ in self.reader.observed.values() if value in present
        ]
        return "".join(
            f", where {name} is the value of {printing.show(of, self.names)}" for name, of in values
        )

    def _statement(self, formula: Term) -> Statement:
        outcomes = [index for index in variables(formula) if index.args[0] is OUTCOMES]
        core = rewrite(self.reader.core(formula, outcomes[-1] if outcomes else None), _without_units)
        for index in (*variables(formula), *[value for value, _, _ in self.reader.observed.values()]):
            if index not in self.names:
                letters = _LETTERS.get(index.args[0].op, "xyzab") if index.args else "h"
                spare = (letter + "'" * primes for primes in count() for letter in letters)
                self.names[index] = next(name for name in spare if name not in self.taken)
                self.taken.add(self.names[index])
        if core.op in ("le", "lt"):
            return Statement("<=" if core.op == "le" else "<", core.args[0], core.args[1])
        return Statement("=", core, ONE)


def _without_units(term: Term, depth: int) -> Term | None:
    """Tactics leave `x + 0`, `x / 1` and `x^1` as they fall."""
    if term.op == "add" and ZERO in term.args:
        return add(*[rewrite(part, _without_units) for part in term.args if part is not ZERO])
    is_idle = term.op in ("div", "pow") and term.args[1] is ONE
    return rewrite(term.args[0], _without_units) if is_idle else None


def _relation_in(formula: Term) -> Term:
    """The relation at the end of a formula."""
    match formula:
        case Term("prod", (domain, body)):
            return _relation_in(opened(body, variable(domain, age(formula) + 1)))
        case Term("implies", (_, last)):
            return _relation_in(last)
        case Term("and", parts):
            return max(map(_relation_in, reversed(parts)), key=lambda part: part.op in ("eq", "le"))
    return formula


def _unweighted(step: Step) -> Step:
    """Under its quantifiers, without the last multiplication by the weight of the sum."""
    if isinstance(step, Fix | Suppose):
        return step._replace(step=_unweighted(step.step))
    is_scaling = isinstance(step, Arithmetic) and len(step.facts) == 1 and len(step.parts) == 2
    return (
        step.facts[0]
        if isinstance(step, Arithmetic) and is_scaling and step.parts[0].weight is not ONE
        else step
    )
