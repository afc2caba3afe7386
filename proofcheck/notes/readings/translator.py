"""Shapes to the notation's trees. Each method reads a shape as one kind of thing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Number
from proofcheck.notes.formulas.linear import Linear, combined, linear
from proofcheck.notes.formulas.operators import COUNTERS, SIZES, quantity, stem, variable_of
from proofcheck.notes.formulas.shapes import (
    BIG,
    ONE,
    ORDERS,
    TWO,
    Unreadable,
    applied,
    bare,
    call,
    head,
    is_call,
    joined,
    names,
    parts,
)
from proofcheck.notes.readings import binders, masses, quantities, sets
from proofcheck.notes.readings.choices import Choices
from proofcheck.notes.readings.helped import Helped
from proofcheck.notes.readings.ledger import BIT, Ledger, Symbol
from proofcheck.notes.readings.letters import EVENTS, Letters, slots

_ARITHMETIC = ("+", "neg", "/", "sqrt", "floor", "ceil", "factorial", "binomial")
_FUNCTIONS = ("ln", "exp", "log", "lg")
_ASYMPTOTIC = ("O", "o", "calO", "Theta", "Omega", "Otilde")


class Binding(NamedTuple):
    """A variable that ranges over the set `key`, or between two `ends`."""

    key: str
    ends: tuple[Linear, Linear] | None = None


class Translator:
    def __init__(self, letters: Letters, helped: Helped, choices: Choices, ledger: Ledger) -> None:
        self.letters, self.helped, self.choices = letters, helped, choices
        self.ledger = ledger
        self.bound: dict[str, Binding] = {}
        self.free: dict[str, Binding] = {}  # what the statement being read is "for all" of
        self.parameters, self.subsets = letters.parameters, letters.subsets
        self.restrictions: list[Expr] = []  # on the step's free variables
        self.copies: dict[str, str] = {}  # the variables made for a second joint distribution, and its letter
        self.loose: set[str] = set()  # sets that are taken for whole alphabets, on no authority
        self._defining: list[str] = []

    @contextmanager
    def binding(self, variables: Mapping[str, Binding]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **variables}
        try:
            yield
        finally:
            self.bound = outer

    @staticmethod
    def new_binding(key: str, ends: tuple[Linear, Linear] | None = None) -> Binding:
        return Binding(key, ends)

    def restricted(self, over: tuple[Generator, ...]) -> tuple[Generator, ...]:
        """The step's free variables, with the conditions that the text puts on them."""
        own = {each.name: Binding(names(each.domain)[0][1:]) for each in over}
        kept = [
            each for each in self.restrictions if set(names(each)) <= own.keys() | self.ledger.symbols.keys()
        ]
        if not (kept and over):
            return over
        with self.binding(own):
            return (*over[:-1], replace(over[-1], condition=self.event(joined("and", kept))))

    def given(self, inside: Expr) -> list[Expr]:
        """The variables and the events after a bar. A value alone is the event that it is taken."""
        found: list[Expr] = []
        for member in slots(inside)[1]:
            if masses.is_event(self, member):
                found += parts(self.event(call("and", member)), "and")
            elif isinstance(member, Name) and self.ranging(member):
                self.letters.random.add(variable := self.variable_of(member.name))
                found.append(self.event(call("=", Name(variable), member)))
            else:
                found += self.variables(member)
        return found

    def law(self, shape: Expr) -> Expr:
        if not (tree := masses.law(self, shape)):
            raise Unreadable(f"`{shape.span.text[:40]}` is not read as a distribution")
        return tree

    def quantified(self) -> tuple[Generator, ...]:
        """The free variables met since the last call."""
        free, self.free = self.free, {}
        return tuple(Generator(name, self.ledger.domain(binding.key)) for name, binding in free.items())

    def ranging(self, shape: Expr, as_index: bool = False) -> Binding | None:
        """The variable that a shape is, if it ranges over a set. A free one is quantified from now on."""
        if not isinstance(shape, Name):
            return None
        name = shape.name
        if name in self.bound or name in self.free:
            return self.bound.get(name) or self.free[name]
        fixed = name in self.letters.definitions or name in self.parameters or self.helped.declares(name)
        is_index = as_index and name not in SIZES and name not in self.letters.random
        if fixed or not (name in self.letters.values or is_index):
            return None
        self.free[name] = Binding(f"free {name}#" if name in COUNTERS else self.alphabet_of_value(name))
        return self.free[name]

    def alphabet_of_value(self, value: str) -> str:
        return f"cal{self.variable_of(value)}"

    def variable_of(self, value: str) -> str:
        """The random variable of which this is a value: `X_1` for `x_1` if there is one, else `X`."""
        own, plain = variable_of(value), variable_of(value.partition("_")[0])
        is_numbered = own.rpartition("_")[2].isdigit() and plain not in self.letters.random
        if (primed := value[0].upper() + value[1:]) in self.letters.random:
            return primed
        return own if own in self.letters.random or is_numbered else plain

    def side(self, shape: Expr) -> Expr:
        """One side of a step: a number, or a distribution that a comment has named."""
        return (
            self.value(shape)
            if isinstance(shape, Name) and self.helped.declares(shape.name)
            else self.number(shape)
        )

    def number(self, shape: Expr) -> Expr:
        tree = self._number(shape)
        return tree if tree.span is shape.span or not shape.span.end else replace(tree, span=shape.span)

    def _number(self, shape: Expr) -> Expr:
        if isinstance(shape, Number):
            return shape
        if not isinstance(shape, Call) or shape.operator == "_":
            return self._atom(shape, numeric=True)
        operator, args = shape.operator, shape.args
        match operator, args:
            case "()" | "[]" | "{}", (inside,) if not is_call(inside, ",", *EVENTS):
                return self.number(inside)
            case "[]", (inside,) if is_call(inside, *EVENTS):
                return call("ind", self.event(inside))
            case "+" | "*", _:
                return joined(operator, [self._operand(arg, operator) for arg in args])
            case "^", (base, power):
                return self._power(base, power)
            case "abs", (inside,):
                return sets.size(self, inside) or call("abs", self.number(inside))
            case "apply", (target, inside):
                return self._application(shape, target, inside)
            case "xor", (left, right):
                return call("abs", call("+", self._bit(left), call("neg", self._bit(right))))
            case "copy", (original, letter):
                return self._copy(original, letter)
            case "meant", _:
                return self.helped.meant(self, shape)
            case "undefined", (Name(name), _):
                raise Unreadable(f"the definition of {name} is not read")
            case "unread", (Name(why), *_):
                raise Unreadable(why)
        if operator not in _ARITHMETIC:
            raise Unreadable(f"`{' '.join(shape.span.text.split())[:40]}` is not read as a number")
        return Call(operator, tuple(map(self.number, args)))

    def _operand(self, shape: Expr, operator: str) -> Expr:
        if isinstance(shape, Call) and shape.operator == "each":
            return call("sum" if operator == "+" else "prod", binders.each(self, shape, self.number))
        return self.number(shape)

    def _bit(self, shape: Expr) -> Expr:
        tree = self.number(shape)
        if not self.letters.is_random(shape):
            raise Unreadable("it adds strings of bits")
        if head(shape).name in self.letters.random:
            self.ledger.set(self.set_of(tree) or "").fixed = BIT
        return tree

    def _power(self, base: Expr, power: Expr) -> Expr:
        if power in (Name("+"), Name("-")):
            inner = self.number(base)
            return call("max", inner if power == Name("+") else call("neg", inner), Number(ONE.value - 1))
        if power in (Name("T"), Name("complement")) and head(base).name[:1].isupper():
            raise Unreadable("it has vectors or matrices")
        if base == Name("e") and "e" not in self.bound:
            return call("exp", self.number(power))
        return call("^", self.number(base), self.number(power))

    def _application(self, shape: Call, target: Expr, inside: Expr) -> Expr:
        name, sub, sup = head(target)
        if name in BIG:
            return binders.translated(self, shape)
        if sup and isinstance(target, Call):
            if not isinstance(sup, Number) and not (
                name in self.letters.distributions and isinstance(sup, Name)
            ):
                raise Unreadable(f"the superscript of {name} is not understood")
            return call("^", self.number(replace(shape, args=(target.args[0], inside))), self.number(sup))
        if name in _FUNCTIONS:
            return self._logarithm(name, sub, self.number(inside))
        if name in ("trace", "rank"):
            return call(name, self.helped.matrix(self, inside))
        if quantity(shape) == "ind":
            return call("ind", self.event(call("in", inside, sub) if sub else inside))
        if quantity(shape) and not self.helped.declares(name):
            return quantities.translated(self, shape)
        if name in self.letters.distributions or name == "Pr":
            return masses.mass(self, target, inside)
        if name in self.letters.definitions and not sub:
            return self.number(masses.pointwise(self, target, parts(inside, ","))[0])
        if (
            name == "h"
            and not self.letters.kinds[name]
            and self.letters.numbers & set(names(inside)) & set("XYZ")
        ):
            raise Unreadable("it has a differential entropy")
        if name == "h" and not self.letters.kinds[name] and not self.letters.is_random(inside):
            if not (isinstance(inside, Name) and inside.name in self.letters.values | self.bound.keys()):
                return call("hb", self.number(inside))
        return self._atom(shape, numeric=True)

    def _logarithm(self, name: str, base: Expr | None, argument: Expr) -> Expr:
        if name == "lg" or base == TWO:
            return call("log2", argument)
        if base is None or base == Name("e"):
            return call("ln" if base else name, argument)
        if base == Number(ONE.value * 10):
            return call("log10", argument)
        radix = self.number(base)
        if isinstance(radix, Name) and radix.name in self.ledger.symbols:
            symbol = self.ledger.symbols[radix.name]
            symbol.low = symbol.low or (ONE, True)
        return call("/", call("ln", argument), call("ln", radix))

    def _atom(self, shape: Expr, numeric: bool) -> Expr:
        """A letter, a member of a family or a function's value."""
        if binding := self.ranging(shape):
            return self.ledger.number(shape, binding.key) if numeric else shape
        if isinstance(shape, Call) and (norm := quantities.norm(self, shape)):
            return norm
        target, *inside = parts(shape, "apply")
        name, sub, sup = head(target)
        if not name or sup or name in ("...", "·"):
            raise Unreadable(f"`{' '.join(shape.span.text.split())[:40]}` is not understood")
        if name == "ind" and sub:
            return call("ind", self.event(sub))
        if name in self.letters.distributions and not self.helped.declares(name):
            return masses.mass(self, target, None)
        indices = [*(self._subscripts(sub) if sub else ()), *(i for each in inside for i in parts(each, ","))]
        if name in self.bound and indices:  # a function that a sup ranges over
            return Index(
                Name(name), tuple(self.element(each, f"{name}#{k}") for k, each in enumerate(indices))
            )
        if self.helped.declares(name):
            return self.helped.member(self, name, indices)
        if not indices and (constant := self._constant(name)):
            return constant
        symbol = self._symbol(name, len(indices), is_applied=bool(inside))
        if symbol.kind in ("convex", "concave"):
            return Index(Name(name), tuple(map(self.number, indices)))
        tree = Name(symbol.name, span=shape.span)
        members = tuple(self.element(each, symbol.index(k)) for k, each in enumerate(indices))
        member = Index(tree, members, span=shape.span) if members else tree
        return self.ledger.number(member, symbol.values) if numeric else member

    def _subscripts(self, sub: Expr) -> list[Expr]:
        """`a_{ij}` has two."""
        factors = parts(sub, "*")
        is_pair = all(isinstance(each, Name) for each in factors)
        return list(factors if is_pair else parts(sub, ","))

    def _constant(self, name: str) -> Expr | None:
        is_plain = not self.letters.kinds[name] and name not in self.letters.definitions
        if name in ("e", "pi", "infinity") and is_plain and name not in self.letters.random:
            return Name("inf" if name == "infinity" else name)
        return None

    def _symbol(self, name: str, arity: int, is_applied: bool) -> Symbol:
        letters, kinds = self.letters, self.letters.kinds[name]
        if name in _ASYMPTOTIC and is_applied:
            raise Unreadable("it is asymptotic")
        if ("vector" in kinds and not arity) or (name.endswith("vec") and name not in letters.random):
            raise Unreadable("it has vectors or matrices")
        if name.startswith("bb") or name in ("H", "I", "Pr", "log", "ln", "Var", "#", "empty", *BIG):
            if name not in letters.definitions and name not in letters.random:
                raise Unreadable(f"{name.removeprefix('bb')} is not read here")
        own = f"{name}0" if not arity and name in letters.families else name
        if not arity and name in letters.definitions:
            return self._defined(name, own)
        if name in letters.random:
            symbol = self.ledger.note(own, "random", arity)
            values = self.ledger.set(symbol.values)
            values.variables += [] if Name(own) in values.variables else [Name(own)]
            values.fixed = BIT if name in letters.events else values.fixed
            return symbol
        if curvature := next(iter(kinds & {"convex", "concave"}), None):
            if is_applied and arity == 1:
                return self.ledger.note(name, "convex" if curvature == "convex" else "concave")
        if arity:
            return self.ledger.note(name, "function" if is_applied else "real", arity)
        if kinds & {"function", "set"}:
            raise Unreadable(f"{name} is not a number")
        is_integer = (
            "integer" in kinds
            or name in self.parameters
            or (stem(name) in SIZES - {"d"} and "real" not in kinds)
        )
        return self.ledger.note(own, "integer" if is_integer else "real")

    def _defined(self, name: str, own: str) -> Symbol:
        if own not in self.ledger.symbols:
            if name in self._defining:
                raise Unreadable(f"{name} is defined in terms of itself")
            body = self.letters.definitions[name]
            if is_call(body, "unread"):
                raise Unreadable(f"the definition of {name} is not read")
            outer = self.bound, self.free
            self.bound, self.free = {}, {}
            self._defining.append(name)
            try:
                tree = call("ind", self.event(body)) if masses.is_event(self, body) else self.value(body)
                tree = binders.at_first_index(self, tree)
            finally:
                self.bound, self.free = outer
                self._defining.pop()
            symbol = self.ledger.note(own, "let")
            symbol.body = tree
            if key := self.set_of(tree):
                self.ledger.unify(symbol.values, key)
            elif name in self.letters.random:
                self.ledger.set(symbol.values).fixed = call("support", Name(own))
        return self.ledger.symbols[own]

    def value(self, shape: Expr) -> Expr:
        """A number, a member of a set or a tuple."""
        inner = bare(shape)
        if is_call(inner, "copy"):
            return self._copy(*parts(inner, "copy"))
        if is_call(inner, ",", "each"):
            return joined("tuple", self.variables(inner))
        is_plain = isinstance(inner, Name) or (is_call(inner, "_") and head(inner).name not in ("", "ind"))
        name = applied(inner).name
        is_function = (
            name
            and name not in (*_FUNCTIONS, "Pr", "ind", "h", "trace", "rank", *BIG)
            and not quantity(inner)
        )
        is_function = (
            is_function and name not in self.letters.distributions and name not in self.letters.definitions
        )
        return self._atom(inner, numeric=False) if is_plain or is_function else self.number(shape)

    def _copy(self, original: Expr, letter: Expr) -> Expr:
        """A fresh draw with the law of `original`, one for each letter that stands for such a copy."""
        if not self.letters.is_random(original):
            return self.number(original)
        law = call("law", self.number(original))
        if any(self.ranging(Name(name)) for name in names(original)):
            raise Unreadable("it takes copies of a family of variables")
        stem = names(letter)[0].rstrip("'") + "_copy"
        copies = [each for name, each in self.ledger.symbols.items() if name.startswith(stem)]
        symbol = next((each for each in copies if each.body == law), None)
        symbol = symbol or self.ledger.note(f"{stem}{len(copies) + 1}", "random")
        symbol.body = law
        return Name(symbol.name)

    def variables(self, shape: Expr) -> list[Expr]:
        """The members of a list of random variables. Side by side, they are a list too."""
        found: list[Expr] = []
        for member in parts(bare(shape), ","):
            factors = parts(member, "*")
            is_list = all(
                (head(f).name in self.letters.random and not head(f).sup) or is_call(f, "each")
                for f in factors
            )
            if (
                is_list
                and is_call(member, "*")
                and (len(factors) == 1 or not self.choices.rather("variables side by side are a product"))
            ):
                found += self.variables(call(",", *factors))
            elif isinstance(member, Call) and member.operator == "each":
                found.append(binders.each(self, member, self.value))
            elif member != call(","):
                found.append(self.value(member))
        return found

    def set_of(self, tree: Expr) -> str | None:
        """The key of the set that a plain tree lies in."""
        base = tree.base if isinstance(tree, Index) else tree
        if not isinstance(base, Name):
            return None
        if binding := self.bound.get(base.name) or self.free.get(base.name):
            return binding.key if base is tree else None
        symbol = self.ledger.symbols.get(base.name)
        return (
            symbol.values
            if symbol and symbol.kind in ("random", "function", "let")
            else self.helped.set_of(self, tree)
        )

    def element(self, shape: Expr, key: str) -> Expr:
        """A member of the set `key`, which must then cover it."""
        shape, ledger = bare(shape), self.ledger
        binding = self.ranging(shape, as_index=True)
        tree = shape if binding else self.value(shape)
        if not (binding and binding.ends) and (own := self.set_of(tree)):
            ledger.unify(key, own)
            return tree
        if self.letters.is_random(shape):
            ledger.set(key).fixed = ledger.set(key).fixed or call("support", tree)
            return tree
        form = linear(tree)
        integers = {name for name, symbol in ledger.symbols.items() if symbol.kind in ("integer", "let")}
        if form is None or any(
            n and n not in integers and not self.ranging(Name(n)) and not self.helped.declares(n)
            for n in form
        ):
            raise Unreadable(f"a function is applied to `{shape.span.text[:30]}`, and is not defined")
        for name in form:
            if name and (inner := self.ranging(Name(name))) and not inner.ends:
                ledger.unify(key, inner.key)
                return tree
        ledger.set(key).ranges.append(self.extremes(form))
        return tree

    def extremes(self, form: Linear) -> tuple[Linear, Linear]:
        """The least and the greatest that a form can be, as its bound variables run through their ranges."""
        low = high = form
        for name, binding in reversed(self.bound.items()):
            if binding.ends:
                first, last = binding.ends
                weight = low.get(name, 0)
                low = combined(
                    (1, low), (-weight, {name: ONE.value}), (weight, first if weight > 0 else last)
                )
                weight = high.get(name, 0)
                high = combined(
                    (1, high), (-weight, {name: ONE.value}), (weight, last if weight > 0 else first)
                )
        return low, high

    def event(self, shape: Expr) -> Expr:
        shape = bare(shape)
        match shape:
            case Call("=" | "!=" as relation, (left, right)):
                return self._equation(relation, left, right)
            case Call(relation, (left, right)) if relation in ORDERS:
                return call(relation, self.number(left), self.number(right), span=shape.span)
            case Call("in" | "not in" as relation, (left, right)):
                inside = sets.membership(self, left, right)
                return inside if relation == "in" else call("not", inside)
            case Call("," | "and" | "cap" | "*" | "or" | "cup" as connective, members):
                word = "or" if connective in ("or", "cup") else "and"
                return joined(word, [self._conjunct(member, word) for member in members], shape.span)
            case Call("not", (inner,)) | Call("^", (inner, Name("c" | "complement" | "C"))):
                return call("not", self.event(inner), span=shape.span)
            case Call("minus", (first, second)):
                return call("and", self.event(first), call("not", self.event(second)))
            case Call(":" | "|", (Name("omega") | Call("in", (Name("omega"), _)), condition)):
                return self.event(condition)
            case Call("apply", _) if applied(shape).name in ("union", "intersection"):
                return binders.translated(self, shape)
            case Name(name) if name.endswith("bar") and name not in self.letters.definitions:
                self.letters.events.add(name[:-3])
                self.letters.random.add(name[:-3])
                return call("not", self.event(Name(name[:-3], span=shape.span)))
        if head(shape).name in self.letters.events and not head(shape).sup:
            return call("=", self.number(shape), ONE, span=shape.span)
        raise Unreadable(f"`{' '.join(shape.span.text.split())[:40]}` is not read as an event")

    def _conjunct(self, member: Expr, word: str) -> Expr:
        if isinstance(member, Call) and member.operator == "each":
            indicators = binders.each(self, member, lambda each: call("ind", self.event(each)))
            return call("=", call("max" if word == "or" else "min", indicators), ONE)
        return self.event(member)

    def _equation(self, relation: str, left: Expr, right: Expr) -> Expr:
        pairs = parts(bare(left), ","), parts(bare(right), ",")
        if len(pairs[0]) == len(pairs[1]) > 1:
            equal = call("and", *(self._equation("=", *pair) for pair in zip(*pairs, strict=True)))
            return equal if relation == "=" else call("not", equal)
        first, second = self.value(left), self.value(right)
        if any(isinstance(tree, Comprehension) or is_call(tree, "tuple") for tree in (first, second)):
            return call(relation, first, second, span=left.span)
        keys = self.set_of(first), self.set_of(second)
        binding = self.ranging(bare(right))
        if keys[0] and binding and binding.ends:
            self.element(right, keys[0])
        elif keys[0] and keys[1]:
            self.ledger.unify(keys[0], keys[1])
        else:
            first, second = self.number(left), self.number(right)
        return call(relation, first, second, span=left.span._replace(end=max(left.span.end, right.span.end)))

    def mentions(self, shape: Expr) -> set[str]:
        return set(names(shape))
