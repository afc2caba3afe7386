"""A theorem as a formula about another context, in which terms stand for its names."""

from collections.abc import Iterator, Mapping
from functools import partial

from proofcheck.core import quantities
from proofcheck.core.goals import Context, Declaration, Goal, Relation, Statement
from proofcheck.core.terms import TRUE, ZERO, Term, abstract, bound, fresh, instantiate, make
from proofcheck.kernel.derivation.definedness import Need
from proofcheck.kernel.derivation.formulas import every, implies, is_finite, marks, size, whole
from proofcheck.kernel.derivation.signature import Signature, shape
from proofcheck.kernel.derivation.total import Translation
from proofcheck.kernel.derivation.values import NOWHERE, Place
from proofcheck.kernel.grounds import Rejected

Given = tuple[Term, Term]  # a random variable, with the outcome as its loose index, and one outcome


def instance(
    signature: Signature, theorem: Goal, bindings: Mapping[str, Term], given: Given | None = None
) -> Term:
    """Conditions that imply the theorem's statement. An unbound name stands for its namesake here."""
    context = theorem.context
    for name, declaration in context.declarations.items():
        arity = len(declaration.indices) + (declaration.kind in ("random", "draw", "convex", "concave"))
        if name in bindings and (declaration.kind == "let" or bindings[name].loose >> arity):
            raise Rejected(f"{name} cannot stand for {bindings[name]}")
    shared = shared_names(signature.context, context, bindings, is_conditioned=bool(given))
    is_same = shared == context.declarations.keys() and not given
    translation = signature.translation if is_same else Translation(context, bindings, given)
    conditions: list[Term] = []
    for name, declaration in context.declarations.items():
        if name not in shared and translation.is_recursive(name):
            raise Rejected(f"no rule lets anything stand for the recursion {name}")
        if name not in shared and declaration.kind != "let":
            conditions += _requirements(translation, declaration)
    for statement in context.assumptions:
        means_the_same = _names(statement.lhs, statement.rhs, *statement.over) <= shared
        if means_the_same and statement in signature.context.assumptions:
            signature.cited_assumptions.add(signature.context.assumptions.index(statement))
            continue
        if statement.relation == "independent":
            statement = _as_equation(statement)
        conditions.append(translation.assumption(statement, Need.SUFFICIENT))
    return implies(every(*conditions), translation.theorem(theorem.statement))


def _as_equation(independence: Statement) -> Statement:
    """Its indices are set loose meanwhile, or the binders of its members would capture them."""
    indices = [fresh() for _ in independence.over]
    members, given = (instantiate(side, *indices) for side in (independence.lhs, independence.rhs))
    dependence = quantities.dependence(members, (given,), TRUE)
    return Statement("=", abstract(dependence, *indices), ZERO, independence.over)


def _names(*terms: Term | None) -> set[str]:
    return {mark for term in terms if term for mark in marks(term) if isinstance(mark, str)}


def shared_names(
    host: Context, guest: Context, bindings: Mapping[str, Term], is_conditioned: bool
) -> set[str]:
    """The names that mean in the guest just what they mean in the host, all that they mention included."""
    random = {
        name for name, declaration in guest.declarations.items() if declaration.kind in ("random", "draw")
    }
    shared = {
        name for name, declaration in guest.declarations.items() if host.declarations.get(name) == declaration
    }
    shared -= set(bindings) | (random if is_conditioned else set())

    def rests_on(declaration: Declaration) -> set[str]:
        mentioned = _names(*declaration.indices, declaration.domain, declaration.body)
        return mentioned | random if declaration.kind == "draw" else mentioned

    while differing := {name for name in shared if not rests_on(guest.declarations[name]) <= shared}:
        shared -= differing
    return shared


def _requirements(translation: Translation, declaration: Declaration) -> Iterator[Term]:
    """That what a name stands for is a model of its declaration."""
    indices, member, domain = declaration.indices, declaration.member, declaration.domain

    def always(relation: Relation, lhs: Term, rhs: Term) -> Term:
        return translation.assumption(Statement(relation, lhs, rhs, indices), Need.SUFFICIENT)

    def is_a_set(place: Place) -> Term:
        members = translation.value(member, place)
        if not is_finite(members):
            raise Rejected(f"{declaration.name} must stand for a finite set")
        return make("lt", ZERO, size(members))

    for i, index in enumerate(indices):
        is_defined = partial(translation.defined, index, need=Need.SUFFICIENT)
        yield translation.across(indices[:i], NOWHERE, is_defined, is_asked=True)
    if declaration.kind == "set":
        yield translation.across(indices, NOWHERE, is_a_set, is_asked=True)
    if declaration.kind == "distribution":
        yield always(">=", member, ZERO)
    if declaration.kind == "integer":
        yield always("=", whole(member), TRUE)
    if domain and declaration.kind not in ("convex", "concave"):
        yield always("=", make("in", member, domain), TRUE)
    if declaration.kind == "draw":
        yield translation.assumption(_freshness(translation.context, declaration), Need.SUFFICIENT)
    yield from shape(translation, declaration, Need.SUFFICIENT)


def _freshness(context: Context, draw: Declaration) -> Statement:
    """That given all earlier variables, a draw's law is the stated one."""
    if draw.indices or not draw.domain or not draw.body:
        raise Rejected(f"no rule lets anything stand for the family of draws {draw.name}")
    earlier = []
    for other in context.declarations.values():
        if other.kind in ("random", "draw") and other.place < draw.place:
            earlier.append(other.member)
            for domain in reversed(other.indices):
                earlier[-1] = make("each", domain, earlier[-1])
    chance = make("expect", make("eq", draw.member, bound(0)), make("tuple", *earlier), TRUE)
    return Statement("=", chance, draw.body, (draw.domain,))
