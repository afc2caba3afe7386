"""What it takes for a core term to be defined, as a formula of the total logic."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, cached_property

from proofcheck.core.terms import BINDERS, NOTHING, TRUE, ZERO, Term, make
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    chance,
    every,
    forall,
    implies,
    negation,
    nonzero,
    size,
    whole,
)
from proofcheck.kernel.derivation.values import DOWN, UP, Place, Values, below, trimmed
from proofcheck.kernel.grounds import Rejected


class Need(Enum):
    """Which way a formula for "is defined" may err."""

    NECESSARY = auto()  # holds wherever the term is defined: fit to be assumed
    SUFFICIENT = auto()  # the term is defined wherever it holds: fit to be asked for
    NO_ERROR = auto()  # the term is defined or void wherever it holds, so a zero factor cancels it


class Definedness(Values):
    @cached_property
    def _defined(self) -> Callable[[Term, Place, Need], Term]:
        return cache(self._conditions)

    def defined(self, term: Term, place: Place, need: Need) -> Term:
        if need is Need.NO_ERROR and not self.may_be_void(term):
            need = Need.SUFFICIENT
        return self._defined(term, trimmed(term, place), need)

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
                inner = [self._averaged(body, given, event, place, need)]
            case Term("entropy", (body, event)):
                return self._averaged(body, NOTHING, event, place, need)
            case Term("support", (body,)):
                return self._averaged(body, NOTHING, TRUE, place, need)
            case Term("at", (index, _)):
                inner = [self.defined(index, place, need)]
            case Term(op, (domain, _)) if op in BINDERS:
                inner = [self.defined(domain, place, need), self._conditions_within(term, place, need)]
            case _:
                inner = [self.defined(arg, place, need) for arg in term.args]
        if unfolded := self.unfolded(term, place):
            inner.append(self.defined(*unfolded, need))
        inner += self._own_conditions(term, place)
        if need is not Need.NECESSARY:
            inner += self._further_conditions(term, place)
        return every(*inner)

    def _is_unsure(self, term: Term, need: Need) -> bool:
        """Whether a term may be void, so that its total value says nothing."""
        return need is Need.NO_ERROR and self.may_be_void(term)

    def _conditions_within(self, binder: Term, place: Place, need: Need) -> Term:
        domain, body = binder.args
        if binder.op == "prod" and need is Need.NECESSARY and self.may_be_void(body):
            return TRUE  # one term's zero cancels another's void
        if self._is_unsure(domain, need):
            return self.defined(binder, place, Need.SUFFICIENT)
        return forall(self.value(domain, place), lambda x: self.defined(body, (*place, x), need), *place)

    def _cancelling(self, factors: tuple[Term, ...], place: Place, need: Need) -> Iterator[Term]:
        """A factor that may be void need not be defined where another is zero."""
        voids = [self.may_be_void(factor) for factor in factors]
        for i, factor in enumerate(factors):
            if not voids[i] or need is Need.NO_ERROR:
                yield self.defined(factor, place, need)
                continue
            others = [j for j, other in enumerate(factors) if j != i and other.op != "num"]
            if need is Need.SUFFICIENT:
                # A total zero is a true zero only in a finite factor that is not itself the first void.
                others = [j for j in others if not (self.may_be_infinite(factors[j]) or (voids[j] and j > i))]
                yield self.defined(factor, place, Need.NO_ERROR)
            uncancelled = every(*[nonzero(self.value(factors[j], place)) for j in others])
            yield implies(FALSE if ZERO in factors else uncancelled, self.defined(factor, place, need))

    def _averaged(self, body: Term, given: Term, event: Term, place: Place, need: Need) -> Term:
        def within(domain: Term, *terms: Term) -> Term:
            return forall(
                domain, lambda w: every(*[self.defined(t, (w, *place[1:]), need) for t in terms]), *place
            )

        counted = self.event(given, event, place)
        possible = TRUE if event is TRUE or need is Need.NO_ERROR else nonzero(chance(counted))
        if need is Need.NECESSARY:
            return every(possible, within(counted, body))
        wider = self.space() if self._is_unsure(event, need) else self.event(NOTHING, event, place)
        return every(possible, within(self.space(), given, event), within(wider, body))

    def _own_conditions(self, term: Term, place: Place) -> Iterator[Term]:
        """What an operator asks of its arguments' values."""

        def finitely(x: Term, condition: Term) -> Term:
            """An infinite argument's total value says nothing. It is no trouble unless it is negative."""
            return every(self.never(x, place, DOWN), implies(self.never(x, place, UP), condition))

        match term:
            case Term("div", (_, y)):
                yield TRUE if y.op == "num" and y is not ZERO else nonzero(self.value(y, place))
            case Term("log", (x,)):
                yield finitely(x, below(ZERO, self.value(x, place)))
            case Term("pow", (x, y)):
                yield finitely(x, _has_power(self.value(x, place), self.value(y, place)))
            case Term("argmin" | "argmax", (domain, _)) | Term("min" | "max", (Term("each", (domain, _)),)):
                members = self.value(domain, place)
                yield TRUE if members.op == "name" else below(ZERO, size(members))

    def _further_conditions(self, term: Term, place: Place) -> Iterator[Term]:
        """What else it takes to be defined. No proof gains by assuming it."""
        match term:
            case Term("name", _, symbol) if self.is_recursive(symbol.name):
                raise Rejected(f"no rule covers whether the recursion {symbol.name} is defined")
            case Term("name", args, symbol):
                declaration = self.context.declarations[symbol.name]
                indices = [self.value(arg, place) for arg in args]
                # A convex function's argument is one more index.
                for i, domain in enumerate(
                    (*declaration.indices, declaration.domain or NOTHING)[: len(args)]
                ):
                    members = self.value(domain, (NOTHING, *indices[:i]))
                    is_plain = self._is_declared_in(args[i], domain) or _is_chosen_from(indices[i], members)
                    yield TRUE if is_plain else make("in", indices[i], members)
            case Term("range", ends):
                yield from (whole(self.value(end, place)) for end in ends if end.op != "num" or end.value % 1)
            case Term("add" | "sum" | "expect") if self.may_be_infinite(term):
                one_way = [self.never(term, place, sign) for sign in (UP, DOWN)]
                yield TRUE if TRUE in one_way else make("or", *one_way)
            case Term("sup" | "inf", (domain, _)):
                yield below(*self.value(domain.args[-1] if domain.op == "functions" else domain, place).args)

    def _is_declared_in(self, term: Term, domain: Term) -> bool:
        """Whether a term is a name whose declaration puts it in this domain."""
        declaration = self.context.declarations[term.value.name] if term.op == "name" else None
        is_member = (
            declaration and declaration.kind in ("value", "random", "draw") and declaration.domain is domain
        )
        return bool(is_member and not domain.loose)


def _is_chosen_from(value: Term, domain: Term) -> bool:
    """Whether a value is a variable over a domain, or an argmin over a set that is never empty."""
    is_choice = value.op in ("argmin", "argmax") and domain.op == "name"
    return (is_choice or value.op == "free") and value.args[:1] == (domain,)


def _has_power(base: Term, power: Term) -> Term:
    if power.op != "num":
        natural = every(whole(power), make("or", make("le", ZERO, power), nonzero(base)))
        return make("or", below(ZERO, base), every(make("le", ZERO, base), below(ZERO, power)), natural)
    if power.value.denominator == 1:
        return TRUE if power.value >= 0 else nonzero(base)
    return make("le" if power.value > 0 else "lt", ZERO, base)
