"""Guesses at where a term vanishes. Whatever uses one proves what it needs of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....spec.language.core.algebra import and_
from ....spec.language.core.terms import TRUE, ZERO, Term
from ...kernel.errors import TooLarge
from ...toolkit.elementary import exp, log
from ...toolkit.polynomials import Polynomial, Ring
from ...toolkit.solve_for import Guarded, Solver
from .forms.equivalents import log_sums, sides
from .forms.normal import Normaliser
from .forms.quotients import as_quotient, plain
from .parts import applications
from .region import Region

_MAX_SIZE = 80


def roots(term: Term, x: Term, region: Region) -> list[Term]:
    """Terms without x, which may be the values of x where `term` is zero."""
    found = []
    with suppress(TooLarge):
        for root, _ in _OnRegion(x, region).solutions(term):
            if x not in root.free and root.size <= _MAX_SIZE and all(ball.is_finite() for ball in region.samples[root]):
                normal = Normaliser(region, deep=False).quotient(root) if applications(root) else None
                found.append((normal or as_quotient(root)).term if root.op != "num" else root)
    return list(dict.fromkeys(found))


class _OnRegion(Solver):
    """Also takes logarithms and joins them, where the region's samples suggest the signs that this needs."""

    def __init__(self, unknown: Term, region: Region) -> None:
        super().__init__(unknown)
        self._region = region

    def numerator(self, term: Term) -> tuple[Ring, Polynomial]:
        quotient = as_quotient(term)
        return quotient.ring, quotient.top

    def polynomial_zeros(self, coefficients: Sequence[Term], atom: Term) -> Iterator[Guarded]:
        if len(coefficients) != 3 or coefficients[1] is ZERO or not applications(*coefficients):  # or it is unwieldy
            yield from ((plain(value), condition) for value, condition in super().polynomial_zeros(coefficients, atom))

    def simpler(self, ring: Ring, factor: Polynomial, moving: Sequence[Term]) -> Iterator[Guarded]:
        quotient, region = as_quotient(ring.term(factor)), self._region
        for left, right in sides(quotient):
            if len(signs := region.samples.signs(left)) == 1 and signs == region.samples.signs(right):
                sign = signs.pop()
                normal = Normaliser(region, deep=False).quotient(log(sign * left) - log(sign * right))
                if normal is not None:
                    yield normal.term, and_(sign * left > 0, sign * right > 0)
                return
        for weight, above, below, rest, _ in log_sums(quotient):
            if not self.moves(rest) and (rest is ZERO or not self.moves(weight)):
                yield above - below * (1 if rest is ZERO else exp(-rest / weight)), TRUE
        yield from super().simpler(ring, factor, moving)
