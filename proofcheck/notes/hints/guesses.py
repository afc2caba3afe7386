"""Hints that would decide a step. Each is put to the step as the author would paste it, before it is offered.

They come from a short list of what authors leave unsaid, and from equations elsewhere in the document.
None is made from the step itself, so none can merely assume it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, islice, pairwise, permutations

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context.facts import Role, is_constant, is_symbol, symbols
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.excerpts import REACH, Row
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, stem
from proofcheck.notes.formulas.shapes import ORDERS, SIZES, ZERO, is_call, names, nodes
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.hints.files import HintReader
from proofcheck.notes.hints.lacks import is_plain_fact, spelling
from proofcheck.notes.hints.use import hinted, repeats
from proofcheck.notes.outcomes import passed
from proofcheck.notes.packing import unpack
from proofcheck.notes.passage import Passage
from proofcheck.notes.sampling.terms import AVERAGES, Term
from proofcheck.notes.steps import Step
from proofcheck.notes.trial import StepChecker
from proofcheck.notes.verdicts import step_of
from proofcheck.options import Options
from proofcheck.results import Suggestion, Verdict
from proofcheck.source import InputError, LimitError, Span

MAX_EQUATIONS = 40  # from elsewhere that are looked at for one passage, the nearest first
MAX_BACK = 4 * REACH  # rows, within which a result is likely to be of the same setting
MAX_TRIED = 48  # hints on one step
MAX_OFFERED = 2  # the weakest come first, and a third is seldom the one that is meant
MAX_VARIABLES = 4  # among which pairs and triples are tried

_FUNCTION_OF = "${}$ is a function of ${}$"
_MISFITS = (InputError, TypeError, LimitError)  # a guess may give a letter a type that its uses cannot have

Guess = tuple[Suggestion, tuple[str, ...]]  # with stronger hints that imply it, and others like it


def equations_near(rows: Sequence[Row], span: Span) -> tuple[str, ...]:
    """The lines in a passage's letters, packed. A later claim may rest on the passage, so it is left out."""
    position = next((k for k, row in enumerate(rows) if row.annotations and row.span == span), 0)
    own = {name for row in rows[position : position + 2] for name in row.letters}
    found = [
        (abs(k - position), row.packed)
        for k, row in enumerate(rows)
        if row.packed and not row.annotations and k != position + 1 and not own.isdisjoint(row.letters)
        if row.role == "definition" or 0 < position - k < MAX_BACK
    ]
    return tuple(dict.fromkeys(packed for _, packed in sorted(found)))[:MAX_EQUATIONS]


