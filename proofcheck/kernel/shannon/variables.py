"""Random terms as sets of variables, and which of these are functions of which.

"Undefined" counts here as one more value. So every term has an entropy, which is the true one wherever
that is defined, and every term is a function of its parts.
"""

from collections.abc import Container, Iterable, Sequence

from proofcheck.core.terms import BINDERS, Term, abstract, bind, instantiate, make
from proofcheck.kernel.shannon.indices import Indices, is_single

_OVER_FINITE_SETS = frozenset({"sum", "prod", "argmin", "argmax"})


class Variables:
    """A variable is a random term that is no tuple, or a block: `each` of one variable over a segment."""

    def __init__(self, scope: Indices, cuts: Sequence[Term]) -> None:
        self.scope, self.cuts = scope, cuts
        self._known: dict[Term, tuple[Term, ...]] = {}
        self._parts: dict[Term, Sequence[Term] | None] = {}

    def of(self, term: Term) -> tuple[Term, ...]:
        """Variables that together tell exactly as much as `term`."""
        if term not in self._known:
            self._known[term] = tuple(self._split(self.scope.reduced(term)))
        return self._known[term]

    def are_names(self) -> bool:
        """Whether every term so far was a name or a tuple of names."""
        return all(term.op in ("tuple", "name") for term in self._known)

    def sources(self, terms: Iterable[Term], stop: Container[Term] = ()) -> list[Term]:
        """Variables of which all `terms` are functions: each is in `stop`, or cannot be taken apart."""
        found, seen = [], set()
        pending = [variable for term in terms for variable in self.of(term)]
        for variable in pending:
            if variable not in seen:
                seen.add(variable)
                parts = None if variable in stop else self.parts(variable)
                if parts is None:
                    found.append(variable)
                else:
                    pending += [inner for part in parts for inner in self.of(part)]
        return found

    def parts(self, variable: Term) -> Sequence[Term] | None:
        """Terms of which a variable is a function, if it has any."""
        if variable not in self._parts:
            self._parts[variable] = self._taken_apart(variable)
        return self._parts[variable]

    def precedes(self, term: Term, draw: Term) -> bool:
        """Whether `term` is a function of what is declared before `draw`."""
        for source in self.sources([term]):
            while source.op == "each" and not source.args[0].random:
                source = instantiate(source.args[1], self.scope.enter(source.args[0]))
            if source.op != "name" or not self._is_earlier(source, draw):
                return False
        return True

    def _taken_apart(self, variable: Term) -> Sequence[Term] | None:
        match variable:
            case Term("name", indices, symbol):
                if not any(index.random for index in indices):
                    return None
                return (*indices, self._family(variable, ())) if symbol.random else indices
            case Term("expect", (_, given, _)):
                return (given,)
            case Term("at", (index, body)) if not body.random:
                return (index,)
            case Term("each", (domain, body)) if not domain.random:
                index = self.scope.enter(domain)
                parts = self.parts(instantiate(body, index))
                return parts and [_block(domain, inner, index) for part in parts for inner in self.of(part)]
            case Term(op, (domain, body)) if op in _OVER_FINITE_SETS and not domain.random:
                return (make("each", domain, body),)
        return None if variable.op in BINDERS else variable.args

    def _split(self, term: Term) -> Iterable[Term]:
        if not term.random:
            return
        if term.op == "tuple":
            for member in term.args:
                yield from self.of(member)
        elif term.op == "each" and not term.args[0].random:
            for segment in self.scope.segments(term.args[0], self.cuts):
                index = self.scope.member(segment)
                for variable in self.of(instantiate(term.args[1], index)):
                    yield variable if is_single(segment) else self._gathered(segment, variable, index)
        else:
            yield self.scope.respelled(term) if term.args else term

    def _gathered(self, segment: Term, variable: Term, index: Term) -> Term:
        body = abstract(variable, index)
        is_repeated = not body.loose and self.scope.is_inhabited(segment)
        return variable if is_repeated else make("each", segment, body)

    def _family(self, name: Term, indices: tuple[Term, ...]) -> Term:
        """All the members that a name with random indices may pick, after these first `indices`."""
        if len(indices) == len(name.args):
            return Term("name", indices, name.value)
        if not name.args[len(indices)].random:
            return self._family(name, (*indices, name.args[len(indices)]))
        domain = self.scope.context.declarations[name.value.name].indices[len(indices)]
        return bind("each", instantiate(domain, *indices), lambda i: self._family(name, (*indices, i)))

    def _is_earlier(self, name: Term, draw: Term) -> bool:
        theirs, ours = (self.scope.context.declarations[term.value.name] for term in (name, draw))
        for loop, (their_place, our_place) in enumerate(zip(theirs.place, ours.place, strict=False)):
            if their_place != our_place or loop == len(ours.rounds):
                return their_place < our_place
            then, now = name.args[theirs.rounds[loop]], draw.args[ours.rounds[loop]]
            if then is not now:
                if not (self.scope.span(ours.indices[ours.rounds[loop]]) and self.scope.ordered(then, now)):
                    return False
                if self.scope.ordered(then, now, 1):
                    return True
        return False


def _block(domain: Term, variable: Term, index: Term) -> Term:
    """A term that tells at least as much as `variable` at every index in `domain`."""
    body = abstract(variable, index)
    return make("each", domain, body) if body.loose else variable
