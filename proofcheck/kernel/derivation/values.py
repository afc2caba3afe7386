"""The total value of a core term, which is its value wherever it is defined and finite."""

from collections.abc import Mapping
from functools import cache

from proofcheck.core.goals import Context
from proofcheck.core.terms import (
    BINDERS,
    INFINITY,
    NOTHING,
    TRUE,
    ZERO,
    Symbol,
    Term,
    abstract,
    bind,
    fresh,
    instantiate,
    make,
    neg,
)
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    binding,
    every,
    forall,
    implies,
    negation,
    opened,
)
from proofcheck.kernel.grounds import Rejected

Place = tuple[Term, ...]  # the outcome, then the values of the bound variables, outermost first
NOWHERE: Place = (NOTHING,)
UP, DOWN = 1, -1


_PASS_INFINITY = frozenset({"add", "sum", "mul", "div", "log", "abs", "pow"})


class Values:
    """Of one context's terms. Names may be bound to total terms, whose loose variables are their indices.

    With `given`, a random variable and an outcome, every law is conditioned on that variable's value there.
    """

    def __init__(
        self, context: Context, bindings: Mapping[str, Term], given: tuple[Term, Term] | None
    ) -> None:
        self.context, self.bindings, self.given = context, bindings, given
        self._value, self._reach = cache(self._translate), cache(self._reachable)

    def value(self, term: Term, place: Place) -> Term:
        return self._value(term, trimmed(term, place))

    def named(self, name: str, indices: tuple[Term, ...]) -> Term:
        if name in self.bindings:
            return instantiate(self.bindings[name], *indices)
        return Term("name", indices, Symbol(name))

    def _translate(self, term: Term, place: Place) -> Term:
        if unfolded := self.unfolded(term, place):
            return self.value(*unfolded)
        match term:
            case Term("bound", _, index):
                return place[-1 - int(index)]
            case Term("infinity"):
                return ZERO
            case Term("name", args, symbol):
                return self.named(
                    symbol.name, (*[self._finite(arg, place) for arg in args], *place[: symbol.random])
                )
            case Term("interval", ends, brackets):
                return Term(
                    "interval",
                    tuple([end if _is_endless(end) else self._finite(end, place) for end in ends]),
                    brackets,
                )
            case Term("expect", (body, given, event)):
                return make("mean", self._family(self.event(given, event, place), body, place))
            case Term("entropy", (body, event)):
                self._require_finite(body, place)
                return make("uncertainty", self._family(self.event(NOTHING, event, place), body, place))
            case Term("support", (body,)):
                self._require_finite(body, place)
                return make("image", self._family(self.space(), body, place))
            case Term("min" | "max" as op, (values,)):
                return _extreme(op, self._finite(values, place))
            case Term("exp", (power,)):
                vanishing, value = self.never(power, place, DOWN), make("exp", self.value(power, place))
                return value if vanishing is TRUE else make("if", vanishing, value, ZERO)
            case Term("if", (event, then, otherwise)):
                return make(
                    "if", self._finite(event, place), *[self.value(arg, place) for arg in (then, otherwise)]
                )
            case Term("sup" | "inf", (_, body)) if self.may_be_void(body) or not _is_everywhere(body, 0):
                raise Rejected("no rule covers a supremum whose terms may be undefined")
        translate = self.value if term.op in _PASS_INFINITY else self._finite
        if term.op in BINDERS:
            return binding(
                term.op,
                self.value(term.args[0], place),
                lambda x: translate(term.args[1], (*place, x)),
                *place,
            )
        return Term(term.op, tuple([translate(arg, place) for arg in term.args]), term.value)

    def unfolded(self, term: Term, place: Place) -> tuple[Term, Place] | None:
        """The body of a `let` or an `at`, with the place at which it is read."""
        if term.op == "at":
            return term.args[1], (*place, self._finite(term.args[0], place))
        body = self._definition(term)
        if body and term.value in self._reach(body):
            raise Rejected(f"no rule covers the recursive definition of {term.value.name}")
        return (body, (place[0], *[self._finite(arg, place) for arg in term.args])) if body else None

    def _definition(self, term: Term) -> Term | None:
        declaration = self.context.declarations[term.value.name] if term.op == "name" else None
        return declaration.body if declaration and declaration.kind == "let" else None

    def _reachable(self, term: Term) -> frozenset[str | Symbol]:
        """The names and operators in a term, through all definitions. A mean on an event is "given"."""
        found: set[str | Symbol] = set()
        seen, pending = {term}, [term]
        while pending:
            part = pending.pop()
            is_conditional = part.op in ("expect", "entropy") and part.args[-1] is not TRUE
            found.add(part.value if part.op == "name" else "given" if is_conditional else part.op)
            ends = [end for end in part.args if not (part.op == "interval" and _is_endless(end))]
            inside = {arg for arg in (*ends, self._definition(part)) if arg} - seen
            seen |= inside
            pending += inside
        return frozenset(found)

    def may_be_infinite(self, term: Term) -> bool:
        return not self._reach(term).isdisjoint(("infinity", "sup", "inf"))

    def may_be_void(self, term: Term) -> bool:
        return not self._reach(term).isdisjoint(("log", "given"))

    def space(self, outcome: Term | None = None) -> Term:
        """All outcomes that count. Any one of them, if it is at hand, tells the value that is given."""
        if not self.given:
            return OUTCOMES
        variable, observed = self.given[0], opened(self.given[0], outcome or self.given[1])
        return bind("filter", OUTCOMES, lambda other: make("eq", opened(variable, other), observed))

    def event(self, given: Term, event: Term, place: Place) -> Term:
        """The outcomes at which `event` holds and `given` is as it is here."""

        def condition(outcome: Term) -> Term:
            there = (outcome, *place[1:])
            if not given.random:
                return self._finite(event, there)
            same = make("eq", self._finite(given, there), self._finite(given, place))
            return every(same, self._finite(event, there))

        if given.random:
            return binding("filter", self.space(place[0]), condition, *place)
        return self.space() if event is TRUE else binding("filter", self.space(), condition, *place)

    def _family(self, event: Term, body: Term, place: Place) -> Term:
        return binding("each", event, lambda outcome: self.value(body, (outcome, *place[1:])), *place)

    # Infinities

    def _finite(self, term: Term, place: Place) -> Term:
        self._require_finite(term, place)
        return self.value(term, place)

    def _require_finite(self, term: Term, place: Place) -> None:
        if self._is_infinite(term, place):
            raise Rejected("no rule covers a value that may be infinite in this position")

    def _is_infinite(self, term: Term, place: Place) -> bool:
        return self.never(term, place, UP) is not TRUE or self.never(term, place, DOWN) is not TRUE

    def never(self, term: Term, place: Place, sign: int) -> Term:
        """That the term, if it is defined, is not the infinity of this sign."""
        if not self.may_be_infinite(term):
            return TRUE
        if unfolded := self.unfolded(term, place):
            return self.never(*unfolded, sign)
        match term:
            case Term("infinity"):
                return FALSE if sign == UP else TRUE
            case Term("sup" | "inf"):
                return Term("bounded", (self.value(term, place),), sign)
            case Term("add", parts):
                return every(*[self.never(part, place, sign) for part in parts])
            case Term("sum", (domain, body)):
                return forall(
                    self.value(domain, place), lambda x: self.never(body, (*place, x), sign), *place
                )
            case Term("expect", (body, given, event)):
                return forall(
                    self.event(given, event, place), lambda w: self.never(body, (w, *place[1:]), sign), *place
                )
            case Term("if", (event, then, otherwise)):
                taken = self.value(event, place)
                branches = (taken, then), (negation(taken), otherwise)
                return every(*[implies(case, self.never(branch, place, sign)) for case, branch in branches])
            case Term("mul" | "div", factors):
                return self._never_scaled(term.op, factors, place, sign)
            case Term("exp" | "log", (x,)):
                return self.never(x, place, UP) if sign == UP else TRUE
            case Term("abs", (x,)):
                return every(self.never(x, place, UP), self.never(x, place, DOWN)) if sign == UP else TRUE
            case Term("pow", (x, Term("num", _, power))) if power > 0 and self.never(x, place, DOWN) is TRUE:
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
        cases = (below(ZERO, scale), sign), (below(scale, ZERO), -sign)
        return every(*[implies(case, self.never(factors[large[0]], place, way)) for case, way in cases])


def trimmed(term: Term, place: Place) -> Place:
    """Only as much of a place as the term can see, so that its translation is found again."""
    return (place[0] if term.random else NOTHING, *place[max(1, len(place) - term.loose.bit_length()) :])


def below(left: Term, right: Term) -> Term:
    if left.op == right.op == "num":
        return TRUE if left.value < right.value else FALSE
    return make("lt", left, right)


def _is_everywhere(term: Term, index: int) -> bool:
    """Whether a term is defined at every value of a bound variable, if it is at any."""
    match term:
        case _ if not term.loose >> index & 1:
            return True
        case Term("sum", (domain, body)):
            return not domain.loose >> index & 1 and _is_everywhere(body, index + 1)
        case Term("call", (_, *indices)):
            return not any(each.loose >> index & 1 for each in indices)
        case Term("pow" | "div" as op, (x, Term("num", _, y))) if y > 0 and (
            op == "div" or y.denominator == 1
        ):
            return _is_everywhere(x, index)
    return term.op in ("bound", "add", "mul", "abs", "exp") and all(
        _is_everywhere(x, index) for x in term.args
    )


def _is_endless(end: Term) -> bool:
    return end is INFINITY or end is neg(INFINITY)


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
