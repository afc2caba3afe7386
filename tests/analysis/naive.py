"""A second meaning for the trees of matrices, calculus and named laws, in mpmath's floats.

It shares no code with the checker but the parser. Its calculus is numerical.
"""

from functools import reduce
from math import prod
from operator import add, mul

import mpmath as mp

from proofcheck.notation.tree import Call, Index, Name, Number


class Undefined(ArithmeticError):
    pass


def _real(x):
    if isinstance(x, mp.mpc) or mp.isnan(x):
        raise Undefined(x)
    return x


def _tidy(x):
    """A 1×1 matrix is a number."""
    return x[0, 0] if isinstance(x, mp.matrix) and (x.rows, x.cols) == (1, 1) else x


def _determinant(rows):
    """By cofactors, since mpmath's elimination fails on a column of zeros."""
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _determinant(minor) for j, minor in enumerate(minors)) if rows else 1


def _grid(x):
    return x if isinstance(x, mp.matrix) else mp.matrix([[x]])


def _trace(a):
    return sum(_grid(a)[i, i] for i in range(_grid(a).rows))


def _dot(a, b):
    return _trace(_grid(a).T * _grid(b))


def _eigenvalues(a):
    return sorted(mp.eigsy(_grid(a), eigvals_only=True))


def _norm(x, which=2):
    x = _grid(x)
    if isinstance(which, str):
        return mp.sqrt(max(_eigenvalues(x.T * x)[-1], 0))
    return mp.sqrt(_dot(x, which * x)) if isinstance(which, mp.matrix) else mp.norm(x, which)


def _power(x, y):
    return x ** int(y) if isinstance(x, mp.matrix) else _real(x**y)


FUNCTIONS = {
    **{
        name: getattr(mp, name)
        for name in [
            "exp",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "erf",
            "sign",
            "digamma",
            "factorial",
        ]
    },
    **{"arctan": mp.atan, "Phi": mp.ncdf, "Gamma": mp.gamma, "abs": abs, "binomial": mp.binomial},
    "log": lambda x: _real(mp.log(x)),
    "sqrt": lambda x: _real(mp.sqrt(x)),
    "+": lambda *parts: reduce(add, parts),
    "*": lambda *parts: reduce(lambda a, b: _tidy(mul(a, b)), parts),
    "/": lambda a, b: a / b,
    "neg": lambda a: -a,
    "^": _power,
    "min": min,
    "max": max,
    "ind": lambda event: event,
    "<": lambda a, b: mp.mpf(a < b),
    ">": lambda a, b: mp.mpf(a > b),
    "<=": lambda a, b: mp.mpf(a <= b),
    ">=": lambda a, b: mp.mpf(a >= b),
    "transpose": lambda a: _grid(a).T,
    "dot": _dot,
    "trace": _trace,
    "det": lambda a: _determinant(_grid(a).tolist()),
    "rank": lambda a: mp.mpf(sum(s > 1e-12 for s in mp.svd_r(_grid(a), compute_uv=False))),
    "lambda_min": lambda a: _eigenvalues(a)[0],
    "lambda_max": lambda a: _eigenvalues(a)[-1],
    "frobenius": lambda a: mp.sqrt(_dot(a, a)),
    "norm": _norm,
    "identity": lambda d: mp.eye(int(d)),
    "ones": lambda d: mp.ones(int(d), 1),
    "diag": lambda x: mp.diag(list(_grid(x))),
}
# The ends of each law's support, whether it is discrete, and its density.
LAWS = {
    "normal": lambda m, v: (-mp.inf, mp.inf, False, lambda x: mp.npdf(x, m, mp.sqrt(v))),
    "exponential": lambda r: (0, mp.inf, False, lambda x: r * mp.exp(-r * x)),
    "gamma": lambda a, r: (0, mp.inf, False, lambda x: (r * x) ** a / x * mp.exp(-r * x) * mp.rgamma(a)),
    "beta": lambda a, b: (0, 1, False, lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)),
    "uniform": lambda a, b: (a, b, False, lambda x: 1 / (b - a)),
    "poisson": lambda m: (0, mp.inf, True, lambda k: m**k * mp.exp(-m) / mp.factorial(k)),
    "geometric": lambda p: (1, mp.inf, True, lambda k: (1 - p) ** (k - 1) * p),
    "binomial": lambda n, p: (0, n, True, lambda k: mp.binomial(n, k) * p**k * (1 - p) ** (n - k)),
}
CUTS = (-8, -2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 8, 30)  # every kink that the generator makes is at one
TERMS = 400  # of a series that falls geometrically


