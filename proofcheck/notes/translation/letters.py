"""What each letter of a step is, from the facts, from its uses and from the field's habits."""

from collections import defaultdict
from collections.abc import Iterable

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import (
    COUNTERS,
    MASS_LETTERS,
    is_built_in,
    quantity,
    stem,
    variable_of,
)
from proofcheck.notes.formulas.shapes import (
    BIG,
    EVENTS,
    SIZES,
    applied,
    bare,
    call,
    calls,
    counters,
    free_names,
    head,
    is_call,
    names,
    nodes,
    parts,
)
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.rewriting.sequences import lengths
from proofcheck.notes.translation.helped import Helped
from proofcheck.notes.translation.uses import AVERAGES, compares, is_variable, leaves, slots

_OF_VARIABLES = (
    "independent",
    "pairwise independent",
    "uncorrelated",
    "->",
    "function of",
    "copy of",
    "same law",
)
_CURVATURES = {"convex", "concave"}
_NOT_RANDOM = {"real", "integer", "distribution", "function", "set"}
_OWN_LAW = {"p", "P"}
_VARIABLES, _ACTIONS, _EVENTS = tuple("UVWXYZ"), tuple("AIJ"), tuple("ABCDEFGH")  # as first letters


def _plain_names(shapes: Iterable[Expr]) -> set[str]:
    return {shape.name for shape in shapes if isinstance(shape, Name)}


