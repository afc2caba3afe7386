"""Where the library's inequalities fit a term, and what bounds they put on it."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from proofcheck.core.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    bound,
    make,
    mul,
    neg,
    num,
    sub,
    subterms,
)
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    OUTCOMES,
    is_finite,
    marks,
    opened,
    size,
    substitute,
)
from proofcheck.kernel.derivation.polynomials import as_term, constant
from proofcheck.kernel.derivation.rules import Evident
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import by_lemma
from proofcheck.provers.derivation.matching import Bindings
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import (
    TWO,
    Series,
    extent,
    factors,
    merged,
    product,
    root,
    series,
    square,
)
from proofcheck.provers.derivation.steps import Fact, at_most

MAX_SPLIT_FACTORS = 4  # of a summand that is split in two for Cauchy-Schwarz in every way


class Site(NamedTuple):
    """A term, and the goal in which it stands."""

    prover: Prover
    scope: Scope
    term: Term
    goal: Term

    def bound(
        self,
        other: Term,
        is_above: bool,
        name: str,
        bindings: Bindings,
        weight: Term = ONE,
        at: tuple[Term, ...] = (),
    ) -> Fact:
        claim = at_most(self.term, other) if is_above else at_most(other, self.term)
        return by_lemma(self.prover, self.scope, claim, name, bindings, weight, at)

    def is_nonnegative(self, term: Term, variable: Term | None = None) -> bool:
        scope = self.scope.fixing(variable) if variable else self.scope
        return scope.world.declared.holds(at_most(ZERO, term)) or scope.holds(at_most(ZERO, term))

    def is_one(self, term: Term) -> bool:
        return self.scope.normal(term) == constant(1)


def lemma_bounds(site: Site) -> Iterator[Fact]:
    """Inequalities with the term itself as one side."""
    for rule in (
        _jensen_inside,
        _jensen_outside,
        _cauchy_schwarz,
        _divergence,
        _variation,
        _moment,
        _entropy,
        _rank,
        _inner_rank,
        _one_term,
    ):
        yield from rule(site)


# Jensen's inequality


class Curve(NamedTuple):
    """A convex or concave function, and the lemma for it."""

    at: Callable[[Term], Term]
    argument: Term
    is_convex: bool
    lemma: str


def _curve(site: Site, term: Term) -> Curve | None:
    match term:
        case Term("exp" | "log" as op, (x,)):
            return Curve(lambda y: make(op, y), x, op == "exp", f"jensen-{op}")
        case Term("abs", (x,)):
            return Curve(lambda y: make("abs", y), x, True, "triangle")
        case Term("pow", (x, power)) if power.op == "num" and (
            power is HALF or power is MINUS_ONE or power.value > 1
        ):
            name = {HALF: "jensen-root", TWO: "cauchy-schwarz", MINUS_ONE: "jensen-reciprocal"}.get(
                power, "jensen-power"
            )
            return Curve(lambda y: make("pow", y, power), x, power is not HALF, name)
        case Term("name", (*indices, x), symbol) if family := site.scope.world.families.get(symbol.name):
            if family.kind in ("convex", "concave"):
                return Curve(
                    lambda y: Term("name", (*indices, y), symbol), x, family.kind == "convex", "jensen"
                )
    return None


def _jensen(site: Site, curve: Curve, terms: Series, weight: Term, x: Term) -> Bindings:
    """What the curve's lemma needs, for weights that add up to 1."""
    bindings = {"S": terms.domain, "w": terms.function(weight), "x": terms.function(x)}
    match curve.lemma:
        case "triangle":
            return {"S": terms.domain, "x": terms.function(mul(weight, x))}
        case "cauchy-schwarz":
            return {**bindings, "y": ONE}
        case "jensen-power":
            return {**bindings, "p": curve.at(ONE).args[1]}
        case "jensen":
            low, high = (
                opened(bindings["x"], make(op, terms.domain, bindings["x"])) for op in ("argmin", "argmax")
            )
            f = curve.at(bound(0))
            return {**bindings, "a": low, "b": high, "f": f if curve.is_convex else neg(f)}
    return bindings


