"""Which sizes and structures to try, smallest first."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Literal, NamedTuple

from proofcheck.search.problem import Problem

Form = Literal["outcomes", "grid", "network"]
# Each of these is a power, as the group codes need, or lies between two of them.
OUTCOMES = (2, 3, 4, 4, 5, 6, 8, 9, 12, 16, 25, 27, 32, 49, 64)


class Shape(NamedTuple):
    """How the `random` variables get their joint law:

    outcomes  `count` outcomes, at each of which every variable has a value of its own
    grid      a mass for every combination of values, `count` values to a variable
    network   a Bayes net with `count` values to a variable, drawn from the seed `wiring`
    """

    sizes: tuple[int, ...]  # for each of `Problem.sized`, counting from 1 at the least that it may be
    form: Form
    count: int
    wiring: int = 0

    def covers(self, other: "Shape") -> bool:
        """Whether it is at least as large in every way."""
        sizes = zip((*self.sizes, self.count), (*other.sizes, other.count), strict=True)
        return self.form == other.form and all(own >= theirs for own, theirs in sizes)


def smallest(problem: Problem) -> list[Shape]:
    """The few shapes that hold most counterexamples."""
    structure: Form = "network" if is_wired(problem) else "outcomes"
    plans: list[tuple[int, Form, int]] = [(1, "outcomes", 2), (2, "outcomes", 2)]
    plans += [(2, structure, 2), (2, "outcomes", 4), (3, "outcomes", 3)]
    shapes = [fitted(problem, Shape((size,) * len(problem.sized), form, n)) for size, form, n in plans]
    return list(dict.fromkeys(shapes))


def growing(problem: Problem, rng: Random) -> Iterator[Shape]:
    """Endless shapes. Small ones stay common, while the largest grow without bound."""
    forms: list[Form] = ["outcomes", "grid", "outcomes", "network"]
    if is_wired(problem):
        forms += ["network", "outcomes", "network"]
    for turn in count():
        # Every other turn takes the next rung of a ladder; those between look back over the small sizes.
        rung = turn // 2
        level = 2 + rng.randint(0, min(rung, 3)) if turn % 2 else _rung(rung)
        sizes = [level] * len(problem.sized)
        if len(sizes) > 1 and (turn % 2 or level > 4):
            # Most errors that need a large size need it of only one or two names.
            small = rng.randint(1, min(level, 3))
            sizes = [rng.choice((level, level, small, rng.randint(1, min(level, 4)))) for _ in sizes]
        form = "outcomes" if turn % 2 == 0 else forms[rung % len(forms)]
        if form != "outcomes":
            values = rng.choice((2, 2, 3)) + (rung > 12) * rng.randint(0, 2)
        elif turn % 2 == 0:
            values = max(sizes) + rng.randint(0, 1) if sizes else OUTCOMES[(rung + 2) % len(OUTCOMES)]
        else:
            values = rng.choice(OUTCOMES[1 : 4 + rung])
        yield fitted(problem, Shape(tuple(sizes), form, max(values, 2), rng.getrandbits(16)))


def smaller(problem: Problem, shape: Shape) -> list[Shape]:
    """Shapes a step or a leap below this one, least first."""
    found = [
        shape._replace(count=n) for n in (1, 2, shape.count // 2, shape.count - 1) if 0 < n < shape.count
    ]
    if shape.form != "outcomes":
        found += [Shape(shape.sizes, "outcomes", n) for n in (2, 3, 4)]
    for position, size in enumerate(shape.sizes):
        for less in {1, 2, size // 2, size - 1} & set(range(1, size)):
            found.append(shape._replace(sizes=(*shape.sizes[:position], less, *shape.sizes[position + 1 :])))
    shapes = {fitted(problem, each) for each in found} - {shape}
    return sorted(shapes, key=lambda each: (sum(each.sizes), each.count, each.sizes))


def larger(problem: Problem, shape: Shape, rng: Random) -> Shape:
    """With the largest sizes grown by about a third, or all of them, and outcomes to match."""
    least = rng.choice((max(shape.sizes, default=0), 2))
    sizes = tuple(size + 1 + size // 3 if size >= least else size for size in shape.sizes)
    growth = max(sizes) - max(shape.sizes) if sizes else 1 + shape.count // 3
    count = shape.count + growth * (shape.form == "outcomes" or not sizes)
    return fitted(problem, shape._replace(sizes=sizes, count=count))


def is_wired(problem: Problem) -> bool:
    """Whether an assumption may be an independence or a functional dependence."""
    return any(
        each.relation == "independent" or (each.relation in ("=", "<=") and each not in problem.equations)
        for each in problem.constraints
    )


def _rung(position: int) -> int:
    """3, 4, 5, 6, 8, 11, 16, 24, 38, 65, 125, ..."""
    return 2 + position + round(1.2 ** (min(position, 16) ** 1.4))


def fitted(problem: Problem, shape: Shape) -> Shape:
    """Without the differences that make none for this problem."""
    randoms = [each for each in problem.declarations.values() if each.kind == "random"]
    if not randoms:
        return Shape(shape.sizes, "outcomes", 2)
    if len(randoms) == 1 and not randoms[0].indices:
        finite = randoms[0].domain is not None and randoms[0].domain.op != "interval"
        return Shape(shape.sizes, "grid", 2) if finite else Shape(shape.sizes, "outcomes", shape.count)
    declarations = problem.declarations.values()
    wired = shape.form == "network" or any(each.kind == "draw" for each in declarations)
    return (
        shape
        if wired or any(each.indices for each in declarations if each.name in problem.sized)
        else shape._replace(wiring=0)
    )
