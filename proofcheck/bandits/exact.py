"""Thompson sampling in fractions, with logarithms and roots in ball arithmetic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from proofcheck.bandits.bandit import Bandit
from proofcheck.bandits.rounds import Figure, Round
from proofcheck.models.reals import working_precision

DIGITS = 25
BITS = 128  # enough for those digits, before the bits that nearly equal laws cancel

Posterior = tuple[fmpq, ...]


@dataclass(frozen=True)
class OneStep:
    """The next round, under the bandit's prior."""

    q: tuple[Fraction, ...]  # the law of A*, and so of the action played
    gap: tuple[tuple[Fraction, ...], ...]  # E[L_a | A* = b] - E[L_a], or 0 where q[a] q[b] = 0
    M: tuple[tuple[Figure, ...], ...]  # sqrt(q[a] q[b]) gap[a][b]
    trace: Fraction
    frobenius_sq: Fraction
    rank: int
    information: Figure
    regret: Fraction
    ratio: Figure | None  # None is 0/0
    entropy_A_star: Figure


class _Outlook(NamedTuple):
    q: list[fmpq]
    regret: fmpq
    gain: arb


class _Tables:
    def __init__(self, bandit: Bandit) -> None:
        self.bandit = bandit
        self.prior = _rationals(bandit.prior)
        self.means = [_rationals(row) for row in bandit.means]
        self.excess = fmpq_mat([[mean - min(row) for mean in row] for row in self.means])
        self.moves = [(move.action, _rationals(move.likelihood)) for move in bandit.moves]
        self.likelihood = fmpq_mat([list(likelihood) for _, likelihood in self.moves]).transpose()

    def split(self, posterior: Posterior) -> fmpq_mat:
        """The joint law of A* (rows, for the actions that are played) and the parameter."""
        pairs = list(zip(posterior, self.bandit.optimal, strict=True))
        return fmpq_mat([[mass if best == b else 0 for mass, best in pairs] for b in self.bandit.played])

    def outlook(self, posterior: Posterior) -> _Outlook:
        q = [fmpq(0)] * self.bandit.actions
        for mass, best in zip(posterior, self.bandit.optimal, strict=True):
            q[best] += mass
        regret = (fmpq_mat([list(posterior)]) * self.excess * fmpq_mat(len(q), 1, q))[0, 0]
        joints = (self.split(posterior) * self.likelihood).transpose().tolist()
        gain = arb(0)
        for (action, _), joint in zip(self.moves, joints, strict=True):
            chance = sum(joint)
            for b, mass in zip(self.bandit.played, joint, strict=True):
                if q[action] and mass != (apart := q[b] * chance):
                    gain += _kl_term(mass, apart) * q[action]
        return _Outlook(q, regret, gain)


def one_step(bandit: Bandit) -> OneStep:
    tables = _Tables(bandit)
    actions = range(bandit.actions)
    with working_precision(BITS):
        q, regret, gain = tables.outlook(tables.prior)
        weighted = (tables.split(tables.prior) * fmpq_mat(list(map(list, tables.means)))).transpose().tolist()
        gap = [[fmpq(0)] * bandit.actions for _ in actions]
        for a in bandit.played:
            mean = sum(weighted[a])
            for b, part in zip(bandit.played, weighted[a], strict=True):
                gap[a][b] = part / q[b] - mean
        return OneStep(
            q=tuple(map(_fraction, q)),
            gap=tuple(tuple(map(_fraction, row)) for row in gap),
            M=tuple(tuple(rounded(arb(q[a] * q[b]).sqrt() * gap[a][b]) for b in actions) for a in actions),
            trace=_fraction(sum(q[a] * gap[a][a] for a in actions)),
            frobenius_sq=_fraction(sum(q[a] * q[b] * gap[a][b] ** 2 for a in actions for b in actions)),
            rank=fmpq_mat(gap).rank(),
            information=rounded(gain),
            regret=_fraction(regret),
            ratio=rounded(regret**2 / gain) if regret else None,
            entropy_A_star=rounded(sum((-_log(mass) * mass for mass in q if mass), arb(0))),
        )


def exact_rounds(bandit: Bandit, horizon: int) -> list[Round]:
    with working_precision(BITS):
        return list(_rounds(_Tables(bandit), horizon))


def _rounds(tables: _Tables, horizon: int) -> Iterator[Round]:
    masses: dict[Posterior, fmpq] = {tables.prior: fmpq(1)}
    total, highest = fmpq(0), None
    for t in range(1, horizon + 1):
        outlooks = {posterior: tables.outlook(posterior) for posterior in masses}
        regret = sum(masses[posterior] * outlook.regret for posterior, outlook in outlooks.items())
        gain = sum((outlook.gain * masses[posterior] for posterior, outlook in outlooks.items()), arb(0))
        total += regret
        # Regret and gain vanish together, when A* is known.
        ratio = max(
            (rounded(each.regret**2 / each.gain) for each in outlooks.values() if each.regret), default=None
        )
        highest = max(filter(None, (highest, ratio)), default=None)
        scalar = rounded(max(each.regret for each in outlooks.values()) ** 2 / gain) if regret else None
        figures = _fraction(total), _fraction(regret), rounded(gain), ratio, highest, scalar
        yield Round(t, *figures, len(masses), "exact")
        if t < horizon:
            masses = _advanced(tables, masses, outlooks)


def _advanced(
    tables: _Tables, masses: dict[Posterior, fmpq], outlooks: dict[Posterior, _Outlook]
) -> dict[Posterior, fmpq]:
    following: dict[Posterior, fmpq] = defaultdict(fmpq)
    for posterior, mass in masses.items():
        q = outlooks[posterior].q
        for action, likelihood in tables.moves:
            joint = [before * chance for before, chance in zip(posterior, likelihood, strict=True)]
            if q[action] and (chance := sum(joint)):
                following[tuple([part / chance for part in joint])] += mass * (q[action] * chance)
    return following


def rounded(value: arb | Fraction) -> Decimal | Fraction:
    """To `DIGITS` significant digits. Zero stays exact."""
    if isinstance(value, Fraction):
        with working_precision(BITS):
            value = arb(fmpq(*value.as_integer_ratio()))
    return Fraction(0) if value.is_zero() else Decimal(value.str(DIGITS, radius=False))


def _kl_term(p: fmpq, q: fmpq) -> arb:
    """p log(p/q) - p + q. Where p is near q it cancels, so it takes more bits."""
    if not p:
        return arb(q)
    step = (p - q) / q
    with working_precision(BITS + 2 * max(0, step.q.bit_length() - step.p.bit_length())):
        return arb(p / q).log() * p - (p - q)


def _log(mass: fmpq) -> arb:
    return arb(mass - 1).log1p() if 2 * mass > 1 else arb(mass).log()


def _rationals(fractions: Sequence[Fraction]) -> tuple[fmpq, ...]:
    return tuple(fmpq(*fraction.as_integer_ratio()) for fraction in fractions)


def _fraction(value: fmpq | int) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))