def _total(low, high, is_discrete, f):
    if is_discrete:
        return reduce(add, (f(mp.mpf(k)) for k in range(int(low), int(min(high, low + TERMS)) + 1)))
    return mp.quad(f, [low, *(cut for cut in CUTS if low < cut < high), high])


def _law(expr, env):
    args = expr.args[0].args if expr.operator == "uniform" else expr.args
    return LAWS[expr.operator](*(value(arg, env) for arg in args))


def _slope(f, at):
    """Entry by entry, with the shape of a matrix `at` for a number, and else of `f`."""
    step = mp.mpf(10) ** (-mp.mp.dps // 3)
    with mp.extradps(mp.mp.dps):
        if not isinstance(at, mp.matrix):
            return (f(at + step) - f(at - step)) / (2 * step)
        found = mp.zeros(at.rows, at.cols)
        for i in range(at.rows):
            for j in range(at.cols):
                move = mp.zeros(at.rows, at.cols)
                move[i, j] = step
                found[i, j] = (f(at + move) - f(at - move)) / (2 * step)
        return found


def _binder(call, env):
    [comprehension] = call.args
    [over] = comprehension.over

    def f(x):
        return value(comprehension.body, {**env, over.name: x})

    if call.operator == "E":
        low, high, is_discrete, density = _law(over.domain.args[0], env)
        return _total(low, high, is_discrete, lambda x: density(x) * f(x))
    ends = [value(end, env) for end in over.domain.args]
    if call.operator == "limit":
        with mp.extradps(200):
            return f(mp.mpf(10) ** 30 if mp.isinf(ends[0]) else ends[0] + mp.mpf(10) ** -30)
    if call.operator in ("sum", "integral"):
        return _total(*ends, call.operator == "sum", f)
    return {"prod": prod, "max": max, "min": min}[call.operator](
        f(mp.mpf(k)) for k in range(int(ends[0]), int(ends[1]) + 1)
    )


def _of_laws(call, env):
    (low, high, is_discrete, p), *other = (_law(arg, env) for arg in call.args)
    q = other[0][3] if other else lambda x: 1
    found = _total(low, high, is_discrete, lambda x: p(x) * mp.log(p(x) / q(x)) if p(x) else 0)
    return found if other else -found


def value(expr, env):
    """`env` gives each name a number, a matrix, or a list of the members of a family."""
    match expr:
        case Number(number):
            return mp.mpf(number.numerator) / number.denominator
        case Name(name):
            return {"pi": +mp.pi, "inf": mp.inf, "op": "op", **env}[name]
        case Index(base, indices):
            whole, at = value(base, env), [int(value(index, env)) - 1 for index in indices]
            return whole[at[0]] if isinstance(whole, list) else _grid(whole)[at[0], at[-1] * (len(at) - 1)]
        case Call("derivative" | "gradient", (body, Name(name))):
            return _slope(lambda x: value(body, {**env, name: x}), env[name])
        case Call("hessian", (body, x)):
            rows = range(1, _grid(env[x.name]).rows + 1)
            slopes = (Index(Call("gradient", (body, x)), (Number(i),)) for i in rows)
            return _tidy(mp.matrix([list(_grid(value(Call("gradient", (s, x)), env))) for s in slopes]))
        case Call("KL" | "H" | "h"):
            return _of_laws(expr, env)
        case Call(_, (inside,)) if hasattr(inside, "over"):
            return _binder(expr, env)
        case Call("norm", (x, Name(name))) if name not in ("inf", "op"):
            return _norm(value(x, env), _grid(env[name]))
    return _tidy(FUNCTIONS[expr.operator](*(value(arg, env) for arg in expr.args)))
