"""Inequalities that are linear in traces and dot products, from a sum-of-squares certificate."""

from ....spec.language.core.algebra import mul
from ....spec.language.core.terms import ZERO, Term, subterms
from ...kernel.proof import Proof
from ...toolkit.polynomials import is_whole_power
from .assumptions import Setting
from .certificates import trace_squares
from .coefficients import UNIT
from .squares import Bound, Multiple, describe, weights_of
from .to_words import has_arrays, is_form
from .words import Terms, collect


def by_squares(setting: Setting) -> Proof | None:
    claim = setting.goal.conclusion
    if claim.op == "le" and claim.args[0] is ZERO and is_form(claim.args[1]):
        squares = setting.evidently_psd(claim.args[1])
        if squares is not None:
            step = "As it is written, it is a sum of squares in psd inner products."
            return setting.proof("sum of Hermitian squares", (step,), weights_of(squares))
    reader = _LinearReader(setting)
    sides = reader.sides(claim, assumed=False)
    target = None if sides is None else reader.read(sides[1] - sides[0])
    if sides is None or target is None:
        return None
    bounds = [Bound({"": UNIT}, True, "1")]
    for fact in setting.goal.assumptions:
        if fact.op in ("le", "lt", "eq") and not fact.args[0].shape and fact.args[0].kind != "bool":
            pair = reader.sides(fact, assumed=True) if has_arrays(fact) else None
            for low, high in () if pair is None else (pair, pair[::-1])[: 1 + (fact.op == "eq")]:
                is_guard = fact.op == "le" and low.op == "num" and not low.data and _is_evident(setting, high)
                if not is_guard and (traces := reader.read(high - low)):
                    bounds.append(Bound(traces, fact.op == "lt", repr(high - low)))
    parts = trace_squares(setting, target, bounds, reader.words)
    if parts is None:
        return None
    strict = (part.coefficient for part in parts if isinstance(part, Multiple) and part.bound.strict)
    if claim.op == "lt" and not any(setting.scalars.holds(setting.scalars.term(value) > 0) for value in strict):
        return None
    steps = [
        *(["Where norms are compared, square both sides."] if reader.premises else []),
        f"`{sides[1] - sides[0]}` equals {describe(setting, parts)}{setting.relations_text}.",
        "No term of that sum is negative" + (", and one is positive." if claim.op == "lt" else "."),
    ]
    return setting.proof("sum of Hermitian squares", steps, weights_of(parts), reader.premises)


def _is_evident(setting: Setting, term: Term) -> bool:
    return is_form(term) and setting.evidently_psd(term) is not None


class _LinearReader:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.words: list[str] = []
        self.premises: list[Proof] = []
        # A number that is neither constrained by itself nor a factor of an array is one more unknown, not a parameter.
        fixed = [fact for fact in setting.goal.assumptions if not has_arrays(fact)]
        fixed += [part for part in setting.parts if part.shape]
        fixed += [
            x for part in setting.parts if part.op == "mul" and has_arrays(part) for x in part.args if x.op == "var"
        ]
        parameters = {x for term in fixed for x in term.free}
        self._unknowns = {x for x in setting.goal.variables if not x.shape and x.kind == "real"} - parameters

    def sides(self, comparison: Term, *, assumed: bool) -> tuple[Term, Term] | None:
        """The lower and upper sides, squared if that removes norms and keeps the implication that is needed."""
        low, high = comparison.args
        if self.read(high - low) is not None:
            return low, high
        squares = self._square(low), self._square(high)
        if not any(part.op in ("sqrt", "abs") for part in subterms(low, high)):
            return None
        if self.read(squares[1] - squares[0]) is None:
            return None
        proof = self.setting.context.quickly(self.setting.goal.showing((low if assumed else high) >= 0))
        if proof is None:
            return None
        self.premises.append(proof)
        return squares

    def _square(self, term: Term) -> Term:
        if term.op == "div":
            is_defined = self.setting.scalars.holds(self.setting.formula(term.args[1]) ** 2 > 0)
            return self._square(term.args[0]) / self._square(term.args[1]) if is_defined else term**2
        return mul(*map(self._square, term.args)) if term.op == "mul" else term**2

    def read(self, term: Term) -> Terms | None:
        setting, args = self.setting, term.args
        if self._is_parameter(term):
            return collect([("", setting.scalar(term))])
        if is_form(term) or term in self._unknowns:
            self.words += setting.matrix(term).terms
            return setting.rewriter.trace(setting.matrix(term))
        if term.op == "add":
            parts = [self.read(arg) for arg in args]
            return None if None in parts else collect(item for part in parts for item in (part or {}).items())
        if is_whole_power(term) and args[1].data == 2 and args[0].op == "sqrt":
            radicand = args[0].args[0]
            return self.read(radicand) if (radicand >= 0) in setting.goal.assumptions else None
        varying = [arg for arg in args if not self._is_parameter(arg)]
        if len(varying) != 1:
            return None
        if term.op == "mul" and args.count(varying[0]) == 1:
            factor = setting.scalar(mul(*(arg for arg in args if arg is not varying[0])))
        elif term.op == "div" and varying[0] is args[0] and setting.scalars.is_nonzero(setting.scalar(args[1]).top):
            factor = setting.scalar(args[1]).unchecked_inverse()
        else:
            return None
        inner = self.read(varying[0])
        return None if inner is None else collect((word, value * factor) for word, value in inner.items())

    def _is_parameter(self, term: Term) -> bool:
        return not has_arrays(term) and term.free.isdisjoint(self._unknowns)
