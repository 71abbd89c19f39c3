"""A target that is quadratic in sums over one range, as one double sum."""

from collections.abc import Iterator

from .....spec.language.core.algebra import add, eq, mul
from .....spec.language.core.terms import Term
from ..rules.lemmas import Lemma, symmetrised
from ..rules.monomials import Monomial, Poly, indicator, monomial_term, parted
from .survey import Group, Survey, ranges_of
from .targets import is_sum, targets
from .termwise import unit_weights


def double_sums(survey: Survey) -> Iterator[Lemma]:
    for op, gap in targets(survey.prepared, shallow=False):
        totals = [atom for monomial in gap for atom, _ in monomial if is_sum(atom)]
        spans = {pair for total in totals for pair in ranges_of(total)}
        if len(spans) != 1 or not any(_degree(monomial) == 2 for monomial in gap):
            continue
        (span,) = spans
        line, square = survey.group((span,)), survey.group((span, span))
        i, j = square.indices
        even, diagonal = 1 / (span[1] - span[0]), indicator(eq(i, j))
        # A single sum becomes a double one by a factor that adds up to 1 over the second index.
        fillers = [
            (even, even),
            *((line.at(w, [j])[1],) * 2 for w in unit_weights(survey, line)),
            (even, diagonal),
            (diagonal, diagonal),
        ]
        for body in dict.fromkeys(_as_double(square, line, gap, filler) for filler in fillers):
            if body is not None:
                yield symmetrised(square, "eq" if op == "eq" else "le", body)


def _degree(monomial: Monomial) -> int:
    return int(sum(power * len(ranges_of(atom)) for atom, power in monomial if is_sum(atom) and power > 0))


def _as_double(square: Group, line: Group, gap: Poly, fillers: tuple[Term, Term]) -> Term | None:
    """The first filler is for sums that are multiplied by the number of terms, the second for the others."""
    i, j = square.indices
    parts = []
    for monomial, coefficient in gap.items():
        live, rest = parted(monomial, is_sum)
        if _degree(live) > 2 or any(power not in (1, 2) for _, power in live):
            return None
        totals = [atom for atom, power in live for _ in range(int(power))]
        filler = fillers[0 if not monomial_term(rest).free.isdisjoint(line.ranges[0][1].free) else 1]
        if totals and (both := square.body_of(totals[0])) is not None:
            factors = [both]
        else:
            bodies = [body for total in totals if (body := line.body_of(total)) is not None]
            factors = [line.at(body, [index])[1] for body, index in zip(bodies, (i, j), strict=False)]
            factors += [filler, square.at(fillers[0], [j, i])[1]][: 2 - len(factors)]
        parts.append(mul(coefficient, monomial_term(rest), *factors))
    return add(*parts)
