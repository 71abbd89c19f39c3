"""Derivations of the inequalities of Hölder and Minkowski, for a given number of terms and a whole exponent."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from ....spec.language.core.algebra import add, and_, eq, not_
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.signs import cancelling
from ...toolkit.steps import follows, instance, untold
from ...toolkit.unknowns import unknown
from .arguments import in_turn

Row = Sequence[Term]


def holder(m: int, rows: Sequence[Row]) -> Proof:
    """`z**m <= x**(m - 1)*y`, with `x, y, z >= 0`, holds of the sum of rows `(x, y, z)` if it holds of each."""

    def statement(x: Term, y: Term, z: Term) -> Term:
        return and_(x >= 0, y >= 0, z >= 0, z**m <= x ** (m - 1) * y)

    first, second = ([unknown(f"{name}{k}") for name in "xyz"] for k in (1, 2))
    x, y, z = total = [a + b for a, b in zip(first, second, strict=True)]
    goal = Goal((statement(*first), statement(*second)), z**m <= x ** (m - 1) * y)
    signs = [_sum_is_not_negative(a, b) for a, b in zip(first, second, strict=True)]
    tangents = [_tangent(m, row, total) for row in (first, second)]
    sums = [(1, 1, [not_(goal.conclusion), x > 0]), *((1, 1, [proof.goal.conclusion]) for proof in tangents)]
    positive = follows(goal.assuming(x > 0), *signs, *tangents, cancelling(goal.conclusion, sums))
    zeros, products = [], [(1, 1, [not_(goal.conclusion)]), (1, 1, [*[x >= 0] * (m - 1), y >= 0])]
    for row, other in ((first, second), (second, first)):
        zeros += [cancelling(row[0] <= 0, [(1, 1, [fact]) for fact in (row[0] > 0, other[0] >= 0, x <= 0)])]
        zeros += [_vanishing(m, row)]
        products.append((1, 1, [row[2] <= 0, *[z >= 0] * (m - 1)]))
    zero = follows(goal.assuming(x <= 0), *signs, *zeros, cancelling(goal.conclusion, products))
    law = follows(goal.showing(statement(*total)), *signs, in_turn(goal, [positive, zero]))
    return _summed(law, first, second, statement, rows)


def _tangent(m: int, row: Row, total: Row) -> Proof:
    """The inequality of the means, with the weights that make it tight where the row is proportional to the total."""
    (x, y, z), (whole_x, _, whole_z) = row, total
    claim = m * whole_z ** (m - 1) * whole_x * z <= whole_x**m * y + (m - 1) * whole_z**m * x
    xs, zs, given = [whole_x >= 0], [whole_z >= 0], z**m <= x ** (m - 1) * y
    means = [(j + 1, whole_x * z - whole_z * x, [*zs, x >= 0] * j + [*xs, z >= 0] * (m - 2 - j)) for j in range(m - 1)]
    positive = cancelling(claim, [(1, 1, [not_(claim), *[x > 0] * (m - 1)]), (1, 1, [given, *xs * m]), *means])
    parts = [(1, 1, [*xs * m, y >= 0]), (m - 1, 1, [*zs * m, x >= 0]), (m, 1, [*zs * (m - 1), *xs, z <= 0])]
    goal = Goal((*xs, *zs, x >= 0, y >= 0, z >= 0, given), claim)
    zero = follows(goal.assuming(x <= 0), _vanishing(m, row), cancelling(claim, [(1, 1, [not_(claim)]), *parts]))
    return in_turn(goal, [positive, zero])


def _vanishing(m: int, row: Row) -> Proof:
    x, y, z = row
    products = [[z > 0] * m, [z**m <= x ** (m - 1) * y], [x <= 0, *[x >= 0] * (m - 2), y >= 0]]
    return cancelling(z <= 0, [(1, 1, facts) for facts in products])


def minkowski(k: int, rows: Sequence[Row], prove: Callable[[Goal], Proof | None]) -> Proof | None:
    """`sum(e**k) <= s**k`, with `s >= 0`, holds of the sum of rows `(s, *e)` if it holds of each.

    For odd k, no entry may be negative. `prove` is asked for the convexity of the k-th power.
    """

    def statement(norm: Term, *entries: Term) -> Term:
        return and_(norm >= 0, *(x >= 0 for x in entries if k % 2), add(*(x**k for x in entries)) <= norm**k)

    first, second = ([unknown(f"{name}{j}") for j in range(len(rows[0]))] for name in "ef")
    (s, e, *_), (t, f, *_), pairs = first, second, list(zip(first, second, strict=True))
    mean = (e + f) ** k * (s * t) ** (k - 1) <= (s + t) ** (k - 1) * (e**k * t ** (k - 1) + f**k * s ** (k - 1))
    if (convexity := prove(Goal((s >= 0, t >= 0, *(x >= 0 for x in (e, f) if k % 2)), mean))) is None:
        return None
    whole = statement(*(a + b for a, b in pairs))
    goal = Goal((statement(*first), statement(*second)), whole.args[-1])
    means = [instance(untold(convexity), {e: a, f: b}) for a, b in pairs[1:]]
    signs = [_sum_is_not_negative(a, b) for a, b in pairs[: None if k % 2 else 1]]
    products = [
        [not_(goal.conclusion), *[s > 0, t > 0] * (k - 1)],
        *([proof.goal.conclusion] for proof in means),
        *([statement(*row).args[-1], *[s + t >= 0, other >= 0] * (k - 1)] for row, other in ((first, t), (second, s))),
    ]
    positive = cancelling(goal.conclusion, [(1, 1, facts) for facts in products])
    zeros = [
        follows(goal.assuming(row[0] <= 0), *(follows(Goal((statement(*row), row[0] <= 0), eq(x, 0))) for x in row))
        for row in (first, second)
    ]
    cases = in_turn(goal, [*zeros, follows(goal.assuming(s > 0, t > 0), *signs, *means, positive)])
    return _summed(follows(goal.showing(whole), *signs, cases), first, second, statement, rows)


def _sum_is_not_negative(a: Term, b: Term) -> Proof:
    return cancelling(a + b >= 0, [(1, 1, [fact]) for fact in (a >= 0, b >= 0, a + b < 0)])


def _summed(law: Proof, first: Row, second: Row, statement: Callable[..., Term], rows: Sequence[Row]) -> Proof:
    """From a law for two rows of variables, the same for any number of rows of terms."""
    holes = [[unknown(f"row {i}, entry {j}") for j in range(len(first))] for i in range(len(rows))]
    totals = list(accumulate(holes, lambda total, row: [a + b for a, b in zip(total, row, strict=True)]))
    steps = [
        instance(law, dict(zip((*first, *second), (*total, *row), strict=True)))
        for total, row in zip(totals, holes[1:], strict=False)
    ]
    general = follows(Goal(tuple(statement(*row) for row in holes), statement(*totals[-1])), *steps)
    return instance(
        general, {x: value for pair in zip(holes, rows, strict=True) for x, value in zip(*pair, strict=True)}
    )
