"""Core statements as formulas of the total logic.

Where a core term is defined and finite, its total `value` is its value. What it takes to be defined, and to be
finite, are formulas of their own, so the rules of a derivation never meet an undefined or infinite value.
"""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from functools import cache

from proofcheck.core.goals import Context, Statement
from proofcheck.core.terms import (
    BINDERS,
    NOTHING,
    ONE,
    TRUE,
    ZERO,
    Symbol,
    Term,
    abstract,
    bind,
    fresh,
    instantiate,
    make,
    subterms,
)
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    FALSE,
    OUTCOMES,
    chance,
    every,
    forall,
    implies,
    negation,
    nonzero,
    opened,
    size,
    whole,
)
from proofcheck.kernel.grounds import Rejected

Place = tuple[Term, ...]  # the outcome, then the values of the bound variables, outermost first
NOWHERE: Place = (NOTHING,)
_UP, _DOWN = 1, -1


class Need(Enum):
    """Which way a formula for "is defined" may err."""

    NECESSARY = auto()  # holds wherever the term is defined: fit to be assumed
    SUFFICIENT = auto()  # the term is defined wherever it holds: fit to be asked for
    NO_ERROR = auto()  # the term is defined or void wherever it holds, so a zero factor cancels it


class Translation:
    """Of one context's terms. Names may be bound to total terms, whose loose variables are their indices.

    With `given`, a random variable and an outcome, every law is conditioned on that variable's value there.
    """

    def __init__(
        self, context: Context, bindings: Mapping[str, Term] = {}, given: tuple[Term, Term] | None = None
    ) -> None:
        self.context, self.bindings, self.given = context, bindings, given
        self._value, self._contains = cache(self._translate), cache(self._search)
        self._defined = cache(self._conditions)

    def goal(self, statement: Statement) -> Term:
        """A formula from which the statement follows."""
        return self._quantified(statement, Need.NECESSARY, implies)

    def theorem(self, statement: Statement) -> Term:
        """A formula that follows from the statement."""
        return self._quantified(statement, Need.SUFFICIENT, implies)

    def assumption(self, statement: Statement, need: Need) -> Term:
        """That the statement is defined and true."""
        return self._quantified(statement, need, every)

    def _quantified(self, statement: Statement, need: Need, join: Callable[[Term, Term], Term]) -> Term:
        sides = statement.lhs, statement.rhs

        def at(place: Place) -> Term:
            defined = every(*[self.defined(side, place, need) for side in sides])
            return join(defined, self._compared(statement.relation, *sides, place))

        is_asked = (join is implies) == (need is Need.NECESSARY)
        if any(term.random for term in (*sides, *statement.over)):
            return forall(self.space(), lambda outcome: self.across(statement.over, (outcome,), at, is_asked))
        return self.across(statement.over, NOWHERE, at, is_asked)

    def across(
        self, domains: tuple[Term, ...], place: Place, formula: Callable[[Place], Term], is_asked: bool
    ) -> Term:
        """For all values from nested domains. A formula that is given says nothing of undefined domains."""
        if not domains:
            return formula(place)
        domain = self.value(domains[0], place)
        inner = forall(domain, lambda value: self.across(domains[1:], (*place, value), formula, is_asked))
        return inner if is_asked else implies(self.defined(domains[0], place, Need.SUFFICIENT), inner)

    def _compared(self, relation: str, lhs: Term, rhs: Term, place: Place) -> Term:
        if relation in (">=", ">"):
            return self._compared(relation.replace(">", "<"), rhs, lhs, place)
        left, right = self.value(lhs, place), self.value(rhs, place)
        if relation == "=" and lhs.op in EVENTS and rhs is ONE:
            return left
        rises = self.never(rhs, place, _UP), self.never(lhs, place, _DOWN)
        falls = self.never(lhs, place, _UP), self.never(rhs, place, _DOWN)
        match relation:
            case "<=":
                return implies(every(*rises), every(*falls, make("le", left, right)))
            case "<":
                return every(*falls, implies(every(*rises), make("lt", left, right)))
            case "=":
                forth = implies(every(*rises), every(*falls, make("eq", left, right)))
                return every(forth, implies(every(*falls), TRUE if falls == rises else every(*rises)))
            case "!=" if every(*rises, *falls) is TRUE:
                return negation(make("eq", left, right))
        raise Rejected(f"no rule covers `{relation}` between these sides")

    # Values

    def value(self, term: Term, place: Place) -> Term:
        return self._value(term, _trimmed(term, place))

    def named(self, name: str, indices: tuple[Term, ...]) -> Term:
        if name in self.bindings:
            return instantiate(self.bindings[name], *indices)
        return Term("name", indices, Symbol(name))

    def _translate(self, term: Term, place: Place) -> Term:
        if unfolded := self._unfolded(term, place):
            return self.value(*unfolded)
        match term:
            case Term("bound", _, index):
                return place[-1 - index]
            case Term("infinity"):
                return ZERO
            case Term("name", args, symbol):
                return self.named(
                    symbol.name, (*[self._finite(arg, place) for arg in args], *place[: symbol.random])
                )
            case Term("interval", ends, brackets):
                return Term("interval", tuple([self._end(end, place) for end in ends]), brackets)
            case Term("expect", (body, given, event)):
                return make("mean", self._family(self._event(given, event, place), body, place))
            case Term("entropy", (body, event)):
                self._require_finite(body, place)
                return make("uncertainty", self._family(self._event(NOTHING, event, place), body, place))
            case Term("support", (body,)):
                self._require_finite(body, place)
                return make("image", self._family(self.space(), body, place))
            case Term("min" | "max" as op, (values,)):
                return _extreme(op, self._finite(values, place))
            case Term("exp", (power,)):
                vanishing, value = self.never(power, place, _DOWN), make("exp", self.value(power, place))
                return value if vanishing is TRUE else make("if", vanishing, value, ZERO)
            case Term("if", (event, then, otherwise)):
                return make(
                    "if", self._finite(event, place), *[self.value(arg, place) for arg in (then, otherwise)]
                )
            case Term("sup" | "inf", _) if self._conditions_within(term, place, Need.NECESSARY) is not TRUE:
                raise Rejected("no rule covers a supremum whose terms may be undefined")
        translate = self.value if term.op in _PASS_INFINITY else self._finite
        if term.op in BINDERS:
            return bind(
                term.op, self.value(term.args[0], place), lambda x: translate(term.args[1], (*place, x))
            )
        return Term(term.op, tuple([translate(arg, place) for arg in term.args]), term.value)

    def _unfolded(self, term: Term, place: Place) -> tuple[Term, Place] | None:
        """The body of a `let` or an `at`, with the place at which it is read."""
        if term.op == "at":
            return term.args[1], (*place, self._finite(term.args[0], place))
        body = self._definition(term)
        if body and self._contains(body, term.value.name):
            raise Rejected(f"no rule covers the recursive definition of {term.value.name}")
        return body and (body, (place[0], *[self._finite(arg, place) for arg in term.args]))

    def _definition(self, term: Term) -> Term | None:
        declaration = self.context.declarations[term.value.name] if term.op == "name" else None
        return declaration.body if declaration and declaration.kind == "let" else None

    def _search(self, term: Term, wanted: str) -> bool:
        """Whether, through all definitions, a term holds this name, an infinity (∞) or a possible void (∅)."""
        seen, pending = {term}, [term]
        while pending:
            part = pending.pop()
            if wanted == _KINDS.get(part.op, part.op == "name" and part.value.name):
                if part.op not in ("expect", "entropy") or part.args[-1] is not TRUE:
                    return True
            inside = (*part.args, self._definition(part)) if part.op != "interval" or wanted != "∞" else ()
            pending += [arg for arg in inside if arg and arg not in seen]
            seen.update(filter(None, inside))
        return False

    def _end(self, end: Term, place: Place) -> Term:
        """An end of an interval, which may be a bare infinity."""
        if all(part.op in ("infinity", "num", "mul") for part in subterms(end)):
            return end
        return self._finite(end, place)

    def space(self, outcome: Term | None = None) -> Term:
        """All outcomes that count. Any one of them, if it is at hand, tells the value that is given."""
        if not self.given:
            return OUTCOMES
        variable, observed = self.given[0], opened(self.given[0], outcome or self.given[1])
        return bind("filter", OUTCOMES, lambda other: make("eq", opened(variable, other), observed))

    def _event(self, given: Term, event: Term, place: Place) -> Term:
        """The outcomes at which `event` holds and `given` is as it is here."""

        def condition(outcome: Term) -> Term:
            there = (outcome, *place[1:])
            if not given.random:
                return self._finite(event, there)
            same = make("eq", self._finite(given, there), self._finite(given, place))
            return every(same, self._finite(event, there))

        if given.random:
            return bind("filter", self.space(place[0]), condition)
        return self.space() if event is TRUE else bind("filter", self.space(), condition)

    def _family(self, event: Term, body: Term, place: Place) -> Term:
        return bind("each", event, lambda outcome: self.value(body, (outcome, *place[1:])))

    # Infinities

    def _finite(self, term: Term, place: Place) -> Term:
        self._require_finite(term, place)
        return self.value(term, place)

    def _require_finite(self, term: Term, place: Place) -> None:
        if self._is_infinite(term, place):
            raise Rejected("no rule covers a value that may be infinite in this position")

    def _is_infinite(self, term: Term, place: Place) -> bool:
        return self.never(term, place, _UP) is not TRUE or self.never(term, place, _DOWN) is not TRUE

    def never(self, term: Term, place: Place, sign: int) -> Term:
        """That the term, if it is defined, is not the infinity of this sign."""
        if not self._contains(term, "∞"):
            return TRUE
        if unfolded := self._unfolded(term, place):
            return self.never(*unfolded, sign)
        match term:
            case Term("infinity"):
                return FALSE if sign == _UP else TRUE
            case Term("sup" | "inf"):
                return Term("bounded", (self.value(term, place),), sign)
            case Term("add", parts):
                return every(*[self.never(part, place, sign) for part in parts])
            case Term("sum", (domain, body)):
                return forall(self.value(domain, place), lambda x: self.never(body, (*place, x), sign))
            case Term("expect", (body, given, event)):
                return forall(
                    self._event(given, event, place), lambda w: self.never(body, (w, *place[1:]), sign)
                )
            case Term("if", (event, then, otherwise)):
                taken = self.value(event, place)
                branches = (taken, then), (negation(taken), otherwise)
                return every(*[implies(case, self.never(branch, place, sign)) for case, branch in branches])
            case Term("mul" | "div", factors):
                return self._never_scaled(term.op, factors, place, sign)
            case Term("exp" | "log", (x,)):
                return self.never(x, place, _UP) if sign == _UP else TRUE
            case Term("abs", (x,)):
                return every(self.never(x, place, _UP), self.never(x, place, _DOWN)) if sign == _UP else TRUE
            case Term("pow", (x, Term("num", _, power))) if power > 0 and self.never(x, place, _DOWN) is TRUE:
                return self.never(x, place, sign)
            case Term("pow", args):
                for arg in args:
                    self._require_finite(arg, place)
        return TRUE  # any other operator has no value unless its arguments are finite

    def _never_scaled(self, op: str, factors: tuple[Term, ...], place: Place, sign: int) -> Term:
        large = [i for i, factor in enumerate(factors) if self._is_infinite(factor, place)]
        if not large:
            return TRUE
        if len(large) > 1 or (op == "div" and large == [1]):
            raise Rejected("no rule covers a product of infinities, or a division by one")
        others = [self.value(factor, place) for i, factor in enumerate(factors) if i not in large]
        scale = others[0] if len(others) == 1 else make("mul", *others)
        cases = (_below(ZERO, scale), sign), (_below(scale, ZERO), -sign)
        return every(*[implies(case, self.never(factors[large[0]], place, way)) for case, way in cases])

    # Definedness

    def defined(self, term: Term, place: Place, need: Need) -> Term:
        if need is Need.NO_ERROR and not self._contains(term, "∅"):
            need = Need.SUFFICIENT
        return self._defined(term, _trimmed(term, place), need)

    def _conditions(self, term: Term, place: Place, need: Need) -> Term:
        match term:
            case Term("log") if need is Need.NO_ERROR:
                return TRUE
            case Term("mul", factors):
                return every(*self._cancelling(factors, place, need))
            case Term("if", (event, then, otherwise)):
                taken = self.value(event, place)
                cases = (TRUE, TRUE) if self._is_unsure(event, need) else (taken, negation(taken))
                branches = [self.defined(branch, place, need) for branch in (then, otherwise)]
                return every(self.defined(event, place, need), *map(implies, cases, branches))
            case Term("expect", (body, given, event)):
                return self._averaged(body, given, event, place, need)
            case Term("entropy", (body, event)):
                return self._averaged(body, NOTHING, event, place, need)
            case Term("support", (body,)):
                return self._averaged(body, NOTHING, TRUE, place, need)
        if term.op in BINDERS and term.op != "at":
            inner = [self.defined(term.args[0], place, need), self._conditions_within(term, place, need)]
        else:
            inner = [self.defined(arg, place, need) for arg in term.args[: 1 if term.op == "at" else None]]
        if unfolded := self._unfolded(term, place):
            inner.append(self.defined(*unfolded, need))
        return every(*inner, *self._own_conditions(term, place, need))

    def _is_unsure(self, term: Term, need: Need) -> bool:
        """Whether a term may be void, so that its total value says nothing."""
        return need is Need.NO_ERROR and self._contains(term, "∅")

    def _conditions_within(self, binder: Term, place: Place, need: Need) -> Term:
        domain, body = binder.args
        if self._is_unsure(domain, need):
            return self.defined(binder, place, Need.SUFFICIENT)
        return forall(self.value(domain, place), lambda x: self.defined(body, (*place, x), need))

    def _cancelling(self, factors: tuple[Term, ...], place: Place, need: Need) -> Iterator[Term]:
        """A factor that may be void need not be defined where another is zero."""
        voids = [self._contains(factor, "∅") for factor in factors]
        for i, factor in enumerate(factors):
            if not voids[i] or need is Need.NO_ERROR:
                yield self.defined(factor, place, need)
                continue
            others = [j for j, other in enumerate(factors) if j != i and other.op != "num"]
            if need is Need.SUFFICIENT:
                # A total zero is a true zero only in a finite factor that is not itself the first void.
                others = [j for j in others if not (self._contains(factors[j], "∞") or (voids[j] and j > i))]
                yield self.defined(factor, place, Need.NO_ERROR)
            uncancelled = every(*[nonzero(self.value(factors[j], place)) for j in others])
            yield implies(FALSE if ZERO in factors else uncancelled, self.defined(factor, place, need))

    def _averaged(self, body: Term, given: Term, event: Term, place: Place, need: Need) -> Term:
        def within(domain: Term, *terms: Term) -> Term:
            return forall(domain, lambda w: every(*[self.defined(t, (w, *place[1:]), need) for t in terms]))

        counted = self._event(given, event, place)
        possible = TRUE if event is TRUE or need is Need.NO_ERROR else nonzero(chance(counted))
        if need is Need.NECESSARY:
            return every(possible, within(counted, body))
        wider = self.space() if self._is_unsure(event, need) else self._event(NOTHING, event, place)
        return every(possible, within(self.space(), given, event), within(wider, body))

    def _own_conditions(self, term: Term, place: Place, need: Need) -> Iterator[Term]:
        """What an operator asks of its arguments' values."""

        def finitely(x: Term, condition: Term) -> Term:
            """An infinite argument's total value says nothing. It is no trouble unless it is negative."""
            return every(self.never(x, place, _DOWN), implies(self.never(x, place, _UP), condition))

        match term:
            case Term("div", (_, y)):
                yield TRUE if y.op == "num" and y is not ZERO else nonzero(self.value(y, place))
            case Term("log", (x,)):
                yield finitely(x, _below(ZERO, self.value(x, place)))
            case Term("pow", (x, y)):
                yield finitely(x, _has_power(self.value(x, place), self.value(y, place)))
            case Term("argmin" | "argmax", (domain, _)) | Term("min" | "max", (Term("each", (domain, _)),)):
                yield _below(ZERO, size(self.value(domain, place)))
        if need is Need.NECESSARY:
            return
        match term:
            case Term("name", args, symbol) if args:
                declaration = self.context.declarations[symbol.name]
                indices = [self.value(arg, place) for arg in args]
                for i, domain in enumerate((*declaration.indices, declaration.domain)[: len(args)]):
                    yield make("in", indices[i], self.value(domain or NOTHING, (NOTHING, *indices[:i])))
            case Term("range", ends):
                yield from (whole(self.value(end, place)) for end in ends)
            case Term("add" | "sum" | "expect") if self._contains(term, "∞"):
                one_way = [self.never(term, place, sign) for sign in (_UP, _DOWN)]
                yield TRUE if TRUE in one_way else make("or", *one_way)
            case Term("sup" | "inf", (domain, _)):
                yield _below(*self.value(domain.args[-1] if domain.op == "functions" else domain, place).args)


