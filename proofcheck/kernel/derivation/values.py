"""The total value of a core term, which is its value wherever it is defined and finite."""

from collections.abc import Mapping
from functools import cache, cached_property, partial

from proofcheck.core.goals import Context
from proofcheck.core.terms import (
    BINDERS,
    INFINITY,
    NOTHING,
    TRUE,
    ZERO,
    Symbol,
    Term,
    instantiate,
    interval,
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

# These may have a value at an infinite argument. The total value counts it as 0, and `never` keeps track.
_PASS_INFINITY = frozenset({"add", "sum", "mul", "div", "log", "abs", "pow"})


class Values:
    """Of one context's terms. Names may be bound to total terms, whose loose variables are their indices.

    With `given`, a random variable and an outcome, every law is conditioned on that variable's value there.
    """

    def __init__(
        self, context: Context, bindings: Mapping[str, Term] = {}, given: tuple[Term, Term] | None = None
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
            case Term("name", _, symbol) if symbol.name in self._maybe_infinite_names:
                raise Rejected(f"no rule covers {symbol.name}, whose set may have an infinite member")
            case Term("name", args, symbol):
                outcome = place[:1] if symbol.random else ()
                return self.named(symbol.name, (*[self.finite(arg, place) for arg in args], *outcome))
            case Term("interval", ends, brackets):
                low, high = (end if _is_endless(end) else self.finite(end, place) for end in ends)
                return interval(low, high, brackets)
            case Term("expect", (body, given, event)):
                return make("mean", self._family(self.event(given, event, place), body, place))
            case Term("entropy", (body, event)):
                self._require_finite(body, place)
                return make("uncertainty", self._family(self.event(NOTHING, event, place), body, place))
            case Term("support", (body,)):
                self._require_finite(body, place)
                return make("image", self._family(self.space(), body, place))
            case Term("min" | "max" as op, (values,)):
                return self._extreme(op, values, place)
            case Term("exp", (power,)):
                is_positive, value = self.never(power, place, DOWN), make("exp", self.value(power, place))
                return value if is_positive is TRUE else make("if", is_positive, value, ZERO)
            case Term("if", (event, then, otherwise)):
                taken = self.finite(event, place)
                return make("if", taken, self.value(then, place), self.value(otherwise, place))
            case Term("sup" | "inf", (_, body)) if self.may_be_void(body) or not _is_everywhere(body, 0):
                raise Rejected("no rule covers a supremum whose terms may be undefined")
        translate = self.value if term.op in _PASS_INFINITY else self.finite
        if term.op in BINDERS:
            domain, body = term.args
            return binding(term.op, self.value(domain, place), lambda x: translate(body, (*place, x)), *place)
        return Term(term.op, tuple([translate(arg, place) for arg in term.args]), term.value)

    def _extreme(self, op: str, values: Term, place: Place, is_part: bool = False) -> Term:
        """The least or greatest entry of nested tuples, as the entry at which it is taken.

        The nesting is read before names are replaced: what stands for a name is one number, whatever it is.
        """
        match values:
            case Term("tuple", (_, *_) as parts):
                *others, best = [self._extreme(op, part, place, is_part=True) for part in parts]
                for other in reversed(others):
                    branches = (other, best) if op == "min" else (best, other)
                    best = make("if", make("le", other, best), *branches)
                return best
            case Term("each", (domain, body)):
                members = self.value(domain, place)
                if is_part and members.op not in ("name", "set"):
                    raise Rejected(f"no rule covers a {op} with a part that may be empty")
                entry = partial(self._extreme, op, body, is_part=True)
                choice = binding(f"arg{op}", members, lambda x: entry((*place, x)), *place)
                return opened(choice.args[1], choice)
        return self.finite(values, place)

    def unfolded(self, term: Term, place: Place) -> tuple[Term, Place] | None:
        """The body of a `let` or an `at`, with the place at which it is read."""
        if term.op == "at":
            return term.args[1], (*place, self.finite(term.args[0], place))
        body = self._definition(term)
        if body and self.is_recursive(term.value.name):
            if body.random or term.value.random or self.may_be_infinite(body):
                raise Rejected(f"no rule covers the recursion {term.value.name}, which is random or infinite")
            return None
        return (body, (place[0], *[self.finite(arg, place) for arg in term.args])) if body else None

    def is_recursive(self, name: str) -> bool:
        """Such a name stays a name. Its total value is its body's, round after round, and 0 out of range."""
        declaration = self.context.declarations[name]
        reached = self._reach(declaration.body) if declaration.kind == "let" and declaration.body else ()
        return Symbol(name) in reached or Symbol(name, random=True) in reached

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
        return make("filter", OUTCOMES, make("eq", variable, observed))

    def event(self, given: Term, event: Term, place: Place) -> Term:
        """The outcomes at which `event` holds and `given` is as it is here."""

        def condition(outcome: Term) -> Term:
            there = (outcome, *place[1:])
            if not given.random:
                return self.finite(event, there)
            same = make("eq", self.finite(given, there), self.finite(given, place))
            return every(same, self.finite(event, there))

        if given.random:
            return binding("filter", self.space(place[0]), condition, *place)
        return self.space() if event is TRUE else binding("filter", self.space(), condition, *place)

    def _family(self, event: Term, body: Term, place: Place) -> Term:
        return binding("each", event, lambda outcome: self.value(body, (outcome, *place[1:])), *place)

    # Infinities

    @cached_property
    def _maybe_infinite_names(self) -> set[str]:
        """Only a support can hold an infinity. One may lead to another, so one spoils them all."""
        supported = {
            name: domain
            for name, declaration in self.context.declarations.items()
            if (domain := declaration.domain) and "support" in self._reach(domain)
        }
        return set(supported) if any(map(self.may_be_infinite, supported.values())) else set()

    def finite(self, term: Term, place: Place) -> Term:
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
