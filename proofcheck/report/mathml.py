"""LaTeX as MathML that is safe in any page, and that a narrow page can break.

latex2mathml builds the tree, but its own serialiser lets HTML through, and it leans on parts of MathML that
browsers have dropped. So the tree is copied here, with only the elements and attributes that are listed.
No browser breaks a formula, so a long one becomes several, and what cannot be cut is scaled down to fit.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, lru_cache
from html import escape
from xml.etree.ElementTree import Element

from markupsafe import Markup

from proofcheck.source import LimitError

MAX_DEPTH = 80  # of elements; a deeper formula is shown as code, and a browser could not draw it legibly

# Widths are estimates, in ems. A phone has room for about 17.
UNBROKEN = 11  # a formula or a bracket of at most this width stays whole
SHORTEST = 3  # piece that is cut off outside brackets

_TOKENS = ("mi", "mn", "mo", "mtext")
_SCRIPTS = ("msub", "msup", "msubsup")
_LIMITS = ("munder", "mover", "munderover")
_TAGS = {
    *_TOKENS,
    *_SCRIPTS,
    *_LIMITS,
    "mfrac",
    "msqrt",
    "mroot",
    "mspace",
    "mphantom",
    "mtable",
    "mtr",
    "mtd",
}
_SWITCHES = ("stretchy", "form", "movablelimits", "largeop", "accent", "displaystyle", "columnalign")
_LENGTHS = ("lspace", "rspace", "minsize", "maxsize", "linethickness", "width")
_ATTRIBUTES = dict.fromkeys(_SWITCHES, re.compile("[a-z]+")) | dict.fromkeys(
    _LENGTHS, re.compile(r"0|[0-3](\.\d+)?e[mx]")
)
_ENTITY = re.compile("&#x(0?[0-9A-Fa-f]{1,4}|0?1[0-9A-Fa-f]{4});")
_ORDINARY = "∞∂∇∅⊤′…⋯.#%&@\\"  # signs that are spaced as letters are
_OPENING, _CLOSING, _BARS = "([{⟨⌊⌈", ")]}⟩⌋⌉", "|‖"
_OPERATIONS = "+−±⋅·×"
_BREAKS_BEFORE = _OPERATIONS + "=≠<>≤≥⩽⩾≈≔∼≡⇒⟹⇔⟺→∀"
_LARGE = "∑∏∫⋃⋂"
_WITH_LIMITS = (*"∑∏⋃⋂", "max", "min", "sup", "inf", "lim", "argmin", "argmax")
_TIGHT = {"lspace": "0", "rspace": "0"}
_GLYPHS = {"~": "∼", "*": "∗"}
_ALPHABETS = {"fraktur": "BLACK-LETTER"}  # what Unicode calls the few letters that it had before the rest


@dataclass(eq=False)
class _Node:
    tag: str
    text: str = ""
    children: list["_Node"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)

    @property
    def nucleus(self) -> "_Node":
        return self.children[0].nucleus if self.tag in _SCRIPTS + _LIMITS and self.children else self

    def is_among(self, signs: str) -> bool:
        sign = self.nucleus
        return sign.tag == "mo" and len(sign.text) == 1 and sign.text in signs

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def width(self) -> float:
        if self.tag == "mo":
            return 1.6 if self.is_among(_BREAKS_BEFORE + _LARGE) else 0.5 * len(self.text) + 0.1
        if self.tag == "mspace":
            return float(self.attributes.get("width", "0").rstrip("emx"))
        if not self.children:
            return sum(0.82 if letter.isupper() else 0.54 for letter in self.text)
        if self.tag == "mtable":
            cells = [[cell.width() + 0.8 for cell in row.children] for row in self.children]
            return sum(max(row[k] for row in cells if row[k:]) for k in range(max(map(len, cells))))
        first, *rest = widths = [child.width() for child in self.children]
        if self.tag in _SCRIPTS:
            return first + 0.7 * max(rest, default=0)
        if self.tag in _LIMITS:
            return max(first, 0.7 * max(rest, default=0))
        return max(widths) + 0.3 if self.tag == "mfrac" else sum(widths) + (self.tag == "msqrt")

    def __str__(self) -> str:
        attributes = "".join(f' {name}="{value}"' for name, value in self.attributes.items())
        inside = escape(self.text, quote=False) + "".join(map(str, self.children))
        return f"<{self.tag}{attributes}>{inside}</{self.tag}>"


@lru_cache(maxsize=4096)  # names, premises and numbers recur all through a page
def mathml(latex: str, display: bool = False, unlike: str = "", mark: str = "changed") -> Markup:
    """Symbols that the formula `unlike` lacks get the class `mark`. Broken LaTeX is shown as code."""
    row = _tree(latex, display)
    if row is None:
        return Markup("<code>{}</code>").format(latex)
    if unlike and (other := _tree(unlike, display)):
        _mark(row, other, mark)
    return Markup("".join(_piece(nodes, display) for nodes in _pieces(row)))


def _mark(row: _Node, other: _Node, mark: str) -> None:
    """A prime goes with its letter. A `suspect` that only lacks symbols is marked just before them."""
    ours, theirs = ([node for node in each.walk() if node.text] for each in (row, other))
    before, after = [node.text for node in ours], [node.text for node in theirs]
    positions = differing(before, after)
    if mark == "suspect" and not positions:
        positions = [max(position - 1, 0) for position in differing(after, before)[:1] if ours]
    for position in positions:
        for node in ours[max(position - (before[position] == "′"), 0) : position + 1]:
            node.attributes["class"] = mark


@lru_cache(maxsize=1024)
def width(latex: str) -> float:
    row = _tree(latex, display=True)
    return row.width() if row else len(latex)


def differing(ours: list[str], theirs: list[str]) -> list[int]:
    """The positions of the symbols that the others lack."""
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return [position for kind, start, end, *_ in edits if kind != "equal" for position in range(start, end)]


def _tree(latex: str, display: bool) -> _Node | None:
    from latex2mathml.converter import convert_to_element

    try:
        return _copied(convert_to_element(latex, display="block" if display else "inline")[0], MAX_DEPTH)
    except Exception:  # the converter has no one class for its errors, and meets bad input with any
        return None


def _copied(element: Element, room: int) -> _Node:
    if not room:
        raise LimitError(f"a formula may be nested {MAX_DEPTH} deep")
    children = [_copied(child, room - 1) for child in element]
    tag = element.tag if element.tag in _TAGS and not (children and element.tag in _TOKENS) else "mrow"
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _ATTRIBUTES[name].fullmatch(value)
    }
    if tag in _TOKENS:
        return _token(tag, element.text or "", element.get("mathvariant", ""), attributes)
    if tag == "mrow" and len(children) == 1 and not attributes:
        return children[0] if children[0].tag != "mo" else _Node(tag, "", children)
    node = _Node(tag, "", _spaced(children) if tag in ("mrow", "mtd") else children, attributes)
    return _scripted(node) if tag in _SCRIPTS + _LIMITS and children[1:] else node


def _scripted(node: _Node) -> _Node:
    base, *scripts = node.children
    for sign in (each for script in scripts for each in script.walk() if each.tag == "mo"):
        sign.attributes |= _TIGHT
    if node.tag == "msup" and base.tag == "mi" and set(scripts[0].text) == {"′"}:  # which is raised already
        return _Node("mrow", "", node.children)
    if node.tag in _SCRIPTS and base.text in _WITH_LIMITS:
        node.tag = _LIMITS[_SCRIPTS.index(node.tag)]
        base.attributes["movablelimits"] = "true"
    elif "minsize" in base.attributes:  # a bracket takes its size only from a row that has more in it
        node.children[0] = _Node("mrow", "", [_Node("mi"), base])
    return node


def _token(tag: str, written: str, variant: str, attributes: dict[str, str]) -> _Node:
    from latex2mathml.symbols_parser import convert_symbol

    if "minsize" in attributes and (code := convert_symbol(written)):  # as after `\big`
        written = f"&#x{code};"
    text = _ENTITY.sub(lambda found: chr(int(found[1], 16)), written)
    text = "".join(letter for letter in text if unicodedata.category(letter) not in ("Cc", "Cs"))
    if tag in ("mi", "mo") and len(text) == 1:
        text = text if "accent" in attributes or "stretchy" in attributes else _GLYPHS.get(text, text)
        variant = variant or "normal" * ("Α" <= text <= "Ω")
        if text in _ORDINARY:
            tag = "mi"
        elif unicodedata.category(text) in ("Sm", "Ps", "Pe", "Po"):
            tag = "mo"
        if text in _OPENING + _CLOSING + _BARS + "∣/":
            attributes = {"stretchy": str("minsize" in attributes).lower(), **attributes}
            attributes |= {"symmetric": "true"} if "minsize" in attributes else {}
            attributes |= _TIGHT if text != "∣" else {}
    if tag == "mi" and variant == "normal":
        attributes["mathvariant"] = variant
    elif variant and tag != "mtext" and not text.startswith("\\"):
        text = "".join(_styled(letter, variant) for letter in text)
    return _Node(tag, text, [], attributes)


@cache
def _styled(letter: str, variant: str) -> str:
    """Browsers know the alphabets of mathematics only as characters of their own."""
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{_ALPHABETS.get(variant, style)} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _spaced(nodes: list[_Node]) -> list[_Node]:
    """As TeX spaces them, where a browser would not."""
    row: list[_Node] = []
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        before, sign = row[-1] if row else None, node.nucleus
        if (
            before
            and before.tag == "mtable"
            and row[1:]
            and row[-2].is_among(_OPENING + _BARS)
            and node.is_among(_CLOSING + _BARS)
        ):
            matrix = _Node("mrow", "", [*row[-2:], node])
            row[-2].attributes["stretchy"] = node.attributes["stretchy"] = "true"
            row[-2:] = [matrix]
            continue
        if before and before.text == ":" and node.text == "=":
            before.text = ":="
            continue
        if (
            before
            and node.is_among("+−")
            and before.tag == "mo"
            and not before.is_among(_CLOSING + _BARS + "!")
        ):
            sign.attributes["form"] = "prefix"
        elif sign.tag in ("mi", "mo") and len(sign.text) > 1 and sign.text.isalpha():  # such as `log`
            is_tight = (
                not before or (before.nucleus.tag == "mo" and not before.is_among(_CLOSING)),
                not following or following.is_among(_OPENING + _BREAKS_BEFORE),
            )
            sign.tag = "mo"
            for side, tight in zip(("lspace", "rspace"), is_tight, strict=True):
                sign.attributes[side] = "0" if tight else "0.17em"
        row.append(node)
    return row


def _opened(node: _Node) -> Iterator[_Node]:
    """The parts of a wide group, between which it may be cut. Its brackets can no longer stretch to fit."""
    if node.tag == "mtext" and node.width() > SHORTEST:
        yield from (
            _Node("mtext", word, [], node.attributes) for word in re.findall("[^\xa0]*\xa0|.+", node.text)
        )
    elif node.nucleus.tag != "mrow" or node.tag in _LIMITS or node.width() <= UNBROKEN:
        yield node
    elif node.tag in _SCRIPTS:
        *parts, last = list(_opened(node.children[0])) or [_Node("mrow")]
        yield from (*parts, _scripted(_Node(node.tag, "", [last, *node.children[1:]])))
    else:
        is_tall = any(each.tag in ("mfrac", *_LIMITS) for each in node.walk())
        has_table = any(child.tag == "mtable" for child in node.children)
        for child in (
            [node] if has_table and node.children[0].attributes.get("stretchy") == "true" else node.children
        ):
            if child.attributes.get("stretchy") == "true" and "minsize" not in child.attributes:
                child.attributes |= dict.fromkeys(("minsize", "maxsize"), "2.2em" if is_tall else "1em")
            yield from [child] if child is node else _opened(child)


def _pieces(row: _Node) -> Iterator[list[_Node]]:
    piece: list[_Node] = []
    filled, depth = 0.0, 0
    for node in _opened(row):
        if piece and _is_cut(piece[-1], node, filled, depth > 0):
            if node.is_among(_BREAKS_BEFORE):
                node.nucleus.attributes["form"] = "infix"
            yield piece
            piece, filled = [], 0.0
        piece.append(node)
        filled += node.width()
        depth += sum((each.text in (*_OPENING,)) - (each.text in (*_CLOSING,)) for each in node.walk())
    yield piece


def _is_cut(last: _Node, node: _Node, filled: float, in_brackets: bool) -> bool:
    """Never before a relation in brackets, where the next line would look like the next step."""
    if last.is_among(_OPENING) or node.is_among(_CLOSING + ",;") or node.text == ".":
        return False
    signs = _OPERATIONS if in_brackets else _BREAKS_BEFORE
    is_infix = node.is_among(signs) and "form" not in node.nucleus.attributes
    if is_infix or node.is_among(_LARGE) or last.is_among(",;∣") or last.tag in ("mtext", "mspace"):
        return filled >= (UNBROKEN / 2 if in_brackets else SHORTEST)
    is_factor = node.nucleus.tag != "mo" and (last.is_among(_CLOSING + _BARS) or last.tag == "mfrac")
    return (is_factor or node.tag == "mfrac") and filled > SHORTEST and filled + node.width() > UNBROKEN


def _piece(nodes: list[_Node], display: bool) -> str:
    attributes = {"displaystyle": "true"} if display else {}
    if (wide := sum(node.width() for node in nodes)) > UNBROKEN:
        attributes["style"] = f"--width:{wide:.0f}"
    return str(_Node("math", "", nodes, attributes))
