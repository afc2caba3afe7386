"""The state of one translation from shapes to trees: which letters are bound, and in which sets.

The rules for numbers, events, laws and sets are recursive in one another. They call each other through the
abstract methods here, which `grammar` fills in.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from proofcheck.notation.tree import Comprehension, Declare, Expr, Generator, Index, Name
from proofcheck.notes.formulas.linear import Linear, combined, linear
from proofcheck.notes.formulas.operators import COUNTERS, variable_of
from proofcheck.notes.formulas.shapes import SIZES, Unreadable, bare, call, is_interval, joined, names, quoted
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.translation.annotated import Annotated
from proofcheck.notes.translation.letters import Letters
from proofcheck.notes.translation.symbols import Binding, SymbolTable


class Translator(ABC):
    def __init__(self, letters: Letters, annotated: Annotated, choices: Choices, table: SymbolTable) -> None:
        self.letters, self.annotated, self.choices, self.table = letters, annotated, choices, table
        self.bound: dict[str, Binding] = {}
        self.free: dict[str, Binding] = {}  # what the statement being read is "for all" of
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

    def summed(self, keys: Mapping[str, str], term: Callable[[], Expr]) -> Expr:
        """The sum of a term, with each of some letters in the set that has its key."""
        with self.binding({name: Binding(key) for name, key in keys.items()}):
            body = term()
        over = tuple(Generator(name, self.table.domain(key)) for name, key in keys.items())
        return call("sum", Comprehension(body, over)) if over else body

    def over_values(self, letters: Iterable[str], term: Callable[[], Expr]) -> Expr:
        """The sum of a term over all values of some variables, such as `x` for `X`."""
        return self.summed({name: self.alphabet_of_value(name) for name in letters}, term)

    def ranging(self, shape: Expr, as_index: bool = False) -> Binding | None:
        """The variable that a shape is, if it ranges over a set. A free one is quantified from now on."""
        if not isinstance(shape, Name):
            return None
        name, letters = shape.name, self.letters
        if known := self.bound.get(name) or self.free.get(name):
            return known
        if name in letters.definitions or name in letters.parameters or self.annotated.declares(name):
            return None
        if name in letters.values or (as_index and name not in SIZES and name not in letters.random):
            self.free[name] = Binding(f"free {name}#" if name in COUNTERS else self.alphabet_of_value(name))
        return self.free.get(name)

    def quantified(self) -> tuple[Generator, ...]:
        """The free variables met since the last call."""
        free, self.free = self.free, {}
        return tuple(Generator(name, self.table.domain(binding.key)) for name, binding in free.items())

    def assume(self, condition: Expr) -> None:
        self.table.assume(condition, self.quantified())

    def restricted(self, over: tuple[Generator, ...]) -> tuple[Generator, ...]:
        """The step's free variables, with the conditions that the text puts on them."""
        own = {each.name: Binding(names(each.domain)[0][1:]) for each in over}
        known = own.keys() | self.table.symbols.keys()
        kept = [each for each in self.restrictions if known.issuperset(names(each))]
        if not (kept and over):
            return over
        with self.binding(own):
            return (*over[:-1], replace(over[-1], condition=self.event(joined("and", kept))))

    def alphabet_of_value(self, value: str) -> str:
        return f"cal{self.variable_of(value)}"

    def variable_of(self, value: str) -> str:
        """The random variable of which this is a value: `X_1` for `x_1` if there is one, else `X`."""
        random = self.letters.random
        if (primed := value[0].upper() + value[1:]) in random:
            return primed
        own, plain = variable_of(value), variable_of(value.partition("_")[0])
        is_numbered = own.rpartition("_")[2].isdigit() and plain not in random
        return own if own in random or is_numbered else plain

    def set_of(self, tree: Expr) -> str | None:
        """The key of the set that a plain tree lies in."""
        base = tree.base if isinstance(tree, Index) else tree
        if not isinstance(base, Name):
            return None
        if binding := self.bound.get(base.name) or self.free.get(base.name):
            return binding.key if base is tree else None
        symbol = self.table.symbols.get(base.name)
        has_values = symbol and symbol.kind in ("random", "function", "let")
        return symbol.values if symbol and has_values else self._declared_set(tree)

    def _declared_set(self, tree: Expr) -> str | None:
        """The key of the set that a declared variable lies in."""
        base = tree.base if isinstance(tree, Index) else tree
        if not (
            isinstance(base, Name)
            and self.annotated.declares(base.name)
            and self.annotated.kind(base.name) == "random"
        ):
            return None
        line = self.annotated.names[base.name]
        if isinstance(line, Declare) and (key := self.finite_key(line.domain)):
            return key
        self.table.set(key := f"values {tree}#").fallback = call("support", tree)
        return key

    def finite_key(self, domain: Expr | None) -> str | None:
        return None if domain is None or is_interval(domain) else self.table.key_of(domain)

    @abstractmethod
    def number(self, shape: Expr) -> Expr: ...

    @abstractmethod
    def event(self, shape: Expr) -> Expr: ...

    @abstractmethod
    def law(self, shape: Expr) -> Expr: ...

    @abstractmethod
    def value(self, shape: Expr) -> Expr:
        """A number, a member of a set or a tuple."""

    @abstractmethod
    def variables(self, shape: Expr) -> list[Expr]:
        """The members of a list of random variables. Side by side, they are a list too."""

    @abstractmethod
    def given(self, inside: Expr) -> list[Expr]:
        """The variables and the events after a bar. A value alone is the event that it is taken."""

    def variable(self, shape: Expr) -> Expr:
        """A random variable, or the tuple of a list of them."""
        return joined("tuple", self.variables(shape))

    def element(self, shape: Expr, key: str) -> Expr:
        """A member of the set `key`, which must then cover it."""
        shape, alphabet = bare(shape), self.table.set
        binding = self.ranging(shape, as_index=True)
        tree = shape if binding else self.value(shape)
        if not (binding and binding.ends) and (own := self.set_of(tree)):
            self.table.unify(key, own)
        elif self.letters.is_random(shape):
            alphabet(key).fixed = alphabet(key).fixed or call("support", tree)
        elif (form := linear(tree)) is not None and all(map(self._is_whole, filter(None, form))):
            self._cover(key, form)
        else:
            raise Unreadable(f"a function is applied to {quoted(shape.span)}, and is not defined")
        return tree

    def _is_whole(self, name: str) -> bool:
        symbol = self.table.symbols.get(name)
        is_integer = symbol and symbol.kind in ("integer", "let")
        return bool(is_integer or self.ranging(Name(name)) or self.annotated.declares(name))

    def _cover(self, key: str, index: Linear) -> None:
        for name in filter(None, index):
            if (binding := self.ranging(Name(name))) and not binding.ends:
                return self.table.unify(key, binding.key)
        return self.table.set(key).ranges.append((self._extreme(index, -1), self._extreme(index, 1)))

    def _extreme(self, form: Linear, sign: int) -> Linear:
        """The greatest that a form can be as its bound variables run through their ranges, or the least."""
        for name, binding in reversed(self.bound.items()):
            if binding.ends and (weight := form.get(name)):
                end = binding.ends[weight * sign > 0]
                form = combined((1, form), (-weight, {name: Fraction(1)}), (weight, end))
        return form
