"""What each letter of a step is, from the facts, from its uses and from the field's habits."""

from collections import defaultdict
from collections.abc import Iterable

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import (
    COUNTERS,
    MASS_LETTERS,
    VARIABLE_LETTERS,
    is_built_in,
    quantity,
    stem,
    surely_varying,
    variable_of,
)
from proofcheck.notes.formulas.shapes import (
    BIG,
    EVENTS,
    SIZES,
    applied,
    argument,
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
from proofcheck.notes.rewriting.sequences import OF_VARIABLES, lengths
from proofcheck.notes.translation.annotated import Annotated
from proofcheck.notes.translation.uses import AVERAGES, compares, is_variable, leaves, slots

_CURVATURES = {"convex", "concave"}
_NOT_RANDOM = {"real", "integer", "distribution", "function", "set"}
_OWN_LAW = {"p", "P"}
_ACTIONS, _EVENTS = tuple("AIJ"), tuple("ABCDEFGH")  # as first letters


def _plain_names(shapes: Iterable[Expr]) -> set[str]:
    return {shape.name for shape in shapes if isinstance(shape, Name)}


def _unindexed(shape: Expr) -> set[str]:
    return set(leaves(shape)) - {head(node).name for node in calls(shape, "_")}


class Letters:
    """Each finding rests on those before it: numbers, distributions, variables, laws, and then sets."""

    def __init__(
        self, step: list[Expr], facts: list[Expr], families: set[str], annotated: Annotated, choices: Choices
    ) -> None:
        self._choices, self._step, self._whole = choices, call(",", *step), call(",", *step, *facts)
        self._calls = calls(self._whole, "apply")
        self._scripted = [head(node) for node in calls(self._whole, "_")]
        self._bound = {name for each in self._scripted if each.name in BIG for name in counters(each.sub)}
        self.families = families
        self.applied = {applied(each).name for each in self._calls}
        self.indices = {each.sub for each in self._scripted if each.sub and each.name in families}
        self.unbound = free_names(self._step)  # the letters that no sum of the step binds
        self.kinds = defaultdict[str, set[str]](
            set, {name: {annotated.kind(name)} for name in annotated.names}
        )
        self.definitions: dict[str, Expr] = {}
        self.law_of: dict[str, Expr] = {}
        self.random = self._of_kind("random")
        self.events: set[str] = set()
        self.values: set[str] = set()  # of random variables
        for fact in (*facts, *step):
            self._learn(fact)
        self.numbers = self._numbers(step, facts)  # used in arithmetic, outside any average
        self.distributions = self._distributions()
        self._find_random()
        self.structured = self._structured()  # distributions with marginals and conditionals
        self.main = sorted(self.random.intersection(names(self._step)) - self.events)  # the step's variables
        # The letters for the law of the variables, not for some other distribution.
        self.laws = {"Pr", *filter(self._is_law, sorted(self.distributions))}
        self._find_sets()
        computed = {name for sub in self.indices if not isinstance(sub, Name) for name in names(sub)}
        self.parameters = (lengths(self._whole) | computed) & COUNTERS & self.unbound  # one integer each
        free = self.unbound - self.definitions.keys() - self.random
        self.length = next((name for name in "nNKmMT" if name in free), "")  # that a bare counter runs up to

    def is_random(self, shape: Expr) -> bool:
        return not self.random.isdisjoint(leaves(shape))

    def is_told(self, name: str) -> bool:
        return bool(self.kinds[name]) or name in self.definitions or name in self.random

    def _of_kind(self, *wanted: str) -> set[str]:
        return {name for name, kinds in self.kinds.items() if kinds.intersection(wanted)}

    def _may_vary(self, shape: Expr) -> list[str]:
        """The letters of a shape that nothing says are not random."""
        fixed = (self._of_kind(*_NOT_RANDOM) - self._of_kind("random")) | self._bound
        return [name for name in dict.fromkeys(leaves(shape)) if name not in fixed]

    def _arguments(self, *operators: str) -> list[Expr]:
        return [each.args[1] for each in self._calls if applied(each).name in operators]

    def _learn(self, fact: Expr) -> None:
        match fact:
            case Call("is", (subject, Name(kind))):
                for name in (name for member in slots(subject)[0] for name in names(member)[:1]):
                    if kind in _CURVATURES:
                        self.kinds[name] -= _CURVATURES
                    self.kinds[name].add(kind)
                if kind == "random" or (kind == "uniform" and head(subject).name in ("X", "Y", "Z")):
                    self.random.update(leaves(subject))
            case Call("defines", (Name(name), body)):
                self.definitions[name] = body
            case Call("law of", (law, variable)) | Call("~", (variable, law)) if is_variable(variable):
                self.random |= set(leaves(variable)) - self._bound
                letter, sub, _ = head(parts(law, "apply")[0])
                if letter and not is_built_in(letter) and not selector(sub):
                    self.kinds[letter].add("distribution")
                    if not is_call(argument(law), ",", "|") and not is_call(variable, "()"):
                        self.law_of.setdefault(letter, Name(next(leaves(variable), "X")))
            case Call("maps", (function, Name("Omega"), _)):
                self.random.update(leaves(function))
            case Call("=", (Call("apply", (total, term)), Number(1))) if head(total).name == "sum":
                self.kinds[head(term).name if head(term).sub else applied(term).name].add("weights")
            case Call(operator) if operator in OF_VARIABLES or operator == "copy of":
                self.random.update(self._may_vary(fact))

    def _numbers(self, step: list[Expr], facts: list[Expr]) -> set[str]:
        found = (self._of_kind("real") - self.families).union(*map(_unindexed, step))
        for fact in facts:
            if is_call(fact, "<=", "<", "in"):
                found |= _unindexed(fact)
            elif is_call(fact, "=", "defines"):
                found |= {name for name in _unindexed(fact) if stem(name) not in MASS_LETTERS}
        for total in calls(self._step, "+"):  # as in `1 - p`
            if isinstance(total.args[0], Number):
                found |= _plain_names(parts(term, "neg")[0] for term in total.args)
        return found.union(*map(leaves, self._arguments("bernoulli")))

    def _distributions(self) -> set[str]:
        found = self._of_kind("distribution", "weights") - self._of_kind("random") - {""}
        found.update(*map(self._distributions_in, self._calls))
        others = self._of_kind("real", "function", "random").union(
            self.random, self.definitions, self.numbers
        )
        for node in nodes(self._whole):
            name, sub, _ = head(node)
            if is_call(node, "_") and quantity(node) == "TV":
                found |= set(names(node.args[0])) - self.definitions.keys()
            elif stem(name) in MASS_LETTERS and (selector(sub) or name not in others):
                found.add(name)
            elif is_call(sub, "~"):
                found |= {letter for letter in names(sub.args[-1])[:1] if not is_built_in(letter)}
        return found

    def _distributions_in(self, application: Call) -> set[str]:
        (name, sub, _), inside = applied(application), application.args[1]
        is_function = self.kinds[name] & _CURVATURES or (name in self.definitions and not sub)
        is_of_variables = selector(sub) or is_call(inside, "|")
        if (stem(name) in MASS_LETTERS and not is_function) or (name in ("f", "W") and is_of_variables):
            return {name}
        if quantity(application) == "H" and not is_call(inside, "|"):
            whole = set(names(inside)) - {head(node.args[0]).name for node in calls(inside, "_", "apply")}
            return {letter for letter in whole & self.families if letter.islower()}
        if quantity(application) not in ("KL", "TV"):
            return set()
        sides = {head(parts(side, "apply")[0]).name for side in parts(parts(inside, "|")[0], "||", ",", ";")}
        sides = {
            each
            for each in sides.difference(self.numbers, self.definitions)
            if each and not is_built_in(each)
        }
        variables = {each for each in sides if each[0] in "XYZ"}  # which stand for their laws
        self.random |= variables
        return sides - variables

    def _find_random(self) -> None:
        # With a second measure, as in `P(A) + Q(A^c)`, events are sets of outcomes.
        measured = self._arguments(*(self.distributions - _OWN_LAW - {"Pr"}))
        self._bound |= {head(each).name.removesuffix("bar") for each in measured} & set("ABES")
        averaged = [inside for each in self._calls for inside in self._in_application(each)]
        for name, sub, _ in self._scripted:
            if sub and name == "ind":
                averaged += self._in_mass(sub)
            elif sub and name in self.families and not (name in self.distributions and selector(sub)):
                self._note_variables(self._may_vary(sub)[:1], *_ACTIONS)
        for inside in sorted(averaged, key=lambda shape: len(set(leaves(shape)))):
            self._in_average(inside)
        if not self.random:
            means = {each for each in calls(self._step, "apply") if quantity(each) in AVERAGES}
            self.random = surely_varying(self._may_vary(each.args[1]) for each in means)
        self.events |= self._of_kind("event") - self._bound
        for name, body in [*self.definitions.items()] * len(self.definitions):  # each may use a later one
            if name in self.random - self.events:
                self._in_average(body)
            if self.is_random(body):  # the N of `X + N` is noise, and no size
                terms = _plain_names(parts(each, "neg")[0] for each in parts(body, "+"))
                self.random |= {
                    name,
                    *(each for each in terms if each[0].isupper() and not self.is_told(each)),
                }
        self.random = (self.random | self.events) - self.distributions

    def _note_variables(self, letters: Iterable[str], *other_initials: str) -> None:
        self.random.update(name for name in letters if name.startswith(VARIABLE_LETTERS + other_initials))

    def _in_application(self, application: Call) -> Iterable[Expr]:
        """Returns what is averaged in it, where it is not yet clear which letters are random."""
        name, kind, inside = applied(application).name, quantity(application), application.args[1]
        if kind in ("H", "I"):
            self._in_entropy(inside)
        elif kind in AVERAGES:
            self._in_conditions(inside)
            return parts(inside, "|", ",")
        elif name in self.distributions or kind == "ind":
            return self._in_mass(inside)
        elif not is_built_in(name) and not kind:
            self._note_variables(self._may_vary(inside), "A")
        return ()

    def _in_entropy(self, inside: Expr) -> None:
        first = parts(inside, "|")[0]
        bodies = [self.definitions[name] for name in names(first) if name in self.definitions]
        mixtures = [body for body in bodies if not calls(body, "apply")]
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
            name = head(member).name
            if name[:1].islower() and name not in self.random and any(map(str.isupper, self.random)):
                self._in_mass(member)  # a value alone, as in `H(X | y)`
            else:
                left, *right = parts(member, "=")
                self._in_list(left)
                self._note_values(right)

    def _note_values(self, shapes: Iterable[Expr]) -> None:
        found = _plain_names(each for shape in shapes for each in parts(bare(shape), ","))
        found = found.difference(SIZES, ["infinity"], self._of_kind(*_NOT_RANDOM))
        self.values |= {name for name in found if name[0].islower()}

    def _in_mass(self, inside: Expr) -> list[Expr]:
        """Returns the events, in which more letters may be random."""
        members = [each for side in slots(inside) for each in side]
        for slot in members:
            if compares(slot):
                self._note_values(each.args[-1] for each in calls(slot, "="))
                continue
            for name in leaves(slot):
                is_capital = name.removeprefix("cal")[:1].isupper() and name not in SIZES
                is_set = name.removesuffix("bar") in self._bound or "set" in self.kinds[name]
                if is_capital and not is_set:
                    (self.events if self._is_event(name, slot) else self.random).add(name)
                elif name not in self.random:
                    self._note_values([slot])
        return list(filter(compares, members))

    def _is_event(self, name: str, slot: Expr) -> bool:
        is_built = is_call(slot, "cup", "cap", "minus", "not", "^") or applied(slot).name in BIG
        is_usual = name.removeprefix("cal").startswith(_EVENTS) and (head(slot).name or is_call(slot, "each"))
        return bool(is_built or is_usual) and "random" not in self.kinds[name]

    def _in_average(self, inside: Expr) -> None:
        """Something in it is random: U to Z, or else its other capitals, or else its first free letter."""
        found = [name for name in self._may_vary(inside) if name not in self.distributions]
        if len(found) > 1:
            constants = {name for name, body in self.definitions.items() if not self.is_random(body)}
            found = [name for name in found if name not in constants]
        self._note_variables(found)
        inner = [name for name in found if name not in self.numbers | self.random | self.values]
        capitals = {name for name in inner if name[0].isupper()}
        if self.random.isdisjoint(found):
            self.random.update(capitals or [name for name in inner if name not in SIZES | COUNTERS][:1])
        elif capitals and not self._choices.rather("capital letters other than U to Z are constants"):
            self.random |= capitals - SIZES

    def _structured(self) -> set[str]:
        found = set()
        for name, sub, _ in self._scripted:
            if sub and name in self.distributions and selector(sub):
                found.add(name)
                chosen = call(",", *(parts(each, "=")[0] for side in slots(sub) for each in side))
                self.random |= {each for each in self._may_vary(chosen) if each[0].isupper()}
        return found | {
            name for name in self.distributions if any(map(self._is_joint, self._arguments(name)))
        }

    def _is_joint(self, inside: Expr) -> bool:
        (first, *more), given = slots(inside)
        return bool(
            more or given or is_call(first, "each", *EVENTS) or self.events.intersection(leaves(first))
        )

    def _is_conditional(self, name: str) -> bool:
        subscripts = [each.sub for each in self._scripted if each.name == name and selector(each.sub)]
        uses = [*subscripts, *self._arguments(name)] if name in self.distributions else []
        return any(is_call(each, "|") for each in uses)

    def _is_law(self, name: str) -> bool:
        used = set(names(self._step))
        has_variables = bool(used & self.random or (used & self.definitions.keys() and self.random))
        if name == "f" or (name in self.law_of and (has_variables or name in self.structured)):
            return True
        if name in _OWN_LAW:
            if name in self.structured or (has_variables and not self.law_of):
                return True
            points = {
                variable_of(each)
                for inside in self._arguments(name)
                for each in names(slots(inside)[0][0])[:1]
            }
            return len(points) > 1 and self._choices.rather("p(x) and p(y) are two laws")
        if not self._is_conditional(name) or any(map(self._is_conditional, _OWN_LAW)):
            return False
        if name == "W":
            return not self._choices.rather("W is not the channel")
        return self._choices.rather(f"{name} is the channel", narrower=True)

    def _find_sets(self) -> None:
        domains = _plain_names(
            arg for each in calls(self._whole, "in", "subset", "maps") for arg in each.args[1:]
        )
        logged = call(",", *self._arguments("log", "ln", "lg"))
        counted = {name for each in calls(logged, "abs") for name in names(each)}
        self.sets = (domains | {name for name in counted if name[0].isupper()}) - self.random
        self.counted = counted & self.numbers & self.random  # the X of `log |X|` stands for its alphabet
        self.in_group = bool(self._of_kind("group", "homomorphism")) or "G" in domains
        memberships = calls(call(",", *self._arguments(*(self.applied - BIG))), "in", "not in")
        self.subsets = _plain_names(each.args[-1] for each in memberships if self.is_random(each.args[0]))
        self.subsets |= _plain_names(each.args[0] for each in calls(self._whole, "subset"))
        self.subsets |= {name for name in self._bound if name[0].isupper()}
        self.subsets -= self.random | self.definitions.keys()
