"""The rules of a derivation. Each step states its claim, and the checker only confirms it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Union

from proofcheck.core.goals import Goal, Statement
from proofcheck.core.terms import ONE, ZERO, Term, add, bind, make, mul, sub, subterms
from proofcheck.kernel.derivation import domains, library, signs
from proofcheck.kernel.derivation.formulas import (
    OUTCOMES,
    conjuncts,
    is_finite,
    negation,
    nonzero,
    opened,
    relation,
    variables,
)
from proofcheck.kernel.derivation.grammar import is_core, is_well_formed
from proofcheck.kernel.derivation.instances import Given, instance
from proofcheck.kernel.derivation.polynomials import as_term, plus
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.kernel.derivation.world import MAX_SERIAL, World
from proofcheck.kernel.grounds import Grounds, Rejected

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


class Derivation(NamedTuple):
    step: Step


def check(goal: Goal, certificate: Derivation, known: Sequence["Theorem"] = ()) -> Grounds:
    checker = _Checker(World(goal.context, MAX_WORK), known)
    try:
        checker.confirm(certificate.step, checker.world.translation.goal(goal.statement), checker.world.scope)
    except RecursionError:
        raise Rejected("the derivation is nested too deeply") from None
    used = checker.world.assumptions_used() | checker.assumptions
    return Grounds(tuple(sorted(used)), tuple(sorted(checker.lemmas)))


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
    total = plus(*[scope.times(*map(scope.normal, factors)) for factors in products])
    impossible = signs.NONPOSITIVE if is_positive else signs.NEGATIVE
    return signs.shows(scope, scope.normal(as_term(total)), impossible)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise Rejected(message)


class _Checker:
    def __init__(self, world: World, known: Sequence["Theorem"]) -> None:
        self.world, self.known = world, known
        self.assumptions: set[int] = set()
        self.lemmas: set[str] = set()

    def confirm(self, step: Step, claim: Term, scope: Scope) -> None:
        """That a step shows this claim, for all values of the scope's variables that meet the hypotheses."""
        if step.claim is not claim:
            raise Rejected(f"expected a step that shows {claim}, not {step.claim}")
        _require_values(scope, claim)
        match step, claim:
            case Evident(), _:
                if not scope.holds(claim):
                    raise Rejected(f"{claim} is not evident")
            case Have(_, facts, inner, quietly), _:
                shown = [self.shown(fact, scope) for fact in facts]
                self.confirm(inner, claim, scope.noting(*shown) if quietly else scope.assuming(*shown))
            case Fix(_, Term("free", (domain,), int()) as variable, inner), Term("prod", (over, body)):
                is_new = variable not in scope.variables
                _require(is_new and domain is over, f"{variable} is not a new member of {over}")
                _require(0 < variable.value < MAX_SERIAL // 2, "the variable's serial is out of range")
                self.confirm(inner, opened(body, variable), scope.fixing(variable))
            case Suppose(_, inner, quietly), Term("implies", (premise, conclusion)):
                self.confirm(inner, conclusion, scope.noting(premise) if quietly else scope.assuming(premise))
            case Lawful(_, inner), _:
                self.confirm(inner, claim, scope.lawful())
            case Cases(_, event, yes, no), _:
                _require_values(scope, event)
                self.confirm(yes, claim, scope.assuming(event))
                self.confirm(no, claim, scope.assuming(negation(event)))
            case Use(), _:
                self._use(step, scope)
            case Arithmetic(_, facts, parts), _:
                for fact in facts:
                    self.shown(fact, scope)
                _require_values(scope, *[term for part in parts for term in (part.weight, part.root)])
                _require(is_contradictory(scope, step), f"the facts do not add up to {claim}")
            case Summed(_, inner), _:
                _require(summed(self.shown(inner, scope)) is claim, "these are not the sums of those terms")
            case Induction(_, base, inner), _:
                for part, formula in zip((base, inner), inductive(claim), strict=True):
                    self.confirm(part, formula, scope)
                _require(domains.span(scope, claim.args[0]) is not None, "the range's ends may not be whole")
            case Cited(), _:
                self._cited(step, scope)
            case Imported(_, statement, certificate), _:
                self._imported(statement, certificate)
                _require(self.world.translation.theorem(statement) is claim, "this is not what was imported")
            case _:
                raise Rejected(f"{type(step).__name__} is no rule for {claim}")

    def shown(self, step: Step, scope: Scope) -> Term:
        self.confirm(step, step.claim, scope)
        return step.claim

    def _use(self, step: Use, scope: Scope) -> None:
        formula = self.shown(step.fact, scope)
        for argument in step.arguments:
            if isinstance(argument, Term):
                _require_values(scope, argument)
                _require(formula.op == "prod" and scope.is_member(argument, formula.args[0]), "not a member")
                formula = opened(formula.args[1], argument)
            else:
                _require(formula.op == "implies", "there is no premise left to show")
                self.confirm(argument, formula.args[0], scope)
                formula = formula.args[1]
        if step.claim is not formula and step.claim not in conjuncts(formula):
            raise Rejected(f"{step.claim} is not part of {formula}")

    def _cited(self, step: Cited, scope: Scope) -> None:
        if isinstance(step.source, str):
            name, goal = step.source, library.lemma(step.source).goal
        else:
            _require(0 <= step.source < len(self.known), "the cited theorem is not at hand")
            name, goal = self.known[step.source].name, self.known[step.source].goal
        for _, term in step.bindings:
            _require_in_scope(scope, term)  # it may be a set, and `instance` counts its indices
        if step.given:
            variable, outcome = step.given
            _require_values(scope, make("each", OUTCOMES, variable), outcome)
            _require(self.world.bare.is_member(outcome, OUTCOMES), "what is given is at no outcome")
        formula = instance(self.world, goal, dict(step.bindings), step.given)
        _require(formula is step.claim, f"not an instance of {name}")
        self.lemmas.add(name)

    def _imported(self, statement: Statement, certificate: object) -> None:
        from proofcheck.kernel import calculus, shannon

        whole = make("in", make("tuple", statement.lhs, statement.rhs), make("union", *statement.over))
        is_fit = is_well_formed(whole) and all(is_core(self.world.context, term) for term in subterms(whole))
        _require(is_fit, "an imported statement is not about this context")
        if isinstance(certificate, calculus.Calculus):
            calculus.verify(statement, certificate)
        elif isinstance(certificate, shannon.Shannon):
            grounds = shannon.check(Goal(self.world.context, statement), certificate, ())
            self.assumptions.update(grounds.assumptions)
        else:
            raise Rejected("an imported statement needs a certificate")


def _require_values(scope: Scope, *terms: Term) -> None:
    together = make("tuple", *terms)
    _require_in_scope(scope, together)
    _require(not together.loose, "a bound variable is not in scope")


def _require_in_scope(scope: Scope, term: Term) -> None:
    """A variable that is not in scope could lie in an empty domain, and then say anything."""
    _require(is_well_formed(term) and not term.random, "a term is ill-formed")
    if not scope.variables.issuperset(variables(term)):
        raise Rejected(f"{term} has a variable that is not in scope")
