"""English words. None of them decides whether a slip is flagged, short of saying that the formula is false.

Patterns are strings, so that none is compiled before it is needed.
In them, `#` starts a claim and `$` any other formula.
"""

import re

from proofcheck.notes.documents.tokens import listed

MAX_CITES = 8  # labels that a proof or a section is taken to rest on
MAX_TITLE = 8  # words


def _any_of(text: str) -> str:
    """Whole words or phrases. Each line holds one or more alternatives."""
    return rf"(?<![\w#])(?:{'|'.join(map(str.strip, text.strip().splitlines()))})(?![^\W\d])"


# Words that put no condition on anything.
HARMLESS = listed("""
    a an the some two three four both pair pairs triple several many finitely finite countable discrete same
    common given fixed be is are being been was were has have having take takes taking value values valued
    of on in over to from at by as into for with and or its their it they them this that these those which
    we us our you one also now again first second third last next finally further furthermore moreover
    respectively simply just only necessarily possibly but all each any every arbitrary general generic
    set sets alphabet alphabets space spaces sample probability probabilities range ranges domain support
    supports supported defined define denote denotes denoted denoting call called write written stand stands
    joint jointly marginal marginals conditional conditionals corresponding respective associated usual
    entropy entropies information mutual divergence divergences relative kullback leibler kl shannon cross
    total variation distance expectation expectations expected mean means variance variances covariance
    moment moments integrable square logarithm logarithms log logs base natural bits nats uncertainty
    element elements outcome outcomes symbol symbols letter letters point points number numbers index
    indices sequence sequences collection family list tuple other another so where here there above
    below almost surely always well nonempty empty dependent correlated possible measurable scalar scalars
    parameter parameters term terms side sides left right hand sum sums product
    inequality equality identity formula bound upper lower rule chain lemma theorem corollary proposition
    fact definition proof section equation line step expression result following follows claim property
    convention throughout notation notational simplicity brevity convenience short rest note notes input
    output source observation observations observed estimate estimator prior posterior likelihood true model
    reference target data message label labels feature features weight weights threshold level loss losses
    reward rewards arm arms action actions round rounds time times size length known unknown revealed
    learned learnt seen what how much about between once after before can will do does expressed rewritten
    expanded decomposed computed bounded obtained measured related recall markov chebyshev jensen gibbs
    bayes fano pinsker hoeffding chernoff cauchy schwarz linearity law laws symmetry
    expanding rearranging combining applying summing conditioning averaging multiplying dividing adding
    subtracting writing together particular case choice whatsoever whatever distributed taken drawn chosen
    considering distinct said latent hidden predicted prediction approximate approximating variational
    empirical candidate draw population discount rate
""")
# What authors do to get from one formula to the next. Each stands for its regular forms too.
NARRATION = listed("""
    add additive algebra apply argument arrive basic bracket calculate calculation cancel chain classical
    clear collect combine complete computation compute conclude consequence convexity concavity decompose
    deduce denominator derive direct divide easy elementary equal equivalent evaluate expand expansion
    express factor famous final find follow form fundamental give hold immediate imply indeed insert invoke
    know lead linear marginalise marginalize monotonicity multiply need notice numerator observe obtain
    obvious plug previous prove put read rearrange reduce regroup remember rewrite root see show similar
    simple simplify split standard state subadditive substitute sum swap telescope tower triangle trivial
    union use useful yield
""")
# The sentence does not assert its formulas.
DENYING = _any_of(r"""
    not (?:\w+ ){0,2}(?:true|hold|the case|valid|correct|imply|follow|satisf\w+|guarantee\w*|mean|say|claim)
    not (?:\w+ ){0,2}(?:conclude|assert|write|expect|have|confuse)|not (?:always|in general|generally)
    (?:is|are|be|was|were) (?:\w+ )?(?:false|wrong|incorrect)|^(?:false|wrong)|counterexample|disprove
    fallacy|mistake\w*|tempt\w+|whether|misconception|myths?|typo|misprint|should read|errat(?:um|a)
    contradict\w*|absurd|neither|unless|(?:cannot|never) have|(?:im|is )possible|possible (?:that|to have)
    (?:not necessarily|nor|need not|instead of|rather than|either|until|once|as soon as|one of) #
    (?:probability|chance|event) that #|#\d+ or [#$]|\?|(?:solve|solving|require|ensure|want)s? (?:that )?#
    (?:might|may|could) (?:\w+ )?(?:think|expect|guess|hope|believe|happen)|would (?:have|give|get|imply)
    (?:student|friend|classmate|colleague|someone|people)s? (?:\w+ )?(?:write|wrote|claim|say)s?
""")
# It asserts them only of some values, or only roughly.
QUALIFYING = _any_of(r"""
    for some|there (?:exists?|is an?|are)|exists|sufficiently|(?:large|small) enough|for (?:large|small)
    sometimes|asymptotic\w*|approximat\w+|roughly|in the limit|eventually|high probability|suitabl\w+|up to
    with probability at least|on (?:the|this) event
""")
# What was supposed of the case before no longer holds.
NEXT_CASE = _any_of(
    r"^otherwise|(?:other|second|remaining|opposite) case|^case \$|^(?:now|next) (?:suppose|assume)"
)
GENERAL = _any_of(r"""
    in general|always|whatever|without fail|regardless|no matter
    (?:any|all|every|arbitrary) (?:(?!such)\w+ ){0,4}?(?:variables?|distributions?|pmfs?)\b(?! \$)
""")
REFERRING = _any_of("they|them|their|both")  # to letters that were named before
LABEL = r"(?:[^\W\d]+ ){1,5}: "  # at the head of an item, it may name a case
# What such a sentence assumes holds beyond its section.
BLANKET = _any_of(r"throughout|from now on|henceforth|in what follows|only (?:\w+ )?(?:consider|deal|study)")
CITES_BY_NUMBER = r"\b(?:by|from|using) (?:lemma|theorem|equation|corollary|proposition|\$\d+ (?:,|we))"
CITES_INDEPENDENCE = r"independen\w*|\bindep\b"
CITES_CHAIN = r"markov(?! inequality| s inequality|'s)|processing"
STANDING = r"\b(?:all|every|each|only)\b.*\b(?:variable|distribution|function|letter|number)s?\b"
RESUMING = _any_of(r"""
    (?:same|these|those|above) (?:setting|assumptions?|hypothes[ie]s|conditions|notation)|as (?:above|before)
    (?:setting|assumptions|hypotheses|conditions) (?:of|in|as in) (?:the )?(?:\w+ )?(?:lemma|theorem|prop\w+)
""")
BASES = {
    "e": _any_of(r"natural log\w*|log\w* (?:\w+ ){0,4}natural|nats?|base e|natural base"),
    "10": _any_of(r"hartleys?|common log\w*|base ten"),
    "2": _any_of(r"in bits|base two|binary log\w*|log\w* (?:\w+ ){0,4}binary|#\d+ bits?"),
}
# Quantities that a text may define under a name of its own.
QUANTITIES = {
    "TV": r"total variation|statistical distance|variation(?:al)? distance",
    "KL": r"kullback|relative entropy|kl divergence",
    "hb": r"binary entropy",
}
LETTERS = {"TV": ("d", "D", "delta", "Delta", "V", "SD", "dist"), "KL": ("d", "D", "K"), "hb": ("h", "H")}
VARIANTS = r"symmetri|jensen|r[eé]nyi|generali[sz]|revers|conditional|unlike|relat(?:ed|ion)|bound"


def is_neutral(word: str, describes: bool = False) -> bool:
    """Whether a word puts no condition on anything. Narration does, where it `describes` a letter."""
    stem = re.sub(r"(?:i?e[sd]|ing|i?ly|s)$", "", word)
    forms = {word, stem, stem + "e", stem + "y", stem[:-1]}  # as for "combining", "applies" and "plugging"
    return (
        not forms.isdisjoint(HARMLESS)
        or not (describes or forms.isdisjoint(NARRATION))
        or (len(word) == 1 and word.isascii())
    )
