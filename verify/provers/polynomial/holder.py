"""Sums of fractions and radicals, bounded all at once by the inequalities of Hölder and Cauchy.

For positive `t[i]` and nonnegative `a[i]`, Hölder gives `sum(t)**k * sum(a**(k + 1)/t**k) >= sum(a)**(k + 1)`.
For nonnegative `t[i]` and positive `w[i]`, it gives `sum(t)**k <= sum(w)**(k - 1) * sum(t**k/w**(k - 1))`.
Here `t[i]**k` is rational, and the weights are guessed from its factors, in the same way for each term.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from math import lcm

from ....spec.language.core.algebra import add, mul
from ....spec.language.core.terms import ONE, Term, make, num
from ...kernel.proof import Proof
from ...toolkit.polynomials import Ring, atoms
from ...toolkit.scheduler import Context
from .classical import holder
from .cyclic_weights import cyclic_weights
from .sums import Candidate, Sum, radical_index, raised

_Factors = list[tuple[Term, int]]

_MAX_DEGREE = 4
_MAX_CHOICES = 16


def by_holder(total: Sum, context: Context) -> Iterator[Candidate]:
    k, direction = _exponent(total), total.direction
    if not k:
        return
    powers = [raised(term, k) for term in total.terms]
    ring = Ring(atoms(*powers))
    fractions = [ring.fraction(power) for power in powers]
    tops, bottoms = (
        [[(ring.term(f), int(n)) for f, n in pair[side].factor()[1]] for pair in fractions] for side in (0, 1)
    )
    guesses = list(_weights(tops, bottoms, k, direction, add(*(x for x in ring.atoms if x.op == "var"))))
    written = [[x for x in power.args if x.free] if power.op == "mul" else [power] for power in powers]
    guesses += map(list, islice(product(*written), _MAX_CHOICES * (direction < 0)))
    for weights in dict.fromkeys(map(tuple, guesses)):
        context.check()
        yield _weighted(total, k, powers, weights)


def by_cyclic_holder(total: Sum, context: Context) -> Iterator[Candidate]:
    if k := _exponent(total):
        powers = [raised(term, k) for term in total.terms]
        yield from (_weighted(total, k, powers, weights) for weights in cyclic_weights(total, k, powers, context))


def _exponent(total: Sum) -> int:
    """The k for which the terms' k-th powers are rational, or 0 if Hölder's inequality is of no use."""
    k = lcm(*map(radical_index, total.terms))
    return 0 if k > _MAX_DEGREE or (total.direction < 0 and k == 1) else k


def _weighted(total: Sum, k: int, powers: Sequence[Term], weights: Sequence[Term]) -> Candidate:
    """Each row is stated without a division, so that a term may vanish."""
    ring, pairs = Ring(atoms(*powers, *weights)), list(zip(weights, powers, strict=True))
    if total.direction > 0:
        rests = [_cancelled(ring, weight ** (k + 1) / power) for weight, power in pairs]
        m, columns, top, bottom = k + 1, (total.terms, rests, weights), add(*weights) ** (k + 1), add(*rests)
        estimate = total.whole**k * bottom >= top
    else:
        rests = [_cancelled(ring, power / weight ** (k - 1)) for weight, power in pairs]
        m, columns, top, bottom = k, (weights, rests, total.terms), add(*weights) ** (k - 1) * add(*rests), ONE
        estimate = total.whole**k <= top

    def law() -> Proof:
        return total.by_power(k, top, bottom, holder(m, list(zip(*columns, strict=True))))

    step = f"By Hölder's inequality with weights `{make('vector', *weights)}`, `{estimate}`."
    return Candidate(step, total.main(k, top, bottom), law, total.guards(k, *powers))


def _cancelled(ring: Ring, term: Term) -> Term:
    top, bottom = ring.fraction(term)
    return ring.factored(top) / ring.factored(bottom)


def _weights(
    tops: Sequence[_Factors], bottoms: Sequence[_Factors], k: int, direction: int, everything: Term
) -> Iterator[list[Term]]:
    def multiplied(factors: _Factors, exponent: Callable[[int], int]) -> Term:
        return mul(*(factor ** exponent(power) for factor, power in factors))

    rules: list[Callable[[int], int]] = [
        lambda n: -(-n // (k + 1)),
        lambda n: -(-n // k),
        lambda n: n // k,
        lambda n: n,
    ]
    plain = [[multiplied(top, rule) for top in tops] for rule in rules] + [[ONE] * len(tops)]
    yield from plain
    below = [multiplied(bottom, lambda n: 1) for bottom in bottoms]
    if direction < 0:
        yield from ([w / b for w, b in zip(weights, below, strict=True)] for weights in plain)
        for shift in range(1, len(tops)):  # a cyclic sum may need its neighbours' denominators
            yield below[shift:] + below[:shift]
    for weights in plain[:2]:
        own = [add(*(x for x in atoms(w) if x.op == "var")) for w in weights]
        for mix in (Fraction(1), Fraction(-1), Fraction(3), Fraction(-1, 2)):
            yield [w * (everything + num(mix) * x) for w, x in zip(weights, own, strict=True)]
