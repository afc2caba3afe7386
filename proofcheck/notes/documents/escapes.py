"""The TeX of a formula in Markdown, without the escapes and margins that the page adds to it."""

import re
from html import unescape

from proofcheck.notes.documents.tokens import PARAGRAPH, Text, Token, braced

_ESCAPE = re.compile(r"&(?:lt|gt|amp|nbsp|#\d{1,6});|\(\\#([\w:.-]+)\)|\\[_*]|% ?<!\[CDATA\[|% ?\]\]>")


def formula_tokens(
    text: Text, start: int, end: int, margin: str, doubled: bool
) -> tuple[list[Token], list[Token]]:
    """Its tokens, and its comments. `margin` stands before it on its first line.

    In a `doubled` one, a backslash may be written twice, since Markdown takes one for itself.
    """
    written: list[Token] = []
    for escape in _ESCAPE.finditer(text.characters, start, end):
        if text.characters[escape.start() - 1 : escape.start() + 1] != "\\\\":
            written += [*text.tokens(start, escape.start()), *_unescaped(escape, text)]
            start = escape.end()
    written += text.tokens(start, end)
    tokens: list[Token] = []
    comments: list[Token] = []
    line_start = False
    for token in _undoubled(written) if doubled else written:
        if token.text[0] == "%":
            comments.append(token)
        elif token.text == "\\|" and margin.startswith("|"):  # a table's escaped bar
            tokens.append(token.saying("|"))
        elif token.text == PARAGRAPH:
            tokens.append(token.saying(" "))
        elif token.text == ">" and line_start and margin.startswith(">"):
            continue
        else:
            tokens.append(token)
        is_space = token.text.isspace() or token.text[0] == "%"
        line_start = is_space and (line_start or any(end in token.span.text for end in ("\n", "\\n")))
    return tokens, comments


def _unescaped(escape: re.Match[str], text: Text) -> list[Token]:
    """An entity, bookdown's label, a sign that Markdown would take for emphasis, or kramdown's wrapping."""
    token = Token(escape[0], *text.span(*escape.span()))
    if escape[1]:
        return [token.saying("\\label"), *braced([token.saying(escape[1])], token)]
    meant = {"&": unescape(escape[0]).strip(), "\\": escape[0][1]}.get(escape[0][0])
    return [token.saying(meant or " ")]


def _undoubled(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    is_half = False
    for token in tokens:
        if is_half and (
            token.text == "\\\\" or token.text in "{}|,;!" or (len(token.text) > 1 and token.text.isalpha())
        ):
            result[-1] = result[-1]._replace(text="\\" + token.text.replace("\\\\", "\\"), end=token.end)
            is_half = False
        else:
            result.append(token)
            is_half = token.text == "\\\\"
    return result
