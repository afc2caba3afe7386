"""Phrases that describe letters, such as "independent of $Z$", and the facts that they stand for.

In a pattern, `<one>` is one formula and `<list>` is several. A rule gets what is described, then those.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context.facts import ANYTHING, in_space, is_symbol, squared, symbols
from proofcheck.notes.formulas.shapes import DOTS, ONE, TWO, ZERO, bare, call, head, parts

Rule = Callable[..., list[Expr]]

ONE_FORMULA = r"\$\d+r?"  # with an `r` if it holds a relation
_STARTS_CLAUSE = r"(?! (?:is|are|be|an?|any|the|denotes?|has|have|forms?)\b)"
SUBJECTS = rf"{ONE_FORMULA}(?: (?:, and|,|and) {ONE_FORMULA})*"
_OBJECTS = rf"{ONE_FORMULA}\b(?: (?:, and|,|and) \$\d+\b{_STARTS_CLAUSE})*"
_FILLER = r"(?:(?:an?|the|some|same|common|finite|discrete|joint|marginal|respective|nonempty) )*"
_LAW = r"(?:(?:probability )?(?:mass functions?|distributions?(?: functions?)?|measures?)|pmfs?|laws?)"
_SET = rf"{_FILLER}(?:(?:sets?|alphabets?|spaces?|interval|range|group|support) )?"
_GIVEN = r"(?:given|conditioned on|conditional on|conditionally on|over|relative to)"
_HAS = rf"(?:with|having|has|have|and|of) {_FILLER}"


class Phrase(NamedTuple):
    pattern: str
    rule: Rule
    noun: bool  # whether it says what kind of thing a letter is


PHRASES: list[Phrase] = []


def _phrase(pattern: str, rule: Rule, noun: bool = False) -> None:
    pattern = pattern.replace("<one>", f"({ONE_FORMULA})").replace("<list>", f"({_OBJECTS})")
    PHRASES.append(Phrase(pattern, rule, noun))


DISTRIBUTED = Phrase("", lambda subject, law: [call("~", subject, law)], noun=False)


def _is(*kinds: str) -> Rule:
    return lambda subject: [call("is", subject, Name(kind)) for kind in kinds]


def _all(*operators: str) -> Rule:
    return lambda subject: [call(operator, subject) for operator in operators]


def _compared(relation: str, bound: Expr) -> Rule:
    return lambda subject: [call(relation, subject, bound)]


def _paired(fact: Callable[[Expr, Expr], Expr]) -> Rule:
    """One fact for each subject and its own object, as after "respectively"; else one for all."""

    def rule(subject: Expr, others: Expr) -> list[Expr]:
        left, right = parts(subject, ","), parts(others, ",")
        if len(left) == len(right) and DOTS not in left + right:
            return [fact(*pair) for pair in zip(left, right, strict=True)]
        return [fact(subject, others)]

    return rule


def _moment(operator: str, subject: Expr, value: Expr) -> list[Expr]:
    """That each subject has this mean or variance, which defines it if it is a letter."""
    moments = [call("apply", Name(operator), member) for member in parts(subject, ",")]
    values = parts(value, ",")
    if len(values) == len(moments) > 1:
        pairs = zip(parts(subject, ","), values, strict=True)
        facts = [fact for pair in pairs if DOTS not in pair for fact in _moment(operator, *pair)]
        return facts if DOTS not in values else [call("unread", Name("a list of moments"), subject, value)]
    defines: list[Expr] = [call("defines", value, moments[0])] if is_symbol(squared(value) or value) else []
    alone = defines and len(moments) == 1 and symbols(subject) == {head(subject).name}
    return defines + ([] if alone else [call("moment", Name(operator), subject, value)])


def _apart(subject: Expr, others: Expr, given: Expr | None = None) -> list[Expr]:
    pair = call(",", call("()", subject), call("()", others))
    return [call("independent", call("|", pair, given) if given else pair)]


def markov(subject: Expr) -> list[Expr]:
    """The chain `X, Y, Z` or `X - Y - Z`. One written with arrows is read as a formula."""
    links = [parts(link, "neg")[0] for link in parts(bare(subject), ",", "+")]
    return [call("->", *links)] if len(links) > 2 else []


def _bernoulli(subject: Expr, mean: Expr) -> list[Expr]:
    return [call("~", subject, call("apply", Name("bernoulli"), mean))]


def _signs(subject: Expr) -> list[Expr]:
    law = call("apply", Name("uniform"), call("{}", call(",", call("neg", ONE), ONE)))
    return [call("is", subject, Name("random")), call("is", subject, Name("sign")), call("~", subject, law)]


def _total(subject: Expr) -> list[Expr]:
    return [call("is", subject, Name("distribution"))]


def _continuous(subject: Expr, *_: Expr) -> list[Expr]:
    """That stands for any variable with infinitely many values."""
    return _is("continuous")(subject)


def _placed(subject: Expr, domain: Expr) -> list[Expr]:
    return in_space(subject, domain) or _paired(partial(call, "in"))(subject, domain)


def _nothing(*_: Expr) -> list[Expr]:
    return []


_HALF = call("/", ONE, TWO)

_phrase(
    r"(?:not|never|need not be) (?:necessarily |assumed )?(?:to be )?(?:mutually |pairwise )?"
    r"(?:independent|iid|identically|uniform\w*|positive|negative|convex|concave|disjoint"
    r"|distinct)(?: distributed)?",
    _nothing,
)
_phrase(r"discrete or continuous|continuous or discrete|finite (?:mean|variance|expectation)s?", _nothing)
_phrase(r"binary entropy(?: function)?|entropy function|(?:indicator|logarithm) function", _nothing)
_phrase(r"(?:in|of) bits", _nothing)
_phrase(r"(?:an? )?independent cop(?:y|ies) of <list>", _paired(lambda a, b: call("copy of", a, b)))
_phrase(rf"(?:conditionally )?independent (?:of|from) <list> {_GIVEN} <list>", _apart)
_phrase(r"independent(?:ly)? (?:of|from) (?:the (?:[a-z]+ ){1,2})?<list>", _apart)
_phrase(
    r"depends? on <list> only (?:through|via) <list>",
    lambda subject, far, near: [call("->", call("()", far), call("()", near), subject)],
)
_phrase(
    rf"(?:conditionally )?independent (?:random variables )?(?:when )?{_GIVEN} <list>",
    lambda subject, given: [call("independent", call("|", subject, given))],
)
_phrase(
    r"iid|independent(?:ly)? (?:, |and )?identically distributed|identically and independently distributed"
    r"|independent (?:copies|samples|draws|trials)",
    _all("independent", "same law"),
)
_phrase(
    r"pairwise independent|(?:any|every|each) (?:two|pair) (?:of \w+ )?(?:are|is) independent",
    _all("pairwise independent"),
)
_phrase(r"(?:mutually |jointly |statistically |stochastically )?independent(?:ly)?", _all("independent"))
_phrase(r"(?:pairwise )?uncorrelated", _all("uncorrelated"))
_phrase(
    rf"(?:with |has |have )?the same {_LAW} as <one>|distributed (?:as|like) <one>|a copy of <one>",
    lambda subject, *other: [call("same law", call(",", subject, *other))],
)
_phrase(rf"identically distributed|(?:the same|a common) {_LAW}(?! \$)", _all("same law"))
_phrase(r"(?:a )?markov chain(?: in (?:this|that) order)?", markov, noun=True)
_phrase(
    r"(?:deterministic )?functions? of <list>|(?:completely |uniquely |fully )?determined by <list>",
    lambda subject, other: [call("function of", subject, other)],
)
_phrase(r"(?:uniquely )?determines? <list>", lambda subject, other: [call("function of", other, subject)])
_phrase(
    r"(?:estimat\w+|guess) (?:of|for) <one> (?:from|based on|given|using|computed from) <list>",
    lambda subject, truth, seen: [call("->", truth, call("()", seen), subject)],
)
_phrase(rf"{_LAW} (?:of|for) <list>", _paired(lambda law, x: call("law of", law, x)), noun=True)
_phrase(
    rf"{_HAS}(?:{_LAW}|probabilities|probability vector) <list>"
    rf"|(?:distributed according to|(?:drawn|sampled) (?:iid |independently )?(?:from|according to)) "
    rf"{_FILLER}(?:{_LAW} )?<list>",
    _paired(lambda x, law: call("~", x, law)),
)
_phrase(rf"{_HAS}(?:mean|expectation|expected value)s? <list>", partial(_moment, "bbE"))
_phrase(rf"{_HAS}variances? <list>", partial(_moment, "Var"))
_phrase(rf"{_HAS}standard deviation <one>", lambda x, v: _moment("Var", x, call("^", v, TWO)))
_phrase(r"(?:mean|expectation|expected value) of <one>", lambda v, x: _moment("bbE", x, v))
_phrase(r"support of <one>", lambda s, x: [call("defines", s, call("apply", Name("support"), x))])
_phrase(r"variance of <one>", lambda v, x: _moment("Var", x, v))
_phrase(r"zero mean|mean zero|cent(?:e)?red", lambda subject: _moment("bbE", subject, ZERO))
_phrase(r"unit variance|variance one", lambda subject: _moment("Var", subject, ONE))
_phrase(
    r"bernoulli (?:distributed |random variables? |variables? |trials? )?"
    r"(?:with (?:success )?(?:parameter|mean|probability|bias) )?<one>(?= |$)(?! (?:be|is|are)\b)",
    _bernoulli,
)
_phrase(
    r"(?:fair|uniform|unbiased|uniformly random) (?:coin(?: flip| tosse?)?|bit)s?",
    lambda s: _bernoulli(s, _HALF),
)
_phrase(r"binary|bernoulli|(?<!\d )bits?", _is("binary"))
_phrase(r"uniform(?:ly)?(?: distributed| at random)?", _is("uniform"))
_phrase(
    r"(?:takes?|taking|with|has|on|over|of) (?:on )?(?:at most |exactly )?<one> "
    r"(?:possible |distinct |different )?(?:values|outcomes|elements|symbols|points|letters)"
    r"|of (?:size|cardinality) <one>",
    lambda subject, count: [call("size", subject, count)],
)
_phrase(
    r"(?:bounded |lies |lying )?between <one> and <one>",
    lambda subject, low, high: [call("in", subject, call("[]", call(",", low, high)))],
)
_phrase(r"from <one> to <one>", lambda subject, source, target: [call("maps", subject, source, target)])
_phrase(
    r"(?:takes?|taking|with) values in the (?:positive |nonnegative )?(?:integers|natural numbers)",
    _is("random", "integer"),
)
_phrase(
    rf"(?:(?:takes?|taking|with) (?:on |its |their )?values (?:in|on|from) "
    rf"|(?:bounded |supported )?(?:on|over|in) "
    rf"|with (?=(?:\w+ ){{0,3}}(?:alphabet|range|support))){_SET}<list>|<one> valued",
    _placed,
)
_phrase(
    r"(?:takes?|taking|with|has) (?:on )?(?:the |possible )*(?:values|outcomes) <list>",
    lambda subject, values: [
        call("in", subject, values if head(values).name[:3] == "cal" else call("{}", values))
    ],
)
_phrase(r"(?:summing|sums?|adds? up|adding up) to (?:one|\$\d+)", _total)
_phrase(r"(?:mutually exclusive|(?:pairwise |mutually )?disjoint)", _all("disjoint"))
_phrase(r"partition(?: of the (?:sample )?space| of \$\d+)?", _all("partition"), noun=True)
_phrase(r"symmetric(?= matri| positive|,| and positive)|positive (?:semi ?)?definite|psd", _is("symmetric"))
_phrase(r"(?:orthogonal )?projections?(?: matri(?:x|ces))?(?! of)|idempotent", _is("projection"))
_phrase(r"orthogonal(?! to| complement)|orthonormal(?= matri)|unitary", _is("orthogonal"))
_phrase(r"(?:covariance|precision|diagonal|gram) matri(?:x|ces)|hessian", _is("symmetric"), noun=True)
_phrase(r"(?:strictly |everywhere )?positive|(?:full|fully) support(?:ed)?", _compared(">", ZERO))
_phrase(r"nonnegative", _compared(">=", ZERO))
_phrase(r"nonpositive", _compared("<=", ZERO))
_phrase(r"negative", _compared("<", ZERO))
_phrase(r"nonzero", _compared("!=", ZERO))
_phrase(r"rademacher(?: signs?| random variables?| variables?)?(?! complexit| averag)|random signs?", _signs)
_phrase(r"(?:strictly )?convex(?! combination| set| hull)", _is("convex"))
_phrase(r"(?:strictly )?concave", _is("concave"))
_phrase(r"random vectors?|(?:random )?variables?|random", _is("random"), noun=True)
_phrase(rf"{_LAW}|probability vectors?", _is("distribution"), noun=True)
_phrase(rf"{_HAS}(?:probability )?(?:density|densities|pdf)(?: functions?)?(?: <list>)?", _continuous)
_phrase(
    r"(?:probability )?density functions?|densit(?:y|ies)|pdfs?", _is("distribution", "continuous"), noun=True
)
_phrase(
    r"(?:jointly |absolutely )?continuous(?! function| map| and| on| at| in)|differential entrop\w+"
    r"|gaussians?|normal(?:ly distributed)?|poisson|(?:exponential|geometric)(?:ly|ally) distributed|quantum",
    _continuous,
)
_phrase(r"modulo|mod|finite fields?|in binary|no carries", lambda _: _is("modular")(ANYTHING))
_phrase(r"cauchy(?! schwarz| sequence)|pareto|heavy tailed", _is("continuous", "heavy-tailed"))
_phrase(r"complex(?: numbers?| valued)?", _is("complex"), noun=True)
_phrase(r"real valued|invertible|non ?singular", _nothing)
_phrase(r"integer valued", _is("random", "integer"))
_phrase(r"integers?|natural numbers?", _is("integer"), noun=True)
_phrase(
    r"reals?(?! (?:random|function))(?: numbers?)?|numbers?(?! of)|(?<!is )(?<!are )constants?|scalars?",
    _is("real"),
    noun=True,
)
_phrase(r"(?:deterministic |real )?(?:functions?|maps?|mappings?)", _is("function"), noun=True)
_phrase(r"product <one>", lambda _, factors: [call("is", call(",", *parts(factors, "row")), Name("factor"))])
_phrase(r"homomorphisms?", _is("homomorphism"), noun=True)
_phrase(r"(?:abelian |additive )?groups?", _is("group"), noun=True)
_phrase(r"events?", _is("event"), noun=True)
_phrase(r"vectors?", _is("vector"), noun=True)
_phrase(r"(?:square )?matri(?:x|ces)|operators?", _is("matrix"), noun=True)
