"""A term at given sizes, entry by entry: what is left has only numbers, integrals, series and limits."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product

from proofcheck.core.analysis import laws
from proofcheck.core.analysis.derivatives import directional
from proofcheck.core.analysis.functions import exp, greater, positive, sqrt
from proofcheck.core.analysis.goals import Context, Counter, Declaration, Key, Piece, Statement
from proofcheck.core.analysis.terms import (
    ONE,
    UNDEFINED,
    ZERO,
    Shape,
    Size,
    Term,
    add,
    bind,
    guard,
    mul,
    num,
    opened,
    rebuilt,
    substitute,
    variable,
    when,
)
from proofcheck.source import LimitError

MAX_TERMS = 2000  # of one sum that is written out
MAX_ENTRIES = 1024  # of one array: a product of two such matrices takes a second to write out
MAX_SIZE = 8  # of a determinant, whose minors double with each row
# A smooth function's stand-in is a weighted sum of these, of affine forms. All but the last are convex.
RIDGES: tuple[Callable[[Term], Term], ...] = (
    lambda u: u,
    lambda u: u**2,
    lambda u: u**2,
    lambda u: u**4,
    exp,
    lambda u: u**3,
)

Grid = list[list[Term]]


class Unrollable(Exception):
    """An index or a count is not a plain integer."""


def ridge_entries(size: int) -> int:
    """For each ridge: its weight, its shift and its direction."""
    return len(RIDGES) * (size + 2)


class Unroller:
    """`entries` gives those of a declared member, row by row, or None if there is no such member."""

    def __init__(self, context: Context, entries: Callable[[Key], Sequence[Term] | None]) -> None:
        self.context, self.entries = context, entries
        self._done: dict[Term, Grid] = {}
        self._pieces: dict[Key, Term | None] = {}
        self._laws: dict[Term, Term] = {}

    def number(self, term: Term) -> Term:
        return self.grid(term)[0][0]

    def integer(self, term: Term) -> int:
        found = self.number(term)
        if found.op != "num" or found.value.denominator != 1:
            raise Unrollable(f"{found} is not a plain integer")
        return int(found.value)

    def size(self, size: Size) -> int:
        return size if isinstance(size, int) else self.integer(Term("name", (), size))

    def count(self, shape: Shape) -> int:
        """Of an array's entries. Raises LimitError if it is too large to work with."""
        if (found := self.size(shape[0]) * self.size(shape[1])) > MAX_ENTRIES:
            raise LimitError(f"a vector or a matrix has more than {MAX_ENTRIES:,} entries")
        return found

    def choices(self, over: Sequence[Counter]) -> Iterator[dict[Term, Term]]:
        if not over:
            yield {}
            return
        for outer in self.choices(over[:-1]):
            for k in self._range(*(substitute(end, outer) for end in over[-1][1:])):
                yield {**outer, over[-1].var: num(k)}

    def members(self, declaration: Declaration) -> list[Key]:
        return [
            (declaration.name, tuple(int(index.value) for index in choice.values()))
            for choice in self.choices(declaration.over)
        ]

    def cases(self, statement: Statement) -> Iterator[tuple[dict[Term, Term], Term, Grid, Grid]]:
        """For each choice of its counters: its condition and its sides."""
        for at in self.choices(statement.over):
            if (condition := self.number(substitute(statement.condition, at))) is not ZERO:
                yield (
                    at,
                    condition,
                    self.grid(substitute(statement.lhs, at)),
                    self.grid(substitute(statement.rhs, at)),
                )

    def _range(self, low: Term, high: Term) -> range:
        found = range(self.integer(low), self.integer(high) + 1)
        if found.stop - found.start > MAX_TERMS:
            raise LimitError(f"a range has more than {MAX_TERMS:,} members")
        return found

    def _each(self, shape: Shape, entry: Callable[[int, int], Term]) -> Grid:
        return [[entry(i, j) for j in range(self.size(shape[1]))] for i in range(self.size(shape[0]))]

    def grid(self, term: Term) -> Grid:
        if term.op in ("num", "pi", "infinity", "var"):
            return [[term]]
        if term not in self._done:
            self._done[term] = self._unrolled(term)
        return self._done[term]

    def _unrolled(self, term: Term) -> Grid:
        op, shape = term.op, term.shape
        self.count(shape)
        if op in ("name", "draw"):
            return self._member(term)
        if op in ("sum", "prod", "greatest", "integral", "limit", "derive", "linear", "masses"):
            return self._binder(term)
        if op == "only" and self.number(term.args[0]) is ZERO:
            return self._each(shape, lambda i, j: ZERO)
        args = [self.grid(arg) for arg in term.args]
        a, b = (args[0], args[-1]) if args else ([], [])
        match op:
            case "add":
                return self._each(shape, lambda i, j: add(*[arg[i][j] for arg in args]))
            case "scale" | "when" | "regular" | "only" | "whole":
                return self._each(shape, lambda i, j: _beside(term, a[0][0], b[i][j]))
            case "after":
                return self._each(shape, lambda i, j: guard("after", add(*_flat(a)), b[i][j]))
            case "matmul":
                return _times(a, b)
            case "transpose":
                return self._each(shape, lambda i, j: a[j][i])
            case "identity" | "ones":
                return self._each(shape, lambda i, j: num(op == "ones" or i == j))
            case "unit":
                k = self.integer(term.args[0])
                return self._each(
                    shape, lambda i, j: num(i + 1 == k) if 1 <= k <= self.size(shape[0]) else UNDEFINED
                )
            case "diag":
                return self._each(shape, lambda i, j: a[i][0] if i == j else ZERO)
            case "grid":
                return self._each(shape, lambda i, j: args[i * self.size(shape[1]) + j][0][0])
            case "symmetric":
                skew = add(*[(a[i][j] - a[j][i]) ** 2 for i in range(len(a)) for j in range(i)])
                return self._each(shape, lambda i, j: when(-skew, a[i][j]))
            case "trace":
                return [[guard("after", add(*_flat(a)), add(*[a[i][i] for i in range(len(a))]))]]
            case "det":
                return [[determinant(a)]]
            case "inverse":
                return _inverse(a)
            case "power" if len(a) == 1:
                return [[Term("whole", (b[0][0], a[0][0] ** b[0][0]))]]
            case "power":
                count = self.integer(term.args[1])
                start = self._each(shape, lambda i, j: guard("after", add(*_flat(a)), num(i == j)))
                base = a if count >= 0 else _inverse(a)
                for bit in f"{len(self._range(ONE, num(abs(count)))):b}":
                    start = _times(_times(start, start), base) if bit == "1" else _times(start, start)
                return start
            case "rank" | "top":
                return [[Term(op, (Term("grid", tuple(_flat(a)), None, (len(a), len(a[0]))),))]]
            case "apply":
                return self._applied(term, _flat(a))
            case "mean":
                return self._each(
                    shape, lambda i, j: self.number(laws.averaged(a[i][j], self._laws.__getitem__))
                )
        return [[rebuilt(term, tuple(arg[0][0] for arg in args))]]

    def _binder(self, term: Term) -> Grid:
        op, var = term.op, term.args[0]
        if op == "linear":
            rows, columns = map(self.size, var.shape)
            cells = list(product(range(rows), range(columns)))
            units = [
                Term("grid", tuple(num(each == cell) for each in cells), None, var.shape) for cell in cells
            ]
            slopes = [self.grid(opened(term, each)) for each in units]
            if term.args[1].shape == (1, 1):
                return self._each(term.shape, lambda i, j: slopes[i * columns + j][0][0])
            return self._each(term.shape, lambda i, j: slopes[j][i][0])
        ends = [self.number(end) for end in term.args[2:]]
        if op in ("sum", "prod", "greatest") and all(end.op == "num" for end in ends):
            parts = [self.grid(opened(term, num(k))) for k in self._range(*ends)]
            if op == "greatest":
                return [[reduce(greater, [part[0][0] for part in parts]) if parts else UNDEFINED]]
            return self._each(
                term.shape, lambda i, j: (add if op == "sum" else _product)(*[p[i][j] for p in parts])
            )
        x = variable()
        body = self.grid(opened(term, x))
        return self._each(term.shape, lambda i, j: bind(op, x, body[i][j], *ends))

    def _member(self, term: Term) -> Grid:
        if term in self._laws:
            return [[term]]
        declaration = self.context.declarations[term.value]
        indices = [self.number(index) for index in term.args]
        for position, index in enumerate(indices):
            if index.op != "num" and position < len(declaration.over):
                return self._selected(term, indices, position)
        key = term.value, tuple(map(self.integer, indices))
        if declaration.pieces:
            if (body := self.piece(key)) is None:
                return self._each(term.shape, lambda i, j: UNDEFINED)
            return self.grid(body) if declaration.kind == "let" else self._drawn(key, body)
        entries = self.entries(key)
        columns = 1 if term.shape[1] == 1 else self.size(term.shape[1])
        return self._each(term.shape, lambda i, j: UNDEFINED if entries is None else entries[i * columns + j])

    def _selected(self, term: Term, indices: list[Term], position: int) -> Grid:
        """A member with an index that is random or bound, by each value that the index may take."""
        over = self.context.declarations[term.value].over
        known = {each.var: value for each, value in zip(over, indices, strict=False)}
        ks = self._range(*(substitute(end, known) for end in over[position][1:]))
        members = [rebuilt(term, (*indices[:position], num(k), *indices[position + 1 :])) for k in ks]
        tests = [1 - positive((indices[position] - k) ** 2) for k in ks]
        parts = [self.grid(guard("only", test, each)) for test, each in zip(tests, members, strict=True)]
        return self._each(term.shape, lambda i, j: when(add(*tests), add(*[p[i][j] for p in parts]), True))

    def piece(self, key: Key) -> Term | None:
        """The value or the law of a member, from the first piece that holds it."""
        if key not in self._pieces:
            matches = (
                (each.body, self._match(each, key)) for each in self.context.declarations[key[0]].pieces
            )
            self._pieces[key] = next((substitute(body, at) for body, at in matches if at is not None), None)
        return self._pieces[key]

    def _match(self, piece: Piece, key: Key) -> dict[Term, Term] | None:
        at = piece.solved([num(index) for index in key[1]])
        if tuple(self.integer(substitute(index, at)) for index in piece.indices) != key[1]:
            return None
        inside = (
            self.integer(substitute(low, at)) <= self.integer(at[var]) <= self.integer(substitute(high, at))
            for var, low, high in piece.over
        )
        return at if all(inside) else None

    def _drawn(self, key: Key, law: Term) -> Grid:
        """A normal vector is its mean plus Cholesky's factor of its variance times standard normal draws."""
        if law.shape == (1, 1):
            draw = Term("draw", (), f"{key}")
            self._laws[draw] = self.number(law)
            return [[draw]]
        mean, spread = map(self.grid, law.args)
        noise = [Term("draw", (), f"{key} {i}") for i in range(len(mean))]
        self._laws |= dict.fromkeys(noise, laws.named("normal", ZERO, ONE))
        factor: Grid = []
        for i, row in enumerate(spread):
            factor.append([])
            for j in range(i + 1):
                rest = row[j] - add(*[factor[i][k] * factor[j][k] for k in range(j)])
                factor[i].append(sqrt(rest) if i == j else ZERO if rest is ZERO else rest / factor[j][j])
        return [[add(m, *map(mul, row, noise))] for [m], row in zip(mean, factor, strict=True)]

    def _applied(self, term: Term, x: list[Term]) -> Grid:
        name, order = term.value
        coefficients, width, u = self.entries((name, ())) or (), len(x) + 2, variable()
        parts = []
        for position, ridge in enumerate(RIDGES):
            weight, shift, *direction = coefficients[position * width : (position + 1) * width]
            if weight is not ZERO:
                slope = reduce(lambda f, _: directional(f, u), range(order), ridge(u))
                parts.append(
                    (weight * substitute(slope, {u: add(shift, *map(mul, direction, x))}), direction)
                )

        def entry(i: int, j: int) -> Term:
            along = [i, j][:order] if len(x) > 1 else [0] * order
            return guard("after", add(*x), add(*[mul(value, *[a[k] for k in along]) for value, a in parts]))

        return self._each(term.shape, entry)


