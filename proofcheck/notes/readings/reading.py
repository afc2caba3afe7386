"""One way to read one step: from its shapes and the facts about them to a claim."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from proofcheck.core.inference import declared
from proofcheck.notation import walk
from proofcheck.notation.tree import Assume, Base, Call, Claim, Expr, Generator, Name, Premise, Step
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.formulas.operators import COUNTERS, FUNCTION_LETTERS, stem
from proofcheck.notes.formulas.shapes import (
    ONE,
    ZERO,
    Unreadable,
    call,
    free_names,
    head,
    integer,
    is_call,
    names,
    nodes,
    parts,
    substituted,
)
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.choices import Choices
from proofcheck.notes.readings.definitions import Definitions, with_meanings
from proofcheck.notes.readings.ellipses import without_dots
from proofcheck.notes.readings.helped import Helped
from proofcheck.notes.readings.hypotheses import Hypotheses
from proofcheck.notes.readings.ledger import Ledger
from proofcheck.notes.readings.letters import Letters, labelled
from proofcheck.notes.readings.scopes import Scopes, applied_letters
from proofcheck.notes.readings.sequences import lengths, over_values, unrolled, with_slices
from proofcheck.notes.readings.translator import Translator

FIXED_LENGTH = 3  # of lists that the notation cannot leave open: the least with a first, a middle and a last

_OPEN_LIST = "it has a list of values of unknown length"
_LOGARITHMIC = frozenset({"log", "H", "I", "KL", "hb"})


@dataclass(frozen=True)
class Reading:
    claim: Claim
    unread: tuple[str, ...] = ()  # why facts were left out
    strained: tuple[str, ...] = ()  # what a reader would not take for granted
    partial: str = ""  # how the claim is less than what is written, so that a proof of it is only a test
    unexplained: tuple[str, ...] = ()  # letters that stand for we know not what
    unbounded: tuple[str, ...] = ()  # numbers of which the text gives no range


def read_step(passage: Passage, link: Link, facts: Sequence[Expr], choices: Choices) -> Reading:
    """Raises Unreadable."""
    try:
        return _Builder(passage, link, facts, choices, unroll=False).reading()
    except Unreadable as error:
        if str(error) != _OPEN_LIST:
            raise
        return _Builder(passage, link, facts, choices, unroll=True).reading()
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None


def relevant(facts: Iterable[Expr], about: frozenset[str]) -> list[Expr]:
    """The facts on some letters, or on letters that those facts tie to them."""
    facts, found, known = list(facts), [], set(about)
    for _ in range(3):
        for fact in facts:
            own = symbols(parts(fact, "defines")[0]) if is_call(fact, "defines") else symbols(fact)
            own = (
                frozenset(names(parts(fact, "defines")[0])[:1])
                if is_call(fact, "defines")
                else own - COUNTERS or own
            )
            if fact not in found and (own & known or not own):
                found.append(fact)
                known |= symbols(fact) if not is_call(fact, "is") else set()
    return [fact for fact in facts if fact in found]


class _Builder:
    def __init__(
        self, passage: Passage, link: Link, facts: Sequence[Expr], choices: Choices, unroll: bool
    ) -> None:
        self._passage, self._link, self._choices = passage, link, choices
        self._helped = Helped(passage.help)
        self._unread: list[str] = []
        self._partial = ""
        meanings = passage.help.meanings
        sides = [with_meanings(side, meanings) for side in (link.left, link.right)]
        facts = [with_meanings(fact, meanings) if not is_call(fact, "is") else fact for fact in facts]
        facts = [fact for fact in facts if not self._is_overruled(fact)]
        self._sides, self._facts = self._rewritten(sides, relevant(facts, symbols(call(",", *sides))), unroll)

    def _is_overruled(self, fact: Expr) -> bool:
        """What a setting declares, the prose has no say in."""
        in_setting = set(declared(self._passage.help.setting))
        return bool(in_setting) and (self._helped.is_about(fact) or not in_setting.isdisjoint(symbols(fact)))

    def _rewritten(self, sides: list[Expr], facts: list[Expr], unroll: bool) -> tuple[list[Expr], list[Expr]]:
        kinds = {(name, names(f)[-1]) for f in facts if is_call(f, "is") for name in symbols(f)}
        heads = [parts(fact, "defines")[0] for fact in facts if is_call(fact, "defines")]
        functions = {
            name for name, kind in kinds if kind in ("function", "convex", "concave", "distribution")
        }
        functions |= {names(each)[0] for each in heads if is_call(each, "apply")}
        functions |= {n for n in self._helped.names if self._helped.kind(n) in ("function", "distribution")}
        numbers = (
            {name for name, kind in kinds if kind in ("real", "integer", "random")}
            - functions
            - FUNCTION_LETTERS
        )
        scopes = Scopes(applied_letters([*sides, *facts], functions, numbers), self._choices)

        def plain(shape: Expr) -> Expr:
            return with_slices(without_dots(scopes.settled(shape)))

        sides = [plain(side) for side in sides]
        facts = self._each(facts, plain)
        definitions = Definitions(
            fact for fact in facts if isinstance(fact, Call) and fact.operator == "defines"
        )
        facts = [*definitions.plain, *(fact for fact in facts if not is_call(fact, "defines"))]

        def expanded(shape: Expr) -> Expr:
            if is_call(shape, "defines"):
                return call("defines", parts(shape, "defines")[0], expanded(parts(shape, "defines")[1]))
            return shape if is_call(shape, "is") else with_slices(definitions.expanded(shape))

        sides, facts = [expanded(side) for side in sides], self._each(facts, expanded)
        if unroll:
            sides, facts = self._unrolled(sides, facts)
        every = [node for shape in (*sides, *facts) for node in nodes(shape)]
        capitals = {node.name for node in every if isinstance(node, Name) and node.name[0].isupper()}
        indexed = {head(node).name for node in every if head(node).sub}
        in_masses = {
            head(slot).name
            for node in every
            if is_call(node, "apply")
            and stem(head(parts(node, "apply")[0]).name) in ("p", "q", "P", "Q", "Pr")
            for slot in nodes(parts(node, "apply")[1])
        }
        enumerated = {
            n
            for n in indexed
            if n in "xyz" and n.upper() not in indexed and (n.upper() in capitals or n in in_masses)
        }
        sizes: list[Expr] = []
        sides = [over_values(side, enumerated, sizes) for side in sides]
        facts = [over_values(fact, enumerated, sizes) for fact in facts]
        indexed_declared = frozenset(self._helped.families)
        shapes, self._families = labelled([*sides, *facts, *dict.fromkeys(sizes)], indexed_declared)
        return shapes[:2], shapes[2:]

    def _each(self, facts: list[Expr], rewrite: Callable[[Expr], Expr]) -> list[Expr]:
        kept = []
        for fact in facts:
            try:
                kept.append(rewrite(fact))
            except Unreadable as error:
                if is_call(fact, "defines"):
                    kept.append(call("defines", parts(fact, "defines")[0], call("unread", Name(str(error)))))
                else:
                    self._unread.append(
                        f"a hypothesis on {', '.join(sorted(symbols(fact)))} is not read: {error}"
                    )
        return kept

    def _unrolled(self, sides: list[Expr], facts: list[Expr]) -> tuple[list[Expr], list[Expr]]:
        sizes = sorted(lengths(call(",", *sides)))
        if not sizes or set(sizes) & COUNTERS:
            raise Unreadable(_OPEN_LIST)
        self._partial = f"it is checked only for {' = '.join(sizes)} = {FIXED_LENGTH}"
        values: dict[Expr, Expr] = {Name(size): integer(FIXED_LENGTH) for size in sizes}

        def written(shape: Expr) -> Expr:
            return unrolled(substituted(shape, values))

        def instances(fact: Expr) -> Expr:
            """A fact on `X_i` is on each of them."""
            counter = next((Name(name) for name in sorted(free_names(fact) & COUNTERS)), None)
            if counter is None or not isinstance(fact, Call) or is_call(fact, "defines"):
                return fact
            members = call(",", call("each", fact.args[0], counter, ONE, integer(FIXED_LENGTH)))
            return replace(fact, args=(members, *fact.args[1:]))

        facts = [fact for fact in facts if not symbols(fact) <= set(sizes) | COUNTERS or not symbols(fact)]
        return [written(side) for side in sides], self._each(facts, lambda fact: written(instances(fact)))

    def reading(self) -> Reading:
        passage, link, choices = self._passage, self._link, self._choices
        letters = Letters(self._sides, self._facts, self._families, self._helped, choices)
        t = Translator(letters, self._helped, choices)
        relation = "=" if ":" in link.relation else link.relation
        left, right = (t.number(side) for side in self._sides)
        over = t.quantified()
        in_step = set(t.ledger.symbols)
        hypotheses = Hypotheses(t, self._facts)
        for fact in sorted(self._facts, key=_urgency):
            try:
                if not is_call(fact, "defines"):
                    hypotheses.add(fact)
            except Unreadable as error:
                self._unread.append(
                    f"a hypothesis on {', '.join(sorted(symbols(fact)))} is not read: {error}"
                )
            t.bound, t.free = {}, {}
        over = t.restricted(over)
        unbounded = self._conventions(t.ledger, letters)
        formula = Call(relation, (left, right), span=link.span)
        step = t.ledger.resolved(Step(formula, link.reason.strip("() "), span=link.span))
        over = tuple(map(t.ledger.resolved, over))
        own = t.ledger.premises()
        premises = self._with_help(own, step, over)
        claim = Claim("notes", premises, (step,), over, span=link.span)
        if letters.in_group and any(t.ledger.set(f"cal{name}").numeric for name in letters.random):
            self._partial = "it is checked only for variables with real values"
        unexplained = self._unexplained(t, claim, in_step)
        return Reading(
            claim, tuple(self._unread), tuple(choices.strained), self._partial, unexplained, unbounded
        )

    def _with_help(self, own: list[Premise], step: Step, over: tuple[Generator, ...]) -> tuple[Premise, ...]:
        """The premises of comments go first, but their assumptions may be on letters that we declare."""
        help = self._passage.help
        used = {node.name for tree in (step, *over, *own) for node in walk(tree) if isinstance(node, Name)}
        needed: list[Premise] = []
        for _ in range(2):
            for premise in reversed(help.premises):
                mentioned = {node.name for node in walk(premise) if isinstance(node, Name)}
                if premise not in needed and used & (
                    mentioned if isinstance(premise, Assume) else set(declared([premise]))
                ):
                    needed.append(premise)
                    used |= mentioned
        needed = [premise for premise in help.premises if premise in needed]
        setting = help.setting if used & set(declared(help.setting)) else ()
        late = [p for p in needed if isinstance(p, Assume) or not set(declared(own)).isdisjoint(_names(p))]
        declarations = [premise for premise in own if not isinstance(premise, Assume)]
        early = [premise for premise in needed if premise not in late]
        premises = (*setting, *early, *declarations, *late, *own[len(declarations) :])
        bases = [help.base] if help.base else list(self._passage.bases) or [Name("e"), integer(2)]
        calls = (node for tree in (step, *premises) for node in walk(tree) if isinstance(node, Call))
        if any(isinstance(premise, Base) for premise in setting) or not any(
            c.operator in _LOGARITHMIC for c in calls
        ):
            return premises
        base = (
            self._choices.pick("the base of logarithms", bases)
            if _depends_on_base(step, premises)
            else bases[0]
        )
        return premises if base == Name("e") else (Base(base), *premises)

    def _conventions(self, ledger: Ledger, letters: Letters) -> tuple[str, ...]:
        """Give letters such as `p` and `epsilon` their usual ranges. Returns those left with none."""
        unbounded = []
        complements = {
            name
            for side in self._sides
            for node in nodes(side)
            if isinstance(node, Call)
            and node.operator == "+"
            and node.args[0] == ONE
            and is_call(node.args[1], "neg")
            for name in names(node.args[1])[:1]
        }
        assumed = {name for each in ledger.assumptions for name in _names(each)}
        for name, symbol in ledger.symbols.items():
            is_number = symbol.kind in ("real", "integer") or (
                symbol.kind == "function" and ledger.set(symbol.values).numeric
            )
            if (
                not is_number
                or ("real" in letters.kinds[name] and stem(name) not in ("p", "q"))
                or symbol.low
            ):
                continue
            letter = stem(name)
            is_weight = name in complements and letter in (
                "lambda",
                "alpha",
                "theta",
                "t",
                "epsilon",
                "delta",
                "beta",
            )
            if symbol.kind == "real" and (letter in ("p", "q", "P") or is_weight) and not symbol.high:
                symbol.low, symbol.high = (ZERO, False), (ONE, False)
            elif symbol.kind == "real" and letter in ("epsilon", "delta", "sigma", "eta"):
                symbol.low = (ZERO, True)
                symbol.high = symbol.high or ((ONE, True) if letter == "delta" else None)
            elif not symbol.high and name not in assumed:
                unbounded.append(name)
        return tuple(unbounded)

    def _unexplained(self, t: Translator, claim: Claim, in_step: set[str]) -> tuple[str, ...]:
        """The letters that the text has not introduced, and that stand on one side only."""
        uses = {name: _names(premise) for premise in claim.premises for name in declared([premise])}
        sides = []
        for side in claim.steps[0].formula.args:
            reached = _names(side)
            for _ in range(3):
                reached |= {
                    name
                    for each in reached
                    for name in uses.get(each, ())
                    if t.ledger.symbols.get(each) is None or t.ledger.symbols[each].kind != "random"
                }
            sides.append(reached)
        told = {name for fact in self._facts if not is_call(fact, "defines") for name in names(fact)}
        told |= {*self._passage.introduced, *(n for p in self._passage.help.premises for n in _names(p))}
        ends = {name for side in self._sides for name in lengths(side)}
        found = []
        for name in in_step:
            symbol = t.ledger.symbols[name]
            is_open = symbol.kind in ("real", "integer", "function") or (
                symbol.kind == "distribution" and len(t.letters.main) > 1
            )
            one_sided = (name in sides[0]) != (name in sides[1]) or (
                symbol.kind == "function" and stem(name) not in "fg"
            )
            if is_open and one_sided and not told & {name, name.partition("_")[0]} and name not in ends:
                found.append(name)
        return (*sorted(found), *sorted(t.loose - told))


def _names(node: Premise | Expr) -> set[str]:
    return {each.name for each in walk(node) if isinstance(each, Name)}


def _urgency(fact: Expr) -> int:
    """Ranges come before laws, and laws before what may already follow from them."""
    order = ("maps", "in", "size", "~", "law of", "is", "copy of", "same law")
    return next((k for k, operator in enumerate(order) if is_call(fact, operator)), len(order))


def _depends_on_base(step: Step, premises: Sequence[Premise]) -> bool:
    """False only if every term of both sides is one logarithmic quantity, times something free of them."""

    def degree(tree: Expr) -> int | None:
        if not isinstance(tree, Call):
            inner = getattr(tree, "body", None)
            return degree(inner) if inner else 0
        if tree.operator in _LOGARITHMIC:
            return 1 if all(degree(arg) == 0 for arg in tree.args) else None
        degrees = [degree(arg) for arg in tree.args if arg != ZERO]
        if None in degrees:
            return None
        if tree.operator in ("*", "/"):
            first, *rest = [each or 0 for each in degrees] or [0]
            return first + sum(rest) * (1 if tree.operator == "*" else -1)
        if tree.operator in ("+", "neg", "sum", "E", "min", "max", "abs", "=", "<=", ">=", "<", ">"):
            return degrees[0] if len(set(degrees)) == 1 else None if degrees else 0
        return None if any(degrees) else 0

    calls = (node for premise in premises for node in walk(premise) if isinstance(node, Call))
    in_premises = any(node.operator in _LOGARITHMIC for node in calls)
    return in_premises or degree(step.formula) is None
