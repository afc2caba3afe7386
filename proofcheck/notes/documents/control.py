"""Conditionals, loops and the other commands that steer expansion.

Only the branch that TeX would take is read. Where a test depends on typesetting, such as `\\ifdim`, both
branches are read and the test stays among the tokens, so that a formula which holds it is not judged.
"""

import operator
import re
from collections.abc import Callable
from itertools import dropwhile

from proofcheck.notes.documents.expansion import MEANT, NO_VALUE, TRUE, Expansion, Macro, texts
from proofcheck.notes.documents.tokens import END_OF_FILE, Stream, Token, braced, listed, spelled, split

MAX_ITEMS = 1_000  # in the range of a loop; a course has some tens of lectures

_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_COMPARISON = re.compile(r"(-?\d{1,18})\s*([<=>])\s*(-?\d{1,18})")
_EMPTY = ("\\empty", "\\@empty")


def _number(stream: Expansion) -> int | None:
    digits = ""
    while token := stream.expanded():
        if token.text in tuple("0123456789") or (token.text == "-" and not digits):
            digits += token.text
        elif token.text != " " or digits:
            stream.push([] if token.text in (" ", "\\relax") else [token])
            break
        if digits and stream.peek() in ("\\else", "\\fi", "\\or"):
            break
    return int(digits) if re.fullmatch(r"-?\d{1,18}", digits) else None


def _compares(stream: Expansion) -> bool | None:
    if (left := _number(stream)) is None or stream.peek() not in _ORDERS:
        return None
    order, right = _ORDERS[spelled(stream.single())], _number(stream)
    return None if right is None else bool(order(left, right))


def _is_odd(stream: Expansion) -> bool | None:
    return None if (number := _number(stream)) is None else number % 2 == 1


def _same_meaning(stream: Expansion) -> bool:
    first, second = spelled(stream.single()), spelled(stream.single())
    if first == second:
        return True
    if "undefined" in first.lower():
        first, second = second, first
    if first.startswith("\\") and ("undefined" in second.lower() or second == "\\relax"):
        return not stream.is_defined(first)
    meanings = [Macro((), ()) if name in _EMPTY else stream.macros.get(name) for name in (first, second)]
    return bool(meanings[0] and meanings[1] and meanings[0][:2] == meanings[1][:2])


def _same_character(stream: Expansion) -> bool:
    def character() -> str:
        stream.push(list(filter(None, [stream.expanded()])))
        text = spelled(stream.single())
        return "\\" if text.startswith("\\") else text

    return character() == character()


def _named(stream: Expansion) -> str:
    return "\\" + stream.word(stream.until("\\endcsname"))


_CONDITIONALS: dict[str, Callable[[Expansion], bool | None]] = {
    "\\iftrue": lambda _: True,
    "\\iffalse": lambda _: False,
    "\\ifmmode": lambda stream: stream.in_maths,
    "\\ifdefined": lambda stream: stream.is_defined(spelled(stream.single())),
    "\\ifcsname": lambda stream: stream.is_defined(_named(stream)),
    "\\ifx": _same_meaning,
    "\\if": _same_character,
    "\\ifnum": _compares,
    "\\ifodd": _is_odd,
}


def _skip(stream: Expansion, use: Token, *ends: str) -> str:
    """Drop a branch, up to `\\fi` or one of `ends`, and say which it was."""
    depth, before = 0, ""
    while stream.peek() != END_OF_FILE and (token := stream.next()):
        text = token.text
        if depth == 0 and (text == "\\fi" or text in ends):
            return text
        if text[0] == "\\" and before != "\\newif" and text not in _TESTS:
            opens = text in _CONDITIONALS or stream.is_conditional(text)
            depth += opens - (text == "\\fi")
        before = text
    stream.complain("this conditional has no \\fi, so the rest of its file is not checked", use)
    return "\\fi"


def _branch(stream: Expansion, use: Token, holds: bool | None) -> None:
    if holds is None:
        stream.push([use.saying(use.text + MEANT)])
    if holds is not False or _skip(stream, use, "\\else") == "\\else":
        stream.conditionals.append(holds is not None)


def _conditional(stream: Expansion, use: Token) -> None:
    _branch(stream, use, _CONDITIONALS[use.text](stream))


def _unless(stream: Expansion, use: Token) -> None:
    name = stream.peek()
    if name in stream.macros and stream.is_conditional(name):
        [name] = stream.macros[name].body
    if name in _CONDITIONALS:
        stream.next()
        holds = _CONDITIONALS[name](stream)
        _branch(stream, use, None if holds is None else not holds)


