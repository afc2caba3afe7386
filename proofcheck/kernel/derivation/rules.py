"""The rules of a derivation. Each step states its claim, and the checker only confirms it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Union

from proofcheck.core.goals import Goal, Statement
from proofcheck.core.terms import ONE, ZERO, Term, add, bind, make, mul, sub, subterms
from proofcheck.kernel.derivation import domains, library, signs
from proofcheck.kernel.derivation.conditions import Condition, learn
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    conjuncts,
    is_finite,
    marks,
    negation,
    nonzero,
    opened,
    relation,
)
from proofcheck.kernel.derivation.grammar import is_core, is_well_formed, require_in_scope, require_values
from proofcheck.kernel.derivation.instances import Given, instance
from proofcheck.kernel.derivation.polynomials import as_term, plus
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.kernel.derivation.theory import Move
from proofcheck.kernel.grounds import Grounds, Rejected, require

if TYPE_CHECKING:
    from proofcheck.kernel.theorem import Theorem

MAX_WORK = 2_000_000  # steps of normalising in one check: about half a minute


class Evident(NamedTuple):
    """The claim is a hypothesis, or normal forms and signs show it."""

    claim: Term


class Have(NamedTuple):
    """The claim holds with these facts as hypotheses. Normal forms and signs ignore those had `quietly`."""

    claim: Term
    facts: tuple["Step", ...]
    step: "Step"
    quietly: bool = False


class Fix(NamedTuple):
    """For all x: the body holds of a new variable."""

    claim: Term
    variable: Term
    step: "Step"


class Suppose(NamedTuple):
    """a implies b: b holds with a as a hypothesis."""

    claim: Term
    step: "Step"
    quietly: bool = False


class Lawful(NamedTuple):
    """The claim holds when normal forms use the laws of the draws, and the assumed independences."""

    claim: Term
    step: "Step"


class Cases(NamedTuple):
    """The claim holds if the event does, and if it does not."""

    claim: Term
    event: Term
    yes: "Step"
    no: "Step"


class Use(NamedTuple):
    """A fact, given a member for each "for all" and a step for each premise; or one conjunct of that."""

    claim: Term
    fact: "Step"
    arguments: tuple[Union[Term, "Step"], ...] = ()


class Part(NamedTuple):
    """weight * root^2 * the gaps of these facts. The weight is not negative, unless a fact is an equation."""

    weight: Term
    root: Term
    facts: tuple[int, ...]


class Arithmetic(NamedTuple):
    """With the claim's negation as one more fact, the parts' sum is positive; but evidently it is not."""

    claim: Term
    facts: tuple["Step", ...]
    parts: tuple[Part, ...]


class Summed(NamedTuple):
    """`<=` or `=` between sums, from the same between their terms."""

    claim: Term
    step: "Step"


class Induction(NamedTuple):
    """For all members of a range, from the first and from each to the next."""

    claim: Term
    base: "Step"
    step: "Step"


class Cited(NamedTuple):
    """A lemma of the library by its name, or a known theorem by its position, with terms for its names."""

    claim: Term
    source: str | int
    bindings: tuple[tuple[str, Term], ...] = ()
    given: Given | None = None


class Imported(NamedTuple):
    """A statement about this context that another part of the kernel checks."""

    claim: Term
    statement: Statement
    certificate: object


Step = (
    Evident | Have | Fix | Suppose | Lawful | Cases | Use | Arithmetic | Summed | Induction | Cited | Imported
)


class Lesson(NamedTuple):
    """Side conditions, for the theory that these moves lead to from the one with no hypotheses."""

    path: tuple[Move, ...]
    conditions: tuple[Condition, ...]


class Derivation(NamedTuple):
    step: Step
    lessons: tuple[Lesson, ...] = ()  # which come first


def check(goal: Goal, certificate: Derivation, known: Sequence["Theorem"] = ()) -> Grounds:
    return Checker(World(goal.context, MAX_WORK), known).check(goal, certificate)


def summed(formula: Term) -> Term:
    """What the rule `Summed` makes of a relation under quantifiers and conditions."""
    if formula.op in ("le", "eq"):
        return formula
    if formula.op == "implies":
        inner = summed(formula.args[1])
        return make(inner.op, *[mul(make("and", formula.args[0]), side) for side in inner.args])
    if formula.op != "prod" or not is_finite(formula.args[0]):
        raise Rejected(f"{formula} cannot be summed")
    inner = summed(formula.args[1])
    return make(inner.op, *[make("sum", formula.args[0], side) for side in inner.args])


def inductive(formula: Term) -> tuple[Term, Term]:
    """The base and the step from which the rule `Induction` gives this formula."""
    match formula:
        case Term("prod", (Term("range", (first, last)), body)):
            holds_at, earlier = partial(opened, body), make("range", first, sub(last, ONE))
            step = bind("prod", earlier, lambda k: make("implies", holds_at(k), holds_at(add(k, ONE))))
            return holds_at(first), step
    raise Rejected(f"{formula} is not about all members of a range")


def is_contradictory(scope: Scope, step: Arithmetic) -> bool:
    """Whether the parts show the claim, if the facts are true."""
    facts = [relation(formula) for formula in (*[fact.claim for fact in step.facts], negation(step.claim))]
    products, is_positive = [], False
    for weight, root, indices in step.parts:
        chosen = [fact for i in indices if 0 <= i < len(facts) and (fact := facts[i]) and fact[1] != "!="]
        kinds = {kind for _, kind in chosen}
        if len(chosen) < len(indices) or not ("=" in kinds or scope.holds(make("le", ZERO, weight))):
            return False
        is_positive = is_positive or (kinds <= {">"} and scope.holds(nonzero(mul(weight, root))))
        products.append((weight, root, root, *[gap for gap, _ in chosen]))
    total = plus(*[scope.theory.times(*map(scope.normal, factors)) for factors in products])
    impossible = signs.NONPOSITIVE if is_positive else signs.NEGATIVE
    return signs.shows(scope.theory, scope.normal(as_term(total)), impossible)


class Checker:
    def __init__(self, world: World, known: Sequence["Theorem"]) -> None:
        self.world, self.known = world, known
        self.assumptions: set[int] = set()
        self.lemmas: set[str] = set()

    def check(self, goal: Goal, certificate: Derivation) -> Grounds:
        try:
            for lesson in certificate.lessons:
                self.teach(lesson)
            self.confirm(certificate.step, self.world.translation.goal(goal.statement), self.world.scope)
        except RecursionError:
            raise Rejected("the derivation is nested too deeply") from None
        used = self.world.assumptions_used() | self.assumptions
        return Grounds(tuple(sorted(used)), tuple(sorted(self.lemmas)))

    def teach(self, lesson: Lesson) -> None:
        theory = self.world.bare.theory
        for move in lesson.path:
            for formula in move or ():
                require_values(marks(formula), formula)
            theory = theory.lawful() if move is None else theory.assuming(*move)
        for condition in lesson.conditions:
            learn(theory, condition)

    def confirm(self, step: Step, claim: Term, scope: Scope) -> None:
        """That a step shows this claim, for all values of the scope's variables that meet the hypotheses."""
        if step.claim is not claim:
            raise Rejected(f"expected a step that shows {claim}, not {step.claim}")
        require_values(scope.variables, claim)
        match step, claim:
            case Evident(), _:
                if not scope.holds(claim):
                    raise Rejected(f"{claim} is not evident")
            case Have(_, facts, inner, quietly), _:
                shown = [self.shown(fact, scope) for fact in facts]
                self.confirm(inner, claim, scope.noting(*shown) if quietly else scope.assuming(*shown))
            case Fix(_, Term("free", (domain,), int()) as variable, inner), Term("prod", (over, body)):
                is_new = variable not in scope.variables
                require(is_new and domain is over, "{} is not a new member of {}", variable, over)
                require(variable.value > 0, "the serial of {} is not positive", variable)
                self.confirm(inner, opened(body, variable), scope.fixing(variable))
            case Suppose(_, inner, quietly), Term("implies", (premise, conclusion)):
                self.confirm(inner, conclusion, scope.noting(premise) if quietly else scope.assuming(premise))
            case Lawful(_, inner), _:
                self.confirm(inner, claim, scope.lawful())
            case Cases(_, event, yes, no), _:
                require_values(scope.variables, event)
                self.confirm(yes, claim, scope.assuming(event))
                self.confirm(no, claim, scope.assuming(negation(event)))
            case Use(), _:
                self._use(step, scope)
            case Arithmetic(_, facts, parts), _:
                for fact in facts:
                    self.shown(fact, scope)
                require_values(
                    scope.variables, *[term for part in parts for term in (part.weight, part.root)]
                )
                require(is_contradictory(scope, step), "the facts do not add up to {}", claim)
            case Summed(_, inner), _:
                total = summed(self.shown(inner, scope))
                require(total is claim, "summing gives {}, not {}", total, claim)
            case Induction(_, base, inner), _:
                for part, formula in zip((base, inner), inductive(claim), strict=True):
                    self.confirm(part, formula, scope)
                is_whole = domains.span(scope.theory, claim.args[0]) is not None
                require(is_whole, "the ends of {} may not be whole", claim.args[0])
            case Cited(), _:
                self._cited(step, scope)
            case Imported(_, statement, certificate), _:
                self.imported(statement, certificate)
                formula = self.world.translation.theorem(statement)
                require(formula is claim, "what was imported is {}, not {}", formula, claim)
            case _:
                raise Rejected(f"{type(step).__name__} is no rule for {claim}")

    def shown(self, step: Step, scope: Scope) -> Term:
        self.confirm(step, step.claim, scope)
        return step.claim

    def _use(self, step: Use, scope: Scope) -> None:
        formula = self.shown(step.fact, scope)
        for argument in step.arguments:
            if isinstance(argument, Term):
                require_values(scope.variables, argument)
                require(formula.op == "prod", "{} has no variable for {}", formula, argument)
                domain = formula.args[0]
                require(scope.is_member(argument, domain), "{} is not shown to lie in {}", argument, domain)
                formula = opened(formula.args[1], argument)
            else:
                require(formula.op == "implies", "{} has no premise left for {}", formula, argument.claim)
                self.confirm(argument, formula.args[0], scope)
                formula = formula.args[1]
        if step.claim is not formula and step.claim not in conjuncts(formula):
            raise Rejected(f"{step.claim} is not part of {formula}")

    def _cited(self, step: Cited, scope: Scope) -> None:
        if isinstance(step.source, str):
            name, goal = step.source, library.lemma(step.source).goal
        else:
            require(0 <= step.source < len(self.known), "theorem {} is not at hand", step.source)
            name, goal = self.known[step.source].name, self.known[step.source].goal
        for _, term in step.bindings:
            require_in_scope(scope.variables, term)  # it may be a set, and `instance` counts its indices
        if step.given:
            variable, outcome = step.given
            require_values(scope.variables, make("each", OUTCOMES, variable), outcome)
            require(self.world.bare.is_member(outcome, OUTCOMES), "{} is no outcome", outcome)
        formula = instance(self.world, goal, dict(step.bindings), step.given)
        require(formula is step.claim, "{} gives {}, not {}", name, formula, step.claim)
        self.lemmas.add(name)

    def imported(self, statement: Statement, certificate: object) -> None:
        from proofcheck.kernel import calculus, shannon

        whole = make("in", make("tuple", statement.lhs, statement.rhs), make("union", *statement.over))
        is_fit = is_well_formed(whole) and all(is_core(self.world.context, term) for term in subterms(whole))
        require(is_fit, "the imported {} is not about this context", whole)
        if isinstance(certificate, calculus.Calculus):
            calculus.verify(statement, certificate)
        elif isinstance(certificate, shannon.Shannon):
            grounds = shannon.check(Goal(self.world.context, statement), certificate, ())
            self.assumptions.update(grounds.assumptions)
        else:
            raise Rejected("an imported statement needs a certificate")
