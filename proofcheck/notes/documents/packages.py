"""What LaTeX, its common packages, MathJax and KaTeX define, in terms of the commands that formulas know."""

import re
from functools import cache

from proofcheck.notes.documents.macros import Expander, Macro

# No list could hold every package of a TeX distribution, so an author's own is told by its name.
_OWN = re.compile(
    r"[/_]|^my|^local|macro|preamble|notation|defs$|definitions|commands|shortcuts|shorthand|^header|^common"
    r"|^custom|^style|^setup|^scribe|^notes|^lecture|^course|^homework|[a-z]\d{3}",
    re.IGNORECASE,
)

_STANDARD = r"""
\def\long{} \def\protected{} \def\protect{} \def\makeatletter{} \def\makeatother{} \def\ignorespaces{}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@firstofone#1{#1} \def\@gobble#1{}
\def\detokenize#1{#1} \def\unexpanded#1{#1} \def\subfix#1{#1} \def\texorpdfstring#1#2{#1}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \let\csdef\@namedef
\def\csgdef#1{\expandafter\gdef\csname#1\endcsname} \def\csedef#1{\expandafter\edef\csname#1\endcsname}
\def\@nameuse#1{\csname#1\endcsname} \let\csuse\@nameuse \def\undef#1{\let#1\relax}
\def\newbool#1{\expandafter\newif\csname if#1\endcsname} \let\newboolean\newbool
\def\providebool#1{\ifcsdef{if#1}{}{\newbool{#1}}} \let\provideboolean\providebool
\def\setbool#1#2{\csname#1#2\endcsname} \let\setboolean\setbool
\def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}}
\def\newtoggle#1{\newbool{toggle #1}} \def\providetoggle#1{\providebool{toggle #1}}
\def\settoggle#1#2{\setbool{toggle #1}{#2}}
\def\toggletrue#1{\settoggle{#1}{true}} \def\togglefalse#1{\settoggle{#1}{false}}
\def\newcounter#1{\setcounter{#1}{0}} \def\setcounter#1#2{\csgdef{c@#1}{#2}}
\def\value#1{\csname c@#1\endcsname}
\def\stepcounter#1{\global\expandafter\let\csname c@#1\endcsname\relax} \let\refstepcounter\stepcounter
\def\addtocounter#1#2{\stepcounter{#1}} \def\docsvlist{\forcsvlist\do}
\def\setlength#1#2{} \def\addtolength#1#2{} \def\addcontentsline#1#2#3{} \def\definecolor#1#2#3{}
\def\pagestyle#1{} \def\thispagestyle#1{} \def\markboth#1#2{} \def\fontsize#1#2{} \def\selectfont{}
\def\tikzset#1{} \def\lstset#1{} \def\hypersetup#1{} \def\patchcmd#1#2#3#4#5{} \def\nocite#1{}
\newcommand\lstinputlisting[2][]{} \newcommand\inputminted[3][]{} \def\verbatiminput#1{}
\newcommand\rule[3][]{} \newcommand\pause[1][]{} \newcommand\allowdisplaybreaks[1][]{}
\def\hyperlink#1#2{#2} \def\hypertarget#1#2{#2} \def\boldmath{} \def\unboldmath{}
\def\normalfont{} \def\sffamily{} \def\rmfamily{} \def\upshape{} \def\bfseries{} \def\itshape{}
\def\centering{} \def\hfil{} \def\nolinebreak{} \def\linebreak{} \def\nopagebreak{} \def\footnotemark{}
\def\numberthis{} \def\noalign#1{} \def\eqno{\quad}

\def\mathchoice#1#2#3#4{#1} \def\mathnormal#1{#1} \def\nobreakspace{~} \def\sp{^} \def\sb{_}
\let\Tilde\tilde \let\Bar\bar \let\Hat\hat \let\Vec\vec \let\Check\check \let\Dot\dot \let\vv\vec
\let\widebar\overline \let\overbar\overline \let\widecheck\check \let\frak\mathfrak \let\bold\mathbf
\let\mathbold\mathbf \let\mathbfit\mathbf \let\symbf\mathbf \let\symbfit\mathbf \let\symbfup\mathbf
\let\symbb\mathbb \let\mathbbold\mathbb \let\mathbbmss\mathbb \let\symcal\mathcal \let\EuScript\mathcal
\let\mathup\mathrm \let\symup\mathrm \let\textsl\textit \let\underbracket\underbrace
\let\overbracket\overbrace
\let\vcentcolon=: \let\colonequals\coloneqq \let\equalscolon\eqqcolon \let\dotsi\cdots \let\smallint\int
\def\xlongequal#1{\overset{#1}{=}} \let\medcup\bigcup
\newcommand\mathcolor[3][]{#3} \newcommand\eqnmarkbox[3][]{#3} \let\eqnmark\eqnmarkbox \def\tikzmark#1{}
\newcommand\tikzmarknode[3][]{#3} \newcommand\tcbhighmath[2][]{#2} \newcommand\num[2][]{#2}
\def\@boxed#1{\ifmmode\text{#1}\else#1\fi} \let\fbox\@boxed \newcommand\colorbox[2][]{\@boxed}
\def\fcolorbox#1#2{\@boxed} \newcommand\scalebox[1]{\@boxed} \def\raisebox#1{\@boxed}
\NewDocumentCommand\resizebox{s m m}{\@boxed} \NewDocumentCommand\makebox{o o}{\@boxed}
\def\mathmakebox{\@ifnextchar[\@mathmakebox\@firstofone} \def\@mathmakebox[#1]{\mathmakebox}
\def\splitfrac#1#2{#1#2} \let\splitdfrac\splitfrac \def\cramped#1{#1} \newcommand\smashoperator[2][]{#2}
\def\adjustlimits{} \def\set#1{\{#1\}} \let\Set\set \def\braket#1{\langle#1\rangle} \let\Braket\braket
\def\bra#1{\langle#1\rvert} \def\ket#1{\lvert#1\rangle}

\def\require#1{} \def\class#1#2{#2} \let\cssId\class \let\style\class \let\htmlClass\class \let\htmlId\class
\let\htmlStyle\class \newcommand\bbox[2][]{#2} \let\infin\infty \let\isin\in \let\sube\subseteq
\let\rarr\to \let\rArr\Rightarrow \let\lrArr\iff \let\lang\langle \let\rang\rangle \let\sdot\cdot
\def\Reals{\mathbb{R}} \let\reals\Reals \def\natnums{\mathbb{N}} \def\Complex{\mathbb{C}}
"""
_DERIVATIVES = r"""
\def\@derivative#1#2#3#4{\frac{#1\IfValueT{#2}{^{#2}}\IfValueT{#4}{ #3}}
  {#1 \IfValueTF{#4}{#4}{#3}\IfValueT{#2}{^{#2}}}}
\NewDocumentCommand\dv{s o m g}{\@derivative{\mathrm{d}}{#2}{#3}{#4}} \let\derivative\dv \let\odv\dv
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4 \partial #5}}
  {\@derivative\partial{#2}{#3}{#4}}}
"""
PACKAGES = {
    "physics": _DERIVATIVES
    + r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}} \let\quantity\qty
\DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
\DeclarePairedDelimiter\vqty\lvert\rvert \def\flatfrac#1#2{{#1}/{#2}} \def\qq#1{\quad\text{ #1 }\quad}
\NewDocumentCommand\expval{s m}{\mathbb{E}[#2]} \let\ev\expval \NewDocumentCommand\vb{s}{\mathbf}
\def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qc{,\quad} \def\qor{\qq{or}}
\NewDocumentCommand\dd{o g}{\,\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{#2}} \def\grad{\nabla}
\def\order#1{O(#1)} \def\vdot{\cdot} \def\ip#1#2{\langle#1,#2\rangle} \let\innerproduct\ip
""",
    "derivative": _DERIVATIVES + r"\def\odif#1{\,\mathrm{d}#1}",
    "esdiff": _DERIVATIVES + r"\let\diff\dv \let\diffp\pdv",
    "diffcoeff": _DERIVATIVES + r"\let\diff\dv \let\diffp\pdv",
    "commath": _DERIVATIVES
    + r"""
\let\od\dv \let\pd\pdv \def\dif{\,\mathrm{d}} \DeclarePairedDelimiter\del() \DeclarePairedDelimiter\sbr[]
\DeclarePairedDelimiter\cbr\{\} \DeclarePairedDelimiter\envert\lvert\rvert
\DeclarePairedDelimiter\enVert\lVert\rVert
""",
}


@cache
def standard_macros() -> dict[str, Macro]:
    expander = Expander()
    expander.learn(_STANDARD)
    return expander.macros


def is_authors_own(package: str) -> bool:
    return bool(_OWN.search(package))
