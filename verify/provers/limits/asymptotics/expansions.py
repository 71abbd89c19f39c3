"""Sums and products of asymptotic expansions."""

from collections.abc import Callable, Mapping, Sequence
from functools import cmp_to_key
from itertools import product
from typing import NamedTuple

from .....spec.language.core.algebra import add, eq, mul, substitute
from .....spec.language.core.balls import enclose
from .....spec.language.core.intervals import tends_to
from .....spec.language.core.terms import ONE, TRANSCENDENTAL, TRUE, ZERO, Term, operators, variables
from ....kernel.proof import Proof
from ....toolkit.cancelling import cancelled
from ....toolkit.deferred import deferred
from ....toolkit.elementary import by_exponentials, log, log_of_factors, prime_factors
from ....toolkit.equations import Equation, chained, equal
from ....toolkit.rewriting import rewritten_where
from ....toolkit.scope import Scope, shown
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

    def _promised(self, found: Expansion, premises: Sequence[Proof], derive: Callable[[], Approach]) -> Expansion:
        """Most expansions are only steps toward longer ones, so the proof is built if it is used."""
        far = self.far
        for fact in hence(TRUE, *premises).goal.assumptions:
            if fact not in far.scope.facts:
                far.require(fact)
        claim = tends_to(far.function(self.rest(found).term), 0)
        return found._replace(proof=deferred(far.scope.goal(claim), lambda: derive().proof))

    def alike(self, term: Term, known: Expansion, *premises: Proof) -> Expansion:
        """The premises show at the point that the term equals the known one."""
        if term is known.term:
            return known
        same, error = hence(eq(term, known.term), *premises), known.error
        if error is None:
            return self.exact(term, known.parts, same, known.proof)

        def derive() -> Approach:
            hole = unknown("small")
            rests = equal_holes(self.rest_of(hole, known.parts, error), {hole: (term, known.term)})
            return self.far.alike(self.rest_of(term, known.parts, error), self.rest(known), same, rests)

        return self._promised(known._replace(term=term), [same], derive)

    def combined(self, op: str, operands: Sequence[Expansion], least: Scale | None = None) -> Expansion:
        """Their sum or product, with an error of at least the one given."""
        far, scales, join = self.far, self.scales, add if op == "add" else mul
        far.scope.context.check()
        raw, vague = self._multiplied_out(op, operands)
        errors = [scale for scale, _ in vague] + ([] if least is None else [least])
        error = max(errors, key=cmp_to_key(scales.compare), default=None)
        kept, simplified, same = self._leading_parts(raw, error)
        if len(simplified) == self.length and error is not None:
            error = next(reversed(simplified))
        term, premises = join(*(x.term for x in operands)), [*(x.proof for x in operands if x.error is None), *same]

        def written_out() -> tuple[Term, Proof]:
            """The rest, with the exact operands and the coefficients as they were multiplied."""
            holes = [unknown(f"operand {k}") for k in range(len(operands))]
            weights = {scale: unknown(f"weight {k}") for k, scale in enumerate(kept)}
            changes = {hole: (x.term, x.term if x.error else x.total) for hole, x in zip(holes, operands, strict=True)}
            changes |= {weights[scale]: (simplified.get(scale, ZERO), kept[scale]) for scale in kept}
            pattern = self.rest_of(join(*holes), weights, error or scales.one)
            return substitute(pattern, {x: value for x, (_, value) in changes.items()}), equal_holes(pattern, changes)

        if error is None:
            after, step = written_out()
            return self.exact(term, simplified, *premises, step, by_exponentials(after, ZERO))

        def derive() -> Approach:
            (after, step), dropped = written_out(), [(x, c) for x, c in raw.items() if x not in kept]
            small = self._beside(operands, [*vague, *dropped], error)
            return far.alike(
                self.rest_of(term, simplified, error), small, *premises, step, by_exponentials(after, small.term)
            )

        return self._promised(Expansion(term, simplified, error, operands[0].proof), premises, derive)

    def _beside(self, operands: Sequence[Expansion], parts: Sequence[tuple[Scale, Term]], error: Scale) -> Approach:
        """The parts left out, over the error: a polynomial in the operands' rests and in scales that vanish."""
        rests = {unknown(f"rest {k}"): self.rest(x) for k, x in enumerate(operands) if x.error is not None}
        ratios = [self.scales.times(scale, error, -1) for scale, _ in parts]
        holes = {x: unknown(f"small {k}") for k, x in enumerate(dict.fromkeys(ratios)) if x is not self.scales.one}
        pattern = add(*(weight * holes.get(ratio, ONE) for (_, weight), ratio in zip(parts, ratios, strict=True)))
        return self.far.of_expression(pattern, rests | {hole: self.scales.vanishes(x) for x, hole in holes.items()})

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
            scope = self.far.scope
            first = rewritten_where(scope, raw[scale], lambda x: x.op == "log" and x.args[0].op == "num", _by_primes)
            _, coefficient, proof = chained(scope, first, cancelled(scope, first.after))
            proofs.append(proof)
            if _seems_zero(coefficient) and (vanishes := shown(self.far.scope, eq(coefficient, 0))):
                proofs.append(vanishes)
            elif coefficient is not ZERO:
                simplified[scale] = coefficient
        return kept, simplified, proofs


def _by_primes(scope: Scope, term: Term) -> Equation | None:
    """So that `4**n` and `2**(2*n)` have one scale."""
    factors = prime_factors(term.args[0].data) if term.args[0].data > 0 else []
    total = add(*(power * log(prime) for prime, power in factors))
    return equal(scope, term, total, log_of_factors(factors)) if factors and total is not term else None


def _seems_zero(number: Term) -> bool:
    """For what the normal form cannot see, such as `sin(pi)`."""
    if operators(number).isdisjoint({*TRANSCENDENTAL, "sqrt", "pow", "abs"}):
        return False
    point = {
        x: enclose(ONE * (k + 2) / (1 if x.kind == "int" else k + 3), {}, _BITS)
        for k, x in enumerate(variables(number))
    }
    return bool(abs(enclose(number, point, _BITS)) < 1e-25)