def _jensen_inside(site: Site) -> Iterator[Fact]:
    """The sum of w f(x), against f of the weighted mean."""
    terms = series(site.scope, site.term)
    parts = factors(terms.body) if terms else []
    for i, part in enumerate(parts):
        curve, weight = _curve(site, part), product(parts[:i] + parts[i + 1 :])
        if terms and curve and terms.variable in marks(part) and site.is_nonnegative(weight, terms.variable):
            total, moment = terms.of(weight), terms.of(product([weight, curve.argument]))
            weight = product([terms.measure, weight])
            if curve.lemma in ("triangle", "jensen-root"):  # these hold for weights of any total
                total, moment = (
                    ONE,
                    moment if curve.lemma == "triangle" or site.is_one(total) else mul(total, moment),
                )
            elif site.is_one(total):
                total = ONE
            else:
                weight, moment = make("div", weight, total), make("div", moment, total)
            bindings = _jensen(site, curve, terms, weight, curve.argument)
            yield site.bound(
                product([total, curve.at(moment)]), not curve.is_convex, curve.lemma, bindings, total
            )


def _jensen_outside(site: Site) -> Iterator[Fact]:
    """f of a sum, against the weighted mean of f."""
    curve = _curve(site, site.term)
    terms = curve and (series(site.scope, curve.argument) or merged(site.scope, curve.argument))
    if curve and terms and terms.body is not ONE:
        for weight, x in _as_means(site, terms) if curve.lemma != "triangle" else [(ONE, terms.body)]:
            bindings = _jensen(site, curve, terms, product([terms.measure, weight]), x)
            yield site.bound(terms.of(product([weight, curve.at(x)])), curve.is_convex, curve.lemma, bindings)


def _as_means(site: Site, terms: Series) -> list[tuple[Term, Term]]:
    """The ways to write a sum's body as a weight times a value, so that the weights add up to 1."""
    if terms.event:
        return [(ONE, terms.body)]
    parts = factors(terms.body)
    splits = [(part, product(parts[:i] + parts[i + 1 :])) for i, part in enumerate(parts) if len(parts) > 1]
    count = terms.of(ONE)
    return [split for split in splits if site.is_one(terms.of(split[0]))] or [
        (make("div", ONE, count), mul(count, terms.body))
    ]


# Cauchy-Schwarz


def _cauchy_schwarz(site: Site) -> Iterator[Fact]:
    """The square of a sum, for each way to see its terms as products."""
    terms = (
        series(site.scope, site.term.args[0]) if site.term.op == "pow" and site.term.args[1] is TWO else None
    )
    parts = factors(terms.body) if terms else []
    if terms and 1 < len(parts) <= MAX_SPLIT_FACTORS:
        weights = [
            i for i, part in enumerate(parts) if len(parts) > 2 and site.is_nonnegative(part, terms.variable)
        ]
        for chosen in [[], *[[i] for i in weights]]:
            first, *rest = [i for i in range(len(parts)) if i not in chosen]
            for beside in (group for count in range(len(rest)) for group in combinations(rest, count)):
                groups = chosen, (first, *beside), [i for i in rest if i not in beside]
                w, x, y = (product([parts[i] for i in group]) for group in groups)
                upper = mul(*[terms.of(product([w, square(z)])) for z in (x, y)])
                yield site.bound(upper, True, "cauchy-schwarz", _schwarz(terms, w, x, y))


def _schwarz(terms: Series, w: Term, x: Term, y: Term) -> Bindings:
    functions = map(terms.function, (product([terms.measure, w]), x, y))
    return {"S": terms.domain, **dict(zip("wxy", functions, strict=True))}


def paired(site: Site, other: Term) -> Iterator[Fact]:
    """The product of two sums of non-negative terms is at least the squared sum of geometric means."""
    first = series(site.scope, site.term, None)
    index = first and site.scope.fresh(first.domain, site.term, other)
    first, second = (
        (series(site.scope, term, index) for term in (site.term, other)) if index else (None, None)
    )
    if first and second and first.measure is second.measure:
        if all(site.is_nonnegative(terms.body, index) for terms in (first, second)):
            shared = [part for part in factors(first.body) if part in factors(second.body)]
            x, y = (product([_root(p) for p in factors(t.body) if p not in shared]) for t in (first, second))
            claim = at_most(square(first.of(product([*shared, x, y]))), mul(site.term, other))
            yield by_lemma(
                site.prover, site.scope, claim, "cauchy-schwarz", _schwarz(first, product(shared), x, y)
            )


