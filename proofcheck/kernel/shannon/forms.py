"""Numbers as rational linear forms in entropies, each of which is a bit mask over numbered variables.

What is not linear in entropies is kept as products of atoms, which are finite. An undefined atom stands
for any one real, say 0: a form then has the value of its term wherever that is defined.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from operator import or_

from proofcheck.core.goals import Context
from proofcheck.core.quantities import size
from proofcheck.core.terms import ONE, Term, abstract, add, instantiate, make, mul, num, sub
from proofcheck.kernel.shannon.indices import definition, is_single, reached
from proofcheck.kernel.shannon.linear import Rational, combined, nonzero
from proofcheck.kernel.shannon.variables import Variables
from proofcheck.source import LimitError

MAX_VARIABLES = 256  # reading the draws, and uncrossing, take time that grows with their square or cube
MAX_BITS = 4_000  # of a power that is multiplied out
MAX_PRODUCT = 2_000  # terms; a longer product is left as an atom

Monomial = frozenset[tuple[int | Term, int]]  # entropies and atoms, with their powers
Row = int | Monomial  # a lone entropy, or any other monomial
Form = Mapping[Row, Rational]
UNIT: Monomial = frozenset()


class Unreadable(Exception):
    """A term that may be infinite, and so cannot be cancelled."""


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def dependence(groups: Sequence[int], given: int) -> dict[Row, Rational]:
    """The sum of the groups' entropies less their joint entropy, all conditional: I(a; b | given) of two."""
    total: dict[Row, Rational] = {given: 1 - len(groups)}
    joint = given
    for group in groups:
        total[group | given] = total.get(group | given, 0) + 1
        joint |= group
    total[joint] = total.get(joint, 0) - 1
    return nonzero(total)


def factors(row: Row) -> dict[int | Term, int]:
    return {row: 1} if isinstance(row, int) else dict(row)


def times(row: Row, powers: Iterable[tuple[int | Term, int]]) -> Row:
    product = factors(row)
    for factor, power in powers:
        product[factor] = product.get(factor, 0) + power
    match [pair for pair in product.items() if pair[1]]:
        case [(int(mask), 1)]:
            return mask
        case pairs:
            return frozenset(pairs)


def mentions_entropy(context: Context, *terms: Term) -> bool:
    """Whether one occurs in the terms, or in the `let`s that they name."""
    return any(part.op == "entropy" for part in reached(terms, partial(definition, context)))


