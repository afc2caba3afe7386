"""The facts of a problem as columns of the linear program, narrowed to some of its variables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofcheck.kernel.shannon import Information, Lemma, Part, Telescope, is_constant
from proofcheck.kernel.shannon.facts import Fact, Sign
from proofcheck.kernel.shannon.forms import Form, Row, dependence, union
from proofcheck.kernel.shannon.linear import Rational, combined
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.provers.shannon.masks import Dependence, magnitude, recognised, subsets, variables
from proofcheck.provers.shannon.program import Column

MAX_CARRIED = 10  # terms that a telescoping sum may carry: each subset of them is a column


class Columns:
    def __init__(self, problem: LinearProblem, facts: Sequence[Fact], target: Form) -> None:
        self.problem, self.facts, self.target = problem, facts, target
        self.vanishing: dict[int, Dependence] = {}  # by number, the facts that say an information is zero
        self.general: dict[int, Fact] = {}
        for number, fact in enumerate(facts):
            found = recognised(fact.form)
            if found and (fact.sign == "=" or (fact.sign == ">=" and found.weight < 0)):
                self.vanishing[number] = found
            else:
                self.general[number] = fact
        # A fact is of no use if nothing else can cancel one of its unknowns.
        forms = [target, *(fact.form for fact in self.general.values())]
        counts = Counter(row for form in forms for row in unknowns(form))
        self.hopeless = any(counts[row] == 1 for row in unknowns(target))
        self.general = {
            k: f for k, f in self.general.items() if all(counts[row] > 1 for row in unknowns(f.form))
        }

    def levels(self) -> list[int]:
        """Ever larger sets of variables: the target's, their neighbours, then all that bear on them."""
        named = variables(self.target) | union(variables(f.form) for f in self.facts if f.reason == "sum")
        every = (each for rounds in self.problem.rounds for each in rounds.carried)
        carried = [each for each in every if (ends := each.first | each.last) and not ends & ~named]
        # Most inductions look only at the past, and what is carried then vanishes at first, or is fixed.
        past = named | union(each.now | each.next for each in carried if each.first in (0, each.last))
        whole = past | union(each.now | each.next for each in carried)
        levels = [past, self._widened(past), whole, self._widened(whole)]
        forms = [self.facts[number].form for number in (*self.general, *self.vanishing)]
        widest = levels[-1]
        while linked := self._linked(widest, forms) & ~widest:
            widest |= linked
        return sorted({*levels, widest}, key=int.bit_count)

    def within(self, chosen: int) -> list[Column]:
        columns = list(self.zeros(chosen))
        for number, fact in self.general.items():
            if not variables(fact.form) & ~chosen:
                columns += self._signed(number, fact.form, fact.sign)
        for number, rounds in enumerate(self.problem.rounds):
            usable = [k for k, each in enumerate(rounds.carried) if not (each.now | each.next) & ~chosen]
            for carried in subsets(sum(1 << k for k in usable[:MAX_CARRIED])):
                if form := rounds.telescope(carried):
                    columns += self._signed(Telescope(number, carried), form, "=")
        return columns

    def zeros(self, chosen: int) -> Iterator[Column]:
        """Minus each information that vanishes. Parts of independent groups are independent."""
        seen = set()
        for number, whole in self.vanishing.items():
            groups = _narrowed(whole, chosen)
            if len(groups) > 1 and not whole.given & ~chosen and (groups, whole.given) not in seen:
                seen.add((groups, whole.given))
                scale = _inverse(-whole.weight)
                form = combined((-1, dependence(groups, whole.given)))
                if groups == whole.groups:
                    yield Column(number, scale, form)
                else:
                    yield Column(Lemma(((scale, number), *_lost(whole, chosen))), 1, form)

    def _widened(self, chosen: int) -> int:
        conditions = (each.given for each in self.vanishing.values() if len(_narrowed(each, chosen)) > 1)
        linked = self._linked(chosen, [fact.form for fact in self.general.values()])
        return chosen | union(conditions) | linked

    def _linked(self, chosen: int, forms: Sequence[Form]) -> int:
        """The variables of the forms that have one of these, or any unknown."""
        masks = ((variables(form), form) for form in forms)
        return union(mask for mask, form in masks if mask & chosen or unknowns(form))

    def _signed(self, part: Part, form: Form, sign: Sign) -> Iterator[Column]:
        # The solver works in floats, and drops entries that are far from 1.
        scale = _inverse(magnitude(without_constants(form) or form))
        form = combined((scale, form))
        varying = without_constants(form)
        constant = sum(weight * self._value(row) for row, weight in form.items() if row not in varying)
        yield Column(part, scale, varying, constant, sign == ">")
        if sign == "=":
            yield Column(part, -scale, combined((-1, varying)), -constant)

    def _value(self, row: Row) -> float:
        from proofcheck.models.evaluator import Evaluator
        from proofcheck.models.floats import FLOATS
        from proofcheck.models.model import Model

        reader = self.problem.reader
        return float(Evaluator(reader.scope.context, Model(), FLOATS).array(reader.term(row)).item())


def unknowns(form: Form) -> list[Row]:
    return [row for row in form if not isinstance(row, int) and not is_constant(row)]


def without_constants(form: Form) -> Form:
    return {row: weight for row, weight in form.items() if not is_constant(row)}


def _narrowed(whole: Dependence, chosen: int) -> tuple[int, ...]:
    return tuple(group & chosen for group in whole.groups if group & chosen)


def _lost(whole: Dependence, chosen: int) -> Iterator[tuple[Rational, Information]]:
    """What a dependence loses as each group in turn keeps only the chosen variables."""
    groups = list(whole.groups)
    for k, group in enumerate(groups):
        groups[k] = group & chosen
        others = union(groups[:k] + groups[k + 1 :]) & ~groups[k]
        if group & ~chosen and others:
            yield 1, Information(group & ~chosen, others, groups[k] | whole.given)


def _inverse(weight: Rational) -> Rational:
    return weight if abs(weight) == 1 else 1 / Fraction(weight)
