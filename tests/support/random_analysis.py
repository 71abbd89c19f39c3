"""Random integrals, limits and series, whose verdicts must agree with mpmath's estimate wherever that is steady."""

from fractions import Fraction
from random import Random

import mpmath

from lemmata import Claim, Verdict
from lemmata.verify.engine.investigation import investigate
from lemmata.verify.engine.jobs import Task

SHAPES = "{0} + {1}; {0} - {1}; {0}*{1}; {0}*{1}; {0}/{1}; {0}**2; exp(-{0}); log({0}); sqrt({0}); abs({0}); atan({0})"
LEAVES = "u; u; u; 1; 2; (1 + u); (1 + u**2); exp(-u); (u - 1); 2**-u"
POINTS = ["0", "1", "2", "-1", "inf"]
NAMES = {name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "atan", "inf")}
TOLERANCE = 1e-5


def _formula(random, depth):
    if depth == 0 or random.random() < 0.25:
        return random.choice(LEAVES.split("; "))
    return f"({random.choice(SHAPES.split('; ')).format(*(_formula(random, depth - 1) for _ in range(2)))})"


def random_quantity(seed):
    """Its text, and a function that estimates it with a given effort."""
    random = Random(seed)
    body, ends = _formula(random, 2), random.sample(POINTS, 2)
    function, (a, b) = eval(f"lambda u: {body}", NAMES), (mpmath.mpf(end) for end in ends)

    def near(effort):
        return function(mpmath.mpf(10) ** (4 * effort) if a == mpmath.inf else a + mpmath.mpf(10) ** (-8 * effort))

    def integral(effort):
        inner = sorted((x for x in (-1, 0, 1, 2, 3 + effort) if min(a, b) < x < max(a, b)), reverse=a > b)
        return mpmath.quad(function, [a, *inner, b], maxdegree=3 + effort)

    def total(effort):
        return mpmath.fsum(function(mpmath.mpf(k)) for k in range(2, 30 * effort))

    limit = f"limit({body}, u, inf)" if ends[0] == "inf" else f'limit({body}, u, {ends[0]}, "+")'
    kinds = [(f"integral({body}, u, {', '.join(ends)})", integral)] * 2
    return random.choice([*kinds, (limit, near), (f"sum({body} for u in range(2, inf))", total)])


def disagreements_on_analysis(seed, timeout):
    text, estimate = random_quantity(seed)
    try:
        with mpmath.workdps(60):
            first, second = estimate(2), estimate(3)
        is_steady = isinstance(second, mpmath.mpf) and abs(first - second) < TOLERANCE and abs(second) < 1e6
    except (ArithmeticError, TypeError, ValueError):
        is_steady = False
    value = Fraction(float(second)).limit_denominator(10**4) if is_steady else 0
    show = f"abs({text} - ({value})) < 1/100"
    evidence = investigate(Task(Claim(show=show).statement, timeout, seed))
    found = [*filter(None, [evidence.internal_error]), *evidence.faults]
    if is_steady and evidence.verdict is Verdict.REFUTED:
        found.append("refuted, yet mpmath finds that value")
    return [f"random-{seed}: {show}: {problem}" for problem in found], evidence.verdict
