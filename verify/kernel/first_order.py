"""Questions with quantifiers, for SMT solvers.

Each type of array is a sort of which nothing is known. Every part that a solver cannot read is an unknown function of
its largest parts, so that it still means one thing under a quantifier and at each instance.
"""

from collections.abc import Hashable
from dataclasses import replace
from itertools import product

from ...spec.language.core.algebra import and_, implies
from ...spec.language.core.binders import fresh, open_fold
from ...spec.language.core.functions import apply, signature
from ...spec.language.core.operators import facts_about
from ...spec.language.core.ranges import same_length
from ...spec.language.core.terms import BINDERS, RANGED, TRUE, Term, make
from .goals import Goal
from .smtlib import Encoder, Script, encode
from .written_out import is_fixed, written_out

WITH_QUANTIFIERS = 2  # how an `smt` step reads its goal; 1 relaxes its integers, and 0 does neither

_MAX_BOUND_ENTRIES = 16


def script_for(goal: Goal, reading: int) -> Script:
    if reading == WITH_QUANTIFIERS:
        return _QuantifiedEncoder().script(goal)
    return encode(goal, relax_integers=bool(reading))


class _QuantifiedEncoder(Encoder):
    def __init__(self) -> None:
        super().__init__(relax_integers=False)
        self._bound: dict[Term, str] = {}  # every variable that a quantifier has bound; each is new
        self._arrays: list[Term] = []  # one of each sort
        self._functions: dict[Hashable, str] = {}

    def script(self, goal: Goal) -> Script:
        self._has_unknown_functions = any(x.shape or x.kind == "function" for x in goal.variables)
        script = super().script(goal)
        is_arithmetic = not self._functions and not self._arrays and not script.has_integers
        logic = script.logic.removeprefix("QF_") if is_arithmetic else "ALL"
        return replace(script, body=script.body.replace(script.logic, logic, 1), logic=logic, is_exact=False)

    def _may_name(self, term: Term) -> bool:
        return term.free.isdisjoint(self._bound)

    def _sort(self, term: Term) -> str:
        if not term.shape:
            return super()._sort(term)
        for number, other in enumerate(self._arrays):
            if (other.kind == "bool") == (term.kind == "bool") and _has_lengths(other, term.shape):
                return f"Array{number}"
        self._lines.append(f"(declare-sort Array{len(self._arrays)} 0)")
        self._arrays.append(term)
        return self._sort(term)

    def _translate(self, term: Term, sort: str) -> str:
        if term in self._bound:
            return self._bound[term]
        if term.op == "eq" and term.args[0].shape:
            return self._apply("=", term.args, None)
        if term.op in ("all", "any"):
            each = open_fold(term)
            inside = and_(each.start <= each.index, each.index < each.stop)
            body = implies(inside, each.body) if term.op == "all" else and_(inside, each.body)
            return self._quantified("forall" if term.op == "all" else "exists", [each.index], body)
        if term.op in ("forall", "exists") and (opened := self._opened(term.args[0])):
            return self._quantified(term.op, *opened)
        return super()._translate(term, sort)

    def _opened(self, function: Term) -> tuple[list[Term], Term] | None:
        """New variables that make up its parameter, and its value. None if no sort has exactly the right values."""
        declared = signature(function)[0]
        lengths = [int(length.data) for length in declared.shape] if is_fixed(declared) else [_MAX_BOUND_ENTRIES + 1]
        if len(lengths) <= 2 and lengths[0] * lengths[-1] <= _MAX_BOUND_ENTRIES:
            entries = [fresh("b", declared.kind) for _ in product(*map(range, lengths))]
            rows = [make("vector", *entries[k : k + lengths[-1]]) for k in range(0, len(entries), lengths[-1])]
            return entries, written_out(apply(function, make("vector", *rows) if lengths[1:] else rows[0]))[0]
        if declared.shape and (declared.kind == "int" or not self._may_name(declared)):
            return None
        variable = fresh("b", declared.kind, declared.shape)
        return [variable], apply(function, variable)

    def _quantified(self, quantifier: str, variables: list[Term], body: Term) -> str:
        for variable in variables:
            self._bound[variable] = f"b{len(self._bound)}"
        return self._binding(quantifier, variables, self._code(body))

    def _binding(self, quantifier: str, variables: list[Term], code: str) -> str:
        self._sorts.update(map(self._sort, variables))
        declared = " ".join(f"({self._bound[variable]} {self._sort(variable)})" for variable in variables)
        return f"({quantifier} ({declared}) {code})" if variables else code

    def _unknown(self, term: Term) -> str:
        is_plain = not (term.has_functions or term.height) or not self._has_unknown_functions
        if is_plain and not term.shape and self._may_name(term):
            constant = super()._unknown(term)  # with all that is known of it beside its like
            if term.args and self._has_unknown_functions:
                self._lines.append(f"(assert (= {constant} {self._application(term)}))")
            return constant
        self._codes[term] = code = self._application(term)
        if (facts := and_(*facts_about(term))) is not TRUE:
            known = self._binding("forall", [x for x in self._bound if x in term.free], self._code(facts))
            self._lines.append(f"(assert {known})")
        return code

    def _application(self, term: Term) -> str:
        parts: list[Term] = []
        outline = _outline(term, (), parts)
        sorts, codes = " ".join(map(self._sort, parts)), [self._code(part) for part in parts]
        if (key := (outline, sorts, self._sort(term))) not in self._functions:
            self._functions[key] = f"f{len(self._functions)}"
            self._lines.append(f"(declare-fun {self._functions[key]} ({sorts}) {self._sort(term)})")
        return f"({self._functions[key]} {' '.join(codes)})" if parts else self._functions[key]


def _has_lengths(array: Term, lengths: tuple[Term, ...]) -> bool:
    return len(array.shape) == len(lengths) and all(map(same_length, array.shape, lengths))


def _outline(term: Term, bound: tuple[Term, ...], parts: list[Term]) -> Hashable:
    """The term without its largest parts that mention none of its own bound variables. Those are added to `parts`."""

    def of(part: Term, bound: tuple[Term, ...]) -> Hashable:
        if part.kind != "function" and part.free.isdisjoint(bound):
            parts.append(part)
            return None
        return _outline(part, bound, parts)

    if term.op == "var":
        return bound[::-1].index(term) if term in bound else term
    if term.op not in BINDERS:
        return term.op, term.data, *(of(arg, bound) for arg in term.args)
    variable, first_inside = term.args[0], 3 if term.op in RANGED else 1
    outside = [of(arg, bound) for arg in (*variable.shape, *term.args[1:first_inside])]
    return term.op, variable.kind, *outside, *(of(arg, (*bound, variable)) for arg in term.args[first_inside:])
