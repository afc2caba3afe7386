"""Which steps a `proofcheck: ignore` covers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Comments
from proofcheck.notes.documents.pieces import Directive, Formula, Piece
from proofcheck.notes.formulas import lexicon
from proofcheck.notes.formulas.shapes import nodes
from proofcheck.notes.formulas.statements import Link, Mention
from proofcheck.source import Span


class Ignored:
    """`pieces` are those given, less these comments, and with any other before the formula on its line."""

    def __init__(self, pieces: list[Piece], comments: Comments, places: Sequence[Span] = ()) -> None:
        """The steps that hold the `places` are ignored too."""
        self._places = places
        self.pieces: list[Piece] = []
        self._ranges: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self.symbols: list[Expr] = []
        self._comments = comments
        self._waiting: list[Span] = []  # comments for the next relation
        self._off = False
        self._last_formula = 0  # its position
        for piece in pieces:
            if isinstance(piece, Directive):
                self._directive(piece)
                continue
            if isinstance(piece, Formula):
                self._formula(piece)
            self.pieces.append(piece)
        for ranges in self._ranges.values():
            ranges.sort()

    def _formula(self, formula: Formula) -> None:
        self._last_formula = len(self.pieces)
        if self._off:
            self._ignore(formula.span)
            self._waiting = []
        elif self._waiting and any(token.text in lexicon.RELATIONS for token in formula.tokens):
            for comment in self._waiting:
                is_inside = formula.span.start < comment.start < formula.span.end
                self._ignore(_line(comment, comment.line + 1) if is_inside else formula.span)
            self._waiting = []

    def _directive(self, directive: Directive) -> None:
        (word, _, rest), span = directive.text.partition(" "), directive.span
        trails = bool(span.source.line(span.line)[: span.column - 1].strip(' \t">'))
        if directive.text in ("off", "on"):
            self._off = directive.text == "off"
        elif word.rstrip(":,") != "ignore":
            is_hoisted = trails and self._follows_formula(span)
            self.pieces.insert(self._last_formula if is_hoisted else len(self.pieces), directive)
            self._last_formula += is_hoisted
        elif word == "ignore" and rest.lstrip().startswith(("$", "\\")):
            self.symbols += [item.shape for item in self._comments.formula(rest) if isinstance(item, Mention)]
        elif trails:
            self._ignore(_line(span, span.line))
        else:
            self._waiting.append(span)

    def _follows_formula(self, comment: Span) -> bool:
        """Whether one ends on the comment's line."""
        match self.pieces[self._last_formula : self._last_formula + 1]:
            case [Formula(_, _, span)] if span.source is comment.source:
                return span.source.position(span.end)[0] == comment.line
        return False

    def _ignore(self, span: Span) -> None:
        self._ranges[span.source.name].append((span.start, span.end))

    def within(self, span: Span) -> tuple[tuple[int, int], ...]:
        """The ignored ranges that meet a span, counted from its start."""
        ranges = self._ranges[span.source.name]
        first, last = (bisect_right(ranges, place, key=itemgetter(0)) for place in (span.start, span.end))
        places = [(place.start, place.start) for place in self._places if span.holds(place)]
        return tuple(
            (max(start - span.start, 0), min(end, span.end) - span.start)
            for start, end in (*ranges[max(first - 1, 0) : last], *places)
            if end > span.start
        )

    def covers(self, link: Link) -> bool:
        ranges = self._ranges[link.span.source.name]
        found = bisect_right(ranges, link.span.start, key=itemgetter(0))
        if (found and link.span.start < ranges[found - 1][1]) or any(map(link.span.holds, self._places)):
            return True
        sides = (link.left, link.right) if self.symbols else ()
        return any(node in self.symbols for side in sides for node in nodes(side))


def _line(comment: Span, number: int) -> Span:
    """The comment's own line, or the next."""
    text = comment.source.text
    is_own = number == comment.line
    start = comment.start - comment.column + 1 if is_own else text.find("\n", comment.start) + 1
    return Span(comment.source, start, text.find("\n", start) % (len(text) + 1))
