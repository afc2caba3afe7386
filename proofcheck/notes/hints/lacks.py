"""What a step that is not decided would have to be told. Nothing is tried, so this costs a check nothing."""

from collections.abc import Iterator

from proofcheck.notation import parse_claim
from proofcheck.notes.context.comments import BLANK
from proofcheck.notes.formulas.operators import COUNTERS, is_built_in, stem
from proofcheck.notes.formulas.shapes import ORDERS, SIZES
from proofcheck.notes.hints.quotes import written
from proofcheck.notes.hypotheses import is_vacuous
from proofcheck.notes.sampling.support import rewritten
from proofcheck.notes.sampling.terms import AVERAGES, BINDERS, Term, free_letters, unshared
from proofcheck.notes.steps import Step
from proofcheck.results import StepResult, Suggestion, Verdict
from proofcheck.source import InputError, Span

MAX_UNTIED = 2  # symbols on one side alone; with more, no one fact is likely to settle the step
_OF_VARIABLES = AVERAGES | {"H", "I", "mass"}
_QUANTITIES = _OF_VARIABLES | {"call"}


def lacks(step: Step, result: StepResult) -> tuple[Suggestion, ...]:
    if result.verdict in (Verdict.PROVED, Verdict.TESTED):
        return ()
    if result.macros:
        return tuple(
            Suggestion("macro", rf"\newcommand{{{name}}}{{{BLANK}}}", name) for name in result.macros
        )
    if premises := list(filter(_is_premise, result.true_if or step.trial.true_if)):
        failed = step.trial.failed
        if failed and is_vacuous(failed.claim, failed.claim, step.trial.holds):
            return ()  # the opposite inequality always holds, so any premise only assumes that they are equal
        return tuple(Suggestion("premise", f"assume {each}") for each in premises if each != result.reading)
    return tuple(_blanks(step)) if result.verdict == Verdict.SKIPPED else ()


def _is_premise(text: str) -> bool:
    """Some are remarks, such as "its sides are not equal"."""
    try:
        parse_claim("0 = 0", assume=[f"assume {text}"])
    except InputError:
        return False
    return True


def is_plain_fact(step: Step) -> bool:
    """Such as `x > 0`, `A^T = A` or `I(X;Y) = 0`. A hypothesis would only say that again in other words."""
    assert step.attempts
    left, _, right, _ = step.attempts.step
    is_atom = all(side.op not in ("+", "*", "/", "sum", "prod") for side in (left, right) if side.letters)
    count = len(left.letters | right.letters)
    return (is_atom and count < 2) if left.letters and right.letters else (is_atom or count < 3)


def _blanks(step: Step) -> list[Suggestion]:
    if not step.attempts or step.link.relation not in ORDERS or is_plain_fact(step):
        return []
    left, sign, right, _ = step.attempts.step
    definitions = tuple(rule for rule in step.facts.rules if rule.defines and rule.pattern.op != "mass")
    unfolded = [rewritten(side, definitions) for side in (left, right)]
    if sign == "=" and (found := _replaced(left, right, step)):
        return [found]
    # A definition or a law brings in more letters than it takes away, so the side with fewer lacks one.
    sides = [_untied(step, left, *unfolded), _untied(step, right, *unfolded[::-1])]
    if sign != "=" or not all(sides) or not _QUANTITIES.isdisjoint((left.op, right.op)):
        # There a plain letter is a parameter, as the epsilon of a bound is, and has no definition.
        sides = [
            [(symbol, is_random) for symbol, is_random in side if symbol.args or is_random] for side in sides
        ]
    fewest = min(filter(None, sides), key=len, default=[])
    is_whole_step = sign == "=" and any(symbol in (left, right) for symbol, _ in fewest)
    if len(fewest) > MAX_UNTIED or is_whole_step:  # or its definition would only repeat the step
        return []
    return [
        Suggestion("type", f"assume ${latex}$ is {BLANK}", _name(symbol))
        if is_variable
        else Suggestion("definition", f"assume ${latex} = {BLANK}$", _name(symbol))
        for symbol, is_variable in fewest
        if (latex := spelling(symbol.span))
    ]


def _replaced(left: Term, right: Term, step: Step) -> Suggestion | None:
    """The one quantity that a step replaces under a sum or the like. Its value says more than the step."""
    is_under_binder = False
    while (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)) and (
        left.op not in _QUANTITIES
    ):
        pairs = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
        if len(pairs) != 1:
            return None
        is_under_binder |= left.op in BINDERS
        [(left, right)] = pairs
    is_open = left.op in _QUANTITIES and _name(left) not in step.types.defined
    if not (is_under_binder and is_open and (latex := spelling(left.span))):
        return None
    return Suggestion("definition" if left.op == "call" else "premise", f"assume ${latex} = {BLANK}$", latex)


def _untied(step: Step, side: Term, own: Term, other: Term) -> list[tuple[Term, bool]]:
    """The plainest use of each symbol that nothing defines, and that is in `own` but not in `other`."""
    variables, numbers = unshared(own, other), free_letters(own) - other.letters
    known, found = step.types.defined | step.passage.annotations.declared, {}
    for symbol, is_variable in sorted(_symbols(side), key=lambda each: -each[0].size):
        name = _name(symbol)
        is_alone = (
            name.lower() in variables if step.is_of_chance else name in numbers
        )  # `x` is a value of `X`
        is_count = not symbol.args and stem(name) in COUNTERS | SIZES
        if is_alone and name[0].isalpha() and not (is_count or name in known or is_built_in(name)):
            found[name] = symbol, is_variable
    return list(found.values())


def _name(symbol: Term) -> str:
    return (symbol.args[0] if symbol.op == "call" else symbol).name


def _symbols(whole: Term, is_variable: bool = False) -> Iterator[tuple[Term, bool]]:
    """Each letter with its indices and arguments, and whether it looks like a random variable."""
    if whole.op in ("letter", "call"):
        yield whole, is_variable and whole.name[:1].isupper()
    if whole.op not in ("letter", "in", "range"):
        for arg in whole.args[whole.op == "call" :]:
            yield from _symbols(arg, is_variable or whole.op in _OF_VARIABLES)


def spelling(span: Span) -> str:
    """As the author wrote it. Nothing, if it comes from inside a macro that cut it short."""
    latex = written(span) if span.end else ""
    latex += "}" * (latex.count("{") - latex.count("}"))
    is_whole = all(latex.count(opening) == latex.count(closing) for opening, closing in ("{}", "()", "[]"))
    return latex if is_whole and not set(latex) & set("$&%") else ""
