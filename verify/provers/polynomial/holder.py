"""Sums of fractions and radicals, bounded all at once by the inequalities of Hölder and Cauchy.

For positive `t[i]` and nonnegative `a[i]`, Hölder gives `sum(t)**k * sum(a**(k + 1)/t**k) >= sum(a)**(k + 1)`.
For nonnegative `t[i]` and positive `w[i]`, it gives `sum(t)**k <= sum(w)**(k - 1) * sum(t**k/w**(k - 1))`.
Here `t[i]**k` is rational, and the weights are guessed from its factors, in the same way for each term.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from math import lcm

from ....spec.language.core.algebra import add, build, mul, ne
from ....spec.language.core.terms import ONE, Term, make, num
from ...kernel.goals import Goal
from ...toolkit.polynomials import Ring, atoms, divisors, is_whole_power

Candidate = tuple[str, list[Term], Term]  # a step, its side conditions, and the inequality that is left
_Factors = list[tuple[Term, int]]

_MAX_DEGREE = 4
_MAX_CHOICES = 16


def exponent_of(term: Term) -> Fraction | None:
    if term.op == "pow" and term.args[1].op == "num":
        return Fraction(term.args[1].data)
    return Fraction(1, 2) if term.op == "sqrt" else None


def radical_index(term: Term) -> int:
    """The power that removes the radicals among the factors of a term."""
    if term.op in ("mul", "div"):
        return lcm(*map(radical_index, term.args))
    power = exponent_of(term)
    return 1 if power is None else radical_index(term.args[0]) if is_whole_power(term) else power.denominator


def raised(term: Term, power: int, needs: list[Term]) -> Term:
    """`term**power`, where `needs` hold."""
    if term.op == "mul":
        return mul(*(raised(arg, power, needs) for arg in term.args))
    if term.op == "div":
        needs.append(ne(term.args[1], 0))
        return raised(term.args[0], power, needs) / raised(term.args[1], power, needs)
    exponent = exponent_of(term)
    if exponent is None:
        return term**power
    base = term.args[0]
    needs += [base >= 0] * (exponent.denominator > 1) + [ne(base, 0)] * (exponent < 0)
    whole = exponent * power
    return term**power if whole.denominator > 1 else raised(base, int(whole), needs) if whole > 0 else base**whole


def by_holder(goal: Goal, terms: Sequence[Term], bound: Term, direction: int) -> Iterator[Candidate]:
    """Sufficient conditions for the sum of the terms to be above `bound` (direction 1) or below it."""
    k = lcm(*map(radical_index, terms))
    if k > _MAX_DEGREE or (direction < 0 and k == 1):
        return
    needs: list[Term] = []
    powers = [raised(term, k, needs) for term in terms]
    raised_bound = raised(bound, k, needs) if radical_index(bound) > 1 else bound**k
    ring = Ring(atoms(*powers))
    fractions = [ring.fraction(power) for power in powers]
    needs += [ne(divisor, 0) for divisor in divisors(*powers)] + [term >= 0 for term in terms]
    tops, bottoms = (
        [[(ring.term(f), int(n)) for f, n in pair[side].factor()[1]] for pair in fractions] for side in (0, 1)
    )
    op, total = goal.conclusion.op, add(*terms)
    seen = set()
    guesses = list(_weights(tops, bottoms, k, direction, add(*(x for x in ring.atoms if x.op == "var"))))
    written = [[x for x in power.args if x.free] if power.op == "mul" else [power] for power in powers]
    guesses += map(list, islice(product(*written), _MAX_CHOICES * (direction < 0)))
    for weights in guesses:
        if tuple(weights) in seen:
            continue
        seen.add(tuple(weights))
        listed = f"`{make('vector', *weights)}`"
        if direction > 0:
            # Written so that a term may vanish: `a**(k + 1) == t**k * c` is all that Hölder needs.
            rests = [_cancelled(ring, a ** (k + 1) / power) for a, power in zip(weights, powers, strict=True)]
            links = [build("eq", a ** (k + 1), p * c) for a, p, c in zip(weights, powers, rests, strict=True)]
            signs = [x >= 0 for x in (*weights, *rests)] + [add(*rests) > 0]
            main = build(op, raised_bound * add(*rests), add(*weights) ** (k + 1))
            step = (
                f"By Hölder's inequality with weights {listed}, `{total**k * add(*rests) >= add(*weights) ** (k + 1)}`."
            )
            yield step, list(dict.fromkeys([*needs, *signs, *links])), main
        else:
            rests = [_cancelled(ring, power / w ** (k - 1)) for w, power in zip(weights, powers, strict=True)]
            links = [build("eq", p, w ** (k - 1) * c) for w, p, c in zip(weights, powers, rests, strict=True)]
            upper = add(*weights) ** (k - 1) * add(*rests)
            signs = [x >= 0 for x in (*weights, *rests, bound)]
            step = f"By Hölder's inequality with weights {listed}, `{total**k <= upper}`."
            yield step, list(dict.fromkeys([*needs, *signs, *links])), build(op, upper, raised_bound)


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
