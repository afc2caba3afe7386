"""TeX's expansion of macros, and the groups that confine them.

Nothing is run: tokens are only put in the place of others. After `\\def\\sq#1{#1^2}`, the table has
`Macro((Parameter(),), ("#1", "^", "2"))` under `\\sq`, and `\\sq x` expands to `x^2`.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from proofcheck.notes.documents.tokens import END_OF_FILE, MAX_PASSES, Stream, Token, braced, listed, spelled
from proofcheck.source import InputError

MAX_EXPANSION = 20_000  # tokens from one use of a macro; a page of formulas has about 2,000
MAX_GROWTH = 20  # tokens from macros for each token of the files; real notes stay under 2
MAX_NESTING = 40  # of commands that expand their own arguments, such as \csname; real notes stay under 5
MAX_GROUPS = 255  # that are open, as in TeX; earlier ones never end

NO_VALUE, TRUE = "\\NoValue", "\\BooleanTrue"
MEANT = " "  # ends a command that `\let` has copied, so that a later redefinition leaves it alone
BODY = "\\BODY"  # opens the parameter that takes an environment's whole body

# With the primitives, these make a macro worth expanding in a preamble.
_ACTIONS = listed(r"\input \usepackage \RequirePackage \InputIfFileExists \documentclass document")


class Parameter(NamedTuple):
    """Mandatory by default; else between `opener` and `closer`, up to `closer`, or the flag `opener`."""

    opener: str = ""
    closer: str = ""
    default: tuple[str, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    """One that is `assumed` stands in for a definition that the document does not show, and yields to any."""

    parameters: tuple[Parameter, ...]
    body: tuple[str, ...]
    assumed: bool = False


def texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.text[0] != "%")


def _unclosed(tokens: list[Token]) -> int:
    return sum((token.text == "(") - (token.text == ")") for token in tokens)


class Expansion(Stream):
    """The code of an environment `e` is in the table under `\\begin e` and `\\end e`."""

    def __init__(self, primitives: Mapping[str, Callable[[Any, Token], None]]) -> None:
        super().__init__()
        self.macros: dict[str, Macro] = {}
        self.errors: list[InputError] = []
        self.primitives = primitives
        self.in_maths = True
        self.in_preamble = False  # where nothing is typeset, and only macros that act are expanded
        self.unfolded: set[str] = set()  # the environments whose code is expanded outside formulas too
        self.conditionals: list[bool] = []  # for each open one, whether its test was decided
        # Each opener, and what to restore.
        self._groups: deque[tuple[str, dict[str, Macro | None]]] = deque(maxlen=MAX_GROUPS)
        self._made: Counter[tuple[str, int]] = Counter()
        self._allowance = 10 * MAX_EXPANSION
        self._spare = MAX_PASSES * MAX_EXPANSION
        self._nesting = 0

    def feed(self, tokens: list[Token]) -> None:
        self._allowance += MAX_GROWTH * len(tokens)
        self._spare += MAX_PASSES * len(tokens)
        self.push(tokens)

    def complain(self, message: str, token: Token) -> None:
        """Classes and packages use more of TeX than is followed here, which is no fault of theirs."""
        if not self.in_preamble:
            self.errors.append(InputError(message, token.span))

    def expanded(self) -> Token | None:
        """The next token that is not a definition, a test or the use of a macro."""
        while self.pending:
            token = self.pending.pop()
            text = token.text
            if text[0] != "\\":
                return token
            if not self.step(token):
                return token.saying(text[:-1]) if len(text) > 2 and text[-1] == MEANT else token
        return None

    def step(self, token: Token) -> bool:
        """Expand or obey a command that has just been taken, if it is one of ours."""
        text = token.text
        if text in self.primitives:
            if self._nesting >= MAX_NESTING:
                self._give_up(f"{text} is nested past the limit of {MAX_NESTING} levels", token)
            else:
                self._nesting += 1
                self.primitives[text](self, token)
                self._nesting -= 1
        elif text in self.macros:
            if self.in_preamble and not self._nesting and not self._acts(text):
                return False
            self._expand(text, token)
        elif text in ("\\begin", "\\end") and self.peek() == "{":
            name = self.argument()
            key = f"{text} {spelled(name)}"
            if key not in self.macros or not (self.in_maths or spelled(name) in self.unfolded):
                self.push(braced(name, token))
                return False
            self._expand(key, token)
        elif text.startswith("\\if") and self.is_conditional(text):
            self.conditionals.append(False)
            return False
        else:
            return False
        return True

    def is_conditional(self, name: str) -> bool:
        """Whether the command just taken is one that `\\fi` closes. Other tests take arguments in braces."""
        if name in self.macros:
            return self.macros[name].body in (("\\iftrue",), ("\\iffalse",))
        is_named_so = name.startswith("\\if") and name != "\\iff" and name[-1] != MEANT
        return is_named_so and self.peek() != "{"

    def _acts(self, name: str) -> bool:
        seen, names = {name}, [name]
        while names:
            for text in self.macros[names.pop()].body:
                if text in self.primitives or text in _ACTIONS:
                    return True
                if text in self.macros and text not in seen:
                    seen.add(text)
                    names.append(text)
        return False

    def fully(self, tokens: list[Token]) -> list[Token]:
        """What some tokens expand to, apart from those that are pending."""
        outer, self.pending = self.pending, tokens[::-1]
        depth = len(self.conditionals)
        result = list(iter(self.expanded, None))
        self.pending = outer
        del self.conditionals[depth:]
        return result

    def word(self, tokens: list[Token]) -> str:
        """The name that some tokens spell, with every macro in them expanded."""
        self._nesting += 1
        word = "".join(texts(self.fully(tokens))).strip()
        self._nesting -= 1
        return word

    def _expand(self, name: str, use: Token) -> None:
        macro, self.last = self.macros[name], use
        arguments = {f"#{k}": self._value(each, use) for k, each in enumerate(macro.parameters, 1)}
        last = self.last if self.last and self.last.source is use.source else use
        whole = use._replace(end=max(use.end, last.end))
        tokens: list[Token] = []
        for text in macro.body:
            if text in arguments:
                tokens += arguments[text]
            else:
                tokens.append(whole.saying(text[1:] if text.startswith("##") else text))
        takes_body = macro.parameters and macro.parameters[-1].opener == BODY
        given = len(arguments[f"#{len(arguments)}"]) if takes_body else 0
        if not self.produce(tokens, use, f"the macro {name}", given):
            self.macros.pop(name, None)
            self.push([use])

    def produce(self, tokens: list[Token], use: Token, what: str, given: int = 0) -> bool:
        """Put tokens in the place of `use`, unless they are too many. `given` of them stood in the file."""
        place = use.source.name, use.start
        self._made[place] += max(len(tokens) - given, 0) + 1
        self._allowance -= len(tokens) + 1
        if self._made[place] <= MAX_EXPANSION and self._allowance >= 0:
            self.push(tokens)
            return True
        limit = f"{MAX_EXPANSION:,} tokens" if self._allowance >= 0 else f"{MAX_GROWTH} times the file"
        self._give_up(f"{what} loops or expands past {limit}", use)
        return False

    def _give_up(self, message: str, use: Token) -> None:
        self.complain(message, use)
        while self.pending and self.pending[-1][1:3] == use[1:3] and self.pending[-1].text != END_OF_FILE:
            self.pending.pop()

    def _value(self, parameter: Parameter, use: Token) -> list[Token]:
        opener, closer, default = parameter
        if not opener:
            return self.until(closer) if closer else self.argument(paragraphs=True)
        if opener == BODY:
            if (body := self.environment(closer)) is None:
                self.complain(f"\\begin{{{closer}}} is never closed", use)
            return body or []
        if not self.take(opener):
            return [use.saying(text) for text in default]
        if not closer:
            return self.argument() if opener in "_^" else [use.saying(TRUE)]
        tokens = self.until(closer)
        depth = _unclosed(tokens) if opener == "(" else 0
        while depth > 0 and self.peek() not in ("", "\\par", END_OF_FILE):
            more = self.until(closer)
            tokens += [use.saying(closer), *more]
            depth += _unclosed(more) - 1
        return tokens

    def is_defined(self, name: str) -> bool:
        return name in self.macros and not self.macros[name].assumed

    def assume(self, macros: Mapping[str, Macro]) -> None:
        """Take these for the names that the document has not defined."""
        for name, macro in macros.items():
            if not self.is_defined(name):
                self.macros[name] = macro._replace(assumed=True)

    def assign(self, name: str, macro: Macro | None, *, everywhere: bool = False, new: bool = False) -> None:
        """A `new` name stays assumed after its group, whose braces may only have held an argument."""
        if everywhere:
            for _, saved in self._groups:
                saved.pop(name, None)
        elif self._groups:
            after = macro._replace(assumed=True) if macro and new else None
            before = self.macros.get(name)
            self._groups[-1][1].setdefault(name, before if self.is_defined(name) else after or before)
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro:
            self.macros[name] = macro
        else:
            self.macros.pop(name, None)

    def begin_group(self, opener: str) -> None:
        self._groups.append((opener, {}))

    def end_group(self, opener: str) -> None:
        """A stray brace ends nothing, and the end of an environment ends all that is open in it."""
        if opener == "{" and not (self._groups and self._groups[-1][0] == "{"):
            return
        while self._groups:
            opened, saved = self._groups.pop()
            for name, macro in saved.items():
                self._set(name, macro)
            if opened == opener:
                return