def _case(stream: Expansion, use: Token) -> None:
    if (number := _number(stream)) is None:
        return _branch(stream, use, None)
    end = "\\or"
    while number and end == "\\or":
        end, number = _skip(stream, use, "\\or", "\\else"), number - 1
    if end != "\\fi":
        stream.conditionals.append(True)
    return None


def _end_of_branch(stream: Expansion, use: Token) -> None:
    if use.text == "\\fi":
        del stream.conditionals[-1:]
    elif stream.conditionals[-1:] == [True]:
        stream.conditionals.pop()
        _skip(stream, use)


def _is_on(stream: Expansion, switch: str) -> bool:
    return stream.macros.get(f"\\if{switch}", Macro((), ())).body == ("\\iftrue",)


def _holds(stream: Expansion, tokens: list[Token]) -> bool:
    """A test of the ifthen package, whose connectives go from left to right."""
    test, holds, joins, negated = Stream(tokens), True, operator.and_, False
    while test.peek():
        word = test.peek().lower()
        if word in ("\\and", "\\or", "\\not"):
            test.next()
            negated ^= word == "\\not"
            joins = {"\\and": operator.and_, "\\or": operator.or_}.get(word, joins)
        else:
            holds, negated = joins(holds, _atom_holds(stream, test) != negated), False
    return holds


def _atom_holds(stream: Expansion, test: Stream) -> bool:
    if test.take("\\equal"):
        return stream.word(test.argument()) == stream.word(test.argument())
    if test.take("\\boolean"):
        return _is_on(stream, stream.word(test.argument()))
    if test.take("\\isundefined"):
        return not stream.is_defined(spelled(test.argument()))
    if test.take("\\isempty"):
        return not spelled(test.argument())
    tokens: list[Token] = []
    while test.peek().lower() not in ("", "\\and", "\\or"):
        tokens += filter(None, [test.next()])
    found = _COMPARISON.fullmatch(stream.word(tokens))
    return bool(found and _ORDERS[found[2]](int(found[1]), int(found[3])))


def _given(stream: Expansion) -> str:
    return spelled(stream.argument())


def _expanded(stream: Expansion) -> str:
    return stream.word(stream.argument())


def _is_loaded(suffix: str) -> Callable[[Expansion], bool]:
    return lambda stream: stream.is_defined(f"\\ver@{_expanded(stream)}{suffix}")


# Tests whose two branches follow them as arguments.
_TESTS: dict[str, Callable[[Expansion], bool]] = {
    "\\ifthenelse": lambda stream: _holds(stream, stream.argument()),
    "\\ifbool": lambda stream: _is_on(stream, _expanded(stream)),
    "\\notbool": lambda stream: not _is_on(stream, _expanded(stream)),
    "\\iftoggle": lambda stream: _is_on(stream, f"toggle {_expanded(stream)}"),
    "\\nottoggle": lambda stream: not _is_on(stream, f"toggle {_expanded(stream)}"),
    "\\ifdef": lambda stream: stream.is_defined(_given(stream)),
    "\\ifundef": lambda stream: not stream.is_defined(_given(stream)),
    "\\ifcsdef": lambda stream: stream.is_defined(f"\\{_expanded(stream)}"),
    "\\notblank": lambda stream: bool(_given(stream)),
    "\\ifstrequal": lambda stream: _given(stream) == _given(stream),
    "\\ifdefempty": lambda stream: not _expanded(stream),
    "\\ifnumcomp": lambda stream: _holds(stream, [each for _ in range(3) for each in stream.argument()]),
    "\\@ifpackageloaded": _is_loaded(".sty"),
    "\\@ifclassloaded": _is_loaded(".cls"),
    "\\TextOrMath": lambda stream: not stream.in_maths,
}
for _names, _test in {
    r"\ifblank \ifstrempty \@ifmtarg": lambda stream: not _given(stream),
    r"\@ifundefined \ifcsundef": lambda stream: not stream.is_defined(f"\\{_expanded(stream)}"),
    r"\ifdefstring \ifdefequal \ifnumequal \IfStrEq \IfEq": lambda stream: (
        _expanded(stream) == _expanded(stream)
    ),
    r"\IfBooleanTF \IfBooleanT \IfBooleanF": lambda stream: _given(stream) == TRUE,
    r"\IfNoValueTF \IfNoValueT \IfNoValueF": lambda stream: _given(stream) == NO_VALUE,
    r"\IfValueTF \IfValueT \IfValueF": lambda stream: _given(stream) != NO_VALUE,
    r"\IfBlankTF \IfBlankT \IfBlankF": lambda stream: not _given(stream),
}.items():
    _TESTS |= dict.fromkeys(listed(_names), _test)


