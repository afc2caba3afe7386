"""A derivation as a person would write it: the main line of the argument, without its side conditions."""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.core import printing
from proofcheck.core.goals import Statement
from proofcheck.core.terms import ONE, Term, make
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    length,
    negation,
    opened,
    relation,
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
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.reading import Reader
from proofcheck.results import Proof

_LETTERS = {"range": "ijkst", "interval": "uvrz", "outcomes": "w"}


class Line(NamedTuple):
    """Words, a formula, and the reason for it."""

    indent: int
    words: str
    formula: Term | None = None
    reason: str = ""


def explain(theorem: Theorem) -> Proof:
    if not isinstance(theorem.certificate, Derivation):
        raise TypeError("this theorem has another kind of certificate")
    writer = Writer(World(theorem.goal.context, MAX_WORK), [known.name for known in theorem.known])
    lines = list(writer.lines(theorem.certificate.step, 0, is_main=True))
    is_plain = all(line.reason in (_BY_NORMAL_FORM, "") for line in lines)
    texts = dict.fromkeys(map(writer.text, lines))
    rows = dict.fromkeys(map(writer.latex, lines))
    latex = "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"
    return Proof("normal form" if is_plain else "derivation", tuple(texts), latex)


_BY_NORMAL_FORM = "as both sides have the same normal form"


