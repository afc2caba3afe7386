"""A hint in words and LaTeX, such as `assume $X$ is uniform`, to the facts that it states."""

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.context.helps import Supposition
from proofcheck.notes.context.learning import Learner
from proofcheck.notes.context.memory import Memory
from proofcheck.notes.context.prose import understand
from proofcheck.notes.context.sentences import Sentence, sentences
from proofcheck.notes.formulas.shapes import call, names
from proofcheck.notes.formulas.statements import Term


def facts_in(supposition: Supposition) -> tuple[Expr, ...]:
    """Nothing, if any of it is not read: "is not uniform" and "is nearly uniform" must not count."""
    memory, letters = Memory(), set[str]()
    for sentence in sentences(supposition.parts):
        if isinstance(sentence, Sentence):
            memory.next_sentence()
            Learner(memory, Help(), sentence, understand(sentence))
            for item in sentence.items:
                shape = item.shape if isinstance(item, Term) else call(",", *item.sides)
                letters |= {*symbols(shape), *names(shape)}
    recalled = memory.recall(frozenset(letters))
    return () if recalled.unread else (*recalled.facts, *recalled.nearby)
