"""Whether the reason that a step gives covers what its proof rests on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.printing import show
from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.rules import Derivation, Lawful
from proofcheck.kernel.shannon import Shannon
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Node
from proofcheck.provers import shannon
from proofcheck.provers.derivation.steps import within


class Rule(NamedTuple):
    """Words that name a rule, and what a step that gives them may rest on."""

    words: str
    lemmas: str = ""  # a pattern for names in the library
    is_identity: bool = False
    independence: bool = False
    assumptions: bool = False


RULES = (
    Rule(r"chain rule|definition|linearity|tower|total (expectation|probability|variance)", is_identity=True),
    Rule(r"bayes|telescop|symmetry|marginali[sz]", is_identity=True),
    Rule(
        r"independen|markov(?!'?s? inequality)|memoryless|data.processing|fresh",
        "log-sum|triangle|independent-product",
        independence=True,
    ),
    Rule(r"assumption|hypothesis", independence=True, assumptions=True),
    Rule(r"jensen|convex|concav|am.gm", "jensen.*|cauchy-schwarz.*|log-sum|triangle"),
    Rule(r"cauchy|schwarz", "cauchy-schwarz.*|jensen-root"),
    Rule(r"gibbs|log.sum", "gibbs|log-sum|jensen-log"),
    Rule(
        r"conditioning (reduces|cannot|never)|non.?negativ|markov'?s? inequality|chebyshev|union bound",
        "gibbs",
    ),
    Rule(r"hoeffding", "hoeffding.*", independence=True),
    *[Rule(name.split("-")[0], f"{name}.*") for name in ("pinsker", "fano", "cantelli", "triangle")],
    *[Rule(name.split("-")[0], name) for name in ("bretagnolle-huber", "donsker-varadhan")],
)
ROUTINE = re.compile(r".*-monotone|square-reflects|term-below-sum|product-as-sum|minimum|maximum")


def reason_notes(reason: str, theorem: Theorem) -> tuple[str, ...]:
    """Nothing is said of a reason that names no known rule."""
    rules = [rule for rule in RULES if re.search(rule.words, reason.lower())]
    if not rules:
        return ()
    extras = [*_assumptions(rules, theorem), *_draws(rules, reason, theorem)]
    if isinstance(theorem.certificate, Shannon) and all(rule.is_identity for rule in rules):
        is_equation = replace(theorem.goal.statement, relation="=")
        extras += (
            []
            if shannon.prove(Goal(theorem.goal.context, is_equation))
            else ["that information is never negative"]
        )
    lemmas = [
        name for name in theorem.grounds.lemmas if name in library.texts() and not ROUTINE.fullmatch(name)
    ]
    others = [name for name in lemmas if not any(re.fullmatch(rule.lemmas, name) for rule in rules)]
    notes = [f"true, but it also uses {extra}" for extra in dict.fromkeys(extras)]
    if others:
        is_instead = others == lemmas and any(rule.lemmas for rule in rules)
        listed = _listed([f"the lemma {name}" for name in others])
        notes.append(
            f"true, but the proof that was found uses {listed} instead"
            if is_instead
            else f"true, but it also uses {listed}"
        )
    return tuple(notes)


def _assumptions(rules: list[Rule], theorem: Theorem) -> Iterator[str]:
    """A named inequality has side conditions, so beside one only an independence is worth a word."""
    for position in theorem.grounds.assumptions:
        statement = theorem.goal.context.assumptions[position]
        if statement.relation == "independent":
            is_covered = any(rule.independence for rule in rules)
        else:
            is_covered = any(
                rule.assumptions or not rule.is_identity for rule in rules
            ) or _is_side_condition(statement)
        if not is_covered:
            text = to_text(statement.origin) if isinstance(statement.origin, Node) else show(statement)
            yield f"the assumption {text.removeprefix('assume ')}"


def _is_side_condition(statement: Statement) -> bool:
    return statement.relation in (">", "<", "!=") and "num" in (statement.lhs.op, statement.rhs.op)


def _draws(rules: list[Rule], reason: str, theorem: Theorem) -> Iterator[str]:
    """A reason that speaks of independence covers the draws, unless it names only some variables."""
    context, statement = theorem.goal.context, theorem.goal.statement
    named = set(re.findall(r"\w+", reason.replace("*", "star"))) & context.declarations.keys()
    is_complete = len(named) < 2 or _random_names(statement.lhs, statement.rhs) <= named
    if (is_complete and any(rule.independence for rule in rules)) or not _rests_on_draws(theorem):
        return
    read = _reads(context, statement.lhs, statement.rhs)
    for draw in (each for name, each in context.declarations.items() if name in read and each.kind == "draw"):
        parents = _reads(context, *_conditions(draw.body)) if draw.body else set()
        earlier = [
            name
            for name, each in context.declarations.items()
            if _precedes(each, draw) and name not in parents
        ]
        given = f", given {_listed(sorted(parents))}" if parents else ""
        yield (
            f"that {draw.name} is independent of {_listed(earlier)}{given}"
            if earlier
            else f"the law of {draw.name}"
        )


def _rests_on_draws(theorem: Theorem) -> bool:
    if isinstance(theorem.certificate, Derivation):
        return any(isinstance(step, Lawful) for step in within(theorem.certificate.step))
    context = theorem.goal.context
    free = {
        name: replace(each, kind="random", body=None)
        for name, each in context.declarations.items()
        if each.kind == "draw"
    }
    weaker = Goal(Context({**context.declarations, **free}, context.assumptions), theorem.goal.statement)
    return bool(free) and isinstance(theorem.certificate, Shannon) and not shannon.prove(weaker, deep=True)


def _conditions(mass: Term) -> Iterator[Term]:
    """The parts of a draw's mass that vary with the outcome. A mean varies only with what it is given."""
    if mass.op == "name" and mass.value.random:
        yield mass
    elif mass.random:
        for arg in mass.args[1:2] if mass.op == "expect" else mass.args:
            yield from _conditions(arg)


def _precedes(other: Declaration, draw: Declaration) -> bool:
    return other.kind in ("random", "draw") and other.place < draw.place


def _random_names(*terms: Term) -> set[str]:
    return {part.value.name for part in subterms(*terms) if part.op == "name" and part.value.random}


def _reads(context: Context, *terms: Term) -> set[str]:
    """The random variables in some terms, through all definitions."""
    seen: set[str] = set()
    pending = list(terms)
    while pending:
        names = {part.value.name for part in subterms(pending.pop()) if part.op == "name"} - seen
        seen |= names
        pending += [
            each.body for name in names if (each := context.declarations[name]).kind == "let" and each.body
        ]
    return {name for name in seen if context.declarations[name].kind in ("random", "draw")}


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
