"""English words, by what they could do to a formula near them."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that put no condition on anything.
HARMLESS = _words("""
    a an the some two three four both pair pairs triple several many finitely finite countable discrete same
    common given fixed be is are being been was were has have having take takes taking value values valued
    of on in over to from at by as into for with and or its their it they them this that these those which
    we us our you one also now again first second third last next finally further furthermore moreover
    respectively simply just only not necessarily possibly but all each any every arbitrary general generic
    set sets alphabet alphabets space spaces sample probability probabilities range ranges domain support
    supports supported defined define denote denotes denoted denoting call called write written stand stands
    joint jointly marginal marginals conditional conditionals corresponding respective associated usual
    entropy entropies information mutual divergence divergences relative kullback leibler kl shannon cross
    total variation distance expectation expectations expected mean means variance variances covariance
    moment moments integrable square logarithm logarithms log logs base natural bits nats uncertainty
    element elements outcome outcomes symbol symbols letter letters point points number numbers index
    indices sequence sequences collection family list tuple other another such so where here there above
    below almost surely always well nonempty empty dependent correlated possible measurable scalar scalars
    parameter parameters constant constants term terms side sides left right hand sum sums product
    inequality equality identity formula bound upper lower rule chain lemma theorem corollary proposition
    fact definition proof section equation line step expression result following follows claim property
    convention throughout notation notational simplicity brevity convenience short rest note notes input
    output source observation observations observed estimate estimator prior posterior likelihood true model
    reference target data message label labels feature features weight weights threshold level loss losses
    reward rewards arm arms action actions round rounds time times size length known unknown revealed
    learned learnt seen what how much about between once after before can will do does expressed rewritten
    expanded decomposed computed bounded obtained measured related recall markov chebyshev jensen gibbs
    bayes fano pinsker hoeffding chernoff cauchy schwarz hellinger renyi linearity law laws symmetry
    expanding rearranging combining applying summing conditioning averaging multiplying dividing adding
    subtracting writing together particular case choice whatsoever whatever distributed taken drawn chosen
    considering distinct said latent hidden predicted prediction approximate approximating variational
    empirical candidate
""")
# Words that say that a passage is about something particular, which may make a false step true.
PARTICULAR = re.compile(
    r"examples?|coins?|dice|die|urns?|cards?|tables?|solv\w+|maximi[sz]\w+|minimi[sz]\w+|optim\w+|derivative"
    r"|lagrang\w+|stationar\w+|memoryless|erasure|cipher\w*|secre\w+|encrypt\w+|codewords?|prefix|decodable"
    r"|huffman|capacity|typical\w*|sufficient|martingales?|subgaussian|unbiased|constraints?|construction"
    r"|determin(?:es?|ed|istic\w*)|injective|bijecti\w+|invertible|attain\w*|achiev\w+|tight|noiseless"
    r"|recover\w*"
    r"|exchangeable|contradiction|induction|inductive|wlog|bsc|bec|fields?|modulo|characteristic|recurrence"
    r"|recursi\w+"
)
CONTINUOUS = re.compile(
    r"quantum|gaussian|normal(?:ly)?|densit(?:y|ies)|pdfs?|differential|poisson"
    r"|exponential(?:ly)? distributed"
    r"|geometric(?:ally)? distributed|continuous(?! function| map| and| on)"
)
# The sentence does not assert its formulas as they stand.
UNASSERTED = re.compile(
    r"\bnot (?:\w+ ){0,2}(?:true|hold|the case|valid|correct|imply|follow|satisf\w+|guarantee\w*|mean"
    r"|say|claim"
    r"|conclude|assert|write|expect|have)\b|\bnot (?:always|in general|generally)\b|\bnot necessarily #"
    r"|\b(?:false|wrong\w*|incorrect\w*|erroneous\w*|fails?|violat\w+|counterexample|disprove|fallacy"
    r"|mistake\w*"
    r"|tempt\w+|naive\w*|whether|conjectur\w+|misconception|typo|no longer|neither|nor #|need not #"
    r"|cannot have"
    r"|never have|instead of #|rather than #|unless|(?:im|is )possible|(?:might|may|could"
    r"|would) (?:\w+ )?(?:think|expect"
    r"|guess|hope|believe|like)|(?:can|may|might|could) (?:\w+ )?(?:have|happen|be that)"
    r"|possible (?:that|to have)"
    r"|find|determine|want|need|needs|require\w*|ensure)\b|\bno \w+ (?:\w+ )?: #|\?"
)
# The sentence asserts them only of some values, or only roughly.
QUALIFIED = re.compile(
    r"\b(?:for some|there (?:exists?|is an?|are)|sufficiently|(?:large|small) enough|for (?:large"
    r"|small)|asymptotic\w*"
    r"|approximat\w+|roughly|in the limit|eventually|with (?:high )?probability (?:at least|\$\d+ ,|\$\d+ #)"
    r"|high probability|suitabl\w+|appropriate\w*|up to|on the event|on this event)\b"
)
# Common words of other languages, in which we cannot tell a hypothesis from a claim.
FOREIGN = _words("""
    allora alors avec che con dan dann das der des een ein eine entonces então es est et falls für gilt het
    ist jest jeśli las les los mit niech para pour se sea sean sei seien seja sejam si sia siano sind soient
    soit son sont una und une voor wenn zijn
""")
OTHER_SCRIPT = re.compile(r"[\u0400-\u1dff\u3040-\ud7ff]|[\u0370-\u03ff]{3}")
GENERAL = re.compile(
    r"\bin general\b|\balways\b|\b(?:any|all|every|arbitrary) (?:\w+ ){0,4}?"
    r"(?:random variables?|variables|distributions?|pmfs?)\b(?! \$)"
)
# What such a sentence assumes holds beyond its section.
BLANKET = re.compile(
    r"\b(?:throughout|from now on|henceforth|in what follows|only (?:\w+ )?(?:consider|deal|study))\b"
)
RESUMING = re.compile(
    r"\b(?:same|these|those|above) (?:setting|assumptions?|hypothes[ie]s|conditions|notation)\b"
    r"|\bas (?:above|before)\b"
    r"|\b(?:setting|assumptions|hypotheses|conditions) (?:of|in|as in) (?:the )?(?:\w+ )?(?:lemma"
    r"|theorem|prop\w+)"
)
BASES = {
    "e": re.compile(r"\bnatural log|\blog\w* (?:\w+ ){0,4}natural\b|\bnats?\b|\bbase e\b|\bnatural base"),
    "10": re.compile(r"\bhartleys?\b|\bcommon log|\bbase ten\b"),
    "2": re.compile(r"\bin bits\b|\bbase two\b|\bbinary log|\blog\w* (?:\w+ ){0,4}binary\b|#\d+ bits?\b"),
}
# Quantities that a text may define under a name of its own.
QUANTITIES = {
    "TV": re.compile(r"total variation|statistical distance|variation(?:al)? distance"),
    "KL": re.compile(r"kullback|relative entropy|kl divergence"),
    "hb": re.compile(r"binary entropy"),
}
LETTERS = {"TV": ("d", "D", "delta", "Delta", "V", "SD", "dist"), "KL": ("d", "D", "K"), "hb": ("h", "H")}
VARIANTS = re.compile(
    r"symmetri|jensen|r[eé]nyi|generali[sz]|revers|conditional|unlike|relat(?:ed|ion)|bound"
)