def _root(term: Term) -> Term:
    return (
        term.args[0]
        if term.op == "pow" and term.args[1] is TWO
        else term
        if term.op in EVENTS
        else root(term)
    )


# Divergences


def divergence_parts(term: Term) -> tuple[Term, Term] | None:
    """The p and q of `p log(p/q)`, which is one outcome's share of KL(P || Q)."""
    match term:
        case Term("if", (_, zero, finite)) if zero is ZERO:
            return divergence_parts(finite)
        case Term("mul", (p, Term("log", (Term("div", (top, q)),)))) if top is p:
            return p, q
    return None


def _divergence(site: Site) -> Iterator[Fact]:
    term = site.term
    if term.op == "sum" and (parts := divergence_parts(term.args[1])) and (terms := series(site.scope, term)):
        domain, (p, q) = term.args[0], parts
        laws = {"S": domain, "P": p, "Q": q}
        distance = mul(HALF, make("sum", domain, make("abs", sub(p, q))))
        x, y = (make("sum", domain, mass) for mass in parts)
        yield site.bound(
            mul(x, make("log", make("div", x, y))), False, "log-sum", {"S": domain, "x": p, "y": q}
        )
        yield site.bound(mul(TWO, square(distance)), False, "pinsker", laws)
        ratio = make("div", p, q)
        upper = make("log", make("sum", domain, mul(p, ratio)))
        yield site.bound(upper, True, "jensen-log", {"S": domain, "w": p, "x": ratio})
        for f in _functions(site, terms):
            tilted = make("log", make("sum", domain, mul(q, make("exp", f))))
            yield site.bound(
                sub(make("sum", domain, mul(p, f)), tilted), False, "donsker-varadhan", {**laws, "f": f}
            )
    elif parts := divergence_parts(term):
        # The masses are themselves sums, as they are behind a channel.
        for x, y in _aligned(site.scope, *parts):
            upper = x.of(mul(x.body, make("log", make("div", x.body, y.body))))
            yield site.bound(
                upper, True, "log-sum", {"S": x.domain, "x": x.function(x.body), "y": y.function(y.body)}
            )


def _aligned(scope: Scope, *terms: Term) -> Iterator[tuple[Series, Series]]:
    first, second = (as_term(scope.normal(term)) for term in terms)
    if first.op == second.op == "sum":
        index = scope.fresh(first.args[0], first, second)
        if (x := series(scope, first, index)) and (y := series(scope, second, index)):
            yield x, y


def _functions(site: Site, terms: Series) -> list[Term]:
    """The arguments of the exponentials that the goal sums over the same domain."""
    sums = [part for part in subterms(site.goal) if part.op == "sum" and not part.loose]
    inside = [p for part in sums if part.args[0] is site.term.args[0] for p in factors(part.args[1])]
    return list(dict.fromkeys(part.args[0] for part in inside if part.op == "exp"))


def _variation(site: Site) -> Iterator[Fact]:
    """Twice a total variation, against each bounded function in sight: the identity among them."""
    match site.term:
        case Term("sum", (domain, Term("abs", (Term("add", (p, Term("mul", (minus, q)))),)))) if (
            minus is MINUS_ONE
        ):
            index = site.scope.fresh(domain.args[0] if domain.op == "union" else domain, site.goal)
            named = [
                part for part in subterms(site.goal) if part.op == "name" and part.args[-1:] == (bound(0),)
            ]
            for f in dict.fromkeys(
                [bound(0), *[part for part in named if part.loose == 1 and part not in (p, q)]]
            ):
                generic = opened(f, index)
                if generic is index and index.args[0].op == "image":
                    generic = opened(index.args[0].args[0].args[1], site.scope.fresh(OUTCOMES, index))
                if (ends := extent(site.scope, generic)) and ends[0] is not ends[1]:
                    scale = make("div", TWO, sub(ends[1], ends[0]))
                    gap = make("abs", make("sum", domain, sub(mul(p, f), mul(q, f))))
                    bindings = {"S": domain, "P": p, "Q": q, "f": f, "a": ends[0], "b": ends[1]}
                    yield site.bound(mul(scale, gap), False, "test-function", bindings, scale)


