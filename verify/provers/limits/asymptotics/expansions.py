"""Sums and products of asymptotic expansions."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from .....spec.language.core.algebra import add, eq, mul, substitute
from .....spec.language.core.balls import enclose
from .....spec.language.core.terms import ONE, TRANSCENDENTAL, ZERO, Term, operators, variables
from ....kernel.proof import Proof
from ....toolkit.cancelling import cancelled
from ....toolkit.elementary import by_exponentials
from ....toolkit.scope import shown
from ....toolkit.sequents import equal_holes, hence
from ....toolkit.unknowns import unknown
from .far import Approach, Far
from .scales import Scale, Scales

_BITS = 128


class Expansion(NamedTuple):
    """`term` is the sum of `parts`, largest first, and of a rest that vanishes beside `error`.

    With no error, `proof` shows the equation at the point. Otherwise it shows that `rest` tends to 0.
    """

    term: Term
    parts: Mapping[Scale, Term]
    error: Scale | None
    proof: Proof

    @property
    def total(self) -> Term:
        return _total(self.parts)

    @property
    def size(self) -> Scale | None:
        """None if it is 0."""
        return next(iter(self.parts), self.error)


def _total(parts: Mapping[Scale, Term]) -> Term:
    return add(*(coefficient * scale.term for scale, coefficient in parts.items()))


class Algebra:
    """It keeps at most `length` parts of an expansion that is not exact."""

    def __init__(self, far: Far, scales: Scales, length: int) -> None:
        self.far, self.scales, self.length = far, scales, length

    def exact(self, term: Term, parts: Mapping[Scale, Term], *premises: Proof) -> Expansion:
        return Expansion(term, parts, None, hence(eq(term, _total(parts)), *premises))

    def rest_of(self, term: Term, parts: Mapping[Scale, Term], error: Scale) -> Term:
        return (term - _total(parts)) * self.scales.inverse(error).term

    def rest(self, known: Expansion) -> Approach:
        assert known.error is not None
        return Approach(self.rest_of(known.term, known.parts, known.error), ZERO, known.proof)

    def near(self, known: Approach) -> Expansion:
        """Its limit, and a rest."""
        one, hole = self.scales.one, unknown("small")
        parts = {} if known.value is ZERO else {one: known.value}
        rest = self.far.of_expression(hole - known.value, {hole: known}) if parts else known
        return Expansion(known.term, parts, one, self.far.approach(rest.term, ZERO, rest.proof).proof)

    def alike(self, term: Term, known: Expansion, *premises: Proof) -> Expansion:
        """The premises show at the point that the term equals the known one."""
        if term is known.term:
            return known
        same = hence(eq(term, known.term), *premises)
        if known.error is None:
            return self.exact(term, known.parts, same, known.proof)
        hole, rest = unknown("small"), self.rest_of(term, known.parts, known.error)
        rests = equal_holes(self.rest_of(hole, known.parts, known.error), {hole: (term, known.term)})
        return known._replace(term=term, proof=self.far.alike(rest, self.rest(known), same, rests).proof)

    def combined(self, op: str, operands: Sequence[Expansion], error: Scale | None = None) -> Expansion:
        """Their sum or product, with an error of at least the one given."""
        far, scales, join = self.far, self.scales, add if op == "add" else mul
        far.scope.context.check()
        rests = {unknown(f"rest {k}"): self.rest(x) for k, x in enumerate(operands) if x.error is not None}
        raw, vague = self._multiplied_out(op, operands)
        errors = [scale for scale, _ in vague] + ([] if error is None else [error])
        error = scales.falling(dict.fromkeys(errors))[0] if errors else None
        kept, simplified, same = self._leading_parts(raw, error)
        if len(simplified) == self.length and error is not None:
            error = next(reversed(simplified))
        term, holes = join(*(x.term for x in operands)), [unknown(f"operand {k}") for k in range(len(operands))]
        written = [x.term if x.error else x.total for x in operands]
        # Exact operands and the coefficients are written out by one congruence, and the rest is an identity.
        weights = {scale: unknown(f"weight {k}") for k, scale in enumerate(kept)}
        changes = {hole: (x.term, value) for hole, x, value in zip(holes, operands, written, strict=True)}
        changes |= {weights[scale]: (simplified.get(scale, ZERO), kept[scale]) for scale in kept}
        pattern = self.rest_of(join(*holes), weights, error or scales.one)
        steps = [*(x.proof for x in operands if x.error is None), *same, equal_holes(pattern, changes)]
        after = substitute(pattern, {hole: value for hole, (_, value) in changes.items()})
        if error is None:
            return self.exact(term, simplified, *steps, by_exponentials(after, ZERO))
        summands = []
        for scale, coefficient in (*vague, *((x, c) for x, c in raw.items() if x not in kept)):
            ratio, hole = scales.times(scale, error, -1), ONE
            if ratio is not scales.one:
                small = scales.vanishes(ratio)
                hole = next((x for x, known in rests.items() if known is small), unknown(f"small {len(rests)}"))
                rests[hole] = small
            summands.append(coefficient * hole)
        vanishing = far.of_expression(add(*summands), rests)
        rest = self.rest_of(term, simplified, error)
        proof = far.alike(rest, vanishing, *steps, by_exponentials(after, vanishing.term)).proof
        return Expansion(term, simplified, error, proof)

    def _multiplied_out(
        self, op: str, operands: Sequence[Expansion]
    ) -> tuple[dict[Scale, Term], list[tuple[Scale, Term]]]:
        """The coefficient of each scale, and the parts in which a hole stands for the rest of an operand."""
        rows = [
            [(scale, c, False) for scale, c in x.parts.items()]
            + ([(x.error, unknown(f"rest {k}"), True)] if x.error else [])
            for k, x in enumerate(operands)
        ]
        if op == "add":
            parts = [part for row in rows for part in row]
        else:
            parts = [(self.scales.times(a[0], b[0]), a[1] * b[1], a[2] or b[2]) for a, b in product(*rows)]
        raw: dict[Scale, Term] = {}
        for scale, coefficient, _ in (part for part in parts if not part[2]):
            raw[scale] = raw.get(scale, ZERO) + coefficient
        forms = self.far.scope.context.forms
        raw = {scale: form for scale, c in raw.items() if (form := forms.of(c)) is not ZERO}
        return raw, [(scale, coefficient) for scale, coefficient, is_vague in parts if is_vague]

    def _leading_parts(
        self, raw: Mapping[Scale, Term], error: Scale | None
    ) -> tuple[dict[Scale, Term], dict[Scale, Term], list[Proof]]:
        """Those that are kept, the same with simpler coefficients of which none is 0, and why they are equal."""
        kept, simplified, proofs = {}, dict[Scale, Term](), []
        for scale in self.scales.falling(x for x in raw if error is None or self.scales.compare(x, error) >= 0):
            if error is not None and len(simplified) == self.length:
                break
            kept[scale] = raw[scale]
            _, coefficient, proof = cancelled(self.far.scope, raw[scale])
            proofs.append(proof)
            if _seems_zero(coefficient) and (vanishes := shown(self.far.scope, eq(coefficient, 0))):
                proofs.append(vanishes)
            elif coefficient is not ZERO:
                simplified[scale] = coefficient
        return kept, simplified, proofs


def _seems_zero(number: Term) -> bool:
    """For what the normal form cannot see, such as `sin(pi)`."""
    if operators(number).isdisjoint({*TRANSCENDENTAL, "sqrt", "pow", "abs"}):
        return False
    point = {
        x: enclose(ONE * (k + 2) / (1 if x.kind == "int" else k + 3), {}, _BITS)
        for k, x in enumerate(variables(number))
    }
    return bool(abs(enclose(number, point, _BITS)) < 1e-25)
