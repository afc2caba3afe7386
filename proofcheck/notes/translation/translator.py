"""Shapes to the notation's trees. Each method reads a shape as one kind of thing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from proofcheck.notation.tree import Call, Expr, Generator, Index, Name, Number
from proofcheck.notes.formulas.linear import Linear, combined, linear
from proofcheck.notes.formulas.operators import COUNTERS, quantity, variable_of
from proofcheck.notes.formulas.shapes import (
    BIG,
    EVENTS,
    LAWS,
    ONE,
    SIZES,
    TWO,
    ZERO,
    Unreadable,
    applied,
    bare,
    call,
    head,
    integer,
    is_call,
    joined,
    names,
    parts,
)
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.translation import atoms, binders, events, masses, quantities, sets
from proofcheck.notes.translation.helped import Helped
from proofcheck.notes.translation.ledger import BIT, Binding, Ledger
from proofcheck.notes.translation.letters import Letters
from proofcheck.notes.translation.uses import slots

_ARITHMETIC = ("+", "neg", "/", "sqrt", "floor", "ceil", "factorial", "binomial")
_FUNCTIONS = ("ln", "exp", "log", "lg")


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
        self.defining: list[str] = []

    @contextmanager
    def binding(self, variables: Mapping[str, Binding]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **variables}
        try:
            yield
        finally:
            self.bound = outer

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
        for member in slots(inside, self._is_tuple)[1]:
            if masses.is_event(self, member):
                found += events.conjuncts(self, member)
            elif isinstance(member, Name) and self._is_value(member):
                self.letters.random.add(variable := self.variable_of(member.name))
                found.append(self.event(call("=", Name(variable), member)))
            else:
                found += self.variables(member)
        return found

    def _is_tuple(self, shape: Expr) -> bool:
        """Whether brackets hold a list of variables, rather than of events or values."""
        if not (is_call(shape, "()") and is_call(bare(shape), ",")):
            return False
        members = parts(bare(shape), ",")
        return not any(masses.is_event(self, member) or self._is_value(member) for member in members)

    def _is_value(self, shape: Expr) -> bool:
        """Whether a letter after a bar stands for the event that its variable takes it."""
        if self.helped.is_exact and isinstance(shape, Name) and shape.name in self.bound:
            return self.variable_of(shape.name) in self.letters.random
        return bool(self.ranging(shape))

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
        """One side of a step: a number, or a distribution that is declared or spelled out."""
        is_declared = isinstance(shape, Name) and self.helped.declares(shape.name)
        is_law = applied(shape).name in LAWS or (self.helped.is_exact and masses.is_law(self, shape))
        return self.value(shape) if is_declared or is_law else self.number(shape)

    def number(self, shape: Expr) -> Expr:
        tree = self._number(shape)
        return tree if tree.span is shape.span or not shape.span.end else replace(tree, span=shape.span)

    def _number(self, shape: Expr) -> Expr:
        if isinstance(shape, Number):
            return shape
        if not isinstance(shape, Call) or shape.operator == "_":
            return atoms.atom(self, shape, numeric=True)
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
                return atoms.copy(self, original, letter)
            case "independent", (group,):
                members = [joined("tuple", self.variables(each)) for each in parts(parts(group, "|")[0], ",")]
                return Call(operator, tuple(members), tuple(self.given(group)))
            case "->", (_, _, _, *_):
                return call(operator, *(joined("tuple", self.variables(link)) for link in args))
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
            return call("max", inner if power == Name("+") else call("neg", inner), ZERO)
        if power in (Name("T"), Name("complement")) and head(base).name[:1].isupper():
            raise Unreadable("it has vectors or matrices")
        if base == Name("e") and self.letters.kinds["e"] and not self.helped.declares("e"):
            return call("exp", self.number(power))  # as after "where e is Euler's number"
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
        if quantity(shape) and (sub or not self.helped.declares(name)):
            return quantities.translated(self, shape)
        if name in self.letters.distributions or name == "Pr":
            return masses.mass(self, target, inside)
        if name in self.letters.definitions and not sub:
            return self.number(masses.pointwise(self, target, parts(inside, ","))[0])
        if name == "h" and not self.letters.kinds[name]:
            if self.letters.numbers & set(names(inside)) & set("XYZ"):
                raise Unreadable("it has a differential entropy")
            is_point = isinstance(inside, Name) and inside.name in self.letters.values | self.bound.keys()
            if not is_point and not self.letters.is_random(inside):
                return call("hb", self.number(inside))
        return atoms.atom(self, shape, numeric=True)

    def _logarithm(self, name: str, base: Expr | None, argument: Expr) -> Expr:
        if name == "lg" or base == TWO:
            return call("log2", argument)
        if base is None or base == Name("e"):
            return call("ln" if base else name, argument)
        if base == integer(10):
            return call("log10", argument)
        radix = self.number(base)
        if isinstance(radix, Name) and radix.name in self.ledger.symbols:
            symbol = self.ledger.symbols[radix.name]
            symbol.low = symbol.low or (ONE, True)
        return call("/", call("ln", argument), call("ln", radix))

    def value(self, shape: Expr) -> Expr:
        """A number, a member of a set or a tuple."""
        inner = bare(shape)
        if is_call(inner, "copy"):
            return atoms.copy(self, *parts(inner, "copy"))
        if is_call(inner, ",", "each"):
            return joined("tuple", self.variables(inner))
        if applied(inner).name in LAWS:
            return self.law(inner)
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
        return atoms.atom(self, inner, numeric=False) if is_plain or is_function else self.number(shape)

    def variables(self, shape: Expr) -> list[Expr]:
        """The members of a list of random variables. Side by side, they are a list too."""
        found: list[Expr] = []
        for member in parts(shape, ","):
            member = member if is_call(bare(member), ",") else bare(member)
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
            elif is_call(member, ","):
                found += self.variables(member)
            else:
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
                    (1, low), (-weight, {name: Fraction(1)}), (weight, first if weight > 0 else last)
                )
                weight = high.get(name, 0)
                high = combined(
                    (1, high), (-weight, {name: Fraction(1)}), (weight, last if weight > 0 else first)
                )
        return low, high

    def event(self, shape: Expr) -> Expr:
        return events.event(self, shape)