def _moment(site: Site) -> Iterator[Fact]:
    """The mean of an exponential of one bounded variable."""
    terms = series(site.scope, site.term)
    if terms and terms.event is OUTCOMES and terms.body.op == "exp":
        exponent = site.scope.world.declared.normal(terms.body.args[0])
        reads = {atom for monomial in exponent for atom, _ in monomial if terms.variable in marks(atom)}
        for x in reads if len(reads) == 1 else ():
            slope = {
                monomial - {(x, 1)}: weight for monomial, weight in exponent.items() if (x, 1) in monomial
            }
            if ends := extent(site.scope, x):
                s, mean = as_term(slope), terms.of(x)
                offset = make("exp", add(sub(terms.body.args[0], mul(s, x)), mul(s, mean)))
                offset = as_term(site.scope.world.declared.normal(offset))
                upper = make("exp", make("div", mul(square(s), square(sub(ends[1], ends[0]))), num(8)))
                bindings = {"a": ends[0], "b": ends[1], "s": s, "X": terms.function(x)}
                if terms.variable not in marks(offset):
                    yield site.bound(product([offset, upper]), True, "hoeffding-lemma", bindings, offset)


def _entropy(site: Site) -> Iterator[Fact]:
    match site.term:
        case Term("uncertainty", (Term("each", (event, body)) as values,)) if event is OUTCOMES:
            home = site.scope.home(opened(body, site.scope.fresh(OUTCOMES, site.term)))
            for domain in filter(None, (home and is_finite(home) and home, make("image", values))):
                if domain is home or domain in subterms(site.goal):
                    yield site.bound(
                        make("log", size(domain)), True, "maximum-entropy", {"S": domain, "X": body}
                    )


def _rank(site: Site) -> Iterator[Fact]:
    """A matrix is a product through its rows, and through its columns."""
    match site.term:
        case Term("rank", (Term("each", (rows, Term("each", (columns, entry)))),)) if not columns.loose:
            same = make("eq", bound(1), bound(0))
            shape = {"S": rows, "T": columns}
            yield site.bound(size(rows), True, "rank-of-product", {**shape, "K": rows, "U": same, "V": entry})
            yield site.bound(
                size(columns), True, "rank-of-product", {**shape, "K": columns, "U": entry, "V": same}
            )


def _inner_rank(site: Site) -> Iterator[Fact]:
    """Each entry is a sum over one set, of products of what depends on the row and what on the column."""
    match site.term:
        case Term("rank", (Term("each", (rows, Term("each", (columns, _)) as row)),)) if not columns.loose:
            i = site.scope.fresh(rows, site.term)
            j = site.scope.fresh(columns, i)
            entry = opened(opened(row, i).args[1], j)
            for terms in filter(None, [series(site.scope, part, None) for part in factors(entry)]):
                k = site.scope.fresh(terms.domain, j)
                inside = substitute(product([terms.measure, terms.body]), {terms.variable: k})
                pieces = [
                    x
                    for part in factors(entry)
                    for x in (factors(inside) if series(site.scope, part) == terms else [part])
                ]
                left = substitute(product(x for x in pieces if j not in marks(x)), {i: bound(1), k: bound(0)})
                right = substitute(product(x for x in pieces if j in marks(x)), {k: bound(1), j: bound(0)})
                if i not in marks(right) and marks(terms.domain).isdisjoint((i, j)):
                    bindings = {"S": rows, "T": columns, "K": terms.domain, "U": left, "V": right}
                    yield site.bound(size(terms.domain), True, "rank-of-product", bindings)


def _one_term(site: Site) -> Iterator[Fact]:
    terms = series(site.scope, site.term)
    if terms and terms.body is not ONE and site.is_nonnegative(terms.body, terms.variable):
        yield Fact(at_most(ZERO, site.term), lambda: Evident(at_most(ZERO, site.term)))
        body = terms.function(product([terms.measure, terms.body]))
        for value in signs.members_at_hand(site.scope, terms.domain, [site.goal]) if not terms.event else ():
            yield site.bound(
                opened(body, value), False, "term-below-sum", {"S": terms.domain, "x": body}, at=(value,)
            )
