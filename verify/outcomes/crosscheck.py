"""Holding a numerical function to a formula of a claim file."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ...base.errors import InputError
from ...spec.language.core.limits import deep_recursion
from ...spec.language.core.statement import Statement, Variable
from ...spec.language.meaning.evaluate import Point, Value, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from ...spec.language.meaning.replay import replay
from ...spec.language.text import syntax
from ...spec.language.text.claim import Claim, Origin
from ...spec.language.text.compiler import Compiler
from ...spec.language.text.declarations import Scope
from ...spec.language.text.loader import shared_scope
from ...spec.language.text.parser import parse
from ..search.hypothesis_runner import choice_strategy, smallest_failure
from ..search.sampler import Sampler
from .evidence import Evidence, Side, Verdict
from .witnesses import witness_json

MIN_POINTS = 20


@dataclass(frozen=True)
class CrossCheck:
    """The outcome of `cross_check`. It is truthy only if the function agreed on enough valid points."""

    verdict: Verdict  # `tested`, `refuted`, or `unknown` if too few points met the assumptions
    formula: str
    valid_points: int
    witness: Mapping[str, Any] | None = None  # the smallest disagreement, in exact values
    expected: Any = None  # the formula's value there
    actual: Any = None  # what the function returned, or the exception that it raised

    def __bool__(self) -> bool:
        return self.verdict is Verdict.TESTED

    def __str__(self) -> str:
        if self.witness is not None:
            values = ", ".join(f"{name} = {value}".replace("'", "") for name, value in self.witness.items())
            return f"at {values}: `{self.formula}` is {self.expected!r}, but the function gives {self.actual!r}"
        if self:
            return f"the function agrees with `{self.formula}` on {self.valid_points} valid points"
        return f"only {self.valid_points} valid points were found for `{self.formula}`"

    def evidence(self) -> Evidence:
        sides = (Side(self.formula, repr(self.expected)), Side("the function", repr(self.actual)))
        return Evidence(
            verdict=self.verdict,
            reason=str(self),
            routes=("hypothesis", "exact evaluation"),
            witness=self.witness,
            sides=() if self.witness is None else sides,
            valid_points=self.valid_points,
        )


def cross_check(
    function: Callable[..., Any],
    formula: str,
    *,
    file: str | os.PathLike[str] | None = None,
    vars: Mapping[str, str] | None = None,
    let: Mapping[str, str] | None = None,
    assume: Sequence[str] = (),
    examples: int = 200,
    rtol: float = 1e-9,
    atol: float = 1e-12,
    seed: int = 0,
) -> CrossCheck:
    """Compare `function` with the exact value of `formula` on points that hypothesis draws under `assume`.

    `formula` may use the `[vars]` and `[let]` of `file`, and those given here. The function gets
    floats, ints, bools and numpy arrays: by keyword if its required parameters are all variables, and
    otherwise in the order in which `formula` names the variables. Points where the formula is
    undefined are skipped.

    >>> bool(cross_check(lambda x: x * x, "x**2", vars={"x": "real"}))
    True
    """
    import numpy as np

    origin = Origin(shared=Scope() if file is None else shared_scope(file))
    claim = Claim(show="True", vars=vars or {}, let=let or {}, assume=assume, origin=origin)
    with deep_recursion():
        compiler = Compiler(claim, claim.compiled.scope)
        term = compiler.expression(formula)
        statement = compiler.compile().statement
    call = _caller(function, formula, statement)
    agreed: set[str] = set()
    disagreements: dict[str, tuple[Any, Any]] = {}

    def fails(drawn: Point) -> bool:
        if not replay(statement, drawn).is_valid:
            return False
        # Prefer the very numbers that the function will see; an equation may hold only for the drawn ones.
        point = _as_doubles(drawn) if replay(statement, _as_doubles(drawn)).is_valid else drawn
        try:
            expected = _native(evaluate(term, point), "bool" if term.kind == "bool" else "real")
        except (Undefined, CannotTell):
            return False
        if not np.all(np.isfinite(expected)):
            return False
        try:
            actual = call(point)
            if np.shape(actual) == np.shape(expected) and np.allclose(actual, expected, rtol=rtol, atol=atol):
                agreed.add(repr(point))
                return False
        except Exception as error:  # the user's function failing on a valid point is a disagreement
            actual = error
        disagreements[repr(drawn)] = _listed(expected), _listed(actual)
        return True

    def failures(*largest_size: int) -> list[Point]:
        strategy = choice_strategy(lambda choose: sampler.draw(choose, *largest_size))
        return smallest_failure(strategy, fails, examples, seed=seed)

    with deep_recursion():
        sampler = Sampler(statement)
        for drawn in failures():
            # hypothesis rarely manages to shrink a size, because every entry is drawn after it.
            size = int(max((drawn[term.name] for term in statement.sizes), default=1))
            drawn = next((point for smaller in range(1, size) for point in failures(smaller)), drawn)
            witness = witness_json(statement, drawn)
            return CrossCheck(Verdict.REFUTED, formula, len(agreed), witness, *disagreements[repr(drawn)])
    enough = len(agreed) >= max(1, min(MIN_POINTS, examples // 2))
    return CrossCheck(Verdict.TESTED if enough else Verdict.UNKNOWN, formula, len(agreed))


def _caller(function: Callable[..., Any], formula: str, statement: Statement) -> Callable[[Point], Any]:
    by_name = {variable.term.name: variable for variable in statement.variables}
    named = [
        by_name[name]
        for name in dict.fromkeys(use.name for use in syntax.free_names(parse(formula)))
        if name in by_name
    ]
    positional: list[Variable] = named or [variable for variable in statement.variables if not variable.is_size]
    keywords: list[Variable] = []
    if (signature := _signature(function)) is not None:
        parameters = [p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        required = [p for p in parameters if p.default is p.empty]
        if required and all(p.name in by_name and p.kind is not p.POSITIONAL_ONLY for p in required):
            positional, keywords = [], [by_name[p.name] for p in parameters if p.name in by_name]
        else:
            try:
                signature.bind(*positional)
            except TypeError:
                message = f"the function takes {signature}, but the variables are {', '.join(by_name)}"
                raise InputError(message) from None

    def call(point: Point) -> Any:
        values = {name: _native(point[name], variable.term.kind) for name, variable in by_name.items()}
        return function(
            *(values[v.term.name] for v in positional), **{v.term.name: values[v.term.name] for v in keywords}
        )

    return call


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:  # a ufunc may have none
        return None


def _native(value: Value, kind: str) -> Any:
    if isinstance(value, tuple):
        import numpy as np

        return np.array([_native(item, kind) for item in value])
    return value if kind == "bool" else int(value) if kind == "int" else to_float(value)


def _as_doubles(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _as_doubles(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_as_doubles, value))
    return value if isinstance(value, bool) or abs(to_float(value)) > 1e300 else Fraction(to_float(value))


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value
