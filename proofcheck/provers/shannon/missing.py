"""The weakest natural assumptions under which a false goal is proved, without becoming trivial."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.terms import NOTHING, ONE, Term, add, bound, fresh, instantiate, make, sub, subterms
from proofcheck.kernel.shannon.problem import Frame, LinearProblem
from proofcheck.provers.shannon.framing import frames
from proofcheck.provers.shannon.orders import reading
from proofcheck.provers.shannon.prover import GIVING_UP, concerns_entropy, prove

MAX_SUGGESTIONS = 3
MAX_SEQUENCES = 2  # of unknown length, about which assumptions are tried: each try is a proof


def missing_assumptions(goal: Goal) -> tuple[str, ...]:
    """In the notation. Each alone is enough."""
    if not concerns_entropy(goal):
        return ()
    # Imported here, with numpy: only a refuted goal comes this far.
    from proofcheck.provers.shannon.conditions import weakest_conditions

    with suppress(*GIVING_UP):
        problem = reading(goal, next(frames(goal, deep=False), Frame()))
        found = () if problem.rounds else weakest_conditions(goal, problem, MAX_SUGGESTIONS)
        return found or tuple(islice(_about_sequences(goal, problem), MAX_SUGGESTIONS))
    return ()


def _about_sequences(goal: Goal, problem: LinearProblem) -> Iterator[str]:
    context = goal.context
    met = {term.value.name for term in subterms(*problem.reader.table) if term.op == "name"}
    sequences = [each for each in context.declarations.values() if each.name in met and _is_sequence(each)]
    sequences = sequences[:MAX_SEQUENCES]

    def first_enough(*weakest_first: tuple[str, Statement]) -> Iterator[str]:
        for text, statement in weakest_first:
            assumed = Context(context.declarations, (*context.assumptions, statement))
            if prove(Goal(assumed, goal.statement)):
                yield text
                return

    letter = next(name for name in ("i", "j", "k", "t", "index") if name not in context.declarations)
    for sequence in sequences:
        x = _Sequence(sequence, letter)
        yield from first_enough(x.markov(), x.independent())
    for inputs, outputs in permutations(sequences, 2):
        if inputs.indices == outputs.indices:
            yield from first_enough(_Sequence(inputs, letter).memoryless(_Sequence(outputs, letter)))


def _is_sequence(declaration: Declaration) -> bool:
    return declaration.kind == "random" and [domain.op for domain in declaration.indices] == ["range"]


class _Sequence:
    """The usual assumptions about X[first..last], each as text and as a statement."""

    def __init__(self, declaration: Declaration, letter: str) -> None:
        self.span, self.member, self.letter = declaration.indices[0], declaration.member, letter
        first, last = self.span.args
        self.before = make("each", make("range", first, sub(bound(0), ONE)), self.member)
        self.after = make("each", make("range", add(bound(0), ONE), last), self.member)

    def independent(self) -> tuple[str, Statement]:
        statement = Statement("independent", make("each", self.span, self.member), NOTHING)
        return f"independent({self._shown(self.member)} {self._each()})", statement

    def markov(self) -> tuple[str, Statement]:
        return self._chain(self.before, self.after)

    def memoryless(self, outputs: "_Sequence") -> tuple[str, Statement]:
        return self._chain(make("tuple", self.before, self.after, outputs.before), outputs.member)

    def _chain(self, start: Term, end: Term) -> tuple[str, Statement]:
        text = " -> ".join(map(self._shown, (start, self.member, end)))
        statement = Statement("independent", make("tuple", start, end), self.member, (self.span,))
        return f"{text} {self._each()}", statement

    def _each(self) -> str:
        return f"for {self.letter} in {self._shown(self.span)}"

    def _shown(self, term: Term) -> str:
        from proofcheck.core.printing import show

        index = fresh()
        return show(instantiate(term, index), {index: self.letter})
