"""What a `proofcheck:` comment, or a line of the configuration, tells us."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple

from proofcheck.cache import digest
from proofcheck.core.inference import declared, premise_targets, root
from proofcheck.notation import parse_claim, parse_claims, parse_expression, walk
from proofcheck.notation.tree import Base, Declare, Define, Draw, Expr, Index, Name, Premise
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.shapes import is_call, names
from proofcheck.notes.formulas.statements import Chain, Item, Mention, statements
from proofcheck.source import InputError, Source

BLANK = "???"  # in a suggested hint, what the author has to fill in

_PREMISE = re.compile(
    r"(?:assume|set|integer|real|function|convex|concave|distribution|random|let|base|for)\b"
)
_USING = re.compile(r"using\s+(\S+)(?:\s+from\s+([\"“].*[\"”]))?")
_MEANS = re.compile(r"(.+?)\s+means\s+(.+)")


class Meaning(NamedTuple):
    """`pattern` stands for `tree`. The `parameters` are the letters that may be anything."""

    pattern: Expr
    tree: Expr
    parameters: tuple[str, ...]


class Hint(NamedTuple):
    """One instruction as it was written, and what it adds, by which a verdict is traced to it."""

    text: str
    facts: tuple[Expr, ...] = ()  # if it is in words and LaTeX
    premises: tuple[Premise, ...] = ()
    pattern: Expr | None = None  # of a meaning
    macro: str = ""
    reach: Literal["comment", "file", "formula"] = "comment"  # the last two are from a file of hints


@dataclass(frozen=True)
class Annotations:
    """The comments that are in force."""

    setting: tuple[Premise, ...] = ()
    premises: tuple[Premise, ...] = ()
    meanings: tuple[Meaning, ...] = ()
    base: Expr | None = None
    hints: tuple[Hint, ...] = field(default=(), compare=False)

    def noting(self, hint: Hint) -> "Annotations":
        return replace(self, hints=(*(each for each in self.hints if each.text != hint.text), hint))

    @cached_property
    def digest(self) -> str:
        return digest(self)

    @cached_property
    def declared(self) -> frozenset[str]:
        return frozenset(declared(self.setting + self.premises))

    @property
    def indexed(self) -> dict[str, bool]:
        """Whether each declared name takes an index or an argument."""
        lines = (node for each in self.setting + self.premises for node in walk(each))
        return {
            root(target).name: isinstance(target, Index)
            or getattr(line, "kind", "") in ("function", "distribution")
            for line in lines
            if isinstance(line, Declare | Define | Draw)
            for target in premise_targets(line)
        }


def instructions(directive: Directive) -> list[Directive]:
    """Only a `;` outside brackets parts two."""
    texts, depth = [""], 0
    for sign in re.findall(r"\\.|.", directive.text, re.DOTALL):
        depth += (sign in "([{") - (sign in ")]}")
        if sign == ";" and depth <= 0:
            texts.append("")
        else:
            texts[-1] += sign
    return [directive._replace(text=text.strip()) for text in texts if text.strip()]


def is_premise(text: str) -> bool:
    return bool(_PREMISE.match(text))


def is_prose(directive: Directive) -> bool:
    """Whether this is a hypothesis in words and LaTeX, such as `assume $X$ is uniform`."""
    return bool(_PREMISE.match(directive.text)) and "$" in directive.text and BLANK not in directive.text


class Comments:
    def __init__(self, expander: Expander) -> None:
        self._expander = expander
        self._settings: dict[str, tuple[Premise, ...]] = {}

    def formula(self, latex: str) -> list[Item]:
        return statements(self._expander.expand_all(Text.of(Source("", latex.strip("$ "))).tokens()))

    def applied(self, annotations: Annotations, directive: Directive) -> Annotations:
        """Raises InputError, at the comment."""
        try:
            return self._applied(annotations, directive.text, directive.span.source.name)
        except InputError as error:
            raise InputError(f"in `{directive.text}`: {error.message}", directive.span) from None

    def _applied(self, annotations: Annotations, text: str, file: str) -> Annotations:
        if BLANK in text:
            raise InputError(f"fill in the {BLANK}, or take the comment out")
        if text == "reset":
            return Annotations(base=annotations.base)
        if text.startswith("import"):
            self._import(text, file)
            return annotations
        if using := _USING.fullmatch(text):
            if using[2]:
                self._import(f"import {using[2]}", file)
            if using[1] not in self._settings:
                near = "".join(
                    f": did you mean `{n}`?" for n in get_close_matches(using[1], self._settings, 1)
                )
                raise InputError(f"no imported setting has this name{near}")
            setting = self._settings[using[1]]
            return replace(annotations, setting=setting, premises=()).noting(Hint(text, premises=setting))
        if _PREMISE.match(text):
            premises = parse_claim("0 = 0", assume=[text]).premises
            annotations = annotations.noting(Hint(text, premises=premises))
            if isinstance(premises[0], Base):
                return replace(annotations, base=premises[0].base)
            again = set(declared(premises))
            kept = [
                premise for premise in annotations.premises if not again.intersection(declared([premise]))
            ]
            return replace(annotations, premises=(*kept, *premises))
        if means := _MEANS.fullmatch(text):
            meaning = self._meaning(means[1], means[2], annotations)
            kept_meanings = [each for each in annotations.meanings if each.pattern != meaning.pattern]
            annotations = annotations.noting(Hint(text, pattern=meaning.pattern))
            return replace(annotations, meanings=(meaning, *kept_meanings))
        raise InputError("expected a declaration, `assume`, `using`, `import`, `means`, `ignore` or `reset`")

    def _import(self, text: str, file: str) -> None:
        if not re.fullmatch(r"import\s+[\"“][^\"”]+\.claims[\"”]", text):
            raise InputError('expected a claims file in quotes, as in `import "settings.claims"`')
        parsed = parse_claims(Source(file, text))
        if parsed.errors:
            error = parsed.errors[0]
            raise InputError(error.message if error.span.source.name == file else str(error))
        self._settings |= parsed.settings

    def _meaning(self, latex: str, notation: str, annotations: Annotations) -> Meaning:
        items = [item for item in self.formula(latex) if isinstance(item, Chain | Mention)]
        if len(items) != 1 or not isinstance(items[0], Mention) or is_call(items[0].shape, "unread"):
            raise InputError("expected one symbol or expression in LaTeX before `means`")
        pattern, tree = items[0].shape, parse_expression(notation)
        used = {node.name for node in walk(tree) if isinstance(node, Name)} - annotations.declared
        return Meaning(
            pattern, tree, tuple(name for name in dict.fromkeys(names(pattern)[1:]) if name in used)
        )