class Writer:
    def __init__(self, world: World, known: list[str]) -> None:
        self.world, self.known, self.reader = world, known, Reader(world)
        self.names: dict[Term, str] = {}
        self.sources: dict[Term, str] = {}  # why each formula that is merely recalled is known
        self.sources.update(dict.fromkeys(world.scope.hypotheses, "by assumption"))

    def lines(self, step: Step, indent: int, is_main: bool = False) -> Iterator[Line]:
        """What a step adds to the argument. Off the main line, what is evident goes without saying."""
        match step:
            case Evident(claim) if is_main or claim in self.sources:
                is_identity = _kernel(claim).op == "eq"
                reason = _BY_NORMAL_FORM if is_identity else "by the signs of its terms"
                yield Line(indent, "", _kernel(claim), self.sources.get(claim, reason))
            case Have(_, facts, last):
                for fact in facts:
                    if source := self._source(fact):
                        self.sources[fact.claim] = source
                    if not (isinstance(fact, Evident) or (source and not relation(fact.claim))):
                        yield from self.lines(fact, indent) if _is_shown(fact.claim) else ()
                if not isinstance(last, Evident) or all(isinstance(fact, Evident) for fact in facts):
                    yield from self.lines(last, indent, is_main)
                elif relation(last.claim):
                    yield Line(indent, "Hence", last.claim)
            case Fix(_, variable, inner):
                words = "At any outcome:" if variable.args[0] is OUTCOMES else "For any"
                yield Line(
                    indent,
                    words,
                    None if variable.args[0] is OUTCOMES else make("in", variable, *variable.args),
                )
                yield from self.lines(inner, indent + 1, is_main=True)
            case Suppose(claim, inner, quietly):
                yield from () if quietly else [Line(indent, "Suppose", claim.args[0])]
                yield from self.lines(inner, indent, is_main)
            case Lawful(_, inner):
                yield from self.lines(inner, indent, is_main)
            case Cases(_, event, yes, no):
                for case, inner in (event, yes), (negation(event), no):
                    yield Line(indent, "If", case)
                    yield from self.lines(inner, indent + 1, is_main=True)
            case Use(claim, fact, arguments):
                if source := self._source(step):
                    yield Line(indent, "", claim, source)
                elif not isinstance(fact, Evident):
                    for argument in arguments:
                        yield from self.lines(argument, indent) if isinstance(argument, Have) else ()
                    yield from self.lines(fact, indent)
                    yield Line(indent, "In particular", claim) if relation(claim) else Line(indent, "")
            case Arithmetic(claim, facts, parts):
                shown = [line for fact in facts for line in self.lines(fact, indent)]
                yield from shown
                is_linear = all(len(part.facts) == 1 and part.root is ONE for part in parts)
                reason = "" if is_linear else "by products of these facts, and squares"
                yield Line(
                    indent, "Hence" if shown else "", claim, reason or ("" if shown else "by arithmetic")
                )
            case Summed(claim, inner):
                yield from self.lines(_unweighted(inner), indent)
                yield Line(indent, "Adding up,", claim)
            case Induction(claim, base, inner):
                yield Line(indent, "By induction. First,")
                yield from self.lines(base, indent + 1, is_main=True)
                yield from self.lines(inner, indent, is_main=True)
            case Cited() | Imported():
                yield Line(indent, "", _kernel(step.claim), self._source(step))

    def _source(self, step: Step) -> str:
        match step:
            case Cited(_, str() as name):
                title = library.lemma(name).title
                return f"by {name}: {title[0].lower() + title[1:] if title.split()[0] in ('A', 'The', 'No') else title}"
            case Cited(_, int() as position, _, given):
                return f"by {self.known[position] or 'an earlier step'}" + ", under the condition" * bool(
                    given
                )
            case Imported(_, statement):
                return (
                    "by Shannon's inequalities"
                    if "shannon" in type(step.certificate).__module__
                    else "by calculus"
                )
            case Use(_, inner) | Fix(_, _, inner):
                return self._source(inner)
            case Evident(claim):
                return self.sources.get(claim, "")
        return ""

    def _core(self, formula: Term) -> Term | Statement:
        outcomes = [variable for variable in variables(formula) if variable.args[0] is OUTCOMES]
        core = self.reader.core(formula, outcomes[-1] if outcomes else None)
        for variable in [*variables(formula), *[value for value, _, _ in self.reader.observed.values()]]:
            if variable not in self.names:
                letters = _LETTERS.get(variable.args[0].op, "xyzab") if variable.args else "h"
                spare = (letter + "'" * primes for primes in range(len(self.names) + 9) for letter in letters)
                taken = {*self.names.values(), *self.world.context.declarations}
                self.names[variable] = next(name for name in spare if name not in taken)
        if core.op in ("le", "lt"):
            return Statement("<=" if core.op == "le" else "<", *core.args)
        return Statement("=", core, ONE)

    def text(self, line: Line) -> str:
        formula = (
            "a contradiction"
            if line.formula is FALSE
            else line.formula and printing.show(self._core(line.formula), self.names)
        )
        return (
            "  " * line.indent
            + " ".join(filter(None, [line.words, formula]))
            + (f"    {line.reason}" if line.reason else "")
        )

    def latex(self, line: Line) -> str:
        formula = printing.latex(self._core(line.formula), self.names) if line.formula else ""
        words, reason = (text.replace("_", r"\_") for text in (line.words, line.reason))
        return (
            "&"
            + r"\quad " * line.indent
            + (rf"\text{{{words} }}" if words else "")
            + formula
            + (rf" && \text{{{reason}}}" if reason else "")
        )


def _kernel(formula: Term) -> Term:
    """The relation at the end of a formula."""
    match formula:
        case Term("prod", (domain, body)):
            return _kernel(opened(body, Term("free", (domain,), length(formula))))
        case Term("implies" | "and", (*_, last)):
            return _kernel(last)
    return formula


def _is_shown(formula: Term) -> bool:
    return bool(relation(_kernel(formula))) or formula is FALSE


def _unweighted(step: Step) -> Step:
    """Under its quantifiers, without the last multiplication by the weight of the sum."""
    if isinstance(step, Fix | Suppose):
        return step._replace(step=_unweighted(step.step))
    return (
        step.facts[0]
        if isinstance(step, Arithmetic)
        and len(step.facts) == 1
        and len(step.parts) == 2
        and step.parts[0].weight is not ONE
        else step
    )
