"""Side conditions: the only way in which a hypothesis reaches a normal form or a sign.

Under `x[i] >= 1 for i in S`, the side condition

    Sign(x[j], {}, Multiple(Instance(that hypothesis, (j,)), 1))

says that x[j] is 1 times the gap `x[j] - 1` of the instance at j, and a rest. The gap is not negative and the
rest is 1, so the theory learns that x[j] is positive. A certificate lists its side conditions in an order in
which each needs only those before it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.core.terms import Term, make
from proofcheck.kernel.derivation import algebra, chance, domains, signs
from proofcheck.kernel.derivation.formulas import FALSE, conjuncts, marks, negation, opened, relation
from proofcheck.kernel.derivation.grammar import require_values
from proofcheck.kernel.derivation.polynomials import (
    Poly,
    as_term,
    combination,
    complement,
    constant,
    minus,
    quotient,
    scaled,
    single,
)
from proofcheck.kernel.derivation.signs import ANY, NO_MORE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs
from proofcheck.kernel.derivation.theory import Given, Theory
from proofcheck.kernel.grounds import require


class Literal(NamedTuple):
    """That a polynomial has one of these signs."""

    poly: Poly
    signs: Signs


class Instance(NamedTuple):
    """A literal that follows from a hypothesis, from an event that is given, or from an atom's domain."""

    source: Term
    path: tuple[Term | int, ...] = ()  # a member for each "for all", and a position for each "and"
    case: int = 0  # of those that are left. The others must be false.
    form: int = 0  # of its `literals`


class Multiple(NamedTuple):
    """A polynomial is `ratio` times a literal's, and a rest, which these may tell more of in turn."""

    fact: Instance
    ratio: Term
    rest: tuple["Multiple", ...] = ()


class Factor(NamedTuple):
    """The atom is a factor of a product whose sign is known."""

    fact: Instance


class Summand(NamedTuple):
    """A sum of terms that are never negative is positive, as the term at this member is not zero."""

    member: Term


class Sign(NamedTuple):
    """Which signs an atom can have, where none of `given` is zero."""

    atom: Term
    given: Given
    reason: Multiple | Factor | Summand


class Rewrite(NamedTuple):
    """An equation, solved for an atom that stands alone in it."""

    atom: Term
    fact: Instance


class Index(NamedTuple):
    """A random variable is a part of a family's member at this index."""

    family: Term
    read: Term
    at: Term


Condition = Sign | Rewrite | Index


def learn(theory: Theory, condition: Condition) -> None:
    """Check a side condition, and put it on record."""
    match condition:
        case Sign(atom, given, reason):
            signs.narrow(theory, atom, given, _Premises(theory, given, atom).signs(atom, reason))
        case Rewrite(atom, fact):
            (poly, known), [alone] = _Premises(theory, NO_MORE, atom).literal(fact), single(atom)
            require(known == NULL and alone in poly, "{} is no equation for {}", as_term(poly), atom)
            value = minus(single(atom), scaled(quotient(1, poly[alone]), poly))
            theory.rewrites[atom] = theory.expand(as_term(value))
        case Index(Term("each", (domain, body)) as family, read, index):
            _Premises(theory, NO_MORE, read).require_member(index, domain)
            member = opened(body, index)
            require(read in chance.leaves_of(theory, member), "{} is no part of {}", read, member)
            theory.indices[family, read] = index
        case _:
            require(False, "{} is no side condition", condition)


def literals(theory: Theory, formula: Term) -> tuple[Literal, ...]:
    """What a formula says, and the same of a product if that tells that no factor is zero."""
    return theory.once(_literals, formula)


def _literals(theory: Theory, formula: Term) -> tuple[Literal, ...]:
    if not (found := relation(formula)):
        return (Literal(complement(theory.truth(formula)), NULL),)
    gap, known = theory.normal(found[0]), signs.OF_RELATION[found[1]]
    if known == POSITIVE and domains.is_whole(theory, gap):
        return (Literal(minus(gap, constant(1)), NONNEGATIVE),)
    if 0 in known or len(gap) < 2:
        return (Literal(gap, known),)
    coefficient, powers = algebra.factors(theory, found[0])
    return Literal(gap, known), Literal({powers: coefficient} if coefficient else {}, known)


def is_false(theory: Theory, forms: tuple[Literal, ...], given: Given = NO_MORE) -> bool:
    return any(signs.shows(theory, form.poly, ANY - form.signs, given) for form in forms)


def consequences(formula: Term) -> list[Term]:
    """Formulas that all hold if this one does."""
    match formula:
        case Term("and", parts):
            return list(parts)
        case Term("in", (value, domain)):
            return domains.limits(value, domain)
        case Term("eq", (Term("tuple", left), Term("tuple", right))) if len(left) == len(right):
            return [make("eq", *pair) for pair in zip(left, right, strict=True)]
    return []


