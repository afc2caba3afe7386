"""What each letter of a step is, from its uses and from the field's habits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import (
    COUNTERS,
    MASS_LETTERS,
    SIZES,
    is_built_in,
    quantity,
    stem,
    variable_of,
)
from proofcheck.notes.formulas.shapes import (
    BIG,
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
from proofcheck.notes.readings.choices import Choices
from proofcheck.notes.readings.helped import Helped
from proofcheck.notes.readings.labels import selector
from proofcheck.notes.readings.sequences import lengths

EVENTS = ("=", "!=", "<=", ">=", "<", ">", "in", "not in", "and", "or", "not")
_SURELY_RANDOM = tuple("UVWXYZ")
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
_AVERAGES = ("E", "Var", "Cov")
_CONSTANTS = ("e", "pi", "infinity", "·", "complement", "c")


def is_variable(shape: Expr) -> bool:
    """Not so of `P` in "the distribution P, with mass function p"."""
    return bool(names(shape)) and stem(names(shape)[0]) not in MASS_LETTERS


def leaves(shape: Expr) -> Iterator[str]:
    """The letters whose values a shape uses, outside any average in it."""
    match shape:
        case Name(name) if name not in _CONSTANTS[:-1]:
            yield name
        case Call("_", (Name(name), sub)):
            yield name
            yield from (letter for letter in leaves(sub) if letter[0].isupper() and letter not in SIZES)
        case Call("^", (base, Name("c" | "complement"))):
            yield from leaves(base)
        case Call("each", (term, Name(counter), *_)):
            yield from (name for name in leaves(term) if name != counter)
        case Call("apply", (target, inside)):
            if quantity(shape) in _AVERAGES or applied(shape).name == "Pr":
                given = [each for part in parts(inside, "|")[1:] for each in parts(part, ",")]
                yield from (name for each in given if not is_call(each, *EVENTS) for name in leaves(each))
            elif quantity(shape) not in ("H", "I", "KL", "TV") and not _is_probability(shape):
                bound = counters(head(target).sub) if head(target).name in BIG else ()
                yield from (name for name in leaves(inside) if name not in bound)
        case Call("is" | "copy", (subject, _)):
            yield from leaves(subject)
        case Call(operator, args) if operator not in ("unread", "undefined", "table", "norm"):
            for arg in args:
                yield from leaves(arg)


def _is_probability(shape: Call) -> bool:
    first = parts(parts(shape.args[1], "|")[0], ",")[0]
    return stem(applied(shape).name) in MASS_LETTERS and is_call(first, *EVENTS)


def slots(inside: Expr) -> tuple[list[Expr], list[Expr]]:
    """What stands before the bar, and after it."""
    first, *rest = parts(inside, "|")

    def members(shape: Expr) -> list[Expr]:
        shape = bare(shape)
        is_list = is_call(shape, ",") or (
            is_call(shape, "*") and all(head(f).name for f in parts(shape, "*"))
        )
        return [each for part in parts(shape, ",", "*") for each in members(part)] if is_list else [shape]

    return members(first), [each for part in rest for each in members(part)]


class Letters:
    def __init__(
        self, step: list[Expr], facts: list[Expr], families: set[str], helped: Helped, choices: Choices
    ) -> None:
        self.families = families
        self.kinds: defaultdict[str, set[str]] = defaultdict(set)
        self.definitions: dict[str, Expr] = {}
        self.random: set[str] = set()
        self.events: set[str] = set()
        self.numbers: set[str] = set()  # used in arithmetic, outside any average
        self.distributions: set[str] = set()
        self.values: set[str] = set()  # of random variables
        self.law_of: dict[str, Expr] = {}
        self.laws: set[str] = {"Pr"}  # letters for the law of the variables, not for some other distribution
        self.structured: set[str] = set()  # letters with marginals and conditionals
        self._choices = choices
        every = [node for shape in (*step, *facts) for node in nodes(shape)]
        self._calls = [node for node in every if isinstance(node, Call) and node.operator == "apply"]
        self._bound = {name for node in every if head(node).name in BIG for name in counters(head(node).sub)}
        self._scripted = [head(node) for node in every if is_call(node, "_")]
        self.applied = {applied(each).name for each in self._calls}
        self.indices = {head(node).sub for node in every if head(node).name in families}
        self.unbound = free_names(call(",", *step))  # the letters that no sum of the step binds
        for name in helped.names:
            self.kinds[name].add(helped.kind(name))
            self.random |= {name} if helped.kind(name) == "random" else set()
        for fact in facts:
            self._learn(fact)
        self._find_numbers(step, facts)
        self._find_distributions(every)
        # With a second measure, as in `P(A) + Q(A^c)`, events are sets of outcomes.
        seconds = [
            each.args[1]
            for each in self._calls
            if applied(each).name in self.distributions - {"p", "P", "Pr"}
        ]
        self._bound |= {
            name for each in seconds if (name := head(each).name.removesuffix("bar")) in tuple("ABES")
        }
        self._find_random()
        self._find_laws(every, step)
        self._find_sets(every, step, facts)

    def _learn(self, fact: Expr) -> None:
        match fact:
            case Call("is", (subject, Name(kind))):
                for member in slots(subject)[0]:
                    kinds = self.kinds[names(member)[0] if names(member) else ""]
                    kinds -= _CURVATURES if kind in _CURVATURES else set()
                    kinds.add(kind)
                self.random |= set(leaves(subject)) if kind == "random" else set()
            case Call("defines", (Name(name), body)):
                self.definitions[name] = body
            case Call("law of", (law, variable)) | Call("~", (variable, law)) if is_variable(variable):
                self.random |= {name for name in leaves(variable) if name not in self._bound}
                letter = head(law).name or applied(law).name
                if letter and not is_built_in(letter) and not selector(head(parts(law, "apply")[0]).sub):
                    self.kinds[letter].add("distribution")
                    members = slots(variable)[0]
                    if not is_call(parts(law, "apply")[-1], ",", "|") and not is_call(variable, "()"):
                        self.law_of.setdefault(letter, Name(next(leaves(members[0]), "X")))
            case Call("maps", (function, Name("Omega"), _)):
                self.random |= set(leaves(function))
            case Call("=", (Call("apply", (total, term)), Number(1))) if head(total).name == "sum":
                if name := (head(term).name if head(term).sub else applied(term).name):
                    self.kinds[name].add("weights")
            case Call(operator, args) if operator in _OF_VARIABLES:
                self.random |= {name for arg in args for name in leaves(arg) if not self._is_fixed(name)}

    def _is_fixed(self, name: str) -> bool:
        fixed = self.kinds[name] & {"real", "integer", "distribution", "function", "set"}
        return bool(fixed) and "random" not in self.kinds[name]

    def _find_numbers(self, step: list[Expr], facts: list[Expr]) -> None:
        relations = [fact for fact in facts if is_call(fact, "<=", "<", "in", "=", "defines")]
        for shape in (*step, *relations):
            indexed = {head(node).name for node in nodes(shape) if head(node).sub}
            self.numbers |= (
                set(leaves(shape))
                - indexed
                - (set() if shape in step or is_call(shape, "<=", "<", "in") else MASS_LETTERS)
            )
        for node in (node for shape in step for node in nodes(shape)):
            if isinstance(node, Call) and node.operator == "+" and isinstance(node.args[0], Number):
                self.numbers |= {
                    each.name for arg in node.args for each in parts(arg, "neg") if isinstance(each, Name)
                }
        self.numbers |= {
            name for name, kinds in self.kinds.items() if "real" in kinds and name not in self.families
        }
        for each in self._calls:
            self.numbers |= set(leaves(each.args[1])) if applied(each).name == "bernoulli" else set()

    def _find_distributions(self, every: list[Expr]) -> None:
        self.distributions = {
            name for name, kinds in self.kinds.items() if kinds & {"distribution", "weights"}
        }
        for each in self._calls:
            name = applied(each).name
            is_function = self.kinds[name] & _CURVATURES or (
                name in self.definitions and not applied(each).sub
            )
            if (stem(name) in MASS_LETTERS and not is_function) or (
                name in ("f", "W") and (selector(applied(each).sub) or is_call(each.args[1], "|"))
            ):
                self.distributions.add(name)
            elif quantity(each) == "H" and not is_call(each.args[1], "|"):
                whole = [node.name for node in nodes(each.args[1]) if isinstance(node, Name)]
                indexed = {head(node).name for node in nodes(each.args[1]) if head(node).sub}
                self.distributions |= {n for n in whole if n.islower() and n in self.families - indexed}
            elif quantity(each) in ("KL", "TV"):
                for side in parts(parts(each.args[1], "|")[0], "||", ",", ";"):
                    letter = head(side).name or applied(side).name
                    if (
                        letter
                        and letter not in self.numbers | self.definitions.keys()
                        and not is_built_in(letter)
                    ):
                        (self.random if letter[0] in "XYZ" else self.distributions).add(letter)
        for node in every:
            name, sub, _ = head(node)
            if is_call(node, "_") and quantity(node) == "TV":
                self.distributions |= {
                    name for name in names(parts(node, "_")[0]) if name not in self.definitions
                }
            elif stem(name) in MASS_LETTERS and (selector(sub) or name not in self.numbers):
                is_plain = self.kinds[name] & {"real", "function", "random"} or name in self.random
                self.distributions |= set() if is_plain or name in self.definitions else {name}
            elif is_call(sub, "~") and sub:
                self.distributions |= {
                    letter for letter in names(parts(sub, "~")[1])[:1] if not is_built_in(letter)
                }

    def _find_random(self) -> None:
        averaged: list[Expr] = []
        for each in self._calls:
            kind, inside = quantity(each), each.args[1]
            if kind in ("H", "I"):
                self._in_entropy(inside)
            elif kind in _AVERAGES:
                averaged += parts(inside, "|", ",")
                self._in_entropy(call("|", Number(0), *parts(inside, "|")[1:]))
            elif applied(each).name in self.distributions or applied(each).name == "Pr":
                averaged += self._in_mass(inside)
            elif kind == "ind":
                averaged += self._in_mass(inside)
            elif not is_built_in(applied(each).name) and not kind:
                self.random |= {
                    name for name in leaves(inside) if name[0] in "AUVWXYZ" and name not in self._bound
                }
        for name, sub, _ in self._scripted:
            if sub and name in self.families and not (name in self.distributions and selector(sub)):
                self.random |= {
                    each for each in names(sub)[:1] if each[0] in "AIJUVWXYZ" and each not in self._bound
                }
        averaged += [
            e for name, sub, _ in self._scripted if name == "ind" and sub for e in self._in_mass(sub)
        ]
        for inside in sorted(averaged, key=lambda shape: len(set(leaves(shape)))):
            self._in_average(inside)
        self.events |= {name for name, kinds in self.kinds.items() if "event" in kinds} - self._bound
        for _ in self.definitions:
            for name, body in self.definitions.items():
                if name in self.random and name not in self.events:
                    self._in_average(body)
                self.random |= {name} if self.is_random(body) else set()
        self.random |= self.events
        self.random -= self.distributions

    def _is_event(self, name: str, slot: Expr) -> bool:
        is_set = is_call(slot, "cup", "cap", "minus", "not", "^") or applied(slot).name in (
            "union",
            "intersection",
        )
        is_usual = name.removeprefix("cal")[0] in "ABCDEFGH" and (
            bool(head(slot).name) or is_call(slot, "each")
        )
        has_relation = any(is_call(node, *EVENTS[:8]) for node in nodes(parts(slot, "apply")[-1]))
        return (
            name[0].isupper() | name.startswith("cal")
            and not has_relation
            and (is_set or is_usual)
            and name not in SIZES
            and "random" not in self.kinds[name]
        )

    def _in_entropy(self, inside: Expr) -> None:
        first, *given = parts(inside, "|")
        bodies = [self.definitions.get(name, first) for name in names(first)]
        if any(
            self.distributions.intersection(names(body)) and (body is first or not calls(body, "apply"))
            for body in bodies
        ):
            return
        for member in [first, *(each for part in given for each in parts(part, ","))]:
            left, *right = parts(member, "=")
            found = [name for name in leaves(left) if not self._is_fixed(name) and name not in self._bound]
            capitals = [name for name in found if name[0].isupper() or name.startswith("cal")]
            small = [name for name in found if name not in self.numbers]
            is_value = (
                member is not first and not right and bool(self.random) and head(member).name[:1].islower()
            )
            if is_value and head(member).name not in self.random:
                self._in_mass(member)
            elif not any(name in self.numbers and stem(name) in MASS_LETTERS for name in found):
                self.random |= set(capitals or small)
            self._note_values(right)

    def _note_values(self, shapes: Iterable[Expr]) -> None:
        plain = [each.name for shape in shapes for each in parts(bare(shape), ",") if isinstance(each, Name)]
        self.values |= {name for name in plain if name[0].islower() and not self._is_fixed(name)} - SIZES

    def _in_mass(self, inside: Expr) -> list[Expr]:
        """Returns the events, in which more letters may be random."""
        events = []
        for slot in (each for side in slots(inside) for each in side):
            if any(is_call(node, *EVENTS[:8]) for node in nodes(parts(slot, "apply")[-1])):
                events.append(slot)
                self._note_values(parts(node, "=")[1] for node in nodes(slot) if is_call(node, "="))
                continue
            for name in leaves(slot):
                if name.removesuffix("bar") in self._bound and name[0].isupper():  # a subset
                    continue
                if self._is_event(name, slot):
                    self.events.add(name)
                elif name[0].isupper() and name not in SIZES:
                    self.random.add(name)
                elif name not in self.random:
                    self._note_values([slot])
        return events

    def _in_average(self, inside: Expr) -> None:
        found = [name for name in dict.fromkeys(leaves(inside)) if name not in self._bound]
        found = [name for name in found if not self._is_fixed(name) and name not in self.distributions]
        found = [
            name
            for name in found
            if name not in self.definitions or self.is_random(self.definitions[name]) or len(found) == 1
        ]
        self.random |= {name for name in found if name.startswith(_SURELY_RANDOM)}
        inner = [name for name in found if name not in self.numbers and name not in self.random | self.values]
        capitals = [name for name in inner if name[0].isupper() and not name.startswith("cal")]
        if not self.random.intersection(found):
            self.random |= set(capitals or [name for name in inner if name not in SIZES | COUNTERS][:1])
        elif capitals and not self._choices.rather("capital letters other than U to Z are constants"):
            self.random |= set(capitals) - SIZES

    def _find_laws(self, every: list[Expr], step: list[Expr]) -> None:
        alphabets: defaultdict[str, set[str]] = defaultdict(set)
        for node in every:
            name, sub, _ = head(node)
            if name in self.distributions and selector(sub) and sub:
                self.structured.add(name)
                chosen = [parts(each, "=")[0] for side in slots(sub) for each in side]
                self.random |= {
                    n for each in chosen for n in leaves(each) if n[0].isupper() and n not in self.events
                }
        for each in self._calls:
            if (name := applied(each).name) in self.distributions:
                first, given = slots(each.args[1])
                plain = len(first) == 1 and not given and not is_call(first[0], "each", *EVENTS)
                self.structured |= (
                    set() if plain and not self.events.intersection(leaves(first[0])) else {name}
                )
                alphabets[name] |= {variable_of(letter) for letter in names(first[0])[:1]}
        used = {name for shape in step for name in names(shape)}
        self.main = sorted(name for name in used & self.random if name not in self.events)
        has_variables = bool(used & self.random) or bool(self.definitions.keys() & used and self.random)
        taken = {variable for letter, variable in self.law_of.items()}
        conditional = {applied(each).name for each in self._calls if is_call(each.args[1], "|")}
        conditional |= {head(node).name for node in every if is_call(head(node).sub, "|")}
        for name in sorted(self.distributions):
            is_usual = name in ("p", "P") and (name in self.structured or (has_variables and not taken))
            is_channel = name in conditional and name not in ("p", "P") and not conditional & {"p", "P"}
            is_density = name == "f" or (
                is_channel
                and self._choices.rather(f"{name} is the channel", narrower=name != "W") != (name == "W")
            )
            is_stated = name in self.law_of and (has_variables or name in self.structured)
            if is_usual or is_density or is_stated:
                self.laws.add(name)
            elif name in ("p", "P") and len(alphabets[name]) > 1:
                self.laws |= {name} if self._choices.rather("p(x) and p(y) are two distributions") else set()

    def _find_sets(self, every: list[Expr], step: list[Expr], facts: list[Expr]) -> None:
        calls = [node for node in every if isinstance(node, Call)]
        domains = {
            node.args[1].name
            for node in calls
            if node.operator in ("in", "subset") and isinstance(node.args[-1], Name) and node.args[1:]
        }
        domains |= {
            arg.name
            for node in calls
            if node.operator == "maps"
            for arg in node.args[1:]
            if isinstance(arg, Name)
        }
        self.sets = domains - self.random
        in_events = [
            node
            for each in self._calls
            if applied(each).name not in BIG
            for node in nodes(each.args[1])
            if is_call(node, "in", "not in")
        ]
        self.subsets = {
            name
            for node in in_events
            if self.is_random(parts(node, "in", "not in")[0])
            for name in names(node)[-1:]
            if Name(name) == parts(node, "in", "not in")[1]
        }
        self.subsets |= {
            node.args[0].name
            for node in calls
            if node.operator == "subset" and isinstance(node.args[0], Name)
        }
        self.subsets |= {name for name in self._bound if name[0].isupper()}
        self.subsets -= self.random | self.definitions.keys()
        in_logs = [
            node
            for each in self._calls
            if applied(each).name in ("log", "ln", "lg")
            for node in nodes(each.args[1])
        ]
        self.counted = {
            name for node in in_logs if is_call(node, "abs") for name in names(node)
        } & self.numbers
        self.sets |= {
            name for node in in_logs if is_call(node, "abs") for name in names(node) if name[0].isupper()
        } - self.random
        ends = {name for shape in (*step, *facts) for name in lengths(shape)}
        scripts = {name for sub in self.indices if sub and not isinstance(sub, Name) for name in names(sub)}
        self.parameters = (ends | scripts) & COUNTERS & self.unbound
        self.length = next(
            (
                name
                for name in ("n", "N", "K", "m", "M", "T")
                if name in self.unbound and name not in self.definitions and name not in self.random
            ),
            "",
        )
        self.in_group = (
            any("group" in kinds or "homomorphism" in kinds for kinds in self.kinds.values())
            or "G" in domains
        )

    def is_random(self, shape: Expr) -> bool:
        return not self.random.isdisjoint(leaves(shape))
