"""The search for a derivation: take a formula apart, then try each tactic on the relation that is left."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar, cast

from proofcheck.core.goals import Goal
from proofcheck.core.terms import ONE, TRUE, ZERO, Term, make
from proofcheck.kernel.derivation import domains
from proofcheck.kernel.derivation.formulas import FALSE, conjuncts, length, marks, opened, relation
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.rules import Evident, Fix, Have, Lawful, Step, Suppose, Use
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.conditions import members_at_hand
from proofcheck.provers.derivation.matching import indices_of
from proofcheck.provers.derivation.samples import is_hopeless
from proofcheck.provers.derivation.shapes import random_names
from proofcheck.provers.derivation.steps import (
    Fact,
    derived,
    evident_from,
    first,
    follows,
    from_absurdity,
    ready,
)

DEPTH = 4  # tactics, one inside another
SIDE_DEPTH = 2  # for a lemma's side conditions
SHORT = 150  # operators in a hypothesis that normal forms may use; longer ones cost more than they give
LONG = 300  # operators in a goal, past which neither samples nor the methods for real numbers are tried
OPERATORS_PER_STEP = 25  # that tactics walk through in the time of one step of normalising
POSITIVE_SHARE = 0.5  # of the work that is left, for showing that a mass cannot vanish
MAX_INSTANCES = 12  # of one quantified fact

T = TypeVar("T")


class Tactic(NamedTuple):
    search: Callable[["Prover", Scope, Term, int], Step | None]
    depth: int = 1  # the least at which it is tried
    share: float = 1.0  # of the work that is left


Strategy = Callable[[Scope, Term, int], Iterable[Tactic]]


class Prover:
    def __init__(self, world: World, strategy: Strategy, known: Sequence[Goal]) -> None:
        """`known` are theorems to cite."""
        self.world, self.strategy, self.known = world, strategy, known
        self._in_use: list[Term] = []
        self._found: dict[object, object] = {}
        self._tried: dict[tuple[Scope, Term], tuple[int, Step | None]] = {}

    def prove(self, scope: Scope, formula: Term, depth: int = DEPTH) -> Step | None:
        """Depth 0 asks only what is evident, or follows linearly from the hypotheses."""
        tried, step = self._tried.get((scope, formula), (-1, None))
        if step is None and tried < depth:
            self._tried[scope, formula] = DEPTH, None  # a goal is no step towards itself
            try:
                step = self._prove(scope, formula, depth)
            finally:
                self._tried[scope, formula] = depth, step
        return step

    def hoping(self, scope: Scope, claim: Term, depth: int = 1) -> Fact:
        """A likely formula, whose proof is left to the tactics until it is needed."""
        return Fact(claim, partial(self.prove, scope, claim, depth))

    def once(self, search: Callable[["Prover", Scope, Term], T], scope: Scope, formula: Term) -> T:
        """Remember what a search finds for a formula."""
        key = search, scope, formula
        if key not in self._found:
            self._found[key] = search(self, scope, formula)
        return cast("T", self._found[key])

    def attempt(self, share: float, search: Callable[[], T | None]) -> T | None:
        """Run a search on at most this share of the work that is left."""
        work = self.world.work
        limit, work.limit = work.limit, work.spent + share * (work.limit - work.spent)
        try:
            return search()
        except (Rejected, RecursionError):
            return None
        finally:
            work.limit = limit
            work.spend(0)  # raises if the caller's share is spent too

    def _prove(self, scope: Scope, formula: Term, depth: int) -> Step | None:
        if formula in scope.hypotheses or formula in scope.noted:
            return Evident(formula)
        match formula:
            case Term("and", parts):
                return self.all(scope, formula, parts, depth)
            case Term("in", (value, Term("interval") as domain)):
                return self.all(scope, formula, domains.limits(value, domain), depth)
            case Term("not", (Term("le" | "lt" as op, (left, right)),)):
                return self.all(scope, formula, [make("lt" if op == "le" else "le", right, left)], depth)
            case Term("prod" | "implies") if step := self._granted(scope, formula, depth):
                return step
            case Term("prod", (Term("set", members), body)):
                return self.all(scope, formula, [opened(body, member) for member in members], depth)
            case Term("prod", (domain, body)):
                variable = scope.fresh(domain, formula)
                step = self.prove(scope.fixing(variable), opened(body, variable), depth)
                return step and Fix(formula, variable, step)
            case Term("implies", (premise, conclusion)):
                return self._supposing(scope, premise, conclusion, depth)
        self.world.work.spend(length(formula) // OPERATORS_PER_STEP)
        if depth and length(formula) <= LONG and is_hopeless(scope, formula):
            return None
        return first(
            self.attempt(tactic.share, partial(tactic.search, self, scope, formula, depth))
            for tactic in self.strategy(scope, formula, depth)
            if depth >= tactic.depth
        )

    def all(self, scope: Scope, claim: Term, parts: Iterable[Term], depth: int) -> Step | None:
        """A claim that is evident once these formulas are known."""
        steps = []
        for part in parts:
            if not (step := self.prove(scope, part, depth)):
                return None
            steps.append(step)
        if all(isinstance(step, Evident) for step in steps) and claim.op in ("and", "in"):
            return Evident(claim)
        return Have(claim, tuple(steps), Evident(claim), quietly=claim.op != "not")

    def _supposing(self, scope: Scope, premise: Term, conclusion: Term, depth: int) -> Step | None:
        """Prove an implication. Normal forms get only those parts of its premise that tell them something."""
        formula = make("implies", premise, conclusion)
        parts = list(conjuncts(premise))
        if conclusion is not FALSE:
            parts = [part for part in parts if length(part) <= SHORT or part.op == "not"]
        elif scope.holds(formula):
            return Evident(formula)
        elif step := self.attempt(POSITIVE_SHARE, lambda: self._positive(scope, premise)):
            return Suppose(formula, step, quietly=True)
        telling = [part for part in parts if not scope.is_trivial(part)]
        inner = scope.noting(premise).assuming(*telling)
        step = self.prove(inner, conclusion, depth)
        if not step and inner.is_absurd():
            step = from_absurdity(conclusion)
        if step and telling:
            step = Have(conclusion, tuple(map(Evident, telling)), step)
        return step and Suppose(formula, step, quietly=True)

    def _positive(self, scope: Scope, premise: Term) -> Step | None:
        """A contradiction from `p > 0 and q = 0`, as q is positive too. Assuming `q = 0` would erase q."""
        match premise:
            case Term("and", (cause, Term("eq", (mass, zero)) as vanishing)) if zero is ZERO:
                inner = scope.noting(premise).assuming(cause)
                step = self.prove(inner, make("lt", ZERO, mass), SIDE_DEPTH)
                step = step and follows(inner, FALSE, (ONE, step), (ONE, Evident(vanishing)))
                return step and Have(FALSE, (Evident(cause),), step)
        return None

    # Using what is known

    def hypotheses(self, scope: Scope, goal: Term) -> list[Fact]:
        """The relations that the hypotheses give for the values that a goal mentions."""
        idle = {*self._in_use, *self.world.curves.values()}
        known = [h for h in {**scope.hypotheses, **scope.noted} if h not in idle]
        return [
            self._using(h, fact) for h in known for fact in self.relations(scope, ready(Evident(h)), goal)
        ]

    def _using(self, hypothesis: Term, fact: Fact) -> Fact:
        """A theorem is of no use for its own side conditions."""

        def prove() -> Step | None:
            self._in_use.append(hypothesis)
            try:
                return fact.prove()
            finally:
                self._in_use.pop()

        return Fact(fact.claim, prove)

    def relations(self, scope: Scope, fact: Fact, goal: Term) -> list[Fact]:
        if fact.claim.op == "prod" and self.world.without_sets(marks(fact.claim)).isdisjoint(marks(goal)):
            return []
        found = (each for each in self.consequences(scope, fact, goal) if relation(each.claim))
        return list(islice(found, MAX_INSTANCES))

    def consequences(self, scope: Scope, fact: Fact, goal: Term) -> Iterator[Fact]:
        """A fact, its conjuncts, its instances at the goal's values, and what it implies."""
        yield fact
        match fact.claim:
            case Term("and"):
                inner = [self._used(fact, part) for part in conjuncts(fact.claim)]
            case Term("prod", (domain, body)):
                values = members_at_hand(scope.theory, domain, [goal])
                if domain.op == "range":
                    index = scope.fresh(domain, fact.claim)
                    known = {as_term(scope.world.bare.normal(value)) for value in values}
                    values += [
                        x for x in indices_of(scope, opened(body, index), index, goal) if x not in known
                    ]
                values = [value for value in values if scope.is_member(value, domain)]
                inner = [self._used(fact, opened(body, value), value) for value in values]
            case Term("implies", (premise, conclusion)):
                inner = [self._discharged(scope, fact, premise, conclusion)]
            case Term("in", (value, Term("interval") as domain)):
                inner = [
                    derived(end, fact, partial(evident_from, end)) for end in domains.limits(value, domain)
                ]
            case _:
                return
        for each in inner:
            yield from self.consequences(scope, each, goal)

    def applied(self, scope: Scope, fact: Fact, values: Sequence[Term] = ()) -> Fact:
        """The relation at the end of a fact, for these values of its variables."""
        match fact.claim:
            case Term("prod", (_, body)) if values:
                return self.applied(scope, self._used(fact, opened(body, values[0]), values[0]), values[1:])
            case Term("implies", (premise, conclusion)):
                return self.applied(scope, self._discharged(scope, fact, premise, conclusion), values)
            case Term("and", parts):
                return self.applied(scope, self._used(fact, parts[-1]), values)
        return fact

    @staticmethod
    def _used(fact: Fact, claim: Term, *values: Term) -> Fact:
        return derived(claim, fact, lambda step: Use(claim, step, values))

    def _discharged(self, scope: Scope, fact: Fact, premise: Term, conclusion: Term) -> Fact:
        def build(step: Step) -> Step | None:
            side = self.prove(scope, premise, SIDE_DEPTH)
            return side and Use(conclusion, step, (side,))

        return derived(conclusion, fact, build)

    def _granted(self, scope: Scope, formula: Term, depth: int) -> Step | None:
        """That a quantity is finite and defined is often plain, or is part of what a theorem says."""
        if not _is_about_support(formula):
            return None
        if self.world.declared.is_trivial(formula) or scope.is_trivial(formula):
            return Evident(formula)
        return self._recalled(scope, formula) or self.with_laws(scope, formula, depth)

    def with_laws(self, scope: Scope, goal: Term, depth: int) -> Step | None:
        """With draws averaged out and independent variables split, if the goal has any."""
        if scope.knows_laws or self.world.with_laws.isdisjoint(
            random_names(self.world, goal, *scope.theory.own)
        ):
            return None
        step = self.prove(scope.lawful(), goal, depth)
        return step and Lawful(goal, step)

    def _recalled(self, scope: Scope, formula: Term) -> Step | None:
        """The very formula, as a consequence of a hypothesis that was noted."""
        for hypothesis in [h for h in scope.noted if h not in self._in_use]:
            for fact in self.consequences(scope, ready(Evident(hypothesis)), TRUE):
                if fact.claim is formula and (step := self._using(hypothesis, fact).prove()):
                    return step
        return None


def _is_about_support(formula: Term) -> bool:
    """Whether it only says where something is zero and where it is not."""
    if formula.op in ("prod", "implies"):
        return _is_about_support(formula.args[1])
    if formula.op == "and":
        return all(map(_is_about_support, formula.args))
    return formula is FALSE or formula.op == "not" or (formula.op == "lt" and formula.args[0] is ZERO)
