"""The normal form of matrices of any size: sums of words in letters that do not commute.

A word's coefficient is a `Poly`. A number that a word makes is an atom: the trace of that word, turned and
transposed to its least form.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce

from proofcheck.core.analysis.goals import Declaration
from proofcheck.core.analysis.terms import (
    SCALAR,
    Shape,
    Term,
    add,
    bind,
    dimension,
    equal,
    opened,
    substitute,
    times,
    zero,
)
from proofcheck.core.analysis.terms import constant as array
from proofcheck.kernel.analysis.names import member, passes
from proofcheck.kernel.analysis.numbers import form, raised
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, is_zero, single, total
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import NONNEGATIVE, POSITIVE, Hint

Word = tuple[Term, ...]  # the empty one is the identity
Matrix = dict[Word, Poly]
UNITY = constant(1)


def combined(parts: Iterable[tuple[Poly, Matrix]]) -> Matrix:
    found: dict[Word, list[Poly]] = {}
    for weight, matrix in parts:
        for word, c in matrix.items():
            found.setdefault(word, []).append(weight * c)
    sums = {word: total(found[word]) for word in sorted(found, key=grade, reverse=True)}
    return {word: c for word, c in sums.items() if not is_zero(c)}


def grade(word: Word) -> tuple[int, list[int]]:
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
        if declaration.pieces:
            return _inductive(scope, declaration)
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


def _inductive(scope: Scope, declaration: Declaration) -> frozenset[str]:
    name, (rows, columns) = declaration.name, declaration.shape
    if name not in scope.inductive and rows == columns:
        try:
            scope.inductive = scope.apply(by_recursion, declaration)
        except Unknown:
            scope.inductive = {**scope.inductive, name: frozenset()}
    return scope.inductive.get(name, frozenset())


def by_recursion(scope: Scope, least: Hint, declaration: Declaration) -> dict[str, frozenset[str]]:
    """All members are symmetric, with this `definiteness`, if each piece is so when those before it are."""
    own = frozenset({0: {"symmetric"}, 1: {"symmetric", "semidefinite"}, 2: {"symmetric", "definite"}}[least])
    assuming = scope.copy()
    assuming.inductive, assuming.strict = {**scope.inductive, declaration.name: own}, False
    for _, over, body in declaration.pieces:
        inside, at = assuming.across(over)
        matrix = words(inside, substitute(body, at))
        if definiteness(inside, matrix) < least or matrix != transposed(inside, matrix):
            raise Unknown(f"{body} is not known to be {' and '.join(sorted(own))}")
    return assuming.inductive


def known_traits(scope: Scope, letter: Term) -> frozenset[str]:
    found = scope.known.get(("traits", letter))
    if not isinstance(found, frozenset):
        found = scope.known["traits", letter] = traits(scope, letter)
    return found


def reversed_word(scope: Scope, word: Word) -> Word:
    def turned(letter: Term) -> Term:
        if letter.op == "transpose":
            return letter.args[0]
        return letter if "symmetric" in known_traits(scope, letter) else letter.T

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


def _rules(scope: Scope) -> list[tuple[Word, list[tuple[Word, Poly]]]]:
    """Each assumed equation and its transpose, solved for its leading word."""
    found = scope.known.get("rules")
    if not isinstance(found, list):
        found = scope.known["rules"] = list[tuple[Word, list[tuple[Word, Poly]]]]()
        plain = scope.copy()
        plain.equations, plain.strict = (), False
        for gap in (side for each in scope.equations for side in (each, each.T)):
            with suppress(Unknown, ValueError):
                (lead, c), *rest = words(plain, gap).items()
                if lead:
                    found.append((lead, [(word, -d * raised(plain, c, -1)) for word, d in rest]))
    return found


def _rewritten(scope: Scope, word: Word, numbers: bool = True) -> list[tuple[Word, Poly]] | None:
    """One step: an inverse meets the leading word of what it inverts, or a row and a column make a number."""
    for lead, others in _rules(scope) if scope.equations else ():
        for i in range(len(word) - len(lead) + 1):
            if word[i : i + len(lead)] == lead:
                return [(word[:i] + each + word[i + len(lead) :], c) for each, c in others]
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
            pair, both = word[i : i + 2], known_traits(scope, letter) & known_traits(scope, word[i + 1])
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
    least = min([*turns, *(reversed_word(scope, turn) for turn in turns)], key=grade)
    return scope.rewritten(single(Term("trace", (spelt(least),))))


def _only_reorders(turn: Word, step: list[tuple[Word, Poly]], turns: list[Word]) -> bool:
    """Round a trace, commuting letters would be swapped for ever."""
    return turn is not turns[0] and any(len(each) == len(turn) for each, _ in step[:1])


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
                raise Unknown(f"{args[0]} may be outside 1..{term.shape[0]}")
            return {(Term(op, (scope.value(args[0]).term,), None, term.shape),): UNITY}
        case "var":
            return {(term,): UNITY}
        case "name" | "draw":
            own = member(scope, term)
            return _simplified(scope, (own,)) if own is term else words(scope, own)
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
                raise Unknown(f"{args[0]} may not be symmetric")
            return inner
        case "when" | "regular" | "whole" | "after" | "only":
            if op == "after" and not scope.strict:
                words(scope, args[0])
            if passes(scope, term) == UNITY:
                return words(scope, args[1])
        case "inverse":
            return _inverse(scope, words(scope, args[0]), term.shape)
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
        if 0 not in scope.sign(c) and all(is_regular(scope, letter) for letter in word):
            return True
    return 0 not in scope.sign(single(Term("det", (as_term(matrix, shape),))))


def is_regular(scope: Scope, letter: Term) -> bool:
    is_known = not {letter, letter.T}.isdisjoint(scope.invertible)
    return is_known or not known_traits(scope, letter).isdisjoint(("invertible", "definite", "orthogonal"))


def rank_one_update(scope: Scope, matrix: Matrix, shape: Shape) -> tuple[Term, Term, Term] | None:
    with suppress(Unknown):
        return scope.apply(split_off, matrix, shape)
    return None


def split_off(scope: Scope, hint: Hint, matrix: Matrix, shape: Shape) -> tuple[Term, Term, Term]:
    """A matrix as B + u v^T, where B is invertible. The hint is a word, and how many letters make u."""
    word, c = list(matrix.items())[hint[0]]
    u, v, rest = word[: hint[1]], word[hint[1] :], {other: d for other, d in matrix.items() if other != word}
    if not (u and u[-1].shape[1] == 1 and is_invertible(scope, rest, shape)):
        raise Unknown(f"{u} is no column, or {as_term(rest, shape)} may be singular")
    return as_term(rest, shape), c.term * spelt(u), spelt(v)


def _inverse(scope: Scope, matrix: Matrix, shape: Shape) -> Matrix:
    if not matrix or not (scope.strict or is_invertible(scope, matrix, shape)):
        raise Unknown(f"{as_term(matrix, shape)} may be singular")
    whole, turned = as_term(matrix, shape), as_term(transposed(scope, matrix), shape)
    scope.invertible |= {whole, turned}
    # What follows divides only by what this inverse shows not to be 0.
    strict, scope.strict = scope.strict, True
    try:
        if len(matrix) == 1:
            [(word, c)] = matrix.items()
            if len(word) == 1 and c == UNITY and (letter := word[0]).op != "transpose":
                if letter.op == "inverse":
                    return words(scope, letter.args[0])
                if "orthogonal" in known_traits(scope, letter):
                    return transposed(scope, matrix)
                return {(Term("inverse", word, None, shape),): UNITY}
            if all(letter.shape == shape for letter in word):
                parts = [
                    (each.args[0] ** -1).T if each.op == "transpose" else each**-1 for each in word[::-1]
                ]
                return words(scope, c.term**-1 * spelt(tuple(parts), shape))
        if update := rank_one_update(scope, matrix, shape):  # Sherman and Morrison's formula
            inverse, u, v = update[0] ** -1, *update[1:]
            return words(scope, inverse - (inverse * u) * (v * inverse) / (1 + v * inverse * u))
    finally:
        scope.strict = strict
    if turned.key < whole.key:
        return {(Term("inverse", (turned,), None, shape).T,): UNITY}
    return {(Term("inverse", (whole,), None, shape),): UNITY}


def definiteness(scope: Scope, matrix: Matrix) -> int:
    """2 if by its form it is positive definite, 1 if semidefinite, and else 0."""
    best = 1
    for word, c in matrix.items():
        own, signs = definite_word(scope, word), scope.sign(c)
        if not own or not signs <= NONNEGATIVE:
            return 0
        best = max(best, own if signs == POSITIVE else 1)
    return best


def definite_word(scope: Scope, word: Word) -> int:
    """W^T M W, where M is semidefinite or is left out."""
    half = len(word) // 2
    if word != reversed_word(scope, word):
        return 0
    middle = known_traits(scope, word[half]) if len(word) % 2 else {"definite"}
    if "definite" not in middle:
        return int("semidefinite" in middle)
    return 1 + all(is_regular(scope, letter) for letter in word[:half])
