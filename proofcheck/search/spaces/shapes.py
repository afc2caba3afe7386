"""Which sizes and structures to try, smallest first."""

from collections.abc import Iterator
from itertools import cycle
from math import prod
from random import Random
from typing import Literal, NamedTuple

from proofcheck.search.spaces.problem import Problem

Form = Literal["outcomes", "grid", "network"]

# Forms and widths in turn, where 0 is as many outcomes as the largest set has members. Group codes need
# 4, 8 or 9 outcomes, and one more leaves room for a rare one.
_PLANS: list[tuple[Form, int]] = [
    *(("outcomes", 0), ("network", 2), ("outcomes", 5), ("network", 2), ("grid", 2), ("outcomes", 0)),
    *(("outcomes", 8), ("outcomes", 9), ("network", 3), ("outcomes", 6), ("outcomes", 0), ("grid", 3)),
    ("outcomes", 5),
]
# The sizes of sets and of integers, in turn.
_LEVELS = ((4, 2), (3, 2), (4, 1), (5, 3), (2, 3), (5, 1), (2, 2), (3, 1), (3, 3), (4, 4), (6, 2))
_MIXTURES = 64  # drawn at random, as with many sizes there are too many to list
_LADDER = (6, 9, 16, 25, 49, 100, 256, 1024)
_CODES = (4, 8, 9, 16, 25, 27, 32, 49, 64, 128, 256)  # numbers of outcomes that are powers
_WIRINGS = 1 << 16


class Shape(NamedTuple):
    """How the `random` variables get their joint law:

    outcomes  `width` outcomes, at each of which every variable has a value of its own
    grid      a mass for every combination of values, `width` values to a variable
    network   a Bayes net with `width` values to a variable
    """

    # For each of `Problem.sized`, a set's size, or an integer's place from 1 in its range.
    sizes: tuple[int, ...]
    form: Form
    width: int
    wiring: int = 0  # a seed for the choices that remain; 0 makes the most natural ones

    def covers(self, other: "Shape") -> bool:
        """Whether it is at least as large in every way."""
        sizes = zip((*self.sizes, self.width), (*other.sizes, other.width), strict=True)
        return self.form == other.form and all(own >= theirs for own, theirs in sizes)


def smallest(problem: Problem) -> list[Shape]:
    """The few shapes that hold most counterexamples."""
    plans: list[tuple[int, int, Form, int]] = [(1, 1, "outcomes", 2), (2, 1, "outcomes", 2)]
    plans += [(2, 2, "outcomes", 2), (2, 2, "network" if problem.wired else "outcomes", 2)]
    plans += [(2, 2, "outcomes", 4), (3, 1 if problem.sets else 3, "outcomes", 3)]
    shapes = (Shape(_sizes(problem, sets, integers), form, n) for sets, integers, form, n in plans)
    return list(dict.fromkeys(fitted(problem, shape) for shape in shapes))


