"""Chooses the instances of lemmas that bear on the atoms of a goal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations, product
from typing import Any

from proofcheck.core.analysis.goals import Goal
from proofcheck.core.analysis.terms import (
    ONE,
    SCALAR,
    ShapeError,
    Term,
    add,
    bind,
    constant,
    dot,
    num,
    opened,
    subterms,
    variable,
)
from proofcheck.kernel.analysis import polynomials
from proofcheck.kernel.analysis.lemmas import LEMMAS
from proofcheck.kernel.analysis.matrices import Word, letters, spelt
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, read
from proofcheck.kernel.analysis.proofs import BOUND, TERMWISE
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import NONNEGATIVE
from proofcheck.provers.analysis.signs import instances_at, is_mass

Offer = tuple[Any, ...]  # a name, and then terms
MAX_CANDIDATES = 300
MAX_OFFERS = 12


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
    own = _atoms(gap)
    near = [atom for fact, _ in scope.facts for atom in _atoms(fact.term) if atom.op not in ("name", "var")]
    atoms = list(dict.fromkeys(own + near))
    rated: dict[Poly, tuple[int, Offer]] = {}
    for offer in islice(_distinct(_candidates(scope, atoms, goal)), MAX_CANDIDATES):
        with scope.careful(), suppress(Unknown, ShapeError):
            if any(term.random for term in offer[1:]):
                continue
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
    yield from _gathered(scope, read(gap), goal)


def _distinct(offers: Iterator[Offer]) -> Iterator[Offer]:
    seen: set[Offer] = set()
    with suppress(ShapeError):
        for offer in offers:
            if offer not in seen:
                seen.add(offer)
                yield offer


def _identity(term: Term) -> Term:
    return constant("identity", (term.shape[0], term.shape[0]))


def _turned(term: Term) -> Term:
    return term.args[0] if term.op == "transpose" else term.T


def _word_of(matrix: Term) -> Word:
    return letters(matrix.args[1] if matrix.op == "scale" else matrix)


def _cuts(word: Word) -> Iterator[tuple[Term, Term, Term]]:
    """Each M, U and V whose trace(U^T M V) is that of a word."""
    turns = [word] if word[0].shape[0] == 1 else [word[i:] + word[:i] for i in range(len(word))]
    for turn in turns:
        for i, j in [(start, start + n) for n in range(3) for start in range(len(turn) + 1 - n)]:
            if turn[0].shape[0] != 1 or 0 < i <= j < len(turn):
                outer = (turn[0].shape[0], turn[0].shape[0])
                u, v = _turned(spelt(turn[:i], outer)), spelt(turn[j:], outer)
                yield spelt(turn[i:j]) if j > i else _identity(u), u, v


def _candidates(scope: Scope, atoms: list[Term], goal: Goal) -> Iterator[Offer]:
    kinds = {op: [atom for atom in atoms if atom.op == op] for op in ("trace", "top", "det", "rank", "apply")}
    yield from (("the bounds of a function", atom) for atom in atoms if atom.args and atom.shape == SCALAR)
    yield from _of_functions(scope, atoms, goal)
    yield from _of_ranges(scope, atoms, goal)
    stated = [side for each in (goal.statement, *scope.context.assumptions) for side in (each.lhs, each.rhs)]
    written = [part for part in subterms(*stated) if _is_closed(part) and not part.random]
    matrices = [
        part
        for part in subterms(*atoms)
        if part.op in ("name", "inverse") and part.shape[0] == part.shape[1] != 1
    ]
    matrices = [each for each in matrices if _is_closed(each)]
    tops, determinants = ([atom.args[0] for atom in kinds[op]] for op in ("top", "det"))
    turned = [
        spelt((*word[len(word) // 2 :], *word[: len(word) // 2]))
        for word in map(_word_of, tops)
        if len(word) > 1
    ]
    for a in tops:
        yield "the trace is the sum of the eigenvalues", a
        word = _word_of(a)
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
        word = _word_of(a)
        yield from (("the rank of a product", spelt(word[:i]), spelt(word[i:])) for i in range(1, len(word)))
        if a.op == "add":
            yield "the rank of a sum", a.args[0], add(*a.args[1:])
    # A form as it was written, before it was multiplied out, says which vectors to try.
    forms = [letters(part) for part in written if part.op == "matmul" and part.shape == SCALAR]
    forms = [
        word for word in forms if any(each.op == "add" for each in subterms(*word)) and word[0].shape[0] == 1
    ]
    cuts = [cut for word in forms + [letters(atom.args[0]) for atom in kinds["trace"]] for cut in _cuts(word)]
    sides = list(dict.fromkeys(each for _, u, v in cuts for each in (u, v)))
    inverted = [each.args[0] for each in matrices if each.op == "inverse"]
    yield from (("the trace of a matrix times its inverse", a) for a in inverted)
    yield from (("the eigenvalues of an inverse", a) for a in inverted if tops)
    for word in (letters(atom.args[0]) for atom in kinds["trace"]):
        for i in range(1, len(word) if word[0].shape[0] != 1 else 0):
            a, b = spelt(word[:i]), spelt(word[i:])
            yield from (("the trace of a product", *pair) for pair in ((a, b), (b, a), (-a, b), (-b, a)))
    orders = [each for each in scope.context.assumptions if each.relation == "<=_psd" and not each.over]
    for u in sides:
        yield from (("a square is not negative", each.rhs - each.lhs, u) for each in orders)
        yield from (("Rayleigh's quotient", a, u) for a in tops + turned)
        yield from (("Rayleigh's quotient of an inverse", a, u) for a in inverted if tops)
        yield from (("inversion reverses the Loewner order", a, b, u) for a, b in permutations(inverted, 2))
        parts = ((a, b) for b in inverted if b.op == "add" for a in b.args)
        yield from (("inversion reverses the Loewner order", a, b, u) for a, b in parts)
    for part in written:  # a norm as it was written, before it was multiplied out
        if part.op == "matmul" and part.shape[0] == part.shape[1] and part.args[0].op == "transpose":
            u, v = part.args[0].args[0], part.args[1]
            if "add" in (u.op, v.op):
                yield "a square is not negative", _identity(u), u
                yield "Cauchy-Schwarz", _identity(u), u, v
                if u.op == "add" and tops:
                    yield "the triangle inequality", u.args[0], add(*u.args[1:])
                yield from (("Rayleigh's quotient", a, v.args[1]) for a in tops if v.op == "matmul")
    for (_, u, _), (_, _, v) in product(cuts[: 3 * len(forms)], repeat=2) if inverted else ():
        yield from (
            ("Cauchy-Schwarz", w, u, w**-1 * v) for w in inverted if w.shape[0] == u.shape[0] == v.shape[0]
        )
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
    assumed = [
        (num(number), *chosen)
        for number, each in enumerate(scope.context.assumptions)
        if each.relation == "subgaussian"
        for chosen, _ in instances_at(scope, each, scope.integers)
    ]
    if assumed:
        rates = [polynomials.constant(1)]
        for atom in (atom for atom in atoms if atom.op == "sum"):
            for part in subterms(atom):
                power = part.args[1] if part.op == "pow" and part.args[1].op == "num" else None
                if (inner := part.args[0] if power else part).op == "exp":
                    factor = read(inner.args[0] * power if power else inner.args[0])
                    rates += [weight for _, weight in factor.split(atom.args[0].value)]
        yield from (
            ("the definition of sub-Gaussian", rate.term, *at)
            for rate in dict.fromkeys(rates)
            for at in assumed
        )
        events = (
            part.args[0] for part in subterms(goal.statement.lhs, goal.statement.rhs) if part.op == "positive"
        )
        levels = (each for event in events if event.op == "add" for arg in event.args for each in (arg, -arg))
        yield from (
            ("the tails of a sub-Gaussian", t, *at)
            for t in levels
            if _is_closed(t) and not any(p.op == "sum" for p in subterms(t))
            for at in assumed
        )


def _gathered(scope: Scope, gap: Poly, goal: Goal) -> Iterator[Offer]:
    """The sums over each range as one, and a bound for a maximum that is taken away."""
    groups: dict[tuple[Any, ...], list[Term]] = {}
    k, rest = variable(), list[Term]()
    for monomial, c in gap.ordered:
        match [(atom, e) for atom, e in monomial if atom.op in ("sum", "integral", "greatest")]:
            case [(atom, 1)] if atom.op != "greatest":
                weight = polynomials.product(monomial - {(atom, 1)}, c).term
                groups.setdefault((atom.op, *atom.args[2:]), []).append(weight * opened(atom, k))
            case [(atom, 1)] if c < 0:
                yield (
                    BOUND,
                    atom,
                    (gap - Poly({monomial: c})).term / polynomials.product(monomial - {(atom, 1)}, -c).term,
                )
            case _:
                rest.append(polynomials.product(monomial, c).term)
    for (op, low, high), parts in groups.items():
        body = add(*parts)
        if any(c > 0 for c in read(body).terms.values()):
            yield TERMWISE, bind(op, k, body, low, high)
        if rest and len(groups) == 1:  # what is left is shared out, by masses if there are any
            masses = [part for part in subterms(body) if is_mass(scope, part, k)]
            share = masses[0] if masses else 1 / (high - low + (op == "sum"))
            yield TERMWISE, bind(op, k, body + share * add(*rest), low, high)
        yield from _jensen(scope, gap, bind(op, k, body, low, high))
    for part in subterms(goal.statement.lhs, goal.statement.rhs):
        if part.op == "sum" and part.shape == SCALAR and _is_closed(part) and scope.is_defined(part):
            inside, j = scope.under(part)
            if scope.sign(scope.value(part)) > NONNEGATIVE >= inside.sign(inside.value(opened(part, j))):
                yield TERMWISE, part


def _jensen(scope: Scope, gap: Poly, whole: Term) -> Iterator[Offer]:
    """A sum of values of a smooth function, less its tangent at a point outside the sum."""
    k = variable()
    for monomial, c in read(opened(whole, k)).ordered:
        for inner in (atom for atom, e in monomial if atom.op == "apply" and e == 1 and not atom.value[1]):
            for outer in (atom for atom in gap.atoms if atom.op == "apply" and atom.value == inner.value):
                [x], [mean] = inner.args, outer.args
                slope = Term("apply", (mean,), (inner.value[0], 1), mean.shape)
                weight = polynomials.product(monomial - {(inner, 1)}, c).term
                body = weight * (inner - outer - dot(slope, x - mean))
                yield TERMWISE, bind(whole.op, k, body, *whole.args[2:])


def _of_ranges(scope: Scope, atoms: list[Term], goal: Goal) -> Iterator[Offer]:
    k, roots = variable(), list[tuple[Term, Term, Term]]()
    for atom in (atom for atom in atoms if atom.op in ("sum", "integral", "greatest")):
        yield from (("one term is at most the whole", atom, index) for index in scope.integers)
        body = read(opened(atom, k))
        if atom.op != "greatest" and len(body.terms) == 1:
            [(monomial, _)] = body.ordered
            roots += [(atom, ONE, body.term), *((atom, *pair) for pair in _as_square(scope, monomial))]
            for own, _ in polynomials.in_order(monomial):
                if own.op == "apply" and own.value[1] and atom.op == "integral" and own.args == (k,):
                    lowered = (body * polynomials.single(own, -1)).term
                    lowered *= Term("apply", (k,), (own.value[0], own.value[1] - 1))
                    yield "the fundamental theorem of calculus", bind(atom.op, k, lowered, *atom.args[2:])
            if len(monomial) == 2:
                u, v = (base**e for base, e in polynomials.in_order(monomial))
                yield (
                    "Cauchy-Schwarz for sums",
                    *(bind(atom.op, k, each, *atom.args[2:]) for each in (ONE, u, v)),
                )
    for (atom, w, u), (second, other, v) in product(roots, repeat=2):
        if w is other and u.key <= v.key and second.args[2:] == atom.args[2:]:
            bodies = (w, u, ONE if u is v else v)
            yield "Cauchy-Schwarz for sums", *(bind(atom.op, k, each, *atom.args[2:]) for each in bodies)
    entries = (part for part in subterms(goal.statement.lhs, goal.statement.rhs) if part.op == "matmul")
    vectors = [
        part.args[1]
        for part in entries
        if part.args[0].op == "transpose" and part.args[0].args[0].op == "unit"
    ]
    vectors = [each for each in dict.fromkeys(vectors) if _is_closed(each)]
    yield from (("Hölder's inequality", *pair) for pair in product(vectors, repeat=2))
    yield from (("the norms of a vector", each) for each in vectors)


def _as_square(scope: Scope, monomial: polynomials.Monomial) -> Iterator[tuple[Term, Term]]:
    """A weight w and a u such that it is w <u, u>."""
    root = polynomials.product((atom, e // 2) for atom, e in monomial)
    weight = polynomials.product((atom, e % 2) for atom, e in monomial)
    if root.free:
        yield weight.term, root.term
    for atom in (atom for atom in weight.atoms if atom.op == "trace"):
        word = letters(atom.args[0])
        half = word[len(word) // 2 :]
        if len(word) == 2 * len(half) and word[0].shape[0] == 1:
            yield (weight * polynomials.single(atom, -1)).term, root.term * spelt(half)
