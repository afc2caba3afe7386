"""The normal form of gradients and Jacobians: the matrix of a map that is linear in its direction."""

from proofcheck.core.analysis.terms import (
    Term,
    add,
    bind,
    opened,
    zero,
)
from proofcheck.kernel.analysis.matrices import OF_MATRICES, Matrix, letters, reversed_word, spelt, words
from proofcheck.kernel.analysis.polynomials import Unknown
from proofcheck.kernel.analysis.scope import Scope


def _linear(scope: Scope, term: Term) -> Matrix:
    """Reads the gradient off a body that is a sum of traces, or the Jacobian off one that is a vector."""
    inside, h = scope.child(term.args[0].shape)
    body = opened(term, h)
    parts = []
    for word, c in words(inside, body).items():
        if (
            word
            and word[-1] is h
            and h.value not in c.free
            and not any(h.value in each.free for each in word[:-1])
        ):
            parts.append(c.term * spelt(word[:-1], term.shape))
            continue
        for monomial, weight in c.split(h.value):
            if (
                len(monomial) != 1
                or next(iter(monomial))[1] != 1
                or any(h.value in each.free for each in word)
            ):
                raise Unknown("a derivative is not linear in its direction")
            slope = _riesz(inside, next(iter(monomial))[0], h)
            parts.append(weight.term * (spelt(word) * slope.T if word else slope))
    return words(scope, add(zero(term.shape), *parts))


def _riesz(scope: Scope, atom: Term, h: Term) -> Term:
    """The G whose inner product with h is this atom."""
    if atom.op == "sum":
        _, k = scope.child()
        return bind("sum", k, bind("linear", h, opened(atom, k)), *atom.args[2:])
    word = letters(atom.args[0]) if atom.op == "trace" else ()
    word = reversed_word(scope, word) if h in word else word
    if h.T not in word or sum(h.value in letter.free for letter in word) != 1:
        raise Unknown("a derivative is not linear in its direction")
    i = word.index(h.T)
    return spelt(word[i + 1 :] + word[:i], h.shape)


OF_MATRICES["linear"] = _linear
