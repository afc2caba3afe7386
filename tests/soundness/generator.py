"""Seeded random claims, as the text of a file. The last claim in it is the one to check."""

import re
from itertools import count
from random import Random

from tests.soundness import rewrites
from tests.soundness.grammar import ASSUMPTIONS, BOUND, BRANCHES, DECLARATIONS, LEAVES

HOLE = re.compile(r"\{([a-z]+)(\d?)(?::([^{}]*))?\}")
NAME = re.compile(r"(?<![\w'])[A-Za-z]+(?![\w'])")
RELATION = re.compile(r" (?:<=|>=|!=|<|>|=) ")
SHORTHAND = {
    r"\bR(\d)": r"{rnd\1}",
    r"\bV(\d)": r"{var\1}",
    r"\bA(\d)": r"{event\1}",
    r"\bD12": r"KL({law1} || {law2})",
    r"@(\d)": r"{#\1}",
}
INFERRED = {"real x", "real y", "random X", "random Y", "random Z"}  # from their use, if left out
LENGTHS = (120, 150, 180, 220, 280, 500)  # the most characters in a file
TERM = re.compile(r"\b([FG])(?:\(([^()FG]*)\)|\[((?:(?![FG]\[)[^\[\]])*)\])")


def random_file(seed):
    """Most are short: those are the ones that get proved, and the quickest to attack."""
    random = Random(seed)
    longest = random.choice(LENGTHS)
    while len(text := _Writer(random).file()) > longest:
        pass
    return text