class Guesser:
    def __init__(
        self,
        passage: Passage,
        equations: Sequence[str],
        hint_reader: HintReader,
        options: Options,
        check: StepChecker,
    ) -> None:
        self._passage, self._hint_reader, self._check = passage, hint_reader, check
        self._options = replace(options, explain=False)
        self._steps: dict[tuple[Passage, Link], tuple[Step, bool]] = {}
        self._equations: list[Expr] = [fact for each in equations for fact in unpack(each)]

    def hints_for(self, link: Link) -> list[Suggestion]:
        step, _ = self._tried(hinted(self._passage), link)
        if not step.attempts or self._passage.role == Role.DENIED or link.relation not in ORDERS:
            return []
        guesses: list[Guess] = [(each, ()) for each in _from_elsewhere(step, self._equations)]
        if not (is_plain_fact(step) or step.passage.general):
            guesses += [*((each, ()) for each in _types(step)), *_premises(step)]
        fails_with = cache(partial(self._fails_with, step))
        found = (
            suggestion
            for suggestion, stronger in islice(dict(guesses).items(), MAX_TRIED)
            if not (stronger and fails_with(stronger)) and self._decides(suggestion.hint, link)
        )
        return list(islice(found, MAX_OFFERED))

    def _with(self, *hints: str) -> Passage:
        """Raises InputError."""
        annotations = self._passage.annotations
        for hint in hints:
            annotations = self._hint_reader.added(
                annotations, Directive(hint, self._passage.span), is_placed=False
            )
        return hinted(replace(self._passage, annotations=annotations))

    def _decides(self, hint: str, link: Link) -> bool:
        with suppress(*_MISFITS):
            passage = self._with(hint)
            return self._holds(passage, link) and not self._is_vacuous(passage, link)
        return False

    def _fails_with(self, plain: Step, hints: Sequence[str]) -> bool:
        """A counterexample under these hints, if they were all read, is one under all that they imply."""
        with suppress(*_MISFITS):
            step, holds = self._tried(self._with(*hints), plain.link)
            before, after = ({each.obstacle, *each.guesses, ""} for each in (plain.trial, step.trial))
            return not holds and step.trial.has_only_failed and after <= before
        return False

    def _tried(self, passage: Passage, link: Link) -> tuple[Step, bool]:
        """The step, and whether it holds. A hint that does not bear on a passage leaves it as it was."""
        if (passage, link) not in self._steps:
            step = step_of(passage, link, self._options, self._check)
            outcome = passed(step)
            self._steps[passage, link] = step, bool(outcome and outcome.result.verdict != Verdict.SKIPPED)
        return self._steps[passage, link]

    def _holds(self, passage: Passage, link: Link) -> bool:
        return self._tried(passage, link)[1]

    def _is_vacuous(self, passage: Passage, link: Link) -> bool:
        """Whether it holds only as `0 <= x` does, or as the equality case of the opposite inequality."""
        left, relation, right = link.left, link.relation, link.right
        if relation[0] in "<>":
            turned = Link(right, relation[0] + "=", left)
            if self._holds(hinted(self._passage), turned):
                return True
        if ZERO in (left, right, passage.links[-1].right):
            return False
        # Nor does an author work out, over several lines, what a hypothesis makes 0.
        sides = dict.fromkeys((right if relation[0] == ">" else left, passage.links[0].left))
        return any(self._holds(passage, Link(side, "=", ZERO)) for side in sides)


def _from_elsewhere(step: Step, equations: Sequence[Expr]) -> Iterator[Suggestion]:
    """What another part of the document says that one of its symbols is. A mere value is some example's."""
    for fact in equations:
        if not is_call(fact, "=") or fact in step.facts.facts or repeats(fact, step):
            continue
        target, body = fact.args[:2]
        is_count = isinstance(target, Name) and stem(target.name) in COUNTERS | SIZES
        is_named = (is_symbol(target) and not is_count) or is_call(target, "apply")
        if not is_named or is_constant(target) or is_constant(body) or names(target)[0] not in step.names:
            continue
        if (left := spelling(target.span)) and (right := spelling(body.span)):
            yield Suggestion("definition", f"assume ${left} = {right}$")


def _letters(step: Step) -> dict[str, str]:
    """Each name of a step, as the author wrote it. The `X` of `p(x)` may be written nowhere."""
    found = {name: name for name in sorted(symbols(step.shape)) if len(name) == 1}
    written = {each.name: spelling(each.span) for each in nodes(step.shape) if isinstance(each, Name)}
    return found | {name: latex for name, latex in written.items() if len(name) > 1 and latex}