class Letters:
    def __init__(
        self, step: list[Expr], facts: list[Expr], families: set[str], helped: Helped, choices: Choices
    ) -> None:
        self.families = families
        self.kinds = defaultdict[str, set[str]](set, {name: {helped.kind(name)} for name in helped.names})
        self.definitions: dict[str, Expr] = {}
        self.random = self._of_kind("random")
        self.events: set[str] = set()
        self.values: set[str] = set()  # of random variables
        self.law_of: dict[str, Expr] = {}
        self.laws = {"Pr"}  # letters for the law of the variables, not for some other distribution
        self.structured: set[str] = set()  # letters with marginals and conditionals
        self._choices, self._step, self._whole = choices, call(",", *step), call(",", *step, *facts)
        self._calls = calls(self._whole, "apply")
        self._scripted = [head(node) for node in calls(self._whole, "_")]
        self._bound = {name for each in self._scripted if each.name in BIG for name in counters(each.sub)}
        self.applied = {applied(each).name for each in self._calls}
        self.indices = {each.sub for each in self._scripted if each.sub and each.name in families}
        self.unbound = free_names(self._step)  # the letters that no sum of the step binds
        for fact in (*facts, *step):
            self._learn(fact)
        self.numbers = self._numbers(step, facts)  # used in arithmetic, outside any average
        self.distributions = self._distributions()
        self._find_random()
        self._find_laws()
        self._find_sets()

    def is_random(self, shape: Expr) -> bool:
        return not self.random.isdisjoint(leaves(shape))

    def _of_kind(self, *wanted: str) -> set[str]:
        return {name for name, kinds in self.kinds.items() if kinds.intersection(wanted)}

    def _may_vary(self, shape: Expr) -> list[str]:
        """The letters of a shape that nothing says are not random."""
        fixed = self._of_kind(*_NOT_RANDOM) - self._of_kind("random")
        return [name for name in dict.fromkeys(leaves(shape)) if name not in fixed | self._bound]

    def _learn(self, fact: Expr) -> None:
        match fact:
            case Call("is", (subject, Name(kind))):
                for name in (name for member in slots(subject)[0] for name in names(member)[:1]):
                    self.kinds[name] = self.kinds[name] - (_CURVATURES if kind in _CURVATURES else set()) | {
                        kind
                    }
                self.random.update(leaves(subject) if kind == "random" else ())
            case Call("defines", (Name(name), body)):
                self.definitions[name] = body
            case Call("law of", (law, variable)) | Call("~", (variable, law)) if is_variable(variable):
                self.random |= set(leaves(variable)) - self._bound
                letter, sub, _ = head(parts(law, "apply")[0])
                if letter and not is_built_in(letter) and not selector(sub):
                    self.kinds[letter].add("distribution")
                    if not is_call(parts(law, "apply")[-1], ",", "|") and not is_call(variable, "()"):
                        self.law_of.setdefault(letter, Name(next(leaves(variable), "X")))
            case Call("maps", (function, Name("Omega"), _)):
                self.random.update(leaves(function))
            case Call("=", (Call("apply", (total, term)), Number(1))) if head(total).name == "sum":
                self.kinds[head(term).name if head(term).sub else applied(term).name].add("weights")
            case Call(operator) if operator in _OF_VARIABLES:
                self.random.update(self._may_vary(fact))

    def _numbers(self, step: list[Expr], facts: list[Expr]) -> set[str]:
        def unindexed(shape: Expr) -> set[str]:
            return set(leaves(shape)) - {head(node).name for node in calls(shape, "_")}

        found = self._of_kind("real") - self.families
        found.update(*map(unindexed, [*step, *(fact for fact in facts if is_call(fact, "<=", "<", "in"))]))
        found.update(
            *(
                {n for n in unindexed(fact) if stem(n) not in MASS_LETTERS}
                for fact in facts
                if is_call(fact, "=", "defines")
            )
        )
        for total in calls(self._step, "+"):  # as in `1 - p`
            if isinstance(total.args[0], Number):
                found |= _plain_names(parts(term, "neg")[0] for term in total.args)
        return found.union(
            *(leaves(each.args[1]) for each in self._calls if applied(each).name == "bernoulli")
        )

    def _distributions(self) -> set[str]:
        found = self._of_kind("distribution", "weights") - self._of_kind("random") - {""}
        for each in self._calls:
            (name, sub, _), inside = applied(each), each.args[1]
            is_function = self.kinds[name] & _CURVATURES or (name in self.definitions and not sub)
            has_variables = selector(sub) or is_call(inside, "|")
            if (stem(name) in MASS_LETTERS and not is_function) or (name in ("f", "W") and has_variables):
                found.add(name)
            elif quantity(each) == "H" and not is_call(inside, "|"):
                whole = set(names(inside)) - {head(node.args[0]).name for node in calls(inside, "_", "apply")}
                found |= {letter for letter in whole & self.families if letter.islower()}
            elif quantity(each) in ("KL", "TV"):
                sides = parts(parts(inside, "|")[0], "||", ",", ";")
                for letter in {head(parts(side, "apply")[0]).name for side in sides} - self.numbers - {""}:
                    if letter not in self.definitions and not is_built_in(letter):
                        (self.random if letter[0] in "XYZ" else found).add(letter)
        others = self._of_kind("real", "function", "random") | self.random | self.definitions.keys()
        for node in nodes(self._whole):
            name, sub, _ = head(node)
            if is_call(node, "_") and quantity(node) == "TV":
                found |= set(names(parts(node, "_")[0])) - self.definitions.keys()
            elif stem(name) in MASS_LETTERS and (selector(sub) or name not in self.numbers | others):
                found.add(name)
            elif sub and is_call(sub, "~"):
                found |= {letter for letter in names(parts(sub, "~")[1])[:1] if not is_built_in(letter)}
        return found

    def _find_random(self) -> None:
        # With a second measure, as in `P(A) + Q(A^c)`, events are sets of outcomes.
        seconds = [
            each for each in self._calls if applied(each).name in self.distributions - _OWN_LAW - {"Pr"}
        ]
        self._bound |= {head(each.args[1]).name.removesuffix("bar") for each in seconds} & set("ABES")
        averaged: list[Expr] = []
        for each in self._calls:
            name, kind, inside = applied(each).name, quantity(each), each.args[1]
            if kind in ("H", "I"):
                self._in_entropy(inside)
            elif kind in AVERAGES:
                averaged += parts(inside, "|", ",")
                self._in_conditions(inside)
            elif name in self.distributions or kind == "ind":
                averaged += self._in_mass(inside)
            elif not is_built_in(name) and not kind:
                self.random |= {
                    each for each in self._may_vary(inside) if each.startswith((*_VARIABLES, "A"))
                }
        for name, sub, _ in self._scripted:
            if sub and name == "ind":
                averaged += self._in_mass(sub)
            elif sub and name in self.families and not (name in self.distributions and selector(sub)):
                self.random |= {
                    each for each in self._may_vary(sub)[:1] if each.startswith(_VARIABLES + _ACTIONS)
                }
        for inside in sorted(averaged, key=lambda shape: len(set(leaves(shape)))):
            self._in_average(inside)
        self.events |= self._of_kind("event") - self._bound
        for name, body in [*self.definitions.items()] * len(self.definitions):
            if name in self.random - self.events:
                self._in_average(body)
            if self.is_random(body):
                self.random.add(name)
        self.random = (self.random | self.events) - self.distributions

    def _in_entropy(self, inside: Expr) -> None:
        first = parts(inside, "|")[0]
        mixtures = [
            body for name in names(first) if not calls(body := self.definitions.get(name, first), "apply")
        ]
        if self.distributions.isdisjoint(names(call(",", first, *mixtures))):
            self._in_list(first)
            lone = {head(each).name for group in parts(first, ";", ":") for each in slots(group)[0]}
            self.random |= lone.intersection(self._may_vary(first)) - self.numbers
            self._in_conditions(inside)

    def _in_list(self, shape: Expr) -> None:
        """Capitals are the variables. If there are none, as in `H(x, y)`, small letters are."""
        found = self._may_vary(shape)
        if not any(name in self.numbers and stem(name) in MASS_LETTERS for name in found):
            capitals = {name for name in found if name[0].isupper() or name.startswith("cal")}
            self.random |= capitals or set(found) - self.numbers

    def _in_conditions(self, inside: Expr) -> None:
        for member in slots(inside)[1]:
            left, *right = parts(member, "=")
            name = head(member).name
            if name[:1].islower() and name not in self.random and any(each.isupper() for each in self.random):
                self._in_mass(member)
            else:
                self._in_list(left)
                self._note_values(right)

    def _note_values(self, shapes: Iterable[Expr]) -> None:
        found = _plain_names(each for shape in shapes for each in parts(bare(shape), ","))
        self.values |= {
            name for name in found - SIZES - {"infinity"} - self._of_kind(*_NOT_RANDOM) if name[0].islower()
        }

    def _in_mass(self, inside: Expr) -> list[Expr]:
        """Returns the events, in which more letters may be random."""
        members = [each for side in slots(inside) for each in side]
        for slot in members:
            if compares(slot):
                self._note_values(each.args[-1] for each in calls(slot, "="))
                continue
            for name in leaves(slot):
                is_capital = name.removeprefix("cal")[:1].isupper() and name not in SIZES
                if is_capital and name.removesuffix("bar") not in self._bound:
                    (self.events if self._is_event(name, slot) else self.random).add(name)
                elif name not in self.random:
                    self._note_values([slot])
        return list(filter(compares, members))

    def _is_event(self, name: str, slot: Expr) -> bool:
        is_built = is_call(slot, "cup", "cap", "minus", "not", "^") or applied(slot).name in BIG
        is_usual = name.removeprefix("cal").startswith(_EVENTS) and (head(slot).name or is_call(slot, "each"))
        return bool(is_built or is_usual) and "random" not in self.kinds[name]

    def _in_average(self, inside: Expr) -> None:
        found = [name for name in self._may_vary(inside) if name not in self.distributions]
        fixed = {name for name, body in self.definitions.items() if not self.is_random(body) and found[1:]}
        found = [name for name in found if name not in fixed]
        self.random |= {name for name in found if name.startswith(_VARIABLES)}
        inner = [name for name in found if name not in self.numbers | self.random | self.values]
        capitals = {name for name in inner if name[0].isupper()}
        if self.random.isdisjoint(found):
            self.random.update(capitals or [name for name in inner if name not in SIZES | COUNTERS][:1])
        elif capitals and not self._choices.rather("capital letters other than U to Z are constants"):
            self.random |= capitals - SIZES

    def _find_laws(self) -> None:
        alphabets, conditional = defaultdict[str, set[str]](set), set[str]()
        for name, sub, _ in self._scripted:
            if sub and name in self.distributions and selector(sub):
                self.structured.add(name)
                conditional |= {name} if is_call(sub, "|") else set()
                chosen = call(",", *(parts(each, "=")[0] for side in slots(sub) for each in side))
                self.random |= {each for each in self._may_vary(chosen) if each[0].isupper()}
        for each in self._calls:
            if (name := applied(each).name) in self.distributions:
                (first, *more), given = slots(each.args[1])
                if (
                    more
                    or given
                    or is_call(first, "each", *EVENTS)
                    or self.events.intersection(leaves(first))
                ):
                    self.structured.add(name)
                conditional |= {name} if given else set()
                alphabets[name].update(map(variable_of, names(first)[:1]))
        used = set(names(self._step))
        self.main = sorted(used & self.random - self.events)  # the step's own variables
        has_variables = bool(used & self.random or (used & self.definitions.keys() and self.random))
        for name in sorted(self.distributions):
            if name == "f" or (name in self.law_of and (has_variables or name in self.structured)):
                is_law = True
            elif name in _OWN_LAW:
                is_law = name in self.structured or (has_variables and not self.law_of)
                is_law = is_law or (
                    len(alphabets[name]) > 1 and self._choices.rather("p(x) and p(y) are two laws")
                )
            else:
                is_channel = name in conditional and conditional.isdisjoint(_OWN_LAW)
                is_law = is_channel and self._choices.rather(
                    f"{name} is the channel", narrower=name != "W"
                ) != (name == "W")
            self.laws |= {name} if is_law else set()

    def _find_sets(self) -> None:
        domains = _plain_names(
            arg for each in calls(self._whole, "in", "subset", "maps") for arg in each.args[1:]
        )
        logged = [each.args[1] for each in self._calls if applied(each).name in ("log", "ln", "lg")]
        counted = {name for each in calls(call(",", *logged), "abs") for name in names(each)}
        self.sets = (domains | {name for name in counted if name[0].isupper()}) - self.random
        self.counted = counted & self.numbers & self.random  # the X of `log |X|` stands for its alphabet
        events = calls(
            call(",", *(each.args[1] for each in self._calls if applied(each).name not in BIG)),
            "in",
            "not in",
        )
        self.subsets = _plain_names(each.args[-1] for each in events if self.is_random(each.args[0]))
        self.subsets |= _plain_names(each.args[0] for each in calls(self._whole, "subset"))
        self.subsets |= {name for name in self._bound if name[0].isupper()}
        self.subsets -= self.random | self.definitions.keys()
        computed = {name for sub in self.indices if not isinstance(sub, Name) for name in names(sub)}
        self.parameters = (
            (lengths(self._whole) | computed) & COUNTERS & self.unbound
        )  # one integer throughout
        free = self.unbound - self.definitions.keys() - self.random
        self.length = next((name for name in "nNKmMT" if name in free), "")  # that a bare counter runs up to
        self.in_group = bool(self._of_kind("group", "homomorphism")) or "G" in domains
