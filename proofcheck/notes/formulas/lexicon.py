"""LaTeX's commands, and the many spellings of the field's operators."""

from proofcheck.notation.spelling import GREEK
from proofcheck.notes.documents.tokens import listed


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {variant: meant for meant, variants in spellings.items() for variant in variants.split()}


RELATIONS = _table(
    {
        "=": "= ＝",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \equiv \Coloneqq \defeq ≔ ≜ ≡",
        "=:": r"\eqqcolon \eqcolon ≕",
        "!=": r"\ne \neq ≠",
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽ ≦",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾ ≧",
        "<": r"< \lt \lneq",
        ">": r"> \gt \gneq",
        "in": r"\in ∈",
        "not in": r"\notin ∉",
        "subset": r"\subset \subseteq \subsetneq ⊂ ⊆",
        "~": r"\sim ∼",
        "->": r"\to \rightarrow \longrightarrow \leftrightarrow \longleftrightarrow \xrightarrow \multimap "
        r"\markov → ↔ ⟶",
        "assigns": r"\mapsto \gets \leftarrow",
        "perp": r"\perp \bot \Perp \upmodels \independent \ci ⊥ ⫫ ⟂",
        "approx": r"\approx \simeq ≈",
        "propto": r"\propto ∝",
        "roughly": r"\asymp \lesssim \gtrsim \ll \gg \cong \lessapprox \gtrapprox "
        r"\prec \preceq \succ \succeq \supset \supseteq \nleq \ngeq \uparrow "
        r"\downarrow \lessgtr \gtrless",
    }
)
OPERATIONS = _table(
    {
        "+": "+",
        "-": "- − – ‐ ‑",
        "*": r"* \cdot \times \ast \star \cdotp \bullet \centerdot · × ⋅ ∗",
        "/": r"/ \div \slash ∕",
        "cup": r"\cup \sqcup \uplus ∪",
        "cap": r"\cap ∩",
        "and": r"\wedge \land \& ∧",
        "or": r"\vee \lor ∨",
        "not": r"\neg \lnot ¬",
        "minus": r"\setminus \backslash \smallsetminus",
        "xor": r"\oplus ⊕",
        "tensor": r"\otimes ⊗",
        "|": r"| \vert \mid \rvert ∣",
        "|(": r"\lvert",
        "||": r"\| \Vert \lVert \rVert \parallel ‖ ∥",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "\\{": r"\{ \lbrace",
        "\\}": r"\} \rbrace",
        "floor(": r"\lfloor ⌊",
        "floor)": r"\rfloor ⌋",
        "ceil(": r"\lceil ⌈",
        "ceil)": r"\rceil ⌉",
        "angle(": r"\langle ⟨",
        "angle)": r"\rangle ⟩",
        ":": r": \colon",
        "'": r"' \prime ′ ’",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "binom": r"\binom \dbinom \tbinom",
        "sqrt": r"\sqrt √",
        "over": r"\over",
        "choose": r"\choose",
        "gap": r"\quad \qquad \hfill \hspace",
        "row": r"\\ \cr \newline",
        **{sign: sign for sign in "{},;.!_^&"},
    }
)
# Signs that stand for words of the sentence around them.
WORDS = _table(
    {
        "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow \Leftarrow \Longleftarrow \impliedby ⇔ ⟺",
        "for all": r"\forall ∀",
        "there exists": r"\exists ∃",
        "therefore": r"\therefore",
        "since": r"\because",
    }
)
TRIGONOMETRY = listed("sin cos tan sinh cosh tanh arctan arcsin arccos")
NAMES = {
    **{f"\\{name}": name for name in GREEK.values()},
    **{f"\\var{name}": name for name in GREEK.values()},
    **{f"\\{name}": name for name in listed("log ln exp min max sup inf Pr sum prod ell det") | TRIGONOMETRY},
    **_table(
        {
            "lg": r"\lg",
            "imath": r"\imath",
            "sum": "∑",
            "prod": "∏",
            "arg": r"\arg",
            "union": r"\bigcup",
            "intersection": r"\bigcap",
            "infinity": r"\infty ∞",
            "empty": r"\emptyset \varnothing",
            "...": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots … ⋯",
            "bbE": "𝔼",
            "Pr": "ℙ",
            "bbR": "ℝ",
            "bbN": "ℕ",
            "complement": r"\complement",
            "#": r"\#",
            "%": r"\%",
            "int": r"\int \oint ∫",
            "lim": r"\lim \limsup \liminf",
            "partial": r"\partial ∂",
            "nabla": r"\nabla \triangledown ∇",
            "top": r"\top \intercal \dagger ⊤",
        }
    ),
}
# Letters that are one word even when typed bare, as in `KL(` or `trace(`.
OPERATOR_WORDS = _table(
    {
        "KL": "KL DKL KLD Dkl kld",
        "TV": "TV tv TVD",
        "Var": "Var var VAR bbV",
        "Cov": "Cov cov COV",
        "Pr": "Pr Prob prob bbP",
        "I": "MI",
        "H": "bbH Ent",
        "D": "bbD",
        "trace": "trace tr Tr Trace",
        "rank": "rank Rank rk",
        "bernoulli": "Bernoulli Bern Ber bernoulli",
        "uniform": "Uniform Unif unif uniform",
        "support": "supp Supp support",
        "log": "log Log",
        "lg": "lg ld",
        **{word: word for word in listed("ln exp min max sup inf argmin argmax arg kl CE MSE Bin law ind")},
        **{word: word for word in listed("det lim") | TRIGONOMETRY},
    }
)
# Typed bare, these would be taken for products, or for functions that may be anything.
BARE_WORDS = listed("""
    sum prod sqrt abs size floor ceil factorial binom binomial frobenius mod for and not
    let real integer assume
""")
# Signs that bind less tightly than a product, and so cannot stand in one as an arbitrary factor.
UNREAD_SIGNS = _table({"modular arithmetic": r"\mod \bmod \pmod", "two signs at once": r"\pm \mp"})
MATRICES = listed("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix")
IGNORED = listed(r"""
    \, \; \: \! \> \/ \- ~ \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits
    \nonumber \notag \allowbreak \nobreak \relax \xspace \thinspace \enspace \negthinspace \medspace
    \thickspace \qedhere \qed \square \blacksquare \Box \protect \small \footnotesize \scriptsize \tiny
    \large \Large \normalsize \strut \mathstrut \displaybreak \par \noindent \IEEEnonumber \IEEEyesnumber
    \delimsize \nonscript \MoveEqLeft \space \hline \checkmark \enskip \unskip
""") | {"\\ ", "\\\n", "\\\t", " ", "\u200b", "\ufeff"}
SIZES = frozenset(
    [f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
    + [r"\left", r"\right", r"\middle", r"\mleft", r"\mright"]
)
# Commands whose argument is dropped, and those that only dress theirs.
HIDDEN = listed(r"""
    \label \vphantom \hphantom \phantom \color \vspace \ref \eqref \cref \footnote
""")
DRESSING = listed(r"""
    \mathop \mathbin \mathrel \mathopen \mathclose \mathord \mathinner \mathpunct \ensuremath \boxed \smash
    \mathclap \mathllap \mathrlap \lefteqn \cancel \bcancel \shoveleft \shoveright \Aboxed
""")
TEXTS = listed(r"""
    \text \textrm \textit \textbf \textsf \texttt \textsc \textup \textnormal \mbox \hbox \emph \intertext
    \shortintertext
""")
# Set as text, these are words of the sentence, and no names.
NOT_NAMES = listed("and or if for where with when so then otherwise else since by bits bit nats iff")
UPRIGHT = listed(r"""
    \mathrm \operatorname \operatornamewithlimits \mathit \mathsf \mathtt
""")
# How a font or an accent changes a name.
STYLES = _table(
    {
        "cal{}": r"\mathcal \mathscr \mathfrak",
        "bb{}": r"\mathbb \mathbbm \mathds \Bbb",
        "{}vec": r"\mathbf \bm \boldsymbol \pmb \vec \underline \overrightarrow",
        "{}hat": r"\hat \widehat",
        "{}bar": r"\bar \overline",
        "{}tilde": r"\tilde \widetilde",
        "{}check": r"\check",
    }
)
SWITCHES = _table({r"\mathrm": r"\rm \it \sf", r"\mathbf": r"\bf", r"\mathcal": r"\cal"})
STYLED = _table({"bbE": "Evec", "Pr": "bbP Prvec", "H": "bbH Hvec", "Var": "bbV Varvec", "ind": "bb1 1vec"})
