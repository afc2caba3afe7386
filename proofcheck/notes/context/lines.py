"""The relations of a document as lines of a proof: what each offers to the steps after it."""

from dataclasses import dataclass, field

from proofcheck.notation.tree import Expr
from proofcheck.notes.formulas.operators import COUNTERS, is_built_in
from proofcheck.notes.formulas.shapes import ORDERS, WEAKENED, call, names
from proofcheck.notes.formulas.statements import Chain
from proofcheck.source import NOWHERE, Span


@dataclass(frozen=True)
class Line:
    role: str  # what it is taken for, where it is no step: definition, hypothesis, mention, ignored or unread
    says: tuple[Expr, ...]
    letters: tuple[str, ...]  # by which a later step finds it; none, if that must cite it
    labels: tuple[str, ...]
    derives: tuple[str, ...] = ()  # the two ends of an equation in a proof
    span: Span = field(default=NOWHERE, compare=False, repr=False)


NEXT_CASE = Line("next case", (), (), ())  # after which the lines so far are not used unless cited
NEXT_THEOREM = Line("next theorem", (), (), ())  # after which no line proves the theorems so far


def letters_in(chain: Chain) -> tuple[str, ...]:
    found = {name for side in chain.sides for name in names(side) if name[:1].isalpha() or name[:1] == "\\"}
    return tuple(sorted(name for name in found - COUNTERS if not is_built_in(name)))


def consequences(chain: Chain) -> tuple[Expr, ...]:
    """How its first side compares with the last and with the second, and its last link.

    Each is a relation with a third operand: the links that it rests on.
    """
    links = [call(WEAKENED.get(link.relation, link.relation), link.left, link.right) for link in chain.links]
    found: list[Expr] = []
    for run in (links, links[:1], links[-1:]):
        signs = {link.operator for link in run} - {"="} or {"="}
        if len(signs) == 1 and signs <= ORDERS:
            found.append(call(signs.pop(), run[0].args[0], run[-1].args[1], call("and", *run)))
    return tuple(dict.fromkeys(found))