class _Writer:
    def __init__(self, random):
        self.random, self.choose, self.serials = random, random.choice, count()
        # A claim draws on few names, so that its parts have to do with each other.
        self.leaves = {sort: random.choices(each, k=3) for sort, each in LEAVES.items()} | {
            "rel": LEAVES["rel"]
        }
        self.branching = self.choose([0.1, 0.3, 0.3, 0.5])

    def chance(self, probability):
        return self.random.random() < probability

    def file(self):
        assumptions, chain = self.step()
        assumptions += [self.choose(ASSUMPTIONS) for _ in range(self.choose([0] * 9 + [1, 1, 2]))]
        if self.chance(0.08) and len(sides := _sides(chain)) == 3:
            chain = self.lengthened(*sides)
        extra = {}
        if self.chance(0.1):
            over, extra = self.choose([(" for s in S", {"s": ["s"]}), (" for i in 1..n", {"int": ["i"]})])
            over += " if {cond}" * self.chance(0.25)
            chain += over
        shared = {}
        lines = [self.fill(f"assume {each}", shared=shared) for each in assumptions]
        chain = self.fill(chain, extra, shared=shared)
        if self.chance(0.08):
            return self.with_lemma(lines, chain)
        declarations = self.declarations([*lines, chain])
        if declarations and self.chance(0.05):
            return _block("setting given", declarations) + _block("claim main using given", [*lines, chain])
        if self.chance(0.05):
            declarations = [each for each in declarations if each not in INFERRED]
        return _block("claim main", [*declarations, *lines, chain])

    def step(self):
        sort = self.choose(["num", "num", "rnd"])
        if self.chance(0.15):
            self.branching = 0.7
            return [], f"{{{sort}}} {self.choose(LEAVES['rel'])} {{{sort}}}"
        *assumed, step = _expanded(self.choose(rewrites.STEPS), sort).split(" ==> ")
        if self.chance(0.2):
            step = self.slipped(step)
        if len(sides := _sides(step)) == 3 and not step.startswith(("law", "{law")):
            left, relation, right = sides
            if self.chance(0.3):
                context = self.choose(rewrites.CONTEXTS)
                left, right = context.replace("_", left), context.replace("_", right)
            if self.chance(0.15):
                relation = f" {self.choose(LEAVES['rel'])} "
            if self.chance(0.1):
                right = self.choose(rewrites.NUDGES).replace("_", right)
            step = left + relation + right
        return assumed * self.chance(0.85), step

    def slipped(self, step):
        slips = [(match, new) for pattern, new in rewrites.SLIPS for match in re.finditer(pattern, step)]
        if not slips:
            return step
        match, new = self.choose(slips)
        return step[: match.start()] + new + step[match.end() :]

    def lengthened(self, left, relation, right):
        """A chain through a side that may be undefined, or infinite, where the outer ones are not."""
        detour = self.choose(["(_) * {num8} / {num8}", "(_) + {num8} - {num8}", "exp(log(_))", "sqrt(_)^2"])
        last = self.choose([right, right, "{num}", f"({right}) + 1"])
        return f"{left} = {detour.replace('_', left)}\n  {relation}{last}"

    def with_lemma(self, assumptions, chain):
        """An earlier claim, cited where it may not apply: under other premises, or given a variable."""
        lemma = [*self.declarations([*assumptions, chain]), *assumptions, chain]
        if self.chance(0.5):
            return _block("claim lemma", lemma) + _block(
                "claim main", [*self.changed(assumptions, chain)], " by lemma"
            )
        given = self.choose(["X", "Y", "Z", "U"])
        bar = self.choose([f" | {given})", f" | {given} = {'a' if given == 'U' else 0})"])
        conditioned = re.sub(r"\b((?:H|I|Pr)\([^()|]*)\)", rf"\1{bar}", chain)
        conditioned = re.sub(r"\b((?:E|Var|Cov)\[[^\[\]|]*)\]", rf"\1{bar[:-1]}]", conditioned)
        main = self.changed(assumptions, conditioned, given)
        return _block("claim lemma", lemma) + _block("claim main", main, f" by lemma given {given}")

    def changed(self, assumptions, chain, *others):
        if self.chance(0.5):
            old, new = self.choose(
                [("x", "{num}"), ("X", "{rnd}"), ("n", "{int}"), ("U", "{rs}"), ("y", "{num}")]
            )
            new = self.fill(new)
            chain = re.sub(rf"\b{old}\b(?! in)", lambda _: new, chain)
        assumptions = assumptions * self.chance(0.7)
        return [*self.declarations([*assumptions, chain, *others]), *assumptions, chain]

    def declarations(self, lines):
        """Those that the lines need, and those that they need in turn."""
        needed, found, later = set(NAME.findall(" ".join(lines))), [], set()
        for name, forms in reversed(DECLARATIONS.items()):
            while name in needed:
                text = self.fill(self.choose(forms))
                body = text.partition(" = " if text.startswith("let") else "~ ")[2]
                forbidden = later if "\n" in text else later | {name}
                if forbidden.isdisjoint(NAME.findall(body)):
                    found.append(text)
                    needed = (needed | set(NAME.findall(text))) - {name}
                elif self.chance(0.2):
                    self.leaves = LEAVES
            later.add(name)
        return ["base 2"] * self.chance(0.04) + found[::-1]

    def fill(self, template, extra=None, depth=0, shared=None):
        """`extra` holds further leaves, by sort: the bound variables that are in scope."""
        shared = {} if shared is None else shared
        names = {letter: self.choose(pool) for letter, pool in BOUND.items()}
        template = re.sub(r"\$(\w)", lambda match: names[match[1]], template)

        def hole(match):
            sort, tag, arguments = match.groups()
            pairs = [each.split("=", 1) for each in re.split(r",(?=[a-z]+=)", arguments)] if arguments else []
            key = sort, tag or next(self.serials), len(pairs)
            if key not in shared:
                marks = [f"§{next(self.serials)}§" for _ in pairs]
                inner = {kind: list(leaves) for kind, leaves in (extra or {}).items()}
                for (kind, _), mark in zip(pairs, marks, strict=True):
                    inner.setdefault(kind, []).append(mark)
                shared[key] = self.expression(sort, inner, depth, marks), marks
            text, marks = shared[key]
            for mark, (_, argument) in zip(marks, pairs, strict=True):
                text = text.replace(mark, argument if argument.isalnum() else f"({argument})")
            return text

        while HOLE.search(template):
            template = HOLE.sub(hole, template)
        return template

    def expression(self, sort, extra, depth, wanted):
        """Preferably one that uses what is `wanted`."""
        for _ in range(20):
            branch = sort not in LEAVES or self.chance((0.8 if wanted else self.branching) / (1 + depth))
            if branch and sort in BRANCHES:
                text = self.fill(self.choose(BRANCHES[sort]), extra, depth + 1)
            else:
                bound = extra.get(sort, []) + (extra.get("int", []) if sort == "num" else [])
                text = self.choose(bound if bound and self.chance(0.8) else self.leaves[sort])
            if not wanted or wanted[0] in text:
                break
        return text


def _expanded(template, sort):
    for pattern, replacement in SHORTHAND.items():
        template = re.sub(pattern, replacement, template)

    def term(match):
        argument = f"s={match[3]}" if match[2] is None else f"int={match[2]}"
        return f"{{#{' FG'.index(match[1])}:{argument}}}"

    while TERM.search(template):
        template = TERM.sub(term, template)
    return template.replace("#", sort)


def _sides(step):
    """Split at the relation that stands outside all brackets, if there is one."""
    for match in RELATION.finditer(step):
        before = step[: match.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            return before, match[0], step[match.end() :]
    return (step,)


def _block(header, lines, reason=""):
    body = "\n".join(lines).replace("\n", "\n  ")
    return f"{header}:\n  {body}{reason}\n"
