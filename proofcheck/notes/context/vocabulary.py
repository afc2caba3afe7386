"""English words, by what they could do to a formula near them.

Patterns are strings, so that none is compiled before it is needed.
In them, `#` starts a claim and `$` any other formula.
"""

from proofcheck.notes.documents.tokens import listed


def _any_of(text: str) -> str:
    """Whole words or phrases. Each line holds one or more alternatives."""
    return rf"(?<![\w#])(?:{'|'.join(map(str.strip, text.strip().splitlines()))})(?![^\W\d])"


# Words that put no condition on anything.
HARMLESS = listed("""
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
    empirical candidate draw population discount rate
""")
# Words with which authors lead from one formula to the next. Each stands for its regular forms too.
NARRATION = listed("""
    absolute accordingly actually add addition additive additivity agree algebra algebraic algorithm allow am
    already alternative alternatively altogether among amount analogous analysis answer appear application
    apply approach argue argument arise arithmetic arrive auxiliary average back basic bear become begin
    behind belief better beyond bias bilinear bilinearity binomial both bracket break bring build calculate
    calculation calculus cancel cancellation cannot capture carry central change channel check class classic
    classical clear close closed code coefficient collect column combination combine come commute compact
    compare comparison complement complete component computation compute concavity concentration concept
    concern conclude conclusion condition confirm connect connection consequence consider contain content
    continue contribute contribution control convenient conversely convert convexity coordinate correlation
    cost could count course cover crucial decompose decomposition deduce deep definition demonstrate
    denominator derivation derive describe description desire detail develop deviation difference different
    direct direction discuss display distribute distributive divide division done double down due during
    earlier easier easily easy effect elegant elementary eliminate else employ end enough entail entire
    entry equal equivalent equivalently error essential establish estimation evaluate event eventually ever
    evidence evidently exact exactly exceed exchange exercise expand expansion expect experiment expert
    explain explicit exponent exponential exponentiate express extend extension extra factor factorial
    factorisation factorise factorization factorize familiar famous fewer final find finish follow form
    formal formally former formulate found fraction framework free full fully function fundamental gain gap
    gather gave generalisation generalise generalization generalize geometric get give given gm go goes good
    got greater ground group guarantee half handle handy harmonic having help hence hint history hold however
    idea immediate implication imply importance important include incur indeed indicator individual
    inner insert inside insight instance instantaneous integral interest interesting interpret interpretation
    introduce intuition intuitive invariance invariant inverse invert invoke involve isolate item iterate
    itself justify keep kept key knew know knowledge later latter lead learn learner least leave lecture less
    let lie like likewise linear link little logarithmic look lose lost lot made main make manipulate
    manipulation many marginalisation marginalise marginalization marginalize mass match mathematical
    mathematically matter maximum measure mention merely method might minimum minus mixture monotonicity more
    most move multiple multiplication multiplicative multiply must name namely neat necessary need negativity
    never new nice noise nonnegativity normalisation normalization notable nothing notice notion numerator
    object observe obtain obvious occur off offer operation operator order original out outer outside overall
    own part partial perform perhaps pick piece place plain player please plug plus policy positivity power
    precise precisely present preserve previous principle problem proceed process produce provide prove pull
    purpose put quadratic quantify quantitative quantity question quick quite quotient raise random
    randomness rather ratio reach read reader ready really rearrange reason reasoning receiver recognise
    recognize reduce reduction refer regard regardless regret regroup relate relation relationship relevant
    remain remainder remark remember remove repeat replace represent representation residual restate return
    reveal review rewrite risk root routine row run sample saw say scale score see seem send sense separate
    series shift show shown sign similar similarly simple simplification simplify since single so solution
    something specifically split spread standard start state statement statistic statistical statistics
    still straightforward strengthen strong subadditive subadditivity submodularity substitute substitution
    subtract suggest summarise summarize summary summand summation surprisal surprise swap tail take tell
    telescope than thank themselves then theory thereby thing think through thus tighter time today told too
    tool toward tower transform translate treat triangle trick trivial try turn twice understand understood
    union unfold unpack upon use useful usefully various verify version very via view volume way weak weaken
    well whereas whole whom whose why will wish within without word work worth would write wrote yet yield
""")
NAMED_RESULT = (
    r"(?:(\w+) )?(\w+) (?:inequality|lemma|theorem|identity|bound|rule|law|formula|decomposition)\b"
)
# Words that confine a statement to some cases, or that rest it on what was said elsewhere.
RESTRICTING = _any_of(r"""
    zero|vanish\w*|even|odd|small|smaller|larger?|near|nearby|valid|special|extremes?|degenerate|regimes?
    cent(?:re|er)\w*|rescal\w+|standardi[sz]\w+|sorted|dominat\w+|(?:in|de)creasing|identical
    symmetric(?! (?:form|version|identity|expression|in))
    same (?:marginal|mean|variance|expectation|entropy|sign)s?|(?:this|that|which|other) case
    otherwise|if not|instead|opposite|revers\w+|flips?|ignor\w+|neglect\w*|(?:first|second|leading) order
    per (?:symbol|letter)|wraps? around|no carries|mod|assumptions?|hypothes[ie]s
""")
# A reason in words alone, or a reference: of a label, only the comma after it is left.
REFERRING = _any_of(r"""
    (?:since|because) [a-z ]+ ,|(?:by|from|using) (?:,|lemma|theorem|equation|corollary|proposition)
    (?:by|from|using) \$\d+ (?:,|we)
""")
# Words that say that a passage is about something particular, which may make a false step true.
PARTICULAR = _any_of(r"""
    examples?|coins?|dice|die|urns?|cards?|tables?|solv\w+|maximi[sz]\w+|minimi[sz]\w+|optim\w+|derivative
    lagrang\w+|stationar\w+|memoryless|erasure|cipher\w*|secre\w+|encrypt\w+|codewords?|prefix|decodable
    huffman|capacity|typical\w*|sufficient|martingales?|subgaussian|unbiased|constraints?|construction
    determin(?:es?|ed|istic\w*)|injective|bijecti\w+|invertible|attain\w*|achiev\w+|tight|noiseless
    recover\w*|exchangeable|contradiction|absurd|induction|inductive|wlog|bsc|bec|fields?|modulo|boolean
    characteristic|recurrence|recursi\w+
""")
# Its author may call one of these H from then on.
OTHER_ENTROPY = _any_of(r"(?:negative|min|max|collision|r[eé]nyi|tsallis|hartley) entropy|negentropy")
CONTINUOUS = _any_of(r"""
    quantum|gaussians?|normal(?:ly)?|densit(?:y|ies)|pdfs?|differential|poisson
    (?:exponential|geometric)(?:ly|ally)? distributed|continuous(?! function| map| and| on)
""")
# The sentence does not assert its formulas as they stand.
UNASSERTED = _any_of(r"""
    not (?:\w+ ){0,2}(?:true|hold|the case|valid|correct|imply|follow|satisf\w+|guarantee\w*|mean|say|claim)
    not (?:\w+ ){0,2}(?:conclude|assert|write|expect|have|confuse)|not (?:always|in general|generally)
    false|wrong\w*|incorrect\w*|erroneous\w*|(?<!without )fails?|violat\w+|counterexample|disprove
    fallacy|mistake\w*|tempt\w+|naive\w*|whether|conjectur\w+|misconception|myths?|beware|typo|misprint
    should read|first wrote|errat(?:um|a)|no longer
    neither|unless|cannot have|never have|(?:im|is )possible|possible (?:that|to have)|no \w+ (?:\w+ )?: #
    (?:not necessarily|nor|need not|instead of|rather than|either|until|once|as soon as|meaning|one of) #
    (?<!arrive )(?<!arrives )(?<!arriving )(?<!arrived )at #
    (?<!this )(?<!which )(?<!that )means (?:that )?#|(?:probability|chance|event) that #|#\d+ or [#$]
    (?:might|may|could|would) (?:\w+ )?(?:think|expect|guess|hope|believe|like)|would (?:have|give|get|imply)
    (?:can|may|might|could) (?:\w+ )?(?:have|happen|be that)|find|determine|decide|want|require\w*
    needs?(?! (?:\w+ ){1,4}(?:inequalit|identit|estimate|fact|lemma|formula|tool))
    ensure|goal is|\?
    (?:student|friend|classmate|colleague|someone|people)s? (?:\w+ )?(?:write|wrote|claim|say)s?
""")
# The sentence asserts them only of some values, or only roughly.
QUALIFIED = _any_of(r"""
    for some|there (?:exists?|is an?|are)|sufficiently|(?:large|small) enough|for (?:large|small)|sometimes
    asymptotic\w*|approximat\w+|roughly|in the limit|eventually|high probability|with probability at least
    suitabl\w+|appropriate\w*|up to|on (?:the|this) event|in practice
""")
# Common words of other languages, in which we cannot tell a hypothesis from a claim.
FOREIGN = listed("""
    allora alors avec che con dan dann das der des een ein eine entonces então es est et falls für gilt het
    ist jest jeśli las les los mit niech para pour se sea sean sei seien seja sejam si sia siano sind soient
    soit son sont una und une voor wenn zijn
""")
OTHER_SCRIPT = r"[\u0400-\u1dff\u3040-\ud7ff]|[\u0370-\u03ff]{3}"
GENERAL = _any_of(r"""
    in general|always|whatever|without fail|regardless|no matter
    (?:any|all|every|arbitrary) (?:\w+ ){0,4}?(?:variables?|distributions?|pmfs?)\b(?! \$)
""")
# What such a sentence assumes holds beyond its section.
BLANKET = _any_of(r"throughout|from now on|henceforth|in what follows|only (?:\w+ )?(?:consider|deal|study)")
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
