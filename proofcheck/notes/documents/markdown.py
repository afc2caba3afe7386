"""Markdown and its dialects to pieces.

markdown-it finds the blocks. It gives no places inside a paragraph and knows no formulas, so those are
scanned for here, and a block that would start inside a formula, as at a row that opens with `-`, is none.
"""

import re
from collections.abc import Callable
from html import unescape

from proofcheck.notes.documents.blocks import CODE, Block, blocks, directive_name
from proofcheck.notes.documents.escapes import formula_tokens
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.marks import MARGIN, MARK, innermost
from proofcheck.notes.documents.pieces import (
    MAX_DEPTH,
    TOO_DEEP,
    Break,
    Close,
    Formula,
    Heading,
    Label,
    Open,
    Piece,
    Prose,
    Reference,
    directives,
    kind_of,
)
from proofcheck.notes.documents.tokens import Text
from proofcheck.source import InputError, Span

_OPTIONS = re.compile(r"\s*---\n(?s:.*?)\n[ \t>]*---|(?:\s*:[\w-]+:[^\n]*)*")
_NAMED = re.compile(r"""(?:^[ \t>]*:?(?:label|name):|\blabel\s*=|\#)[ "']*([\w:.-]+)""", re.MULTILINE)
_TITLED = re.compile(r"""\b(?:name|title)\s*=\s*(["'])(.*?)\1""")
_EQUATION_LABEL = re.compile(r"[ \t]*\(([\d_:.-]*+[^\W\d_][\w:.-]+)\)(?=[ \t]*(?:\n|\Z))")
# A display may hold a blank line, but not a heading, a fence or a blank line and then a sentence.
_DISPLAY_ENDS = re.compile(r"\n(?:#{1,6} |```|[ \t]*\n[ \t]*[^\W\d_]{2,},? [^\W\d_]+[ ,])")
_PARAGRAPH_END = re.compile(r"\n[ \t>]*\n|\Z")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>\n]*>|\{[#.:][^{}\n]*\}|[*_\[\]>]|:\w+:")
_ABBREVIATIONS = {"thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition"}
_ABBREVIATIONS |= {
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
}

# A file's pieces, by its name, its place and whether it must exist.
Include = Callable[[str, Span, bool], list[Piece]]


class MarkdownReader:
    """Reads `text` from `start` on. `script` is given each of its scripts, which may set MathJax's macros."""

    def __init__(
        self,
        text: Text,
        expander: Expander,
        start: int = 0,
        include: Include = lambda *_: [],
        script: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.pieces: list[Piece] = []
        self._text = text
        self._characters = characters = text.characters
        self._expander, self._include, self._script = expander, include, script
        self._open: list[str] = []  # how each part was opened: by colons, as a block, or by its name in TeX
        self._lacking: set[str] = set()  # closers that the rest of the text does not have
        self._is_myst = bool(re.search(r"(?:```|:::)\{[a-z:-]{3,}\}|\{(?:eq|math)\}`", characters))
        self._is_kramdown = "\nlayout:" in characters[:start]  # where `$$` also marks a formula in a line
        self._scan(start, len(characters), blocks(characters, start) if "\n" in characters else [])
        self.pieces.append(Break())
        self.pieces += [Close()] * len(self._open)

    def _scan(self, position: int, end: int, found: list[Block]) -> None:
        characters, match = self._characters, None
        for block in [*found, Block(end, end, "code")]:
            while position < block.start:
                if not match or match.start() < position:
                    match = MARK.search(characters, position, end) or _PARAGRAPH_END.search(
                        characters, end, end
                    )
                assert match
                self._prose(characters[position : min(match.start(), block.start)])
                position = self._mark(match) if match.start() < block.start else block.start
            is_in_margin = not characters[block.start : position].strip()
            if (is_in_margin and not self._is_text(block)) or block.kind == "close":
                position = max(position, self._block(block))

    def _is_text(self, block: Block) -> bool:
        """Authors indent the text of a div."""
        return block.kind == "code" and any(opener[0] == ":" for opener in self._open)

    def _prose(self, text: str) -> None:
        if text:
            self.pieces.append(Prose(unescape(_MARKUP.sub("", text))))

    def _complain(self, message: str, start: int, end: int) -> None:
        self._expander.errors.append(InputError(message, self._text.span(start, end)))

    def _block(self, block: Block) -> int:
        """Deal with one block, and say where reading goes on."""
        match block.kind:
            case "fence":
                self._directive(block.name, block.start, *block.inner)
            case "unclosed":
                self._complain(
                    "this fence is never closed, so what follows is not checked",
                    block.start,
                    block.inner[0] - 1,
                )
            case "heading":
                self._heading(len(block.name), *block.inner)
            case "item":
                self.pieces.append(Break(item=True))
            case "open":
                self._begin("block", block.name, *block.inner)
            case "close":
                self._end("block")
        return block.end

    def _heading(self, level: int, start: int, end: int) -> None:
        written = self._characters[start:end]
        title = re.sub(r"\{[#.-][^{}]*\}", "", written).strip(" #")
        before = title and next((each for each in reversed(self.pieces) if not _is_blank(each)), None)
        if self._open and isinstance(before, Open) and before.closed:  # as Quarto titles a theorem
            return self._title(start, end)
        is_proof = kind_of(title.strip(" .:*")) == "proof" and len(title.split()) == 1
        self.pieces.append(Open("proof", False, "proof") if is_proof else Heading(title, level))
        self.pieces += map(Label, re.findall(r"\{#([\w:.-]+)", written))
        return None

    def _title(self, start: int, end: int) -> None:
        if self._characters[start:end].strip():
            self._scan(start, end, [])
            self.pieces.append(Prose(". "))

    def _begin(self, opener: str, info: str, start: int, end: int) -> None:
        """A div, a directive, an admonition or a callout, whose title is between `start` and `end`."""
        if len(self._open) == MAX_DEPTH:
            raise InputError(TOO_DEEP, self._text.span(start, end))
        characters, head = self._characters, info.partition("}")[0]
        if characters.startswith(info, start):
            titled = _TITLED.search(characters, start, end)
            start, end = titled.span(2) if titled else (start + len(head) + 1, end)
        words = [directive_name(info), *re.findall(r"[.#]([\w-]+)", head)]
        words = [re.sub(r"^(?:prf:|ad-|callout-)", "", word).lower() for word in words]
        words = [_ABBREVIATIONS.get(word.partition("-")[0], word) for word in words]
        words += re.findall(r"[^\W\d_]+", characters[start:end].lower())[:1]
        name = next(
            (word for word in words[: len(words) - (start < end)] if kind_of(word) != "other"), words[0]
        )
        if kind_of(name) == "other" and words[-1] in (*_ABBREVIATIONS.values(), "proof"):
            name = words[-1]
        self._open.append(opener)
        self.pieces.append(Open(kind_of(name), name=name))
        self.pieces += map(Label, _NAMED.findall(head)[:1])
        self._title(start, end)

    def _end(self, opener: str) -> None:
        if opener in self._open:
            while self._open.pop() != opener:
                self.pieces.append(Close())
            self.pieces.append(Close())

    def _directive(self, info: str, place: int, start: int, end: int) -> None:
        """A fence whose body, from `start` to `end`, is no prose."""
        name, argument = directive_name(info), info.partition("}")[2].strip()
        span = self._text.span(place, max(start - 1, place))
        if name in ("math", "katex") and (options := _OPTIONS.match(self._characters, start, end)):
            is_on_its_line = argument and not self._characters[options.end() : end].strip()
            first = self._characters.find(argument, place)
            self._formula(
                *((first, first + len(argument)) if is_on_its_line else (options.end(), end)), display=True
            )
            self.pieces += map(Label, _NAMED.findall(options[0])[:1])
        elif name == "include":
            self.pieces += self._include(argument, span, True)
        elif child := re.search(
            r"""\bchild\s*[=:]\s*(?:c\()?((?:["'][^"'\n]+["'][, ]*)+)""", self._characters[place:end]
        ):
            for file in re.findall(r"""["']([^"']+)["']""", child[1]) if info[:1] == "{" else ():
                self.pieces += self._include(file, span, True)

    def _mark(self, match: re.Match[str]) -> int:
        """Deal with one mark, and say where reading goes on."""
        match match.lastgroup:
            case "div":
                return self._div(match)
            case "include":
                name = innermost(match)[0].strip(" \"'")
                self.pieces += self._include(name, self._text.span(*match.span()), not match["embedded"])
            case "tagged":
                return self._tagged(match)
            case "comment":
                return self._comment(match)
            case "remark" if match[0][0] == "%" and not self._is_myst:
                return match.start() + 1
            case "verbatim":
                return self._verbatim(match)
            case "label":
                word = match["word"].lower()
                self.pieces.append(Break() if kind_of(word) == "other" else Open(kind_of(word), False, word))
                self._scan(match.start("word"), match.end(), [])
                self._prose(" ")
            case "item" | "blank":
                self.pieces.append(Break(item=match.lastgroup == "item"))
            case "anchor":
                self._label(innermost(match)[0])
            case "reference":
                self.pieces += (Reference(name.strip()) for name in innermost(match)[0].split(","))
            case "display":
                return self._display(match)
            case "environment" if kind_of(name := match["environment_name"]) != "other":
                if match["side"] == "end":
                    self._end(name)
                else:
                    title = re.compile(r"\[([^]\n]*)\]|()").match(self._characters, match.end()) or match
                    self._begin(name, name, *title.span(title.lastindex or 0))
                    return title.end()
            case "role" | "inline":
                self._formula(*innermost(match)[1], display=False, doubled=match[0].startswith("\\\\"))
            case "definition":
                return self._definition(match.start())
        return match.end()

    def _label(self, name: str) -> None:
        """One that stands under a display goes right after it."""
        space: list[Piece] = []
        while self.pieces and isinstance(before := self.pieces[-1], Prose) and not before.text.strip():
            self.pieces.pop()
            space = [Prose(" ")]
        self.pieces += [Label(name), *space]

    def _find(self, closer: str, start: int) -> tuple[int, int] | None:
        found = None if closer in self._lacking else re.compile(closer).search(self._characters, start)
        if not found:
            self._lacking.add(closer)
        return found.span() if found else None

    def _is_in_paragraph(self, start: int, end: int) -> bool:
        found = _PARAGRAPH_END.search(self._characters, start, end)
        return not (found and found[0])

    def _margin(self, place: int) -> str:
        """What stands before a place on its line."""
        least = max(place - 2000, 0)
        return self._characters[max(self._characters.rfind("\n", least, place) + 1, least) : place].lstrip()

    def _comment(self, match: re.Match[str]) -> int:
        opener = match[0]
        closers = {"<!": "-->", "%%": "%%", "{:": r"\{:/(?:comment)?\}", "{%": r"endcomment\s*-?%\}"}
        found = self._find(closers.get(opener[:2], r"(?=\n)|\Z"), match.end())
        opens_line = not self._margin(match.start()).strip("> ")
        if not found:
            if opens_line and opener != "%%":
                self._complain("this comment is never closed", *match.span())
            return match.end()
        if opener == "%%" and not opens_line and not self._is_in_paragraph(match.end(), found[0]):
            return match.end()
        span = self._text.span(match.start(), found[0])
        self.pieces += directives(self._characters[match.end() : found[0]], span)
        return found[1]

    def _verbatim(self, match: re.Match[str]) -> int:
        """A tag that is only spoken of has no closer of its own."""
        element = match["element"]
        closer = rf"</?{element}\b[^<>]*>" if element else r"(?:end|/)(?:highlight|codeblock)\s*-?[%>]\}+"
        found = self._find(closer, match.end())
        if not found or (element and self._characters[found[0] + 1] != "/"):
            return match.end()
        if element == "script":
            self._script(self._characters[match.end() : found[0]])
        return found[1]

    def _div(self, match: re.Match[str]) -> int:
        colons, info = match["colons"], match["info"].strip(" :")
        if not info:
            self._end(next((opener for opener in reversed(self._open) if opener[0] == ":"), ":"))
        elif info[0] == "{" and info[1:2] not in ".#" and CODE.match(directive_name(info)):
            found = self._find(rf"(?m){MARGIN}{colons}+[ \t]*$", match.end())
            if found:
                self._directive(info, match.start(), match.end() + 1, found[0])
                return found[1]
            self._complain(f"this {colons} is never closed", *match.span())
        elif re.fullmatch(r"\{\s*\.content-hidden\s*\}", info) and (
            found := self._find(rf"(?m)^{colons}[ \t]*$", match.end())
        ):
            self._script(self._characters[match.end() : found[0]])
            return found[1]
        else:
            self._begin(colons, info, match.start("info"), match.start("info") + len(info))
        return match.end()

    def _tagged(self, match: re.Match[str]) -> int:
        """A formula between the tags of Liquid, Hugo, Leanpub or HTML."""
        if tag := match["tag"]:
            closer = rf"\{{%-?\s*e(?:nd)?{tag}\s*-?%\}}"
        elif tag := match["shorttag"]:
            closer = rf"\{{\{{<\s*/{tag}\s*>\}}\}}"
        else:
            closer = "</script>" if match[0][0] == "<" else r"\{/\$\$\}"
        found = self._find(closer, match.end())
        if not found:
            if not match["shorttag"]:  # which some themes use alone, to load KaTeX
                self._complain("this formula is never closed, so it is not checked", *match.span())
            return match.end()
        is_alone = not self._margin(match.start()) and self._characters[found[1] : found[1] + 1] in ("", "\n")
        is_display = "display" in match[0] or (tag != "m" and match[0][0] != "<" and is_alone)
        self._formula(match.end(), found[0], display=is_display or match["tag"] == "math")
        return found[1]

    def _definition(self, start: int) -> int:
        """One in TeX, which goes on to the first end of a line outside braces."""
        depth, end = 0, start
        for sign in re.compile(r"\\.|[{}$<\n]|\Z").finditer(self._characters, start, start + 5_000):
            depth, end = depth + (sign[0] == "{") - (sign[0] == "}"), sign.start()
            if depth <= 0 and sign[0] in ("\n", "$", "<"):
                break
        self._expander.expand_all(self._text.tokens(start, end))
        return end

    def _display(self, match: re.Match[str]) -> int:
        opener, characters = match[0], self._characters
        closer = f"\\end{{{match['name']}}}" if match["name"] else opener.replace("[", "]")
        found = self._find(re.escape(closer), match.end())
        if not found or _DISPLAY_ENDS.search(characters, match.end(), found[0]):
            if "[" not in opener:  # which is also how Markdown escapes a bracket
                self._complain(f"this {opener} is never closed, so it is not checked", *match.span())
            return match.end()
        start, end = (match.start(), found[1]) if match["name"] else (match.end(), found[0])
        is_inline = (
            self._is_kramdown
            and "\n" not in characters[start:end]
            and self._margin(match.start()).strip("> ")
        )
        self._formula(start, end, display=not is_inline, doubled=opener == "\\\\[")
        label = _EQUATION_LABEL.match(characters, found[1])
        if label and (self._is_myst or re.search("[-:_]|^eq", label[1])):
            self.pieces.append(Label(label[1]))
            return label.end()
        return found[1]

    def _formula(self, start: int, end: int, display: bool, doubled: bool = False) -> None:
        text = self._text
        tokens, comments = formula_tokens(text, start, end, self._margin(start), doubled)
        for comment in comments:
            self.pieces += directives(comment.text.lstrip("%"), comment.span)
        self.pieces.append(Formula(self._expander.expand_all(tokens), display, text.span(start, end)))


def _is_blank(piece: Piece) -> bool:
    return isinstance(piece, Break | Label) or (isinstance(piece, Prose) and not piece.text.strip())