class Reader:
    """Each event has variables of its own: a term under two events is two bits, taken as independent."""

    def __init__(self, variables: Variables, indices: Sequence[Term], table: list[Term], base: int) -> None:
        self.scope, self.variables = variables.scope, variables
        self.base = base  # of the claim's logarithms, or 0
        self.indices = indices  # the open variables that its terms may name
        self.table = table  # the variable of each bit; readers that share it have no bit in common
        self.bits: dict[Term, dict[Term, int]] = {}  # for each event, each variable's bit
        self.atoms: dict[Term, None] = {}
        self.masks: dict[Term, dict[Term, int]] = {}  # and each term's variables

    def mask(self, term: Term, event: Term) -> int:
        if event not in self.bits:
            self.bits[event], self.masks[event] = {}, {}
        bits, masks, mask = self.bits[event], self.masks[event], 0
        for member in term.args if term.op == "tuple" else (term,):
            if member not in masks:
                masks[member] = 0
                for variable in self.variables.of(member):
                    if variable not in bits:
                        if len(self.table) == MAX_VARIABLES:
                            raise LimitError(f"the entropies have more than {MAX_VARIABLES} variables")
                        bits[variable] = 1 << len(self.table)
                        self.table.append(variable)
                    masks[member] |= bits[variable]
            mask |= masks[member]
        return mask

    def form(self, term: Term) -> dict[Row, Rational]:
        total: dict[Row, Rational] = {}
        self._add(total, 1, term)
        return nonzero(total)

    def excess(self, greater: Term, less: Term) -> Form:
        """A positive multiple of `greater - less`, in which the entropies have no common factor.

        Where there are none, it is scaled as they would be from the claim's base to nats.
        """
        form = self.form(sub(greater, less))
        if all(isinstance(row, int) for row in form):
            return form
        for atom in list(self.atoms):
            if atom.op == "div" and atom.args[0] is ONE and self.scope.ordered(ONE, atom.args[1]):
                form = self._cleared(form, atom)
        rows = [factors(row) for row in form if any(map(self._is_entropic, factors(row)))]
        atoms = {atom for row in rows for atom in row if self.is_positive(atom)}
        scale = [(atom, -min(row.get(atom, 0) for row in rows)) for atom in atoms]
        if not rows and self.base > 1:
            scale = [(make("log", num(self.base)), 1)]
        return {times(row, scale): coefficient for row, coefficient in form.items()}

    def term(self, row: Row) -> Term:
        """The inverse of `form`, for one row."""
        parts = []
        for factor, power in factors(row).items():
            if isinstance(factor, int):
                [(event, bits)] = [item for item in self.bits.items() if factor & sum(item[1].values())]
                factor = make("entropy", make("tuple", *(x for x in bits if bits[x] & factor)), event)
            parts.append(factor if power == 1 else make("pow", factor, num(power)))
        return mul(*parts)

    def is_positive(self, atom: int | Term) -> bool:
        if isinstance(atom, int):
            return False
        if atom.op == "log":
            return bool(atom.args[0].op == "num" and atom.args[0].value > 1)
        return self.scope.ordered(ONE, atom)

    def has_logarithm(self, term: Term) -> bool:
        """Whether `term` is positive wherever it is defined."""
        return self._positive(term.args[0] if term.op == "pow" else term) is not None

    def _cleared(self, form: dict[Row, Rational], inverse: Term) -> dict[Row, Rational]:
        """Times a denominator such as `n - 1`, if it has that one."""
        divided = {
            times(row, [(inverse, -1)]): weight for row, weight in form.items() if inverse in factors(row)
        }
        others = {row: weight for row, weight in form.items() if inverse not in factors(row)}
        return combined((1, divided), (1, _times(others, self.form(inverse.args[1])))) if divided else form

    def _is_entropic(self, factor: int | Term) -> bool:
        return isinstance(factor, int) or mentions_entropy(self.scope.context, factor)

    def _add(self, total: dict[Row, Rational], weight: Rational, term: Term) -> None:
        op, args = term.op, term.args
        if op == "entropy":
            mask = self.mask(*args)
            total[mask] = total.get(mask, 0) + weight
        elif op == "add":
            for arg in args:
                self._add(total, weight, arg)
        elif op == "mul" and len(args) == 2 and args[0].op == "num":
            self._add(total, weight * _rational(args[0]), args[1])
        else:
            for row, coefficient in self._expanded(term).items():
                total[row] = total.get(row, 0) + weight * coefficient

    def _expanded(self, term: Term) -> Form:
        if (reduced := self.scope.reduced(term)) is not term:
            return self.form(reduced)
        match term:
            case Term("num"):
                return {UNIT: _rational(term)}
            case Term("mul", args):
                return self._product(term, map(self.form, args))
            case Term("div", (top, bottom)):
                return self._product(term, (self.form(top), self._inverse(bottom)))
            case Term("pow", (base, Term("num", _, power))) if power.denominator == 1:
                return self._power(base, int(power)) or self._atom(term)
            case Term("log", (argument,)):
                return self._logarithm(argument)
            case Term("sum", (domain, body)) if not (body is ONE and self.scope.is_declared_set(domain)):
                segments = self.scope.segments(domain, self.variables.cuts)
                return combined(*((1, self._sum(segment, body)) for segment in segments))
        return self._atom(term)

    def _atom(self, term: Term) -> Form:
        if term not in self.atoms and self.scope.may_be_infinite(term):
            raise Unreadable
        self.atoms[term] = None
        return {frozenset({(term, 1)}): 1}

    def _product(self, term: Term, forms: Iterable[Form]) -> Form:
        product: Form = {UNIT: 1}
        for form in forms:
            if len(product) * len(form) > MAX_PRODUCT:
                return self._atom(term)
            product = _times(product, form)
        return product

    def _positive(self, term: Term) -> tuple[Fraction, dict[int | Term, int]] | None:
        """`term` as a positive rational times powers of positive atoms."""
        match list(self.form(term).items()):
            case [(row, coefficient)] if coefficient > 0 and all(map(self.is_positive, factors(row))):
                return Fraction(coefficient), factors(row)
        return None

    def _inverse(self, term: Term) -> Form:
        if positive := self._positive(term):
            return {frozenset((atom, -power) for atom, power in positive[1].items()): 1 / positive[0]}
        return self._atom(make("div", ONE, term))

    def _power(self, base: Term, power: int) -> Form | None:
        if not (positive := self._positive(base)):
            return None
        coefficient, powers = positive
        if abs(power) * (coefficient.numerator * coefficient.denominator).bit_length() > MAX_BITS:
            return None
        return {times(UNIT, [(atom, k * power) for atom, k in powers.items()]): coefficient**power}

    def _logarithm(self, term: Term) -> Form:
        if term.op == "pow" and self._positive(term.args[0]):
            return self.form(mul(term.args[1], make("log", term.args[0])))
        if not (positive := self._positive(term)):
            return self._atom(make("log", term))
        coefficient, powers = positive
        logs = [(power, atom) for atom, power in powers.items() if isinstance(atom, Term)]
        for integer, sign in ((coefficient.numerator, 1), (coefficient.denominator, -1)):
            if integer.bit_count() > 1:
                logs.append((sign, num(integer)))
            else:
                logs.append((sign * (integer.bit_length() - 1), num(2)))  # so that log(4) is 2 log(2)
        return combined(*((power, self._atom(make("log", x))) for power, x in logs))

    def _sum(self, segment: Term, body: Term) -> Form:
        index = self.scope.member(segment)
        summand = instantiate(body, index)
        return self.form(summand) if is_single(segment) else self._summed(segment, index, summand)

    def _summed(self, segment: Term, index: Term, summand: Term) -> Form:
        """Sums are linear: factors that do not depend on the index come out."""

        def is_constant(term: Term) -> bool:
            return not abstract(term, index).loose

        summand = self.scope.reduced(summand)
        if is_constant(summand):
            return self._product(mul(size(segment), summand), (self.count(segment), self.form(summand)))
        whole = make("sum", segment, abstract(summand, index))
        match summand:
            case Term("add", args):
                return combined(*((1, self._summed(segment, index, arg)) for arg in args))
            case Term("div", (top, bottom)) if is_constant(bottom):
                return self._product(whole, (self._summed(segment, index, top), self._inverse(bottom)))
            case Term("mul", args) if any(map(is_constant, args)):
                varying = self._summed(segment, index, mul(*(arg for arg in args if not is_constant(arg))))
                return self._product(whole, (varying, *map(self.form, filter(is_constant, args))))
        return self._atom(whole)

    def count(self, segment: Term) -> Form:
        if segment.op == "range" and self.scope.ordered(segment.args[0], segment.args[1], -1):
            return self.form(add(sub(segment.args[1], segment.args[0]), ONE))
        return self._atom(size(segment))


def _times(left: Form, right: Form) -> Form:
    shifts = [(weight, factors(row).items()) for row, weight in left.items()]
    return combined(*((weight, {times(row, by): c for row, c in right.items()}) for weight, by in shifts))


def _rational(number: Term) -> Rational:
    """Integers are much faster than fractions."""
    value: Fraction = number.value
    return value.numerator if value.denominator == 1 else value
