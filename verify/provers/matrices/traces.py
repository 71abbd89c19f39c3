"""Inequalities that are linear in traces and dot products, from a sum-of-squares certificate."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from ....spec.language.core.algebra import mul
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...kernel.proof import Proof
from ...toolkit import signs
from ...toolkit.deferred import Lazy
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, conditional, hence
from ...toolkit.signs import Positive
from .assumptions import Setting
from .certificates import trace_squares
from .coefficients import UNIT, Ratio
from .goal_parts import has_arrays, is_form
from .laws.equality import equal, mapped, moved
from .laws.semidefinite import InnerProduct
from .rules import Traces
from .squares import Bound, Multiple, Square, SquareSum, as_written, describe, expand, is_sound, reasons_for
from .to_words import Value
from .words import Terms, Why, collect


class _Sides(NamedTuple):
    """A comparison, or that of the squares of its sides. `link` shows the implication that is needed between them."""

    margin: Term
    link: Callable[[], Sequence[Proof]] | None = None


def by_squares(setting: Setting) -> Proof | None:
    claim = setting.goal.conclusion
    if (total := _evident(setting, claim)) is not None:
        steps = [*reasons_for(total.squares), "As it is written, it is a sum of squares in psd inner products."]
        return setting.proof("sum of Hermitian squares", steps, as_written(setting, claim.args[1], total).proof)
    reader = _LinearReader(setting)
    sides = reader.sides(claim, is_assumed=False)
    if sides is None or (target := reader.read(sides.margin)) is None:
        return None
    bounds = [Bound({"": UNIT}, lambda: signs.UNIT, True, ONE), *reader.bounds()]
    for parts in trace_squares(setting, target.terms, bounds, reader.words):
        if (sign := _checked(setting, target, parts, strict=claim.op == "lt")) is not None:
            steps = [
                *reasons_for(parts),
                *["Where norms are compared, square both sides."] * reader.has_squared,
                f"`{sides.margin}` equals {describe(setting, parts)}{setting.relations_text}.",
                "No term of that sum is negative" + (", and one is positive." if claim.op == "lt" else "."),
            ]
            return setting.proof("sum of Hermitian squares", steps, sign, *(sides.link() if sides.link else ()))
    return None


def _evident(setting: Setting, comparison: Term) -> SquareSum | None:
    low, high = comparison.args
    return setting.evidently_psd(high) if comparison.op == "le" and low is ZERO and is_form(high) else None


def _checked(setting: Setting, target: Traces, parts: Sequence[Square | Multiple], *, strict: bool) -> Proof | None:
    """The sign of the target, if the parts are a certificate of it."""
    scalars = setting.scalars
    summands = [part.bound if isinstance(part, Multiple) else _as_bound(setting, part) for part in parts]
    total = ((w, -x * part.coefficient) for part, b in zip(parts, summands, strict=True) for w, x in b.traces.items())
    if collect([*target.terms.items(), *total]) or not all(is_sound(setting, part) for part in parts):
        return None
    are_strict = [
        strict and bound.strict and scalars.holds(scalars.term(part.coefficient) > 0)
        for part, bound in zip(parts, summands, strict=True)
    ]
    if strict and not any(are_strict):
        return None
    each = zip(parts, are_strict, summands, strict=True)
    known = signs.weighted_sum([(scalars.sign(part.coefficient, strict=x), bound.why()) for part, x, bound in each])
    return moved(known, scalars.equation(known.term, target.why().before, (-1, target.why()))).proof


def _as_bound(setting: Setting, square: Square) -> Bound:
    traces, root = setting.rules.trace(expand(setting, square)), setting.alphabet.term(square.root)

    def why() -> Positive:
        known = InnerProduct(square.weight.why(), square.right.why() if square.right else signs.UNIT).square(root)
        return moved(known, setting.scalars.equation(known.term, traces.why().after, traces.why()))

    return Bound(traces.terms, why, False, root)


class _LinearReader:
    """Reads numbers as combinations of traces, whose coefficients depend only on parameters."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.words: list[str] = []
        self.has_squared = False
        # A number that is neither constrained by itself nor a factor of an array is one more unknown, not a parameter.
        fixed = [fact for fact in setting.goal.assumptions if not has_arrays(fact)]
        fixed += [part for part in setting.parts if part.shape]
        fixed += [
            x for part in setting.parts if part.op == "mul" and has_arrays(part) for x in part.args if x.op == "var"
        ]
        parameters = {x for term in fixed for x in term.free}
        self._unknowns = {x for x in setting.goal.variables if not x.shape and x.kind == "real"} - parameters

    def bounds(self) -> list[Bound]:
        """From the assumptions that are linear."""
        setting, found = self.setting, []
        for fact in filter(has_arrays, setting.goal.assumptions):
            if fact.op not in ("le", "lt", "eq") or fact.args[0].shape or fact.args[0].kind == "bool":
                continue
            if _evident(setting, fact) is None and (sides := self.sides(fact, is_assumed=True)) is not None:
                for margin in (sides.margin, -sides.margin)[: 1 + (fact.op == "eq")]:
                    if (traces := self.read(margin)) is not None and traces.terms:
                        found.append(
                            Bound(traces.terms, partial(_assumed_sign, fact, sides, traces), fact.op == "lt", margin)
                        )
        return found

    def sides(self, comparison: Term, *, is_assumed: bool) -> _Sides | None:
        """The sides are squared if that removes norms and keeps the implication that is needed."""
        low, high = comparison.args
        if self.read(high - low) is not None:
            return _Sides(high - low)
        if not any(part.op in ("sqrt", "abs") for part in subterms(low, high)):
            return None
        if self.read(margin := self._square(high) - self._square(low)) is None:
            return None
        sign = Scope.of(self.setting.goal, self.setting.context).holds((low if is_assumed else high) >= 0)
        if sign is None:
            return None
        self.has_squared = True
        return _Sides(margin, lambda: [sign, _by_squaring(comparison, is_assumed=is_assumed)])

    def _square(self, term: Term) -> Term:
        if term.op == "div":
            return self._square(term.args[0]) / self._square(term.args[1])
        return mul(*map(self._square, term.args)) if term.op == "mul" else term**2

    def read(self, term: Term) -> Traces | None:
        setting, args = self.setting, term.args
        if self._is_parameter(term):
            value = setting.number(term)
            return Traces(collect([("", value.ratio)]), value.why)
        if is_form(term) or term in self._unknowns:
            reading = setting.read(term)
            self.words += reading.matrix.terms
            return self._via(reading.why, setting.rules.trace(reading.matrix))
        if setting.is_squared_root(term) and args[1].data == 2:
            return self._via(partial(setting.without_root, term), self.read(args[0].args[0]))
        if term.op == "add":
            parts = [part for arg in args if (part := self.read(arg)) is not None]
            terms = collect(item for part in parts for item in part.terms.items())
            return self._by_parts(term, terms, [part.why for part in parts]) if len(parts) == len(args) else None
        varying = [arg for arg in args if not self._is_parameter(arg)]
        if len(varying) != 1 or term.op not in ("mul", "div") or (inner := self.read(varying[0])) is None:
            return None
        values = [Value(UNIT, inner.why) if arg is varying[0] else setting.number(arg) for arg in args]
        factor: Ratio | None = reduce(operator.mul, (value.ratio for value in values))
        if term.op == "div":
            factor = setting.scalars.reciprocal(values[1].ratio) if varying[0] is args[0] else None
        if factor is None:
            return None
        return self._by_parts(term, collect((w, x * factor) for w, x in inner.terms.items()), [x.why for x in values])

    def _via(self, why: Why, traces: Traces | None) -> Traces | None:
        return traces and Traces(traces.terms, Lazy(lambda: self.setting.chained(why(), traces.why())))

    def _by_parts(self, term: Term, terms: Terms, parts: Sequence[Why]) -> Traces:
        return Traces(
            terms, Lazy(lambda: self.setting.by_arguments(term, self.setting.alphabet.trace_term(terms), parts))
        )

    def _is_parameter(self, term: Term) -> bool:
        return not has_arrays(term) and term.free.isdisjoint(self._unknowns)


def _by_squaring(comparison: Term, *, is_assumed: bool) -> Proof:
    """A comparison gives that of the squares if its left side is at least 0, and follows from it if its right is."""
    low, high = comparison.args
    if comparison.op == "eq":
        return mapped(lambda x: x**2, equal(low, high, assumed(comparison))).proof
    if is_assumed:  # by contraposition
        return conditional(signs.by_powers("lt" if comparison.op == "le" else "le", high, low, 2))
    return conditional(signs.by_powers(comparison.op, low, high, 2))


def _assumed_sign(fact: Term, sides: _Sides, traces: Traces) -> Positive:
    margin, premises = traces.why().before, [assumed(fact), *(sides.link() if sides.link else ())]
    return moved(Positive(margin, hence(margin > 0 if fact.op == "lt" else margin >= 0, *premises)), traces.why())
