"""The normal form of matrices of any size: sums of words in letters that do not commute.

A word's coefficient is a `Poly`. A number that a word makes is an atom: the trace of that word, turned and
transposed to its least form.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from math import prod

from proofcheck.core.analysis.terms import (
    SCALAR,
    Shape,
    Term,
    add,
    bind,
    dimension,
    equal,
    opened,
    times,
    zero,
)
from proofcheck.core.analysis.terms import constant as array
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.numbers import form, member, passes, raised
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, is_zero, single, total
from proofcheck.kernel.analysis.scope import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SIGNS,
    Scope,
    Signs,
)

Word = tuple[Term, ...]  # the empty one is the identity
Matrix = dict[Word, Poly]
UNITY = constant(1)


def combined(parts: Iterable[tuple[Poly, Matrix]]) -> Matrix:
    found: dict[Word, list[Poly]] = {}
    for weight, matrix in parts:
        for word, c in matrix.items():
            found.setdefault(word, []).append(weight * c)
    sums = {word: total(found[word]) for word in sorted(found, key=_grade, reverse=True)}
    return {word: c for word, c in sums.items() if not is_zero(c)}


def _grade(word: Word) -> tuple[int, list[int]]:
    return len(word), [letter.key for letter in word]


def spelt(word: Word, shape: Shape = SCALAR) -> Term:
    return reduce(times, word) if word else array("identity", shape)


def as_term(matrix: Matrix, shape: Shape) -> Term:
    return add(*[c.term * spelt(word, shape) for word, c in matrix.items()]) if matrix else zero(shape)


def traits(scope: Scope, letter: Term) -> frozenset[str]:
    if letter.op == "transpose":
        return traits(scope, letter.args[0])
    if letter.op == "name":
        declaration = scope.context.declarations[letter.value]
        return declaration.traits | {"symmetric"} if declaration.is_symmetric else declaration.traits
    if letter.op == "inverse":
        inner = words(scope, letter.args[0])
        is_diagonal = all("diagonal" in traits(scope, each) for word in inner for each in word)
        found = {"symmetric": inner == transposed(scope, inner), "definite": definiteness(scope, inner) > 0}
        return frozenset({"invertible", *filter(found.get, found), *["diagonal"] * is_diagonal})
    if letter.op == "sum" and letter.shape[0] == letter.shape[1]:
        inside, k = scope.under(letter)
        inner = words(inside, opened(letter, k))
        found = {
            "symmetric": inner == transposed(inside, inner),
            "semidefinite": definiteness(inside, inner) > 0,
        }
        return frozenset(filter(found.get, found))
    if letter.op == "apply" and letter.value[1] == 2:
        is_convex = "convex" in scope.context.declarations[letter.value[0]].traits
        return frozenset({"symmetric", *["semidefinite"] * is_convex})
    return frozenset({"symmetric", "diagonal"} if letter.op == "diag" else ())


def _traits(scope: Scope, letter: Term) -> frozenset[str]:
    found = scope.known.get(("traits", letter))
    if not isinstance(found, frozenset):
        found = scope.known["traits", letter] = traits(scope, letter)
    return found


def reversed_word(scope: Scope, word: Word) -> Word:
    def turned(letter: Term) -> Term:
        if letter.op == "transpose":
            return letter.args[0]
        return letter if "symmetric" in _traits(scope, letter) else letter.T

    return tuple(map(turned, reversed(word)))


def transposed(scope: Scope, matrix: Matrix) -> Matrix:
    return combined((c, _simplified(scope, reversed_word(scope, word))) for word, c in matrix.items())


def multiplied(scope: Scope, left: Matrix, right: Matrix) -> Matrix:
    return combined((c * d, _simplified(scope, u + v)) for u, c in left.items() for v, d in right.items())


def _simplified(scope: Scope, word: Word) -> Matrix:
    scope.spend()
    if (step := _rewritten(scope, word)) is None:
        return {word: UNITY}
    return combined((c, _simplified(scope, each)) for each, c in step)


def _rewritten(scope: Scope, word: Word, numbers: bool = True) -> list[tuple[Word, Poly]] | None:
    """One step: an inverse meets the leading word of what it inverts, or a row and a column make a number."""
    for i, letter in enumerate(word):
        if letter.op == "inverse" or (letter.op == "transpose" and letter.args[0].op == "inverse"):
            inner = words(scope, letter.args[0] if letter.op == "inverse" else letter.args[0].args[0].T)
            (lead, c), *rest = inner.items()
            for start, end in ((i + 1, i + 1 + len(lead)), (i - len(lead), i)):
                if lead and start >= 0 and word[start:end] == lead and 0 not in scope.sign(c):
                    scale = raised(scope, c, -1)
                    others = [(word[:start] + each + word[end:], -d * scale) for each, d in rest]
                    return [(word[: min(i, start)] + word[max(i + 1, end) :], scale), *others]
        if i + 1 < len(word):
            pair, both = word[i : i + 2], _traits(scope, letter) & _traits(scope, word[i + 1])
            if "orthogonal" in both and reversed_word(scope, pair[:1]) == pair[1:]:
                return [(word[:i] + word[i + 2 :], UNITY)]
            if "diagonal" in both and pair[0].key > pair[1].key:
                return [(word[:i] + pair[::-1] + word[i + 2 :], UNITY)]
            if letter.op == "diag" and pair[1].op == "ones":
                return [
                    (word[:i] + each + word[i + 2 :], c) for each, c in words(scope, letter.args[0]).items()
                ]
    for end, letter in enumerate(word if numbers else ()):
        rows = [i for i in range(end) if word[i].shape[0] == 1]
        if letter.shape[1] == 1 and rows:
            return [(word[: rows[-1]] + word[end + 1 :], _trace(scope, word[rows[-1] : end + 1]))]
    return None


def _trace(scope: Scope, word: Word, size: Term | None = None) -> Poly:
    scope.spend()
    if not word:
        return scope.value(size) if size else UNITY
    turns = [word[i:] + word[:i] for i in range(len(word))]
    if rows := [turn for turn in turns if turn[0].shape[0] == 1]:
        if len(rows) > 1:
            return _simplified(scope, rows[0]).get((), constant(0))
        turns = rows
    for turn in turns:
        if (step := _rewritten(scope, turn, numbers=False)) is not None and not _only_reorders(
            turn, step, turns
        ):
            return total(c * _trace(scope, each, dimension(turn[0].shape[0])) for each, c in step)
    word = turns[0]
    for i, letter in enumerate(word):
        inner = letter.args[0] if letter.op == "transpose" else letter
        if inner.op == "sum":
            _, k = scope.child()
            body = opened(inner, k) if inner is letter else opened(inner, k).T
            whole = Term("trace", (spelt((*word[:i], body, *word[i + 1 :])),))
            return scope.surely(bind("sum", k, whole, *inner.args[2:]))
    match word:
        case Term("transpose", (Term("ones" | "unit") as left,)), Term("ones" | "unit") as right:
            if left.op == right.op == "unit":
                return scope.value(equal(left.args[0], right.args[0]))
            return scope.value(dimension(right.shape[0])) if left.op == right.op else UNITY
    least = min([*turns, *(reversed_word(scope, turn) for turn in turns)], key=_grade)
    return single(Term("trace", (spelt(least),)))


def _only_reorders(turn: Word, step: list[tuple[Word, Poly]], turns: list[Word]) -> bool:
    """Round a trace, commuting letters would be swapped for ever."""
    return turn is not turns[0] and len(step[0][0]) == len(turn)


def letters(term: Term) -> Word:
    """Of a word that was `spelt`."""
    return (*letters(term.args[0]), *letters(term.args[1])) if term.op == "matmul" else (term,)


def words(scope: Scope, term: Term) -> Matrix:
    found = scope.known.get(("words", term))
    if not isinstance(found, dict):
        scope.spend()
        found = scope.known["words", term] = _words(scope, term)
    return found


def _words(scope: Scope, term: Term) -> Matrix:
    op, args = term.op, term.args
    if op == "matmul":
        return multiplied(scope, words(scope, args[0]), words(scope, args[1]))
    if term.shape == SCALAR:
        return combined([(scope.value(term), {(): UNITY})])
    match op:
        case "add":
            return combined((UNITY, words(scope, arg)) for arg in args)
        case "scale":
            return combined([(scope.value(args[0]), words(scope, args[1]))])
        case "transpose":
            return transposed(scope, words(scope, args[0]))
        case "identity":
            return {(): UNITY}
        case "ones":
            column, row = (array("ones", (size, 1)) for size in term.shape)
            return {tuple(each for each in (column, row.T) if each.shape != SCALAR): UNITY}
        case "unit":
            if not (scope.strict or scope.is_within(args[0], UNITY.term, dimension(term.shape[0]))):
                raise Unknown("an entry may be outside its vector")
            return {(Term(op, (scope.value(args[0]).term,), None, term.shape),): UNITY}
        case "var":
            return {(term,): UNITY}
        case "name" | "draw":
            own = member(scope, term)
            return {(own,): UNITY} if own is term else words(scope, own)
        case "apply":
            return {(_applied(scope, term),): UNITY}
        case "diag":
            parts = words(scope, args[0]).items()
            return combined(
                (c, {() if w[0].op == "ones" else (Term(op, (spelt(w),), None, term.shape),): UNITY})
                for w, c in parts
            )
        case "symmetric":
            inner = words(scope, args[0])
            if not scope.strict and inner != transposed(scope, inner):
                raise Unknown("a matrix may not be symmetric")
            return inner
        case "when" | "regular" | "whole" | "after" | "only":
            if op == "after" and not scope.strict:
                words(scope, args[0])
            if passes(scope, term) == UNITY:
                return words(scope, args[1])
        case "inverse":
            return _inverse(scope, words(scope, args[0]), term.shape)
        case "linear":
            return _linear(scope, term)
    if op in OF_MATRICES:
        return OF_MATRICES[op](scope, term)
    raise Unknown(f"`{op}` has no normal form as a matrix")


OF_MATRICES: dict[str, Callable[[Scope, Term], Matrix]] = {}  # the binders', from their own modules


@form("matmul", "trace")
def _number(scope: Scope, term: Term) -> Poly:
    inner = term if term.op == "matmul" else term.args[0]
    return total(
        c * _trace(scope, word, dimension(inner.shape[0])) for word, c in words(scope, inner).items()
    )


def _applied(scope: Scope, term: Term) -> Term:
    [x] = term.args
    return Term("apply", (as_term(words(scope, x), x.shape),), term.value, term.shape)


@form("apply")
def _apply(scope: Scope, term: Term) -> Poly:
    return single(_applied(scope, term))


def is_invertible(scope: Scope, matrix: Matrix, shape: Shape) -> bool:
    if as_term(matrix, shape) in scope.invertible or definiteness(scope, matrix) == 2:
        return True
    if len(matrix) == 1:
        [(word, c)] = matrix.items()
        if 0 not in scope.sign(c) and all(_is_regular(scope, letter) for letter in word):
            return True
    return 0 not in scope.sign(single(Term("det", (as_term(matrix, shape),))))


def _is_regular(scope: Scope, letter: Term) -> bool:
    is_known = not {letter, letter.T}.isdisjoint(scope.invertible)
    return is_known or not _traits(scope, letter).isdisjoint(("invertible", "definite", "orthogonal"))


def _update(scope: Scope, matrix: Matrix, shape: Shape) -> tuple[Term, Term, Term] | None:
    """It as B + u v^T, where B is known to be invertible."""
    for word, c in matrix.items():
        for i, letter in enumerate(word):
            rest = {other: d for other, d in matrix.items() if other != word}
            if letter.shape[1] == 1 and rest and is_invertible(scope, rest, shape):
                return as_term(rest, shape), c.term * spelt(word[: i + 1]), spelt(word[i + 1 :])
    return None


def _inverse(scope: Scope, matrix: Matrix, shape: Shape) -> Matrix:
    if not matrix or not (scope.strict or is_invertible(scope, matrix, shape)):
        raise Unknown("a matrix may be singular")
    whole, turned = as_term(matrix, shape), as_term(transposed(scope, matrix), shape)
    scope.invertible |= {whole, turned}
    strict, scope.strict = (
        scope.strict,
        True,
    )  # what follows divides only by what this inverse shows not to be 0
    try:
        if len(matrix) == 1:
            [(word, c)] = matrix.items()
            if len(word) == 1 and c == UNITY and (letter := word[0]).op != "transpose":
                if letter.op == "inverse":
                    return words(scope, letter.args[0])
                if "orthogonal" in _traits(scope, letter):
                    return transposed(scope, matrix)
                return {(Term("inverse", word, None, shape),): UNITY}
            if all(letter.shape == shape for letter in word):
                parts = [
                    (each.args[0] ** -1).T if each.op == "transpose" else each**-1 for each in word[::-1]
                ]
                return words(scope, c.term**-1 * spelt(tuple(parts), shape))
        if update := _update(scope, matrix, shape):  # Sherman and Morrison's formula
            inverse, u, v = update[0] ** -1, *update[1:]
            return words(scope, inverse - (inverse * u) * (v * inverse) / (1 + v * inverse * u))
    finally:
        scope.strict = strict
    if turned.key < whole.key:
        return {(Term("inverse", (turned,), None, shape).T,): UNITY}
    return {(Term("inverse", (whole,), None, shape),): UNITY}


@form("det")
def _determinant(scope: Scope, term: Term) -> Poly:
    shape = term.args[0].shape
    matrix, size = words(scope, term.args[0]), dimension(shape[0])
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
    if update := _update(scope, matrix, shape):  # the determinant lemma
        base, u, v = update
        return scope.surely(Term("det", (base,)) * (1 + v * base**-1 * u))
    if len(matrix) == 2 and () in matrix and 0 not in scope.sign(matrix[()]):  # Sylvester's identity
        word, c = next(iter(matrix.items()))
        turns = [each[i:] + each[:i] for each in (word, reversed_word(scope, word)) for i in range(len(word))]
        least = min(turns, key=_grade)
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
    matrix = words(scope, inner)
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
                word = min(word, word[half:] + word[:half], key=_grade)
            if word == reversed_word(scope, word) and word[0].shape[0] != 1:
                return shift + c * side * single(Term("top", (side * spelt(word),)))
            matrix = words(scope, inner - shift.term * array("identity", inner.shape))
    return shift + single(Term("top", (as_term(matrix, inner.shape),)))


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


def definiteness(scope: Scope, matrix: Matrix) -> int:
    """2 if by its form it is positive definite, 1 if semidefinite, and else 0."""
    best = 1
    for word, c in matrix.items():
        own, signs = _definite_word(scope, word), scope.sign(c)
        if not own or not signs <= NONNEGATIVE:
            return 0
        best = max(best, own if signs == POSITIVE else 1)
    return best


def _definite_word(scope: Scope, word: Word) -> int:
    """W^T M W, where M is semidefinite or is left out."""
    half = len(word) // 2
    if word != reversed_word(scope, word):
        return 0
    middle = _traits(scope, word[half]) if len(word) % 2 else {"definite"}
    if "definite" not in middle:
        return int("semidefinite" in middle)
    return 1 + all(_is_regular(scope, letter) for letter in word[:half])


def _sign_of_trace(scope: Scope, atom: Term) -> Signs:
    """The trace of a product of two semidefinite matrices is not negative."""
    word = letters(atom.args[0])
    turns = [word[i:] + word[:i] for i in range(len(word))]
    kinds = [
        min(_definite_word(scope, t[:i]), _definite_word(scope, t[i:]))
        for t in turns
        for i in range(len(word))
    ]
    return (ANY, NONNEGATIVE, POSITIVE)[max(kinds)]


def _sign_of_spectrum(scope: Scope, atom: Term) -> Signs:
    matrix = words(scope, atom.args[0])
    if kind := definiteness(scope, matrix):
        return (NONNEGATIVE, POSITIVE)[kind - 1]
    if atom.op == "top":
        return frozenset(
            -each for each in (ANY, NONNEGATIVE, POSITIVE)[definiteness(scope, combined([(-UNITY, matrix)]))]
        )
    return NONZERO if atom.args[0] in scope.invertible or _is_regular(scope, atom.args[0]) else ANY


def _sign_of_curvature(scope: Scope, atom: Term) -> Signs:
    own = scope.context.declarations[atom.value[0]].traits if atom.value[1] == 2 else frozenset()
    return NONNEGATIVE if "convex" in own else NONPOSITIVE if "concave" in own else ANY


SIGNS |= {"trace": _sign_of_trace, "det": _sign_of_spectrum, "top": _sign_of_spectrum}
SIGNS |= {"rank": lambda scope, atom: NONNEGATIVE, "apply": _sign_of_curvature}