def _product(*factors: Term) -> Term:
    """One in which a zero cancels no logarithm."""
    exposed = [
        each.op == "log" or (each.op == "mul" and any(p.op == "log" for p in each.args)) for each in factors
    ]
    return mul(
        *[Term("group", (each,)) if bare else each for each, bare in zip(factors, exposed, strict=True)]
    )


def _beside(term: Term, first: Term, entry: Term) -> Term:
    if term.op == "scale":
        return _product(first, entry)
    if term.op == "whole":
        return entry if first.op == "num" and first.value.denominator == 1 else Term("whole", (first, entry))
    return guard(term.op, first, entry, term.value)


def _flat(grid: Grid) -> list[Term]:
    return [entry for row in grid for entry in row]


def _times(a: Grid, b: Grid) -> Grid:
    return [[add(*map(_product, row, column)) for column in zip(*b, strict=True)] for row in a]


def determinant(a: Grid) -> Term:
    if len(a) > MAX_SIZE:
        raise LimitError(f"an exact determinant or inverse has more than {MAX_SIZE} rows")
    minors: dict[tuple[int, ...], Term] = {(): ONE}

    def minor(columns: tuple[int, ...]) -> Term:
        if columns not in minors:
            row = a[len(a) - len(columns)]
            parts = (
                mul(num((-1) ** k), row[j], minor(columns[:k] + columns[k + 1 :]))
                for k, j in enumerate(columns)
            )
            minors[columns] = add(*parts)
        return minors[columns]

    return minor(tuple(range(len(a))))


def _inverse(a: Grid) -> Grid:
    def cofactor(i: int, j: int) -> Term:
        minor = determinant([row[:j] + row[j + 1 :] for k, row in enumerate(a) if k != i])
        return -minor if (i + j) % 2 else minor

    whole = determinant(a)
    return [[cofactor(j, i) / whole for j in range(len(a))] for i in range(len(a))]