def small(problem: Problem, rng: Random) -> Iterator[Shape]:
    """Endless shapes of a few members each: sizes that are alike, in turn with every mixture of sizes."""
    mixtures = cycle(_mixtures(problem, rng))
    costly = bool(problem.equations) or len(problem.sized) > 3
    levels = cycle([(3, 1), (3, 2), (4, 1), *_LEVELS] if costly else _LEVELS)
    # The turns, of every six, that go to mixtures.
    mixed = (0, 1, 2, 3, 4) if problem.equations else (0, 2, 4, 5) if costly else (2, 4)
    for turn, (form, outcomes) in enumerate(cycle(_PLANS)):
        if len(problem.sized) > 1 and turn % 6 in mixed:
            sizes = next(mixtures)
        else:
            sets, integers = (size + rng.randint(0, turn // 30) for size in next(levels))
            sets += rng.choice((0, max(max(problem.least.values(), default=0) - 2, 0)))
            sizes = _sizes(problem, sets, integers if problem.sets else sets)
        if problem.wired and not outcomes and turn % 2 == 0 and turn:
            form, outcomes = "network", 2
        if costly and problem.sets and (form != "network" or turn % 4 != 1):
            form, outcomes = "outcomes", 0
        wiring = rng.randrange(_WIRINGS) if turn > 1 and (problem.wired or rng.random() < 0.5) else 0
        yield fitted(problem, Shape(sizes, form, outcomes or max(sizes, default=4), wiring))


def _mixtures(problem: Problem, rng: Random) -> list[tuple[int, ...]]:
    """Sets of two to four members and integers of their first three values, the cheapest first."""
    least = _sizes(problem, 2, 1)
    found = {least} | {tuple(size + rng.choice((0, 0, 1, 1, 2)) for size in least) for _ in range(_MIXTURES)}
    found |= {tuple(size + (i == j) for j, size in enumerate(least)) for i in range(len(least))}
    # With sets alone, the least sizes have had their turn in the glance.
    found -= {least} if len(problem.sets) == len(least) > 1 else set()
    return sorted(
        sorted(found),
        key=lambda sizes: (
            prod(a + 3.5 - 1.5 * b for a, b in zip(sizes, least, strict=True)) * rng.uniform(1, 1.01)
        ),
    )


def large(problem: Problem, rng: Random) -> Iterator[Shape]:
    """A ladder of sizes. Most errors that need a large size need it of the sets, or of just one name."""
    alone = range(len(problem.sized)) if len(problem.sized) > 1 else ()
    for level in _LADDER if problem.sized else _CODES[3:]:
        choices = [_sizes(problem, level, 1), _sizes(problem, 2, level)]
        choices = choices[not problem.sets : 2 - (len(problem.sets) == len(problem.sized))] or [()]
        if alone:
            one = rng.choice(alone)
            choices.append(tuple(level if position == one else 2 for position in alone))
        yield from dict.fromkeys(fitted(problem, Shape(sizes, "outcomes", level)) for sizes in choices)


def generic(problem: Problem) -> Shape:
    """Three of everything: the least at which no table is special."""
    randoms = sum(
        1 + 2 * len(each.indices) for each in problem.declarations.values() if each.kind == "random"
    )
    return fitted(problem, Shape(_sizes(problem, 3, 2), "grid" if randoms <= 3 else "outcomes", 3))


def swept(problem: Problem) -> Shape | None:
    """For inequalities between the entropies of several variables: four outcomes and a rare one; or, as
    that would break assumed independences, the eight of a linear code.
    """
    randoms = sum(1 + len(each.indices) for each in problem.declarations.values() if each.kind == "random")
    if (
        randoms < 3
        or problem.drawn
        or problem.statement.relation == "="
        or not problem.is_entropic(problem.statement)
    ):
        return None
    return fitted(problem, Shape(_sizes(problem, 2, 2), "outcomes", 8 if problem.wired else 5))


def smaller(problem: Problem, shape: Shape) -> list[Shape]:
    """Shapes a step or a leap below this one, least first."""
    found = [shape._replace(width=n) for n in _below(shape.width)]
    if shape.form != "outcomes":
        found += [Shape(shape.sizes, "outcomes", n) for n in (2, 4)]
    elif problem.wired:
        found += [shape._replace(width=n) for n in _CODES if n < shape.width]
    for position, size in enumerate(shape.sizes):
        before, after = shape.sizes[:position], shape.sizes[position + 1 :]
        found += [shape._replace(sizes=(*before, less, *after)) for less in _below(size)]
    largest = max(shape.sizes, default=0)
    for less in _below(largest):
        sizes = tuple(min(size, less) for size in shape.sizes)
        found.append(shape._replace(sizes=sizes, width=less if shape.width == largest else shape.width))
    shapes = {fitted(problem, each) for each in found} - {shape}
    return sorted(shapes, key=lambda each: (sum(each.sizes) + each.width, each))


def larger(problem: Problem, shape: Shape, least: int) -> Shape:
    """With the sizes from `least` up grown by about a third, and outcomes to match."""
    sizes = tuple(size + 1 + size // 3 if size >= least else size for size in shape.sizes)
    growth = max(sizes) - max(shape.sizes) if sizes else 1 + shape.width // 3
    outcomes = shape.width + growth * (shape.form == "outcomes" or not sizes)
    if problem.wired and shape.form == "outcomes":
        outcomes = next((n for n in _CODES if n > shape.width), outcomes)
    return fitted(problem, shape._replace(sizes=sizes, width=outcomes))


def fitted(problem: Problem, shape: Shape) -> Shape:
    """Without the differences that make none for this problem."""
    least = (problem.least[name] for name in problem.sized)
    shape = shape._replace(sizes=tuple(map(max, shape.sizes, least)))
    declarations = problem.declarations.values()
    randoms = [each for each in declarations if each.kind == "random"]
    families = any(each.indices for each in declarations if each.name in problem.sized)
    if len(randoms) > 1 or any(each.indices for each in randoms):
        return shape if families or problem.drawn or shape.form == "network" else shape._replace(wiring=0)
    wiring = shape.wiring * families
    if randoms and randoms[0].domain and randoms[0].domain.op == "interval":
        return Shape(shape.sizes, "outcomes", shape.width, wiring)
    return Shape(shape.sizes, "grid", 2, wiring)


def _sizes(problem: Problem, sets: int, integers: int) -> tuple[int, ...]:
    return tuple(sets if name in problem.sets else integers for name in problem.sized)


def _below(size: int) -> set[int]:
    return {less for less in (size // 4 * (size > 7), size // 2, 3 * size // 4, size - 1) if less > 0}
