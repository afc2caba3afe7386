"""Chooses the instances of lemmas that bear on the atoms of a goal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations, product
from typing import Any

from proofcheck.core.analysis.goals import Goal
from proofcheck.core.analysis.terms import (
    SCALAR,
    ShapeError,
    Term,
    add,
    bind,
    constant,
    opened,
    substitute,
    subterms,
    variable,
)
from proofcheck.kernel.analysis import polynomials
from proofcheck.kernel.analysis.lemmas import LEMMAS, orders
from proofcheck.kernel.analysis.matrices import Word, letters, reversed_word, spelt, words
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, read
from proofcheck.kernel.analysis.proofs import EQUATION, LEFT, RIGHT, TERMWISE
from proofcheck.kernel.analysis.scope import NONNEGATIVE, Scope

Offer = tuple[Any, ...]  # a name, and then terms
MAX_CANDIDATES = 300
MAX_OFFERS = 12
MAX_SUBSTITUTIONS = 12


def _is_closed(term: Term) -> bool:
    return not any(name.startswith(("#", "?")) for name in term.free)


def _atoms(term: Term) -> list[Term]:
    """Those that are not inside a matrix or a binder."""
    outside = {"add", "mul", "pow", "group", "abs", "exp", "log"}
    return [
        part
        for part in subterms(term, enter=lambda each: each.op in outside)
        if part.op not in {*outside, "num"}
    ]


def lemmas(scope: Scope, gap: Term, goal: Goal) -> Iterator[Offer]:
    """`gap` is to be shown not negative. An instance is kept if it brings in few atoms that are new."""
    yield from _sums(scope, read(gap), goal)
    own = _atoms(gap)
    near = [atom for fact, _ in scope.facts for atom in _atoms(fact.term) if atom.op not in ("name", "var")]
    atoms = list(dict.fromkeys(own + near))
    rated: dict[Poly, tuple[int, Offer]] = {}
    for offer in islice(_candidates(scope, atoms, goal), MAX_CANDIDATES):
        with scope.careful(), suppress(Unknown, ShapeError):
            for fact in map(scope.value, LEMMAS[offer[0]](scope, *offer[1:])):
                mentioned = {atom for atom in _atoms(fact.term) if atom.op not in ("name", "var", "pi")}
                if mentioned & set(atoms) and not scope.sign(fact) <= NONNEGATIVE:
                    rated.setdefault(fact, (len(mentioned - set(atoms)), offer))
    least = min((new for new, _ in rated.values()), default=0)
    covered = {atom for fact, (new, _) in rated.items() if not new for atom in _atoms(fact.term)}
    allowance = (
        0 if all(atom in covered for atom in own if atom.op not in ("name", "var", "pi")) else least + 1
    )
    kept = sorted((each for each in rated.values() if each[0] <= allowance), key=lambda each: each[0])
    yield from (offer for _, offer in kept[:MAX_OFFERS])


def _identity(term: Term) -> Term:
    return constant("identity", (term.shape[0], term.shape[0]))


def _cuts(scope: Scope, word: Word) -> Iterator[tuple[Term, Term, Term]]:
    """Each M, U and V whose trace(U^T M V) is that of a word."""
    turns = [word] if word[0].shape[0] == 1 else [word[i:] + word[:i] for i in range(len(word))]
    for turn in turns:
        for i, j in [(start, start + n) for n in range(3) for start in range(len(turn) + 1 - n)]:
            if turn[0].shape[0] != 1 or 0 < i <= j < len(turn):
                outer = (turn[0].shape[0], turn[0].shape[0])
                u, v = spelt(reversed_word(scope, turn[:i]), outer), spelt(turn[j:], outer)
                yield spelt(turn[i:j]) if j > i else _identity(u), u, v


def _candidates(scope: Scope, atoms: list[Term], goal: Goal) -> Iterator[Offer]:
    kinds = {op: [atom for atom in atoms if atom.op == op] for op in ("trace", "top", "det", "rank", "apply")}
    yield from (("the bounds of a function", atom) for atom in atoms if atom.args and atom.shape == SCALAR)
    yield from _of_functions(scope, atoms, goal)
    written = [part for part in subterms(goal.statement.lhs, goal.statement.rhs) if _is_closed(part)]
    matrices = [
        part
        for part in subterms(*atoms)
        if part.op in ("name", "inverse") and part.shape[0] == part.shape[1] != 1
    ]
    matrices = [each for each in matrices if _is_closed(each)]
    tops, determinants = ([atom.args[0] for atom in kinds[op]] for op in ("top", "det"))
    for a in tops:
        yield "the trace is the sum of the eigenvalues", a
        word = letters(a)
        half = word[len(word) // 2 :]
        yield from (
            ("the operator norm is submultiplicative", spelt(half[:i]), spelt(half[i:]))
            for i in range(1, len(half))
        )
        yield from (
            ("the operator norm is submultiplicative", spelt(word[:i]), spelt(word[i : len(half)]))
            for i in range(1, len(half))
        )
    yield from (("Weyl's inequality", *pair) for pair in combinations(tops, 2))
    yield from (("Weyl's inequality", a - b, b) for a, b in permutations(tops, 2) if a.shape == b.shape)
    yield from (("the means of the eigenvalues", a) for a in determinants)
    yield from (
        ("the Loewner order is kept", *pair)
        for each in (tops, determinants)
        for pair in permutations(each, 2)
    )
    for a in (atom.args[0] for atom in kinds["rank"]):
        yield "a rank bounds a trace", a
        word = letters(a)
        yield from (("the rank of a product", spelt(word[:i]), spelt(word[i:])) for i in range(1, len(word)))
        if a.op == "add":
            yield "the rank of a sum", a.args[0], add(*a.args[1:])
    cuts = [cut for atom in kinds["trace"] for cut in _cuts(scope, letters(atom.args[0]))]
    sides = list(dict.fromkeys(each for _, u, v in cuts for each in (u, v)))
    inverted = [each.args[0] for each in matrices if each.op == "inverse"]
    for u in sides:
        yield from (("a square is not negative", each.rhs - each.lhs, u) for each in orders(scope))
        yield from (("Rayleigh's quotient", a, u) for a in tops)
        yield from (("inversion reverses the Loewner order", a, b, u) for a, b in permutations(inverted, 2))
        equations = (
            each for each in scope.context.assumptions if each.relation == "=" and each.lhs.shape == u.shape
        )
        yield from (("an assumed equation", each.lhs - each.rhs, u) for each in equations if not each.over)
    for part in written:  # a norm as it was written, before it was multiplied out
        if part.op == "matmul" and part.shape[0] == part.shape[1] and part.args[0].op == "transpose":
            u, v = part.args[0].args[0], part.args[1]
            if "add" in (u.op, v.op):
                yield "a square is not negative", _identity(u), u
                yield "Cauchy-Schwarz", _identity(u), u, v
                yield from (("Rayleigh's quotient", a, v.args[1]) for a in tops if v.op == "matmul")
    for m, u, v in cuts:
        if u is not v:
            yield "Cauchy-Schwarz", m, u, v
            if m.op == "identity":
                yield from (
                    ("Cauchy-Schwarz", w, a, w**-1 * b)
                    for w in inverted
                    for a, b in ((u, v), (v, u))
                    if w.shape == m.shape
                )
                yield from (
                    ("a square is not negative", m, u + side * v) for side in (1, -1) if u.shape[1] != 1
                )


def _of_functions(scope: Scope, atoms: list[Term], goal: Goal) -> Iterator[Offer]:
    applied = [part for part in subterms(*atoms) if part.op == "apply" and _is_closed(part)]
    for a, b in product(applied, repeat=2):
        if a.value[0] == b.value[0] and a.args != b.args:
            yield "a convex function lies above its tangents", a, b.args[0]
    if any(each.relation == "subgaussian" for each in scope.context.assumptions):
        rates = [polynomials.constant(1)]
        for atom in (atom for atom in atoms if atom.op == "sum"):
            for part in subterms(atom):
                power = part.args[1] if part.op == "pow" and part.args[1].op == "num" else None
                if (inner := part.args[0] if power else part).op == "exp":
                    factor = read(inner.args[0] * power if power else inner.args[0])
                    rates += [weight for _, weight in factor.split(atom.args[0].value)]
        yield from (("the definition of sub-Gaussian", rate.term) for rate in dict.fromkeys(rates))


def _sums(scope: Scope, gap: Poly, goal: Goal) -> Iterator[Offer]:
    """The sums over each range, gathered into one, less whatever the terms at its ends telescope to."""
    groups: dict[tuple[Any, ...], list[Term]] = {}
    k, rest = variable(), []
    for monomial, c in gap.ordered:
        match [(atom, e) for atom, e in monomial if atom.op in ("sum", "integral")]:
            case [(atom, 1)]:
                weight = polynomials.product(monomial - {(atom, 1)}, c).term
                groups.setdefault((atom.op, *atom.args[2:]), []).append(weight * opened(atom, k))
            case _:
                rest.append(polynomials.product(monomial, c))
    for (op, low, high), parts in groups.items():
        body, last = add(*parts), [name for name in subterms(high) if name.op == "name"]
        if op == "sum" and len(last) == 1:
            for steps in _potentials(scope, polynomials.total(rest), last[0], k, high):
                yield "a sum telescopes", bind(op, k, steps, low, high)
                yield TERMWISE, bind(op, k, body + substitute(steps, {k: k + 1}) - steps, low, high)
                return
        yield TERMWISE, bind(op, k, body, low, high)
    for part in subterms(goal.statement.lhs, goal.statement.rhs):
        if part.op == "sum" and part.shape == SCALAR and _is_closed(part) and scope.is_defined(part):
            inside, j = scope.under(part)
            if (
                scope.sign(scope.value(part)) > NONNEGATIVE
                and inside.sign(inside.value(opened(part, j))) <= NONNEGATIVE
            ):
                yield TERMWISE, part


def _potentials(scope: Scope, rest: Poly, n: Term, k: Term, high: Term) -> Iterator[Term]:
    """The terms that mention the end of a sum, as a function of one past its counter."""
    moving = polynomials.total(weight * polynomials.product(m) for m, weight in rest.split(n.value) if m)
    if moving and not any(part.op in ("sum", "integral") for part in subterms(moving.term)):
        yield substitute(moving.term, {n: k - 1 - (high - n) if high is not n else k - 1})


def rearrangement(scope: Scope, gap: Term, goal: Goal) -> list[Offer]:
    """What makes a matrix vanish: assumed equations, after multiplying by what it inverts."""
    inverses = [letter for word in words(scope, gap) for letter in subterms(*word) if letter.op == "inverse"]
    factors = list(dict.fromkeys(each for letter in inverses for each in (letter.args[0], letter.args[0].T)))
    left, right = (
        [(side, each) for each in factors if each.shape[0] == size]
        for side, size in zip((LEFT, RIGHT), gap.shape, strict=True)
    )
    for moves in islice(
        [(), *zip(left), *zip(right), *product(left, right), *permutations(left, 2)], MAX_CANDIDATES
    ):
        moved = gap
        for side, factor in moves:
            moved = factor * moved if side == LEFT else moved * factor
        with scope.careful(), suppress(Unknown):
            if (found := _substituted(scope, moved)) is not None:
                return [*moves, *found]
    return []


def _substituted(scope: Scope, gap: Term) -> list[Offer] | None:
    """Rewrites the leading word of each assumed equation, until nothing is left."""
    equations = [
        each.lhs - each.rhs for each in scope.context.assumptions if each.relation == "=" and not each.over
    ]
    found: list[Offer] = []
    while (matrix := words(scope, gap)) and len(found) < MAX_SUBSTITUTIONS:
        steps = (
            (
                c.term / d.term * spelt(word[:i], (gap.shape[0],) * 2),
                spelt(word[i + len(lead) :], (gap.shape[1],) * 2),
                each,
            )
            for each in equations
            for lead, d in islice(words(scope, each).items(), 1)
            for word, c in matrix.items()
            for i in range(len(word))
            if lead and word[i : i + len(lead)] == lead
        )
        if (step := next(steps, None)) is None:
            break
        found.append((EQUATION, *step))
        gap -= step[0] * step[2] * step[1]
    return None if words(scope, gap) else found
