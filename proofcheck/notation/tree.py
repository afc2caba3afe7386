"""The immutable tree of what was written. Spans take no part in equality."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from proofcheck.source import NOWHERE, InputError, Span


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Number(Node):
    value: Fraction  # never negative


@dataclass(frozen=True, slots=True)
class Name(Node):
    """Also `e`, `pi` and `inf`. One name has one spelling: `θ` is `theta`, `A*` is `Astar`."""

    name: str


@dataclass(frozen=True, slots=True)
class Index(Node):
    """`f[x, y]` or `f(x, y)`. `W[x][y]` nests, and an index that is a range makes a slice."""

    base: "Expr"
    indices: tuple["Expr", ...]


@dataclass(frozen=True, slots=True)
class Call(Node):
    """A built-in operator. `given` holds the variables and events after the bar.

    arithmetic   `+` `*` (two or more; `a - b` is `+` of `a` and `neg` of `b`), `neg`, `/`, `^`
    events       `=` `!=` `<=` `>=` `<` `>` `in` (two; `a < b < c` is an `and`), `and`, `or`, `not`
    collections  `tuple`, `..` (a range), `set` (its elements), `functions` (`S -> T`),
                 and the intervals `[]` `[)` `(]` `()`
    information  `H` (the variables), `I` (one argument a group; a group of several is a `tuple`),
                 `KL`, `TV`, `hb`
    probability  `Pr`, `E`, `Var`, `Cov`, `ind`, `law`, `bernoulli`, `uniform`, `support`, `size`
    structure    `independent`, `->` (the links of a Markov chain)
    binders      `sum` `prod` `min` `max` `argmin` `argmax` `sup` `inf`, of one `Comprehension`;
                 `min` and `max` also of several arguments
    functions    `log` `ln` `log2` `log10` `exp` `sqrt` `abs` `floor` `ceil` `factorial` `binomial`
                 `trace` `rank` `frobenius`
    analysis     the `WORDS` of `spelling`; `space` (`R^d` or `R^(m×n)`, of its sizes); `<=_psd` `>=_psd`;
                 `norm` (and its subscript, if any); `'` (of `f(x)`); `∝` (the body of a distribution);
                 `integral` and `limit`, of one `Comprehension`, which for a limit ranges over `to(point)`;
                 `~` (a law, as the domain of a generator)
    """

    operator: str
    args: tuple["Expr", ...]
    given: tuple["Expr", ...] = ()


@dataclass(frozen=True, slots=True)
class Generator(Node):
    """`x in S`, or `f: S -> [0,1]`, with the `if` that follows it. `a, b in S` is two of these."""

    name: str
    domain: "Expr"
    condition: "Expr | None" = None


@dataclass(frozen=True, slots=True)
class Comprehension(Node):
    """`body for x in S`. Anywhere but in a binder or `independent`, it is a tuple."""

    body: "Expr"
    over: tuple[Generator, ...]


Expr = Number | Name | Index | Call | Comprehension


@dataclass(frozen=True, slots=True)
class Declare(Node):
    """`real w[i] in [0,1] for i in S` and its like. `domain` is what follows `in`, `on` or `:`.

    `integer n >= 1` has the domain `[1, inf)`, and `function f: S -> T` has `functions(S, T)`,
    where `S` may be a `tuple` of sets, as may the domain of a joint distribution.
    """

    kind: str  # the words that open its line, such as `real` or `symmetric matrix`; but `convex`, `concave`
    targets: tuple[Name | Index, ...]
    domain: Expr | None = None
    over: tuple[Generator, ...] = ()


@dataclass(frozen=True, slots=True)
class Draw(Node):
    """`random Y ~ W[X]`."""

    targets: tuple[Name | Index, ...]
    law: Expr
    over: tuple[Generator, ...] = ()


@dataclass(frozen=True, slots=True)
class Define(Node):
    """`let d = ...`, `distribution R[x] = ...` or `set S = ...`."""

    kind: Literal["let", "distribution", "set"]
    target: Name | Index
    body: Expr
    over: tuple[Generator, ...] = ()


@dataclass(frozen=True, slots=True)
class Assume(Node):
    condition: Expr
    over: tuple[Generator, ...] = ()


@dataclass(frozen=True, slots=True)
class Base(Node):
    base: Expr


@dataclass(frozen=True, slots=True)
class Loop(Node):
    """`for t in 1..T:` and the lines under it."""

    generator: Generator
    body: tuple["Premise", ...]


Premise = Declare | Draw | Define | Assume | Base | Loop
Expectation = Literal["refuted", "proved"]


@dataclass(frozen=True, slots=True)
class Substitution(Node):
    """`X := R[a]`, or `x[i] := w[i]^2`: what one name of a lemma stands for."""

    name: str
    parameters: tuple[str, ...]
    body: Expr


@dataclass(frozen=True, slots=True)
class Instance(Node):
    """`lemma(X := R[a] for a in S)`. Its span is that of the lemma's name."""

    name: str
    substitutions: tuple[Substitution, ...]
    over: tuple[Generator, ...] = ()


@dataclass(frozen=True, slots=True)
class Step(Node):
    """One relation of a chain. Its span starts at the relation's sign.

    `formula` is a `Call` of `=`, `!=`, `<=`, `>=`, `<` or `>` on both sides, or is an `independent`
    or a `->`. `by lemma-3.2 given Past[t]` has the reason `lemma-3.2` and `Past[t]` in `given`;
    `cites` holds the earlier claims that the reason names. Its `instances` stay in its text too.
    """

    formula: Call
    reason: str = ""
    given: tuple[Expr, ...] = ()
    cites: tuple["Claim", ...] = ()
    expect: Expectation | None = None
    # Each word of the reason that nearly names an earlier claim, beside that name.
    misspelt: tuple[tuple[str, str], ...] = field(default=(), compare=False, kw_only=True)
    instances: tuple[Instance, ...] = field(default=(), kw_only=True)
    # What opens like an instance but is not one. That is prose, unless its name is a lemma's of the library.
    unread: tuple[tuple[str, InputError], ...] = field(default=(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Claim(Node):
    """`premises` start with those of the setting that it is `using`; `over` is a `for` on the chain."""

    name: str
    premises: tuple[Premise, ...]
    steps: tuple[Step, ...]
    over: tuple[Generator, ...] = ()
    title: str = ""
    using: str | None = None
    expect: Expectation | None = None
