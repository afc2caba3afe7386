"""Why a citation did not prove its step: a name that matched nothing, or a hypothesis that was not shown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.printing import show
from proofcheck.core.terms import Term, make
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    conjuncts,
    negation,
    opened,
    plain,
    variables,
)
from proofcheck.kernel.derivation.instances import instance
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Node
from proofcheck.provers.derivation.citations import Reading, readings
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.explanation import Line, Writer
from proofcheck.provers.derivation.matching import Bindings
from proofcheck.provers.derivation.prover import SIDE_DEPTH, Prover
from proofcheck.provers.derivation.strategy import tactics

WORK = 4_000  # steps of normalising for all of a step's citations: a small share of its search
CONDITION_SHARE = 0.5  # of the work that is left, for one hypothesis


def obstacles(goal: Goal, known: Sequence[Theorem], given: tuple[Term, ...], effort: float) -> Iterator[str]:
    """One for each instance, and for each other cited claim. The arguments are those of `prove`."""
    with suppress(Rejected):
        prover = Prover(seeking(goal.context, WORK * effort), tactics, [theorem.goal for theorem in known])
        for reading in readings(prover, goal.statement, given, matching=True):
            source = reading.source
            title = source if isinstance(source, str) else known[source].name
            # Of a chain, the first theorem is its conclusion.
            if isinstance(source, str) or all(each.name != title for each in known[:source]):
                yield f"{title} {_obstacle(prover, goal, reading)}"


def _obstacle(prover: Prover, goal: Goal, reading: Reading) -> str:
    bindings = min(reading.candidates, key=lambda each: len(reading.missing(each)))
    if missing := reading.missing(bindings):
        theirs, ours = _written(reading.theorem.statement), _written(goal.statement)
        advice = ", ".join(f"{name} := ..." for name in missing)
        return (
            f"does not apply: matching its `{theirs}` with `{ours}` does not show what "
            f"{', '.join(missing)} should stand for, so write `({advice})` after its name"
        )
    try:
        formula = instance(prover.world, reading.theorem, bindings, reading.given)
    except Rejected as error:
        return f"does not apply: {error}"
    scope = reading.scope.fixing(reading.given[1]) if reading.given else reading.scope
    writer = Writer(prover.world)
    for condition, inner, fixed in _conditions(scope, formula, ()):
        if unshown := next(_unshown(prover, inner, condition, fixed), None):
            needed = _shown(writer, *unshown)
            label = _hypothesis(prover.world, reading, bindings, condition)
            if label is None:
                return f"does not apply: it needs `{needed}`, which could not be shown"
            is_plain = needed != label and "independent" not in label and "->" not in label
            here = f", here `{needed}`," * is_plain  # an independence would be shown as a sum of entropies
            return f"does not apply: its hypothesis `{label}`{here} could not be shown"
    given = _shown(writer, *_conclusion(scope, formula, ()))
    return f"gives `{given}`, but the step was not derived from that"


Fixed = tuple[Term, ...]  # the variables of the quantifiers that were opened


def _entered(scope: Scope, formula: Term, fixed: Fixed) -> tuple[Scope, Term, Fixed]:
    variable = scope.fresh(formula.args[0], formula)
    return scope.fixing(variable), opened(formula.args[1], variable), (*fixed, variable)


def _conditions(scope: Scope, formula: Term, fixed: Fixed) -> Iterator[tuple[Term, Scope, Fixed]]:
    """The premises on the way to a theorem's relation."""
    if formula.op == "implies":
        yield from ((part, scope, fixed) for part in conjuncts(formula.args[0]))
        yield from _conditions(scope, formula.args[1], fixed)
    elif formula.op == "prod":
        yield from _conditions(*_entered(scope, formula, fixed))


def _conclusion(scope: Scope, formula: Term, fixed: Fixed) -> tuple[Term, Fixed]:
    if formula.op == "prod":
        return _conclusion(*_entered(scope, formula, fixed))
    if formula.op == "implies":
        return _conclusion(scope, formula.args[1], fixed)
    if formula.op == "and":  # with what it says of infinite sides
        return _conclusion(scope, max(formula.args, key=lambda part: part.op in ("le", "lt", "eq")), fixed)
    return formula, fixed


def _unshown(prover: Prover, scope: Scope, formula: Term, fixed: Fixed) -> Iterator[tuple[Term, Fixed]]:
    """The parts of a condition that are not proved. Raises Rejected when the work is spent."""
    match formula:
        case Term("and", parts):
            for part in parts:
                yield from _unshown(prover, scope, part, fixed)
        case _ if prover.attempt(CONDITION_SHARE, partial(prover.prove, scope, formula, SIDE_DEPTH)):
            return
        case Term("prod"):
            yield from _unshown(prover, *_entered(scope, formula, fixed))
        case Term("implies", (premise, conclusion)) if conclusion is FALSE:
            yield negation(premise), fixed
        case Term("implies", (premise, conclusion)):
            yield from _unshown(prover, scope.assuming(premise), conclusion, fixed)
        case _:
            yield formula, fixed


def _hypothesis(world: World, reading: Reading, bindings: Bindings, condition: Term) -> str | None:
    """The assumption of the lemma, as it was written, without which this would be no condition."""
    context, statement = reading.theorem.context, reading.theorem.statement

    def asks(*assumptions: Statement) -> bool:
        formula = instance(
            world, Goal(Context(context.declarations, assumptions), statement), bindings, reading.given
        )
        return formula.op == "implies" and condition in conjuncts(formula.args[0])

    return next((_written(each) for each in (() if asks() else context.assumptions) if asks(each)), None)


def _written(statement: Statement) -> str:
    origin = statement.origin
    return to_text(origin).removeprefix("assume ") if isinstance(origin, Node) else show(statement)


def _shown(writer: Writer, formula: Term, fixed: Fixed) -> str:
    ranges = [
        make("in", each, each.args[0])
        for each in fixed
        if plain(each.args[0]) is not OUTCOMES and each in variables(formula)
    ]
    text, *over = (writer.text(Line(0, "", each)) for each in (formula, *ranges))
    return text + f" for {', '.join(over)}" * bool(over)
