"""The mean of a product of independent variables, which is how a moment generating function splits."""

from proofcheck.core.terms import ONE, Term, bound, make, num
from proofcheck.kernel.derivation.formulas import OUTCOMES, opened, over, substitute
from proofcheck.kernel.derivation.rules import Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers.derivation.citations import lemma
from proofcheck.provers.derivation.facts.site import ABOVE, BELOW, bounding
from proofcheck.provers.derivation.gaps import reduced
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import Series, as_one_series, product, series
from proofcheck.provers.derivation.steps import scaled_up


def independent_product(prover: Prover, scope: Scope, goal: Term, depth: int) -> Step | None:
    """Where one side is the mean of a product, or of a sum's exponential, go on with the product of means."""
    if goal.op != "le" or not prover.world.independences:
        return None
    for side, is_above in zip(goal.args, (ABOVE, BELOW), strict=True):
        mean = series(scope, side)
        if not (mean and mean.event is OUTCOMES and (whole := _as_product(scope, mean))):
            continue
        (domain, factor), sign = whole.args, 1 if is_above else -1
        index = scope.fresh(domain, whole, mean.variable)
        family = substitute(opened(factor, index), {index: bound(1), mean.variable: bound(0)})
        facts = [(num(sign), lemma(prover, scope, "independent-product", S=domain, X=family))]
        if whole is not mean.body:
            inner = scope.fixing(mean.variable)
            equation = lemma(prover, inner, "product-as-sum", S=domain, x=factor)
            pointwise = scaled_up(inner, bounding(mean.body, whole, is_above), equation, num(-sign))
            facts.append((ONE, mean.added_up(inner, pointwise)))
        return reduced(prover, scope, goal, facts, depth - 1)
    return None


def _as_product(scope: Scope, mean: Series) -> Term | None:
    if mean.body.op == "exp" and (terms := as_one_series(scope.fixing(mean.variable), mean.body.args[0])):
        return over("prod", terms.variable, make("exp", product([terms.measure, terms.body])))
    return mean.body if mean.body.op == "prod" else None
