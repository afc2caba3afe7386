"""The integers that index a goal's variables, and the sets that its terms lie in.

One index is at most another only if the certificate says which hypotheses add up to that. So `False` and
`None` mean only "not shown".
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from proofcheck.core.goals import Context, Statement
from proofcheck.core.quantities import size
from proofcheck.core.terms import (
    ONE,
    REALS,
    TRUE,
    ZERO,
    Term,
    add,
    fresh,
    instantiate,
    make,
    mul,
    num,
    rewrite,
    sub,
    subterms,
)
from proofcheck.kernel.shannon.linear import Linear, Rational, check_order, combined
from proofcheck.source import LimitError

MAX_MEMBERS = 128  # a longer range of known length is kept whole, like one of unknown length
MAX_DEPTH = 4  # of nested ranges in which a `let` unfolds; a recursive one would go on for ever
MAX_EXPANSIONS = 50_000  # about a second of unfolding lets and ranges

Hypothesis = int | tuple[int, int]  # an assumption's number; or an unknown's age, and 0 or 1 for which bound
Weights = tuple[tuple[Hypothesis, Rational], ...]
ByAge = tuple[tuple[int, Rational], ...]  # a linear form
Claim = tuple[int, ByAge]  # how many assumptions are in force, and a form that is not negative
Orders = tuple[tuple[Claim, Weights], ...]
Finder = Callable[["Indices", Linear], Weights | None]  # a prover's, while it writes the orders

_TRUTH = make("set", ZERO, ONE)
_EVENTS = frozenset({"eq", "le", "lt", "not", "and", "or"})
_TOTAL = frozenset({"add", "mul", "abs", "exp", "floor", "tuple", "if"})
_UNBOUNDED = frozenset({"infinity", "sup", "inf"})


class Indices:
    def __init__(
        self, context: Context, rolled: bool = False, orders: Orders = (), find: Finder | None = None
    ) -> None:
        self.context, self._given, self._find = context, dict(orders), find
        self.orders: dict[Claim, Weights | None] = {}  # all that were asked for; those found are checked
        self.longest = 1 if rolled else MAX_MEMBERS  # of the ranges that are written out
        self.domains: dict[Term, Term] = {}  # of the open variables, which stand for every member
        self.used: set[int] = set()  # the assumptions that some answer rested on
        self._depths: dict[Term, int] = {}
        self._ages: dict[Term, int] = {ONE: -1}
        self._expansions = 0
        self._assumed: dict[Hypothesis, Linear] | None = None
        # Each of these is asked the same again and again.
        self.linear, self.integer, self.values = (
            cache(self._linear),
            cache(self._integer),
            cache(self._values),
        )
        self._slack, self._bounds, self._cut = cache(self._gap), cache(self._ends), cache(self._parts)

    def enter(self, domain: Term) -> Term:
        variable = fresh()
        self.domains[variable], self._depths[variable] = domain, self._depth(domain) + 1
        self._ages[variable] = len(self.context.declarations) + len(self.domains)
        return variable

    def member(self, segment: Term) -> Term:
        """The only member of a segment, or else a variable for any of them."""
        return segment.args[0] if is_single(segment) else self.enter(segment)

    def reduced(self, term: Term) -> Term:
        """`term`, with a `let` or an evident `if` at its head unfolded."""
        while True:
            if term.op == "if" and (truth := self.decide(term.args[0])) is not None:
                term = term.args[1 if truth else 2]
            elif term.op == "name" and self._unfolds(term):
                self._spend(1)
                term = self.context.unfold(term)
            else:
                return term

    def _integer(self, term: Term, shift: int = 0) -> Term | None:
        """The integer `term + shift`, always spelled the same way."""
        if (linear := self.linear(term)) is None:
            return None
        unknowns = sorted(linear.keys() - {ONE}, key=self.age)
        parts = [x if linear[x] == 1 else mul(num(linear[x]), x) for x in unknowns]
        constant = linear.get(ONE, 0) + shift
        return add(*parts, num(constant)) if constant else add(*parts)

    def respelled(self, term: Term) -> Term:
        """So that `X[i+1-1]` is `X[i]`."""
        return rewrite(term, lambda part, _: None if part.random or part.loose else self.integer(part))

    def ordered(self, low: Term, high: Term, gap: int = 0) -> bool:
        """Whether both are integers, and `low + gap <= high`."""
        if isinstance(found := self._slack(low, high, gap), bool):
            return found
        slack, by_age = found
        if (claim := (len(self._assumptions()), by_age)) not in self.orders:
            weights = self._find(self, slack) if self._find else self._given.get(claim)
            if weights is not None:
                check_order(slack, self.hypotheses(slack), weights)
                self.used.update(name for name, _ in weights if isinstance(name, int))
            self.orders[claim] = weights
        return self.orders[claim] is not None

    def _gap(self, low: Term, high: Term, gap: int) -> tuple[Linear, ByAge] | bool:
        """What must not be negative, unless that leaves nothing to show."""
        lower, upper = self.linear(low), self.linear(high)
        if lower is None or upper is None:
            return False
        slack = combined((1, upper), (-1, lower), (-gap, {ONE: 1}))
        if slack.keys() <= {ONE}:
            return slack.get(ONE, 0) >= 0
        return slack, tuple(sorted((self.age(x), c) for x, c in slack.items()))

    def hypotheses(self, claim: Linear) -> dict[Hypothesis, Linear]:
        """The assumptions, and the bounds of the unknowns that they or the claim depend on.

        Those of any other index are not at hand: its range may be empty.
        """
        found = dict(self._assumptions())
        unknowns = list(dict.fromkeys(x for form in (claim, *found.values()) for x in form))
        for x in unknowns:
            for side, end in enumerate(self._bounds(x) or ()):
                if end is not None:
                    found[self.age(x), side] = combined((1 - 2 * side, {x: 1}), (2 * side - 1, end))
                    unknowns += [older for older in end if older not in unknowns]
        return found

    def age(self, unknown: Term) -> int:
        """Declared names in their order, and then open variables in theirs."""
        if unknown not in self._ages:
            name = unknown if unknown.op == "name" else unknown.args[0]
            self._ages[unknown] = list(self.context.declarations).index(name.value.name)
        return self._ages[unknown]

    def decide(self, event: Term) -> bool | None:
        match event:
            case Term("le" | "lt" as op, (a, b)):
                gap = int(op == "lt")
                if self.ordered(a, b, gap):
                    return True
                if self.ordered(b, a, 1 - gap):
                    return False
            case Term("eq", (a, b)):
                if self.ordered(a, b, 1) or self.ordered(b, a, 1):
                    return False
                if self.ordered(a, b) and self.ordered(b, a):
                    return True
            case Term("not" | "and" | "or" as op, parts):
                truths = [self.decide(part) for part in parts]
                if None not in truths:
                    return {"not": not all(truths), "and": all(truths), "or": any(truths)}[op]
        return None

    def segments(self, domain: Term, cuts: Sequence[Term]) -> list[Term]:
        """Disjoint domains that make up `domain`: the members of a list, or a range's parts between cuts."""
        if domain.op == "set":
            return [make("set", member) for member in domain.args]
        if domain.op == "filter":
            base, condition = domain.args
            parts = self.segments(base, cuts)
            truths = [self.decide(instantiate(condition, self.member(part))) for part in parts]
            if None in truths:
                return [domain]
            return [part for part, truth in zip(parts, truths, strict=True) if truth]
        match [self.integer(end) for end in self.span(domain) or ()]:
            case [Term() as first, Term() as last]:
                return self._cut(first, last, tuple(cuts))
        return [domain]

    def span(self, domain: Term) -> tuple[Term, Term] | None:
        """The ends of a range. The members of a declared set are 0, 1, 2, ..."""
        if domain.op == "range":
            return domain.args[0], domain.args[1]
        return (ZERO, sub(size(domain), ONE)) if self.is_declared_set(domain) else None

    def is_inhabited(self, domain: Term) -> bool:
        return bool((span := self.span(domain)) and self.ordered(*span))

    def is_declared_set(self, domain: Term) -> bool:
        if domain.op != "name" or domain.args:
            return False
        return self.context.declarations[domain.value.name].kind == "set"

    def may_be_infinite(self, *terms: Term) -> bool:
        return any(part.op in _UNBOUNDED for part in reached(terms, self._origins))

    def within(self, term: Term, domain: Term) -> bool:
        if domain.random:
            return False  # even its own members lie in it only on some outcomes
        values = self.values(term)
        if values is None:
            return False
        while values is not domain and values.op == "filter":
            values = values.args[0]
        if values is domain:
            return True
        match domain:
            case Term("filter", (base, condition)) if not term.random:
                return self.within(term, base) and bool(self.decide(instantiate(condition, term)))
            case Term("set", members):
                return values.op == "set" and set(values.args) <= set(members)
        ends, span = self.span(values) if term.random else (term, term), self.span(domain)
        return bool(ends and span and self.ordered(span[0], ends[0]) and self.ordered(ends[1], span[1]))

    def within_all(self, terms: Sequence[Term], domains: Sequence[Term]) -> bool:
        """Whether each term lies in its domain, which is under the binders of those before it."""
        return len(terms) == len(domains) and all(
            self.within(term, instantiate(domain, *terms[:k]))
            for k, (term, domain) in enumerate(zip(terms, domains, strict=True))
        )

    def _parts(self, first: Term, last: Term, cuts: tuple[Term, ...]) -> list[Term]:
        length = self._spelled(add(sub(last, first), ONE))
        if self.ordered(length, ZERO):
            return []
        if length.op == "num" and length.value <= self.longest:
            self._spend(int(length.value))
            return [make("set", self._spelled(add(first, num(k)))) for k in range(int(length.value))]
        for position, cut in enumerate(cuts):
            if self.ordered(first, cut) and self.ordered(cut, last, -1):
                others = cuts[:position] + cuts[position + 1 :]
                return self._cut(first, self._spelled(sub(cut, ONE)), others) + self._cut(cut, last, others)
        return [make("range", first, last)]

    def _spelled(self, integer: Term) -> Term:
        return self.integer(integer) or integer

    def _origins(self, term: Term) -> Iterable[Term]:
        """The terms whose values a name or an open variable takes."""
        if term.op != "name":
            return _supports(self.domains.get(term))
        declaration = self.context.declarations[term.value.name]
        return (*definition(self.context, term), *_supports(declaration.domain))

    def _is_finite(self, term: Term) -> bool:
        """And defined."""
        values = self.values(term)
        return values is not None and not self.may_be_infinite(*_supports(values))

    def _values(self, term: Term) -> Term | None:
        """A domain that holds every value of `term`, which is therefore always defined."""
        term = self.reduced(term)
        op, args = term.op, term.args
        if op == "num":
            return make("set", term)
        if op == "free":
            return self.domains.get(term)
        if op == "name":
            declaration = self.context.declarations[term.value.name]
            if not self.within_all(args, declaration.indices):
                return None  # as for any convex function, whose argument is one index more
            if declaration.kind == "let":
                return self._let_values(term, declaration.indices)
            return REALS if declaration.domain is None else instantiate(declaration.domain, *args)
        if op in ("sum", "each", "argmin", "argmax") and self.is_inhabited(args[0]):
            body = instantiate(args[1], self.enter(args[0]))
            if self._is_finite(body):
                return args[0] if op in ("argmin", "argmax") else REALS
        is_total = op in _EVENTS or op in _TOTAL or (op == "expect" and args[2] is TRUE)
        if is_total and all(map(self._is_finite, args)):
            return _TRUTH if op in _EVENTS else REALS
        return None

    def _let_values(self, term: Term, domains: tuple[Term, ...]) -> Term | None:
        """A `let` at random indices takes the values of its members."""
        if not any(arg.random for arg in term.args) or any(domain.loose for domain in domains):
            return None
        pairs = zip(term.args, domains, strict=True)
        member = Term("name", tuple(self.enter(d) if arg.random else arg for arg, d in pairs), term.value)
        values = self.values(member)
        if values and values.open:
            return REALS if self._is_finite(member) else None
        return values

    def _unfolds(self, name: Term) -> bool:
        declaration = self.context.declarations[name.value.name]
        if declaration.kind != "let" or any(arg.random for arg in name.args):
            return False
        return self._depth(name) <= MAX_DEPTH and self.within_all(name.args, declaration.indices)

    def _depth(self, term: Term) -> int:
        return self._depths.get(term, max(map(self._depth, term.args), default=0)) if term.open else 0

    def _spend(self, expansions: int) -> None:
        self._expansions += expansions
        if self._expansions > MAX_EXPANSIONS:
            raise LimitError(f"reading the entropies takes more than {MAX_EXPANSIONS} expansions")

    def _linear(self, term: Term) -> Linear | None:
        """`term` as an integer combination of integers."""
        if (term := self.reduced(term)).op == "num":
            return combined((int(term.value), {ONE: 1})) if term.value.denominator == 1 else None
        if term.op not in ("add", "mul"):
            return {term: 1} if self._bounds(term) else None
        total: Linear = {} if term.op == "add" else {ONE: 1}
        for part in map(self.linear, term.args):
            if part is None:
                return None
            if term.op == "add":
                total = combined((1, total), (1, part))
            elif total.keys() <= {ONE}:
                total = combined((total.get(ONE, 0), part))
            elif part.keys() <= {ONE}:
                total = combined((part.get(ONE, 0), total))
            else:
                return None
        return total

    def _ends(self, term: Term) -> tuple[Linear | None, Linear | None] | None:
        """If `term` is an integer unknown, its least and greatest values where they are known."""
        if domain := self.domains.get(term):
            while domain.op == "filter":
                domain = domain.args[0]
            if span := self.span(domain):
                first, last = map(self.linear, span)
                return None if first is None or last is None else (first, last)
        elif term.op == "sum" and term.args[1] is ONE and self.is_declared_set(term.args[0]):
            return {ONE: 1}, None
        elif term.op == "name" and not term.args:
            declaration = self.context.declarations[term.value.name]
            if declaration.kind == "integer" and declaration.domain and term is declaration.member:
                low, high = map(self.linear, declaration.domain.args)
                left, right = declaration.domain.value
                return (
                    None if low is None else combined((1, low), (left == "(", {ONE: 1})),
                    None if high is None else combined((1, high), (right == ")", {ONE: -1})),
                )
        return None

    def _assumptions(self) -> dict[Hypothesis, Linear]:
        """The combinations of integers that are assumed non-negative."""
        if self._assumed is None:
            self._assumed = {}  # so that they are read with none in force
            slacks = enumerate(map(self._assumed_slack, self.context.assumptions))
            self._assumed = {number: slack for number, slack in slacks if slack is not None}
        return self._assumed

    def _assumed_slack(self, assumption: Statement) -> Linear | None:
        relation, lhs, rhs = assumption.relation, assumption.lhs, assumption.rhs
        if assumption.over or relation not in ("<=", "<", ">=", ">"):
            return None
        gap = sub(rhs, lhs) if relation in ("<=", "<") else sub(lhs, rhs)
        return self.linear(sub(gap, ONE) if relation in ("<", ">") else gap)


def reached(terms: Iterable[Term], origins: Callable[[Term], Iterable[Term]]) -> Iterator[Term]:
    """The subterms of these terms, of the `origins` of those, and so on."""
    pending = list(terms)
    seen = set(pending)
    while pending:
        for part in subterms(pending.pop()):
            yield part
            for origin in origins(part):
                if origin not in seen:
                    seen.add(origin)
                    pending.append(origin)


def definition(context: Context, term: Term) -> tuple[Term, ...]:
    """The body of the `let` that a term names, if it does."""
    declaration = context.declarations[term.value.name] if term.op == "name" else None
    return (declaration.body,) if declaration and declaration.kind == "let" and declaration.body else ()


def _supports(domain: Term | None) -> list[Term]:
    """The members of any other domain are finite."""
    return [part for part in subterms(domain) if part.op == "support"] if domain else []


def is_single(segment: Term) -> bool:
    return segment.op == "set"
