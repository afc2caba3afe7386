"""What a step that is not decided would have to be told. Nothing is tried, so this costs a check nothing."""

from collections.abc import Iterator

from proofcheck.notation import parse_claim
from proofcheck.notes.context.comments import BLANK
from proofcheck.notes.formulas.operators import COUNTERS, stem
from proofcheck.notes.formulas.shapes import ORDERS, is_macro
from proofcheck.notes.hints.quotes import written
from proofcheck.notes.hypotheses import is_hollow
from proofcheck.notes.sampling.support import rewritten
from proofcheck.notes.sampling.terms import AVERAGES, Term, free_letters, unshared
from proofcheck.notes.steps import Step
from proofcheck.results import StepResult, Suggestion, Verdict
from proofcheck.source import InputError, Span

MAX_UNTIED = 3  # symbols on one side alone; with more, no one fact is likely to settle the step
_OF_VARIABLES = AVERAGES | {"H", "I", "mass"}


def lacks(step: Step, result: StepResult) -> tuple[Suggestion, ...]:
    if result.verdict in (Verdict.PROVED, Verdict.TESTED):
        return ()
    if result.macros:
        return tuple(
            Suggestion("macro", rf"\newcommand{{{name}}}{{{BLANK}}}", name) for name in result.macros
        )
    if premises := list(filter(_is_premise, result.true_if or step.trial.true_if)):
        failed = step.trial.failed
        if failed and is_hollow(failed.claim, failed.claim, step.trial.holds):
            return ()  # the opposite inequality always holds, so any premise only assumes that they are equal
        return tuple(Suggestion("premise", f"assume {each}") for each in premises if each != result.reading)
    found = {each.symbol: each for each in _untied(step)} if result.verdict == Verdict.SKIPPED else {}
    return tuple(found.values()) if len(found) <= MAX_UNTIED else ()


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


def _untied(step: Step) -> Iterator[Suggestion]:
    """The symbols that one side alone has, and that nothing defines. The plainest use of each comes last."""
    if not step.attempts or step.link.relation not in ORDERS or is_plain_fact(step):
        return
    left, sign, right, _ = step.attempts.step
    definitions = tuple(rule for rule in step.facts.rules if rule.defines and rule.pattern.op != "mass")
    unfolded = [rewritten(side, definitions) for side in (left, right)]
    known = step.types.defined | step.passage.help.declared
    for side, own, other in ((left, *unfolded), (right, *unfolded[::-1])):
        variables = unshared(own, other)  # of which `x` is a value of `X`
        numbers = free_letters(own) - other.letters
        for symbol, is_variable in sorted(_symbols(side), key=lambda each: -each[0].size):
            name = (symbol.args[0] if symbol.op == "call" else symbol).name
            is_alone = name.lower() in variables if is_variable or step.is_of_chance else name in numbers
            is_open = is_alone and name not in known and (bool(symbol.args) or stem(name) not in COUNTERS)
            is_whole_step = symbol is side and sign == "="  # its definition would only repeat the step
            if is_open and not is_whole_step and not is_macro(name) and (latex := spelling(symbol.span)):
                if is_variable:
                    yield Suggestion("type", f"assume ${latex}$ is {BLANK}", name)
                else:
                    yield Suggestion("definition", f"assume ${latex} = {BLANK}$", name)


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
