"""Rewrites the shapes of a step and of its facts until each thing has one spelling."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.formulas.operators import COUNTERS, FUNCTION_LETTERS, MASS_LETTERS, quantity, stem
from proofcheck.notes.formulas.shapes import (
    ONE,
    TWO,
    OpenList,
    Unreadable,
    applied,
    call,
    calls,
    counters,
    free_names,
    head,
    integer,
    is_call,
    mapped,
    names,
    nodes,
    substituted,
)
from proofcheck.notes.readings.relevance import relevant
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.rewriting.definitions import Definitions, with_meanings
from proofcheck.notes.rewriting.ellipses import without_dots
from proofcheck.notes.rewriting.labels import labelled, selector
from proofcheck.notes.rewriting.scopes import Scopes, applied_letters
from proofcheck.notes.rewriting.sequences import lengths, unlisted, unrolled, with_slices
from proofcheck.notes.rewriting.values import over_values
from proofcheck.notes.translation.annotated import Annotated

FIXED_LENGTH = 3  # of lists that the notation cannot leave open: the least with a first, a middle and a last


def not_read(fact: Expr, error: Unreadable) -> str:
    return f"a hypothesis on {', '.join(sorted(symbols(fact)))} is not read: {error}"


def _with_divergences(shape: Expr) -> Expr:
    """`D(P, Q)` is relative entropy, where the text has not defined it."""
    match shape:
        case Call("apply", (Name("D"), Call(",", (first, second)) as pair)):
            if all(stem(head(each).name) in MASS_LETTERS for each in (first, second)):
                return replace(shape, args=(Name("KL"), pair))
    return mapped(shape, _with_divergences)


def _usual_meanings(step: Expr, told: set[str]) -> list[Expr]:
    """Where the text does not say, `mu` is the mean of the one variable, and `xbar` that of the `x_i`."""
    used, indexed = set(names(step)), {head(node).name for node in calls(step, "_")}
    variables = [Name(name) for name in "XYZ" if name in used - indexed]
    meanings: dict[Expr, Expr] = {}
    if len(variables) == 1 and any(quantity(node) in ("E", "Var") for node in nodes(step)):
        meanings[Name("mu")] = call("apply", Name("bbE"), *variables)
        meanings[call("^", Name("sigma"), TWO)] = call("apply", Name("Var"), *variables)
    for letter in sorted(indexed) if "n" in used else ():
        over = call("^", call("_", Name("sum"), call("=", Name("i"), ONE)), Name("n"))
        total = call("apply", over, call("_", Name(letter), Name("i")))
        meanings[Name(f"{letter}bar")] = call("/", total, Name("n"))
    unsaid = used - indexed - told
    return [call("defines", target, body) for target, body in meanings.items() if names(target)[0] in unsaid]


class Prepared:
    """Raises Unreadable for `sides`. A fact that cannot be read is dropped, and noted in `unread`."""

    def __init__(
        self,
        sides: Sequence[Expr],
        facts: Sequence[Expr],
        annotated: Annotated,
        choices: Choices,
        unroll: bool,
    ) -> None:
        self._annotated, self._choices = annotated, choices
        self.unread: list[str] = []
        self.partial = ""
        self.sides = [with_meanings(side, annotated.meanings) for side in sides]
        facts = [fact if is_call(fact, "is") else with_meanings(fact, annotated.meanings) for fact in facts]
        self.facts = relevant(
            (fact for fact in facts if not annotated.overrules(fact)), call(",", *self.sides)
        )
        self._settle_scopes()
        self.facts += _usual_meanings(
            call(",", *self.sides), {*annotated.names, *names(call(",", *self.facts))}
        )
        self._expand_definitions()
        self._merge_twins()
        self._rewrite(_with_divergences)
        self._drop_open_base()
        if unroll:
            self._unroll()
        self._sum_over_values()
        shapes, self.families = labelled([*self.sides, *self.facts], annotated.families, set(annotated.names))
        self.sides, self.facts = shapes[: len(sides)], shapes[len(sides) :]

    def _rewrite(
        self, of_step: Callable[[Expr], Expr], of_fact: Callable[[Expr], Expr] | None = None
    ) -> None:
        self.sides = [of_step(side) for side in self.sides]
        facts, self.facts = self.facts, []
        for fact in facts:
            try:
                self.facts.append((of_fact or of_step)(fact))
            except Unreadable as error:
                if is_call(fact, "defines"):
                    self.facts.append(call("defines", fact.args[0], call("unread", Name(str(error)))))
                else:
                    self.unread.append(not_read(fact, error))

    def _of_kind(self, *kinds: str) -> set[str]:
        told = [fact for fact in self.facts if is_call(fact, "is") and names(fact)[-1] in kinds]
        return {name for name in self._annotated.names if self._annotated.kind(name) in kinds}.union(
            *map(symbols, told)
        )

    def _settle_scopes(self) -> None:
        functions = self._of_kind("function", "convex", "concave", "distribution")
        functions |= {applied(fact.args[0]).name for fact in self.facts if is_call(fact, "defines")}
        numbers = self._of_kind("real", "integer", "random") - self._annotated.families
        scalars = self._scalars() if self._annotated.is_exact else set()
        shapes = [unlisted(shape, scalars, Choices()) for shape in (*self.sides, *self.facts)]
        found = applied_letters(shapes, functions, numbers - functions - FUNCTION_LETTERS)

        def settled(shape: Expr, choices: Choices) -> Expr:
            shape = unlisted(shape, scalars, choices)
            return with_slices(without_dots(Scopes(found, choices).settled(shape)))

        # A hypothesis is taken in its usual reading alone, or the readings would multiply.
        self._rewrite(
            lambda side: settled(side, self._choices),
            lambda fact: settled(fact, self._choices if is_call(fact, "defines") else Choices()),
        )

    def _scalars(self) -> set[str]:
        """The letters that are known to be no sequences."""
        heads = [head(node) for side in self.sides for node in nodes(side)]
        bound = {
            name
            for each in heads
            if is_call(each.sub, "=", "in", ",", ":", ";")
            for name in counters(each.sub)
        }
        return (bound | self._annotated.names.keys() | {"pi", "infinity"}) - self._annotated.families

    def _expand_definitions(self) -> None:
        definitions = Definitions(fact for fact in self.facts if is_call(fact, "defines"))
        self.facts = [*definitions.plain, *(fact for fact in self.facts if not is_call(fact, "defines"))]

        def expanded(shape: Expr) -> Expr:
            if is_call(shape, "defines"):
                target, body = shape.args[:2]
                return call("defines", target, expanded(body))
            return shape if is_call(shape, "is") else with_slices(definitions.expanded(shape))

        self._rewrite(expanded)

    def _merge_twins(self) -> None:
        """A distribution `P` that is never applied is that of the masses `p(x)` beside it."""
        if any(map(self._annotated.declares, "pqPQ")):
            return
        every = set(nodes(call(",", *self.sides)))
        taken = {head(node).name if selector(head(node).sub) else applied(node).name for node in every}
        twins = [name for name in "PQ" if name not in taken and every >= {Name(name), Name(name.lower())}]
        if twins and not self._choices.rather("P and p are two distributions"):
            renamed: dict[Expr, Expr] = {Name(name): Name(name.lower()) for name in twins}
            self._rewrite(lambda shape: substituted(shape, renamed))

    def _drop_open_base(self) -> None:
        """Beside an entropy, `log_b` is the logarithm in the entropy's own base."""
        every = list(nodes(call(",", *self.sides)))
        bases = [log for base in "bD" if (log := call("_", Name("log"), Name(base))) in every]
        if len(bases) == 1 and any(quantity(node) in ("H", "I", "KL") for node in every):
            self._rewrite(lambda shape: substituted(shape, dict.fromkeys(bases, Name("log"))))

    def _unroll(self) -> None:
        sizes = lengths(call(",", *self.sides))
        if not sizes or sizes & COUNTERS:
            raise OpenList
        self.partial = f"it is checked only for {' = '.join(sorted(sizes))} = {FIXED_LENGTH}"
        values: dict[Expr, Expr] = {Name(size): integer(FIXED_LENGTH) for size in sizes}

        def instances(fact: Expr) -> Expr:
            """A fact on `X_i` is on each of them."""
            counter = min(free_names(fact) & COUNTERS, default="")
            if not counter or not isinstance(fact, Call) or is_call(fact, "defines"):
                return fact
            members = call(",", call("each", fact.args[0], Name(counter), ONE, integer(FIXED_LENGTH)))
            return replace(fact, args=(members, *fact.args[1:]))

        on_lengths = {fact for fact in self.facts if symbols(fact) and symbols(fact) <= sizes | COUNTERS}
        self.facts = [instances(fact) for fact in self.facts if fact not in on_lengths]
        self._rewrite(lambda shape: unrolled(substituted(shape, values)))

    def _sum_over_values(self) -> None:
        whole = call(",", *self.sides, *self.facts)
        indexed = {head(node).name for node in nodes(whole) if head(node).sub}
        masses = [each.args[1] for each in calls(whole, "apply") if stem(applied(each).name) in MASS_LETTERS]
        of_variables = {name.lower() for name in names(whole) if name.isupper()}.union(*map(names, masses))
        listed = {name for name in "xyz" if name in indexed & of_variables and name.upper() not in indexed}
        listed -= self._annotated.names.keys()
        sizes: list[Expr] = []
        self._rewrite(
            lambda side: over_values(side, listed, sizes, self._choices),
            lambda fact: over_values(fact, listed, sizes, Choices()),
        )
        self.facts += dict.fromkeys(sizes)
