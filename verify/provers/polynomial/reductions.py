"""Ways to replace a claim by claims with one variable fewer. Sample points choose among them."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import comb
from typing import NamedTuple

from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.sos.sdp import Array
from .arguments import Change, Reduction, in_turn
from .certificates import Multiple, by_multiples
from .constraints import Root, roots_of
from .sampling import seems_negative

_MAX_RAISED = 700
_MIN_POINTS = 20


def with_low_roots(problem: Problem) -> Change:
    """Lower the claim's degree in each root with its equation, multiplying only by what is positive."""
    change = Change(problem)
    for root in roots_of(problem):
        change = change.then(_lowered(change.problem, root))
    return change


def _lowered(problem: Problem, root: Root) -> Change:
    polynomial, relation = problem.claim
    scales = []
    while (power := polynomial.degrees()[root.place]) >= root.degree:
        top = coefficients_in(polynomial, root.place)[-1] * problem.generator(root.place) ** (power - root.degree)
        polynomial = root.bottom * polynomial - top * root.equation
        scales.append(Sign(root.bottom, ">"))
    multiples = [Multiple([problem.claim.denied, *scales]), Multiple([Sign(polynomial, relation)])]
    if not scales:
        return Change(problem)
    return Change(
        problem.showing(polynomial, relation), (), lambda x: by_multiples(problem, multiples, [x], [root.equation])
    )


def by_coefficients(problem: Problem, points: Array) -> Iterator[Reduction]:
    """A polynomial in a nonnegative variable is not negative if its coefficients are not."""
    polynomial, relation = problem.claim
    for place in problem.nonnegative.intersection(variables_of(polynomial)) if len(points) >= _MIN_POINTS else ():
        parts, variable = coefficients_in(polynomial, place), Sign(problem.generator(place), ">=")
        if not any(seems_negative(part, points) for part in parts):
            signs = [Sign(part, ">=" if power else relation) for power, part in enumerate(parts)]
            multiples = [Multiple([sign, *[variable] * power]) for power, sign in enumerate(signs)]
            yield Reduction(
                f"Take the coefficient of each power of `{problem.ring.atoms[place]}`.",
                [problem.showing(*sign) for sign in signs if not problem.is_evident(*sign)],
                partial(by_multiples, problem, [Multiple([problem.claim.denied]), *multiples]),
            )


def without_a_root(problem: Problem, points: Array) -> Iterator[Reduction]:
    polynomial, last_resorts = problem.claim.polynomial, []
    for root in roots_of(problem) if len(polynomial) <= _MAX_RAISED else ():
        parts = coefficients_in(polynomial, root.place)
        if len(parts) > 1 and all(part.is_zero() for part in parts[1:-1]):
            binomial = _Binomial(problem, root, parts[0], parts[-1], len(parts) - 1)
            options = [binomial.by_constant(), binomial.by_root()]
            last_resorts.append(binomial)
        elif len(parts) == root.degree == 3:
            options = [_by_conjugates(problem, root, parts, power) for power in range(3)]
        else:
            continue
        yield from (x for x in options if not any(seems_negative(part.claim.polynomial, points) for part in x.parts))
    yield from (binomial.by_cases() for binomial in last_resorts)


class _Binomial(NamedTuple):
    """A claim about `a + b*r**power`. It holds where one term is not negative and its power outweighs the other's."""

    problem: Problem
    root: Root
    a: Polynomial
    b: Polynomial
    power: int

    def by_constant(self) -> Reduction:
        return self._outweighing(Sign(self.a, ">="), 0, self._excess)

    def by_root(self) -> Reduction:
        return self._outweighing(Sign(self.b, ">="), self.power, (-1) ** (self.root.degree + 1) * self._excess)

    def by_cases(self) -> Reduction:
        problem, b = self.problem, Sign(self.b, ">=")
        a = Sign(self.a, problem.claim.relation)
        first = None if problem.is_evident(*b) else self._replace(problem=problem.assuming(b.denied)).by_constant()
        rest = problem if first is None else problem.assuming(b)
        second = self._replace(problem=rest.assuming(a.denied)).by_root()
        plain = [Multiple([problem.claim.denied]), Multiple([a]), Multiple([b, *self._roots(self.power)])]

        def join(proofs: Sequence[Proof]) -> Proof:
            cases = [] if first is None else [first.join(proofs[1:])]
            return in_turn(problem.goal, [*cases, second.join(proofs[:1]), by_multiples(rest.assuming(a), plain)])

        parts = [second.parts[1], *(first.parts if first else ())]
        return Reduction(f"{second.step[:-1]}, in each case of their signs.", parts, join)

    @property
    def _excess(self) -> Polynomial:
        """`a**k - (-b*r**power)**k` without its denominator, where k is the degree of the root."""
        root = self.root
        return self.a**root.degree * root.bottom**self.power - (-self.b) ** root.degree * root.top**self.power

    def _roots(self, count: int) -> list[Sign]:
        return [Sign(self.problem.generator(self.root.place), ">=")] * count

    def _outweighing(self, coefficient: Sign, power: int, excess: Polynomial) -> Reduction:
        problem, k = self.problem, self.root.degree
        term, scale = [coefficient, *self._roots(power)], [Sign(self.root.bottom, ">")] * self.power
        larger = Sign(excess, problem.claim.relation)
        # The other term's size is this one plus the margin by which the claim fails: expand its power.
        binomial = [
            Multiple([*[problem.claim.denied] * i, *term * (k - i), *scale], comb(k, i)) for i in range(1, k + 1)
        ]
        return Reduction(
            f"Isolate `{problem.ring.atoms[self.root.place] ** self.power}` and raise both sides to the power {k}.",
            [problem.showing(*coefficient), problem.showing(*larger)],
            lambda proofs: by_multiples(problem, [Multiple([larger]), *binomial], proofs, [self.root.equation]),
        )


def _by_conjugates(problem: Problem, root: Root, parts: Sequence[Polynomial], power: int) -> Reduction:
    """With `s = x + y + z`, `x**3 + y**3 + z**3 - 3*x*y*z` is `s*((s - 3*x)**2 + 3*(y - z)**2)/4`."""
    a, b, c = parts
    top, bottom, r = root.top, root.bottom, problem.generator(root.place)
    norm = Sign(a**3 * bottom**2 + (b**3 - 3 * a * b * c) * top * bottom + c**3 * top**2, problem.claim.relation)
    coefficient, denial, scale = Sign(parts[power], ">="), problem.claim.denied, [Sign(bottom, ">")] * 2
    x, (y, z) = [coefficient, *[Sign(r, ">=")] * power], (part * r**k for k, part in enumerate(parts) if k != power)
    multiples = [
        Multiple([norm], 4),
        Multiple([denial, *scale], 3, y - z),
        *(Multiple([*[denial] * (3 - k), *x * k, *scale], weight) for k, weight in enumerate((1, 6, 9))),
    ]
    return Reduction(
        f"Multiply by the two complex conjugates in `{problem.ring.atoms[root.place]}`.",
        [problem.showing(*coefficient), problem.showing(*norm)],
        lambda proofs: by_multiples(problem, multiples, proofs, [root.equation]),
    )