def cases(formula: Term) -> list[Term]:
    """Formulas of which one holds if this one does."""
    match formula:
        case Term("not", (Term("and", parts),)):
            found = list(map(negation, parts))
        case _:
            found = list(formula.args) if formula.op == "or" else [formula]
    return [case for case in found if case is not FALSE]


def escapes(premise: Term) -> list[Term]:
    """The ways for a premise to fail."""
    return cases(negation(make("and", *conjuncts(premise))))


def as_factor(theory: Theory, atom: Term, fact: Literal, given: Given) -> Signs:
    """What a literal about a product says of one factor."""
    if len(fact.poly) != 1:
        return ANY
    [(monomial, coefficient)] = fact.poly.items()
    powers = dict(monomial)
    power = powers.pop(atom, None)
    rest = signs.termwise(theory, {frozenset(powers.items()): coefficient}, given)
    if power is None or (0 in fact.signs and 0 in rest):
        return ANY
    powered = signs.times(fact.signs, rest & NONZERO)
    return frozenset(sign for sign in ANY if signs.raised(frozenset({sign}), power) <= powered)


def as_poly(theory: Theory, atom: Term) -> Poly:
    return theory.expand(atom) if atom.op == "add" else single(atom)


class _Premises:
    """What a side condition about an atom may rest on."""

    def __init__(self, theory: Theory, given: Given, atom: Term) -> None:
        self.theory, self.given = theory, given
        self.visible = marks(make("tuple", atom, *given, *theory.hypotheses))
        require_values(self.visible, atom, *given)

    def signs(self, atom: Term, reason: Multiple | Factor | Summand) -> Signs:
        theory, given = self.theory, self.given
        match reason, atom:
            case Multiple(), _:
                return self._less(as_poly(theory, atom), reason)
            case Factor(fact), _:
                return as_factor(theory, atom, self.literal(fact), given)
            case Summand(member), Term("sum", (domain, body)):
                self.require_member(member, domain)
                is_nonzero = signs.shows(theory, theory.expand(opened(body, member)), NONZERO, given)
                return POSITIVE if is_nonzero and signs.of_terms(theory, atom, given) <= NONNEGATIVE else ANY
        return ANY

    def _less(self, poly: Poly, multiple: Multiple) -> Signs:
        require_values(self.visible, multiple.ratio)
        require(multiple.ratio.op == "num", "the ratio {} is no numeral", multiple.ratio)
        fact, ratio = self.literal(multiple.fact), multiple.ratio.value
        rest = combination(((1, poly), (-ratio, fact.poly)))
        left = signs.termwise(self.theory, rest, self.given)
        for further in multiple.rest:
            left &= self._less(rest, further)
        return signs.plus(signs.times(signs.of_number(ratio), fact.signs), left)

    def require_member(self, value: Term, domain: Term) -> None:
        require_values(self.visible, value)
        require(domains.is_member(self.theory, value, domain), "{} is not shown to lie in {}", value, domain)

    def literal(self, fact: Instance) -> Literal:
        reader, others = self._reader(fact.source), list(self._cases(fact.source, fact.path))
        require(0 <= fact.case < len(others), "there is no case {} among {}", fact.case, others)
        forms = literals(reader, others.pop(fact.case))
        for other in others:
            is_ruled_out = is_false(self.theory, literals(reader, other), self.given)
            require(is_ruled_out, "the case {} of {} is not ruled out", other, fact.source)
        require(0 <= fact.form < len(forms), "there is no form {} among {}", fact.form, forms)
        return forms[fact.form]

    def _reader(self, source: Term) -> Theory:
        """The theory in which a true formula is brought to normal form."""
        theory = self.theory
        if source in theory.hypotheses:
            theory.signature.used.add(source)
            return theory.hypotheses[source]
        if source in self.given:
            return theory
        require_values(self.visible, source)
        is_plain = source.op == "in" and domains.home(theory, source.args[0]) is source.args[1]
        require(
            is_plain, "{} is not given, and is none of the hypotheses {}", source, list(theory.hypotheses)
        )
        return theory.bare

    def _cases(self, formula: Term, path: tuple[Term | int, ...]) -> Iterator[Term]:
        match formula, path:
            case Term("implies", (premise, conclusion)), _:
                yield from escapes(premise)
                yield from self._cases(conclusion, path)
            case _, ():
                yield from cases(formula)
            case Term("prod", (domain, body)), (Term() as value, *rest):
                self.require_member(value, domain)
                yield from self._cases(opened(body, value), tuple(rest))
            case _, (position, *rest):
                parts: dict[object, Term] = dict(enumerate(consequences(formula)))
                require(position in parts, "{} has no part {}", formula, position)
                yield from self._cases(parts[position], tuple(rest))
