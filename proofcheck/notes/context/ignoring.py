"""Which steps a `proofcheck: ignore` covers."""

from bisect import bisect_right
from collections import defaultdict
from operator import itemgetter

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Comments
from proofcheck.notes.documents.pieces import Directive, Formula, Piece
from proofcheck.notes.formulas import lexicon
from proofcheck.notes.formulas.shapes import nodes
from proofcheck.notes.formulas.statements import Link, Term
from proofcheck.source import Span


class Ignored:
    """`pieces` are those given, less these comments, and with any other before the formula on its line."""

    def __init__(self, pieces: list[Piece], comments: Comments) -> None:
        self.pieces: list[Piece] = []
        self._ranges: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self.symbols: list[Expr] = []
        waiting: list[Span] = []
        off = False
        last_formula = None
        for piece in pieces:
            if isinstance(piece, Formula):
                last_formula = len(self.pieces)
                if off or any(token.text in lexicon.RELATIONS for token in piece.tokens):
                    for comment in [piece.span] if off else waiting:
                        inside = piece.span.start < comment.start < piece.span.end
                        self._ignore(_line(comment, comment.line + 1) if inside else piece.span)
                    waiting = []
            if not isinstance(piece, Directive):
                self.pieces.append(piece)
                continue
            word, _, rest = piece.text.partition(" ")
            trails = bool(piece.span.source.line(piece.span.line)[: piece.span.column - 1].strip(' \t">'))
            if piece.text in ("off", "on"):
                off = piece.text == "off"
            elif word == "ignore" and rest.lstrip().startswith(("$", "\\")):
                self.symbols += [item.shape for item in comments.formula(rest) if isinstance(item, Term)]
            elif word.rstrip(":,") == "ignore" and trails:
                self._ignore(_line(piece.span, piece.span.line))
            elif word.rstrip(":,") == "ignore":
                waiting.append(piece.span)
            else:
                before = self.pieces[last_formula] if last_formula is not None else None
                hoisted = trails and isinstance(before, Formula) and _ends_on(before.span, piece.span)
                self.pieces.insert(
                    last_formula if hoisted and last_formula is not None else len(self.pieces), piece
                )
        for ranges in self._ranges.values():
            ranges.sort()

    def _ignore(self, span: Span) -> None:
        self._ranges[span.source.name].append((span.start, span.end))

    def within(self, span: Span) -> tuple[tuple[int, int], ...]:
        """The ignored ranges that meet a span, counted from its start."""
        ranges = self._ranges[span.source.name]
        first, last = (bisect_right(ranges, place, key=itemgetter(0)) for place in (span.start, span.end))
        return tuple(
            (max(start - span.start, 0), min(end, span.end) - span.start)
            for start, end in ranges[max(first - 1, 0) : last]
            if end > span.start
        )

    def covers(self, link: Link) -> bool:
        ranges = self._ranges[link.span.source.name]
        found = bisect_right(ranges, link.span.start, key=itemgetter(0))
        if found and link.span.start < ranges[found - 1][1]:
            return True
        sides = (link.left, link.right) if self.symbols else ()
        return any(node in self.symbols for side in sides for node in nodes(side))


def _line(comment: Span, number: int) -> Span:
    """The comment's own line, or the next."""
    text = comment.source.text
    start = (
        comment.start - comment.column + 1 if number == comment.line else text.find("\n", comment.start) + 1
    )
    return Span(comment.source, start, text.find("\n", start) % (len(text) + 1))


def _ends_on(formula: Span, comment: Span) -> bool:
    return formula.source is comment.source and formula.source.position(formula.end)[0] == comment.line