def _choose(stream: Expansion, use: Token) -> None:
    holds, name = _TESTS[use.text](stream), use.text
    yes = [] if name.endswith("F") and not name.endswith("TF") else stream.argument(paragraphs=True)
    no = [] if name.endswith("T") else stream.argument(paragraphs=True)
    stream.push(yes if holds else no)


def _look_ahead(stream: Expansion, use: Token) -> None:
    wanted = "*" if use.text == "\\@ifstar" else _given(stream)
    yes, no = stream.argument(), stream.argument()
    found = stream.take("*") if use.text == "\\@ifstar" else stream.peek() == wanted.replace("\\bgroup", "{")
    stream.push(yes if found else no)


def _expand_after(stream: Expansion, _: Token) -> None:
    first = stream.single()
    for second in stream.single():
        if not stream.step(second):
            stream.push([second])
    stream.push(first)


def _no_expansion(stream: Expansion, _: Token) -> None:
    stream.push([each.saying(each.text + MEANT * (len(each.text) > 1)) for each in stream.single()])


def _items(stream: Expansion, tokens: list[Token]) -> list[list[Token]]:
    """Those of a list with commas, in which `1,3,...,9` and `A,...,Z` stand for ranges."""
    items: list[list[Token]] = []
    is_range = False
    for item in split(
        stream.fully(tokens) if len(texts(tokens)) == 1 or "." in texts(tokens) else tokens, ","
    ):
        word = "".join(texts(item)).strip()
        if is_range and items and word:
            known = [spelled(each) for each in items[-2:]]
            items += [[item[0].saying(text) for text in each] for each in _range(known, word)]
        elif word and word != "...":
            item = list(dropwhile(lambda token: token.text[0] in " %", item))
            items.append(item[:-1] if item[-1].text == " " else item)
        if len(items) > MAX_ITEMS:
            break
        is_range = word == "..."
    return items


def _range(known: list[str], last: str) -> list[str]:
    words = [*known, last]
    if is_numbers := all(re.fullmatch(r"-?\d{1,9}", word) for word in words):
        *before, start, end = map(int, words)
    elif all(len(word) == 1 for word in words):
        *before, start, end = map(ord, words)
    else:
        return [last]
    step = (start - before[0] if before else 0) or (1 if end >= start else -1)
    values = range(start + step, end + (1 if step > 0 else -1), step)[: MAX_ITEMS + 1]
    return list(map(str if is_numbers else chr, values))


def _loop(stream: Expansion, use: Token) -> None:
    """`\\foreach \\x/\\y in {a/1, b/2} {body}`, `\\@for\\x:=a,b\\do{body}` and `\\forcsvlist{body}{a,b}`."""
    names: list[Token] = []
    if use.text == "\\forcsvlist":
        body, listing = stream.argument(), stream.argument()
    elif use.text == "\\@for":
        names, _, listing = stream.single(), stream.until("="), stream.until("\\do")
        body = stream.argument(paragraphs=True)
    else:
        names = [each for each in Stream(stream.until("in")).until("[") if each.text[0] == "\\"]
        listing, body = stream.argument(), stream.argument(paragraphs=True)
    items = _items(stream, listing) if stream.produce([], use, "this loop") else []
    if len(items) > MAX_ITEMS:
        return stream.complain(f"this loop is past the limit of {MAX_ITEMS:,} turns", use)
    for item in reversed(items):
        tokens: list[Token] = []
        for name, value in zip(names, split(item, "/") if len(names) > 1 else [item], strict=False):
            tokens += [use.saying("\\def"), name, *braced(value, use)]
        tokens += body if names else [*body, *braced(item, use)]
        if not stream.produce(tokens, use, "this loop", len(body)):
            break
    return None


CONTROL: dict[str, Callable[[Expansion, Token], None]] = {
    **dict.fromkeys(_CONDITIONALS, _conditional),
    **dict.fromkeys(_TESTS, _choose),
    **dict.fromkeys(("\\else", "\\or", "\\fi"), _end_of_branch),
    **dict.fromkeys(("\\@ifstar", "\\@ifnextchar"), _look_ahead),
    **dict.fromkeys(("\\foreach", "\\@for", "\\forcsvlist"), _loop),
    "\\unless": _unless,
    "\\ifcase": _case,
    "\\expandafter": _expand_after,
    "\\noexpand": _no_expansion,
    "\\csname": lambda stream, use: stream.push([use.saying(_named(stream))]),
}
