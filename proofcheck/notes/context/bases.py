"""The base of logarithms, as a text states it."""

import re
from collections.abc import Iterable

from proofcheck.notation.tree import Expr, Name, Number
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.formulas.shapes import head, integer
from proofcheck.notes.formulas.statements import Chain, Term


def stated_bases(sentence: Sentence) -> Iterable[Expr]:
    """The bases of logarithms that a sentence states."""
    text = " ".join(sentence.words)
    for base, pattern in vocabulary.BASES.items():
        if re.search(pattern, text):
            yield Name("e") if base == "e" else integer(int(base))
    terms = {f"${k}": item.shape for k, item in enumerate(sentence.items) if isinstance(item, Term)}
    for word in re.findall(r"\bbase (?:(?:of \w+ \w+ |of \$\d+ )?is )?(\$\d+)", text):
        if isinstance(terms[word], Number) or terms[word] == Name("e"):
            yield terms[word]
    shapes = [
        *terms.values(),
        *(side for item in sentence.items if isinstance(item, Chain) for side in item.sides),
    ]
    if Name("log") in shapes:
        for name, sub, _ in map(head, shapes):
            if name == "ln" or (name == "log" and isinstance(sub, Number)):
                yield sub or Name("e")
