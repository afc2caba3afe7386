"""Markdown, Quarto and MyST to pieces.

Markdown parsers give no positions inside a paragraph, and take a formula's `-` for a list, so this scans.
"""

import re

from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.pieces import (
    DISPLAYS,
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
from proofcheck.notes.documents.tokens import PARAGRAPH, Text, Token
from proofcheck.source import InputError

_MARGIN = r"^[ \t>]*"
_IN_PARAGRAPH = r"(?!\n[ \t>]*\n)"
_MARK = re.compile(
    rf"""(?P<fence>{_MARGIN}(?P<ticks>`{{3,}}(?![^\n]*`)|~{{3,}}|:{{3,}})[ \t]*(?P<info>[^\n]*))
      |(?P<comment><!--|^%[ ]*(?=proofcheck:))
      |(?P<heading>^\#{{1,6}}[ \t]+(?P<title>[^\n]*))
      |(?P<label>{_MARGIN}(?:\*\*|__|\*|_)(?P<word>[^\W\d_]{{4,12}})[^\n*_$]{{0,80}}(?:\*\*|__|\*|_)[.:]?)
      |(?P<item>{_MARGIN}(?:[-*+]|\d{{1,3}}[.)]|\(?[a-h]\))[ \t]|{_MARGIN}\|)
      |(?P<blank>\n(?:[ \t>]*\n)+)
      |(?P<role>\{{math\}}`(?P<in_role>[^`\n]+)`|\$`(?P<in_ticks>[^`\n]+)`\$|:math:`(?P<in_rest>[^`\n]+)`)
      |(?P<anchor>(?:\{{\#|:(?:eq)?label:[ `]*)(?P<anchored>[\w:.-]+)(?:`|[^{{}}\n]*\}})?)
      |(?P<reference>(?:(?:\{{(?:eq|ref|numref|prf:ref)\}}|:(?:eq|num)?ref:)`|\\(?:eq)?ref\{{|\\@ref\(
                       |@(?=(?:eq|thm|lem|cor|prp|def)-))(?P<cited>[\w:.-]*\w)[`}})]?)
      |(?P<code>``[^\n]{{1,500}}?``|`[^`\n]*`|~~[^\n]{{1,500}}?~~|\\\$|\]\([^()\s]*\)
               |<(?P<tag>code|pre|script|style)\b)
      |(?P<display>\$\$|\\\\?\[|\\begin\{{(?P<name>(?:{"|".join(DISPLAYS)})\*?)\}})
      |(?P<inline>\$(?=\S)(?P<tight>(?:{_IN_PARAGRAPH}(?:[^$\\`]|\\.)){{1,2000}}+)(?<!\s)\$(?!\d)
                 |\$(?P<loose>[ ]?(?=[^$\n]*[\\=^_<>])[^$\n`]{{1,500}})\$(?!\d)
                 |\\\\?\((?P<round>(?:{_IN_PARAGRAPH}(?!\\\\?\().){{1,2000}}?)\\\\?\))
      |(?P<definition>^\\(?:(?:re)?newcommand|def|DeclareMathOperator|DeclarePairedDelimiter)\b[^\n]*)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_YAML_MACRO = re.compile(r"""^\s+['"]?(\\+[a-zA-Z]+)['"]?\s*:\s*(['"])(.*)\2\s*$""", re.MULTILINE)
_YAML_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def|Declare\w+)\b.*")
_OPTIONS = re.compile(r"(?:\s*:[\w-]+:[^\n]*)*")
# A display may hold a blank line, but not a heading, a fence or a blank line and then a sentence.
_DISPLAY_ENDS = re.compile(r"\n(?:#{1,6} |```|[ \t]*\n[ \t]*[^\W\d_]{2,},? [^\W\d_]+[ ,])")
_INDENTED_CODE = re.compile(r"(?:(?:    |\t)[^\n]*(?:\n|\Z))+")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>\n]*>|\{[#.][^{}\n]*\}|[*_\[\]>]|:\w+:")
_ADMONITIONS = ("note", "admonition", "tip", "important", "warning")
_CODE_DIRECTIVES = ("code", "eval", "literal", "raw", "mermaid")


class MarkdownReader:
    def __init__(self, text: Text, expander: Expander) -> None:
        self.pieces: list[Piece] = []
        self.errors = expander.errors
        self._text = text
        self._characters = text.characters
        self._expander = expander
        self._fences: list[str] = []
        self._nested = False  # in a list or a directive, where indentation does not mean code
        position = self._front_matter()
        while match := _MARK.search(self._characters, position):
            self._prose(self._characters[position : match.start()])
            position = self._mark(match)
        self._prose(self._characters[position:])
        self.pieces.append(Break())

    def _prose(self, text: str) -> None:
        if text:
            self.pieces.append(Prose(_MARKUP.sub("", text)))

    def _front_matter(self) -> int:
        match = _FRONT_MATTER.match(self._characters)
        if not match:
            return 0
        for name, quote, body in _YAML_MACRO.findall(match[1]):
            self._expander.define(name, body.replace("\\\\", "\\") if quote == '"' else body)
        self._expander.learn("\n".join(_YAML_DEFINITION.findall(match[1])))
        return match.end()

    def _mark(self, match: re.Match[str]) -> int:
        """Deal with one mark, and say where reading goes on."""
        match match.lastgroup:
            case "fence":
                return self._fence(match)
            case "comment":
                closer = "-->" if match[0] == "<!--" else "\n"
                end = self._find(closer, match.end())
                span = self._text.span(match.start(), end)
                self.pieces += directives(self._characters[match.end() : end], span)
                return end + len(closer)
            case "heading":
                proof = kind_of(match["title"].strip(" .:")) == "proof" and len(match["title"].split()) == 1
                heading = Heading(match["title"], len(match[0].split()[0]))
                self.pieces.append(Open("proof", False, "proof") if proof else heading)
            case "anchor":
                self.pieces.append(Label(match["anchored"]))
            case "reference":
                self.pieces.append(Reference(match["cited"]))
            case "label":
                kind = kind_of(match["word"])
                self.pieces.append(Break() if kind == "other" else Open(kind, False, match["word"].lower()))
                self._prose(match[0] + " ")
            case "item":
                self._nested = True
                self.pieces.append(Break(item=True))
            case "blank":
                self.pieces.append(Break())
                code = _INDENTED_CODE.match(self._characters, match.end())
                if code and not self._nested and not self._fences and "$$" not in code[0]:
                    return code.end() - 1
                self._nested &= self._characters[match.end() : match.end() + 1].isspace()
            case "code" if match["tag"]:
                return self._find(f"</{match['tag']}", match.end())
            case "display":
                return self._display(match)
            case "role" | "inline":
                groups = ("in_role", "in_ticks", "in_rest", "tight", "loose", "round")
                self._formula(*match.span(next(filter(match.group, groups))), display=False)
            case "definition":
                self._expander.expand_all(self._text.tokens(*match.span()))
        return match.end()

    def _find(self, closer: str, start: int) -> int:
        found = self._characters.find(closer, start)
        return found if found >= 0 else len(self._characters)

    def _fence(self, match: re.Match[str]) -> int:
        ticks, info = match["ticks"], match["info"].strip()
        if not info and ticks in self._fences[-1:]:
            self._fences.pop()
            self.pieces.append(Close())
            return match.end()
        name = re.split(r"[\s}]", info.lstrip("{ .#").removeprefix("prf:"))[0]
        directive = info.startswith("{") and not name.startswith(_CODE_DIRECTIVES) and name != "math"
        holds_prose = kind_of(name) != "other" or name in _ADMONITIONS
        if (ticks[0] == ":" and name != "math") or (directive and holds_prose):
            if len(self._fences) == MAX_DEPTH:
                raise InputError(TOO_DEEP, self._text.span(*match.span()))
            self._fences.append(ticks)
            self.pieces.append(Open(kind_of(name), name=name.lower()))
            return match.end()
        closing = re.compile(rf"{_MARGIN}{ticks}+[ \t]*$|\Z", re.MULTILINE)
        closer = closing.search(self._characters, match.end())
        start, end = closer.span() if closer else match.span()
        if name == "math" and (options := _OPTIONS.match(self._characters, match.end(), start)):
            self._formula(options.end(), start, display=True)
        return end

    def _display(self, match: re.Match[str]) -> int:
        opener = match[0]
        closer = f"\\end{{{match['name']}}}" if match["name"] else opener.replace("[", "]")
        limit = _DISPLAY_ENDS.search(self._characters, match.end(), self._find(closer, match.end()))
        end = -1 if limit else self._characters.find(closer, match.end())
        if end < 0:
            if "[" not in opener:  # which is also how Markdown escapes a bracket
                span = self._text.span(*match.span())
                self.errors.append(InputError(f"this {opener} is never closed, so it is not checked", span))
            return match.end()
        if match["name"]:
            self._formula(match.start(), end + len(closer), display=True)
        else:
            self._formula(match.end(), end, display=True)
        return end + len(closer)

    def _formula(self, start: int, end: int, display: bool) -> None:
        characters = self._characters
        margin = characters[characters.rfind("\n", max(start - 2000, 0), start) + 1 : start].lstrip()
        tokens: list[Token] = []
        line_start = False
        for token in self._text.tokens(start, end):
            if token.text[0] == "%":
                self.pieces += directives(token.text.lstrip("%"), token.span)
            elif token.text == "\\|" and margin.startswith("|"):  # a table's escaped bar
                tokens.append(token.saying("|"))
            elif token.text in ("\\_", "\\*"):
                tokens.append(token.saying(token.text[1]))
            elif token.text == PARAGRAPH:
                tokens.append(token.saying(" "))
            elif not (token.text == ">" and line_start and margin.startswith(">")):
                tokens.append(token)
            line_start = token.text.isspace() and any(end in token.span.text for end in ("\n", "\\n"))
        self.pieces.append(Formula(self._expander.expand_all(tokens), display, self._text.span(start, end)))