def _types(step: Step) -> Iterator[Suggestion]:
    assert step.attempts
    if not step.attempts.failed:
        return
    signature, latex = step.attempts.failed[0].signature, _letters(step)
    left, sign, right, _ = step.attempts.step
    functions = {each.args[0].name for each in (*left.all("call"), *right.all("call"))}
    numbers = signature.free - {*signature.sizes, *signature.indices, *signature.matrices, *functions}

    def each_of(chosen: set[str] | frozenset[str], *forms: str) -> Iterator[Suggestion]:
        for name in sorted(chosen & latex.keys()):
            yield from (Suggestion("type", "assume " + form.replace("@", latex[name])) for form in forms)

    yield from each_of(signature.matrices.keys() - signature.symmetric, "$@$ is a symmetric matrix")
    yield from each_of(signature.matrices.keys() - {"I"}, r"$@^\top @ = I$")
    if len(signature.random) > 1 and "mass" not in signature.ops:
        yield from each_of(signature.random - step.types.of_kind("random"), "$@$ is a constant")
    if "sum" in signature.ops:
        products = (node for side in (left, right) for each in side.all("sum") for node in each.all("*"))
        families = {arg.name for each in products for arg in each.args if arg.op == "letter" and arg.args}
        yield from each_of(families - signature.random, "$@$ is a distribution")
    if sign != "=":
        yield from each_of(
            {name for name in functions if name[0].islower()}, "$@$ is convex", "$@$ is concave"
        )
        if not step.is_of_chance:
            yield from each_of(numbers - step.types.bounds.keys(), "$@ > 0$", "$0 < @ < 1$")


def _ties(side: Term, variables: set[str]) -> bool:
    """Whether it conditions one on the other, which an author who used their independence would not."""
    for each in side.all("H", "I", "mass", *AVERAGES):
        own, given = each.args[1:] if each.op == "mass" else each.args[:2]
        if (each.op == "I" or given.args) and variables <= {
            name.lower() for name in own.letters | given.letters
        }:
            return True
    return False


def _premises(step: Step) -> Iterator[Guess]:
    """The field's usual hypotheses on the random variables of a step, the weakest first."""
    if not step.is_of_chance or not step.attempts:
        return
    latex = _letters(step)
    terms = [*step.attempts.step.left.all("letter"), *step.attempts.step.right.all("letter")]
    indexed = {each.name.lower() for each in terms if any(arg.letters for arg in each.args)}
    listed = {
        name.lower()
        for side in step.attempts.step[:3:2]
        for each in side.all("each")
        for name in each.letters
    }
    used, names_of = {each.name.lower() for each in terms}, {each: name for name, each in latex.items()}
    singles, families = list[str](), list[str]()
    for name in sorted(name for name in latex if name.lower() in used):
        if name[0].isupper() and stem(name) not in MASS_LETTERS | SIZES | COUNTERS:
            (families if name.lower() in indexed else singles).append(latex[name])
    found = [
        f"${each}_1, \\dots, {each}_n$ are {what}"
        for each in families
        if not _ties(step.attempts.step.right, {names_of[each].lower()})
        for what in ("independent", "i.i.d.")
    ]
    implied_by: dict[str, tuple[str, ...]] = {}
    singles += [f"{each}^n" for each in families if each.lower() in listed]
    if len(singles) <= MAX_VARIABLES:
        pairs = list(combinations(singles, 2))
        apart = [
            pair
            for pair in pairs
            if not _ties(
                step.attempts.step.right, {names_of[each.removesuffix("^n")].lower() for each in pair}
            )
        ]
        chains = (each for size in (3, 4) for each in permutations(singles, size) if each[0] < each[-1])
        mutual = f"${', '.join(singles)}$ are independent"
        independences = ["$" + r" \to ".join(each) + "$" for each in chains]
        independences += [f"${a}$ and ${b}$ are independent" for a, b in apart]
        found += independences + [mutual] * (len(singles) > 2 and apart == pairs)
        functions = [_FUNCTION_OF.format(*pair) for pair in permutations(singles, 2)]
        found += functions if step.quantities & {"H", "I"} else []
        if len(singles) > 2:
            cycle = tuple(_FUNCTION_OF.format(*pair) for pair in pairwise([*singles, singles[0]]))
            implied_by = dict.fromkeys(independences, (mutual,)) | dict.fromkeys(functions, cycle)
        if step.quantities & {"E", "Var", "Cov"}:
            found += [f"${each}$ has mean zero" for each in singles]
        found += [f"${each}$ is uniform" for each in singles if f"cal{each}" in step.names]
    for each in found:
        yield Suggestion("premise", f"assume {each}"), tuple(f"assume {s}" for s in implied_by.get(each, ()))
