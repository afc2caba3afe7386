"""The normal form of determinants, eigenvalues and ranks, and the signs of these and of traces."""

from contextlib import suppress
from math import prod

from proofcheck.core.analysis.terms import (
    SCALAR,
    Shape,
    Term,
    dimension,
)
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.matrices import (
    UNITY,
    Matrix,
    Word,
    as_term,
    combined,
    definite_word,
    definiteness,
    grade,
    is_invertible,
    is_regular,
    known_traits,
    letters,
    rank_one_update,
    reversed_word,
    spelt,
    transposed,
    words,
)
from proofcheck.kernel.analysis.numbers import form, raised
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, single
from proofcheck.kernel.analysis.scope import SIGNS, Scope
from proofcheck.kernel.analysis.signs import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Hint, Signs


def _unrotated(scope: Scope, matrix: Matrix) -> Matrix:
    """Q^T A Q has the eigenvalues of A."""
    match list(matrix.items()):
        case [((first, *middle, last), c)] if "orthogonal" in known_traits(scope, first):
            if reversed_word(scope, (first,)) == (last,):
                return {tuple(middle): c}
    return matrix


@form("det")
def _determinant(scope: Scope, term: Term) -> Poly:
    shape = term.args[0].shape
    matrix, size = _unrotated(scope, words(scope, term.args[0])), dimension(shape[0])
    if len(matrix) == 1:
        [(word, c)] = matrix.items()
        if c != UNITY or len(word) != 1:
            if all(letter.shape == shape for letter in word):
                return prod(
                    [scope.value(Term("det", (letter,))) for letter in word], start=scope.value(c.term**size)
                )
        elif word[0].op in ("inverse", "transpose"):
            inner = scope.value(Term("det", word[0].args))
            scope.restrict(inner, NONZERO if word[0].op == "inverse" else ANY)
            return raised(scope, inner, -1 if word[0].op == "inverse" else 1)
    if update := rank_one_update(scope, matrix, shape):  # the determinant lemma
        base, u, v = update
        return scope.surely(Term("det", (base,)) * (1 + v * base**-1 * u))
    if len(matrix) == 2 and () in matrix and 0 not in scope.sign(matrix[()]):  # Sylvester's identity
        word, c = next(iter(matrix.items()))
        turns = [each[i:] + each[:i] for each in (word, reversed_word(scope, word)) for i in range(len(word))]
        least = min(turns, key=grade)
        turned = {least: c * raised(scope, matrix[()], -1), (): UNITY}
        atom = Term("det", (as_term(turned, (least[0].shape[0], least[0].shape[0])),))
        if len(word) > 1 and atom.args[0].shape != SCALAR:
            if definiteness(scope, matrix) == 2 and scope.sign(matrix[()]) == POSITIVE:
                scope.learn(single(atom), strict=True)
            return single(atom) * scope.surely(matrix[()].term ** size)
    return single(Term("det", (_least(scope, matrix, shape),))) if matrix else constant(0)


def _least(scope: Scope, matrix: Matrix, shape: Shape) -> Term:
    return min(as_term(matrix, shape), as_term(transposed(scope, matrix), shape[::-1]), key=hash)


@form("top", "rank")
def _spectral(scope: Scope, term: Term) -> Poly:
    [inner] = term.args
    if inner.op == "grid":
        entries = [scope.value(entry) for entry in inner.args]
        return balls.spectral(term.op, entries, int(inner.shape[1]))
    matrix = _unrotated(scope, words(scope, inner))
    if not matrix:
        return constant(0)
    if term.op == "rank":
        if inner.shape[0] == inner.shape[1] and is_invertible(scope, matrix, inner.shape):
            return scope.value(dimension(inner.shape[0]))
        return single(Term("rank", (_least(scope, matrix, inner.shape),)))
    shift = matrix.get((), constant(0))
    matrix = {word: c for word, c in matrix.items() if word}
    if not matrix:
        return shift
    if len(matrix) == 1:
        [(word, c)] = matrix.items()
        if (signs := scope.sign(c)) <= NONNEGATIVE or signs <= NONPOSITIVE:
            side, half = 1 if signs <= NONNEGATIVE else -1, len(word) // 2
            if side > 0 and word == word[:half] + reversed_word(
                scope, word[:half]
            ):  # as for B B^T, so for B^T B
                word = min(word, word[half:] + word[:half], key=grade)
            if word == reversed_word(scope, word) and word[0].shape[0] != 1:
                return shift + c * side * single(Term("top", (side * spelt(word),)))
    return shift + single(Term("top", (as_term(matrix, inner.shape),)))


def _sign_of_trace(scope: Scope, atom: Term) -> Signs:
    word = letters(atom.args[0])
    if len(word) > 2 and word[0].shape[0] == 1 and word[:1] == reversed_word(scope, word[-1:]):
        length = scope.sign(scope.value(word[0] * word[-1]))
        if length == POSITIVE and definite_word(scope, word[1:-1]) == 2:
            return POSITIVE
    with suppress(Unknown):
        return scope.apply(of_two_factors, word)
    return ANY


def of_two_factors(scope: Scope, hint: Hint, word: Word) -> Signs:
    """The trace of a product of two semidefinite matrices is not negative. The hint turns and cuts it."""
    turn, cut = hint
    word = word[turn:] + word[:turn]
    return (ANY, NONNEGATIVE, POSITIVE)[min(definite_word(scope, each) for each in (word[:cut], word[cut:]))]


def _sign_of_spectrum(scope: Scope, atom: Term) -> Signs:
    matrix = words(scope, atom.args[0])
    if kind := definiteness(scope, matrix):
        return (NONNEGATIVE, POSITIVE)[kind - 1]
    if atom.op == "top":
        return frozenset(
            -each for each in (ANY, NONNEGATIVE, POSITIVE)[definiteness(scope, combined([(-UNITY, matrix)]))]
        )
    return NONZERO if atom.args[0] in scope.invertible or is_regular(scope, atom.args[0]) else ANY


def _sign_of_curvature(scope: Scope, atom: Term) -> Signs:
    own = scope.context.declarations[atom.value[0]].traits if atom.value[1] == 2 else frozenset()
    return NONNEGATIVE if "convex" in own else NONPOSITIVE if "concave" in own else ANY


SIGNS |= {"trace": _sign_of_trace, "det": _sign_of_spectrum, "top": _sign_of_spectrum}
SIGNS |= {"rank": lambda scope, atom: NONNEGATIVE, "apply": _sign_of_curvature}