_PASS_INFINITY = frozenset({"add", "sum", "mul", "div", "log", "abs", "pow"})
_KINDS = {"infinity": "∞", "sup": "∞", "inf": "∞", "log": "∅", "expect": "∅", "entropy": "∅"}


def _trimmed(term: Term, place: Place) -> Place:
    """Only as much of a place as the term can see, so that its translation is found again."""
    return (place[0] if term.random else NOTHING, *place[max(1, len(place) - term.loose.bit_length()) :])


def _below(left: Term, right: Term) -> Term:
    if left.op == right.op == "num":
        return TRUE if left.value < right.value else FALSE
    return make("lt", left, right)


def _has_power(base: Term, power: Term) -> Term:
    if power.op != "num":
        natural = every(whole(power), make("or", make("le", ZERO, power), nonzero(base)))
        return make("or", _below(ZERO, base), every(make("le", ZERO, base), _below(ZERO, power)), natural)
    if power.value.denominator == 1:
        return TRUE if power.value >= 0 else nonzero(base)
    return make("le" if power.value > 0 else "lt", ZERO, base)


def _extreme(op: str, values: Term, nested: bool = False) -> Term:
    """The least or greatest entry of nested tuples, as the entry at which it is taken."""
    match values:
        case Term("tuple", (only,)):
            return _extreme(op, only, nested)
        case Term("tuple", (first, *rest)):
            a, b = _extreme(op, first, True), _extreme(op, make("tuple", *rest), True)
            return make("if", make("le", a, b), *((a, b) if op == "min" else (b, a)))
        case Term("each", (domain, body)) if not nested or domain.op in ("name", "set"):
            index = fresh()
            entry = abstract(_extreme(op, opened(body, index), True), index)
            return opened(entry, make(f"arg{op}", domain, entry))
        case Term("each" | "tuple"):
            raise Rejected(f"no rule covers a {op} with a part that may be empty")
    return values
