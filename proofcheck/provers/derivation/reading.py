"""Total terms back as core terms, with the context's definitions folded up again."""

from contextlib import suppress

from proofcheck.core.terms import (
    BINDERS,
    INFINITY,
    NOTHING,
    TRUE,
    ZERO,
    Symbol,
    Term,
    bind,
    conjunction,
    fresh,
    make,
)
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    age,
    conjuncts,
    length,
    marks,
    mass,
    nonzero,
    opened,
    parts,
    substitute,
    variable,
)
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.matching import Bindings, match
from proofcheck.provers.derivation.shapes import factors, product

SHORTEST_FOLDED = 5  # operators in a definition; a shorter one would be seen where it was never meant
_SPACE = Term("name", (), Symbol("Ω"))


class Reader:
    """A value at another outcome than the current one becomes a new variable, listed in `observed`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.observed: dict[
            Term, tuple[Term, Term, Term]
        ] = {}  # the new variable, the random one, the outcome
        self._definitions: list[tuple[str, bool, list[Term], Term]] = []
        for name, declaration in reversed(list(world.context.declarations.items())):
            if declaration.kind == "let" and declaration.body:
                holes = [Term("name", (), Symbol(f"?{i}")) for i in range(len(declaration.indices) + 1)]
                with suppress(Rejected):
                    pattern = world.translation.value(declaration.body, tuple(holes))
                    if length(pattern) >= SHORTEST_FOLDED:
                        self._definitions.append((name, declaration.body.random, holes, pattern))

    def core(self, term: Term, outcome: Term | None) -> Term:
        if folded := self._folded(term, outcome):
            return folded
        match term:
            case Term("free"):
                return term
            case Term("name", (*indices, at), symbol) if self.world.is_random(term):
                return self._read(symbol.name, indices, at, outcome)
            case Term("mean" | "uncertainty" | "image" as op, (Term("each", (event, body)),)):
                inner = variable(OUTCOMES, age(term) + 1 + age(outcome or term))
                given, condition = self._conditions(event, inner, outcome if op == "mean" else None)
                value = self.core(opened(body, inner), inner)
                if op == "mean":
                    return make("expect", value, given, condition)
                return make("entropy", value, condition) if op == "uncertainty" else make("support", value)
            case Term("sum", (domain, body)) if domain is OUTCOMES:
                inner = variable(OUTCOMES, age(term) + 1 + age(outcome or term))
                terms = factors(opened(body, inner))
                if mass(inner) in terms:
                    terms.remove(mass(inner))
                    return make("expect", self.core(product(terms), inner), NOTHING, TRUE)
                return bind("sum", _SPACE, lambda x: self.core(opened(body, x), outcome))
            case Term("if", (Term("and", (Term("lt"), Term("eq"))) as escapes, zero, finite)) if zero is ZERO:
                return make("if", self.core(escapes, outcome), INFINITY, self.core(finite, outcome))
            case Term("if", (Term("prod"), Term("exp") as finite, _)):
                return self.core(finite, outcome)
            case Term("if", (Term("le", sides), *taken)) if set(sides) == set(taken):
                return make(
                    "min" if sides[0] is taken[0] else "max", self.core(make("tuple", *sides), outcome)
                )
            case Term("not", (Term("le" | "lt" as op, (left, right)),)):
                return self.core(make("lt" if op == "le" else "le", right, left), outcome)
            case Term("mass", (at,)):
                return Term("name", (at,), Symbol("Pr"))
            case Term("outcomes"):
                return _SPACE
            case Term("nonzero", (x,)):
                return nonzero(self.core(x, outcome))
            case Term(op, (domain, body)) if op in BINDERS:
                return bind(op, self.core(domain, outcome), lambda x: self.core(opened(body, x), outcome))
        return Term(term.op, tuple([self.core(arg, outcome) for arg in term.args]), term.value)

    def _read(self, name: str, indices: list[Term], at: Term | None, outcome: Term | None) -> Term:
        """A random variable at another outcome than the current one shows that outcome as an index."""
        args = [self._value(index, outcome) for index in indices]
        if at is None or at is outcome:
            return Term("name", tuple(args), Symbol(name, at is not None))
        return Term("name", (*args, at), Symbol(name))

    def _folded(self, term: Term, outcome: Term | None) -> Term | None:
        """A definition, or a minimum or maximum, whose unfolding the term is."""
        for name, is_random, holes, pattern in self._definitions:
            found: Bindings = {}
            if pattern.op == term.op and match(pattern, term, [hole.value.name for hole in holes], found):
                values = {hole: found[hole.value.name] for hole in holes if hole.value.name in found}
                if values.keys() >= set(holes[not is_random :]) and substitute(pattern, values) is term:
                    return self._read(
                        name, [values[hole] for hole in holes[1:]], values.get(holes[0]), outcome
                    )
        for best in (part for part in parts(term) if part.op in ("argmin", "argmax") and part is not term):
            if opened(best.args[1], best) is term:
                return make(best.op[3:], self.core(make("each", *best.args), outcome))
        return None

    def _value(self, term: Term, outcome: Term | None) -> Term:
        others = [mark for mark in marks(term) if isinstance(mark, Term) and mark.args == (OUTCOMES,)]
        if len(others) != 1 or outcome in marks(term) or term.op == "free":
            return self.core(term, outcome)
        if term not in self.observed:
            self.observed[term] = fresh(), self.core(term, others[0]), others[0]
        return self.observed[term][0]

    def _conditions(self, event: Term, inner: Term, outcome: Term | None) -> tuple[Term, Term]:
        """The variables that are as they are at the current outcome, and the rest of an event."""
        given, rest = [], []
        while event.op == "filter":
            for part in conjuncts(opened(event.args[1], inner)):
                if part.op != "eq":
                    rest.append(self.core(part, inner))
                elif (
                    outcome
                    and inner in marks(part)
                    and substitute(part.args[0], {inner: outcome}) is part.args[1]
                ):
                    given.append(self.core(part.args[0], inner))
                else:
                    rest.append(make("eq", *[self._value(side, inner) for side in part.args]))
            event = event.args[0]
        return given[0] if len(given) == 1 else make("tuple", *given), conjunction(*rest)
