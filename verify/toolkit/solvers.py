"""Asking z3 or cvc5 about a script.

Their own time limits follow the wall clock, so none is set: a watchdog stops a short run, and a long
one gets a process, since a solver may not heed being stopped.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import z3

from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Value
from ...spec.language.meaning.exact.reals import CannotTell, polynomial_root
from ..kernel.goals import Goal
from ..kernel.smtlib import Script, encode
from .budget import Deadline, isolated, watchdog

_FIRST_SLICE = 0.08
_IN_PROCESS_SECONDS = 0.1
_GROWTH = 4
_MAX_ROOT_DEGREE = 40

_always_isolate = False


def isolate_short_runs(wanted: bool) -> None:
    """Give even short runs a process. That is slower, and survives the rare goal on which z3 crashes."""
    global _always_isolate
    _always_isolate = wanted


@dataclass(frozen=True)
class Answer:
    status: str  # `unsat` (the goal holds), `sat`, `timeout`, or `unknown` where more time will not help
    script: Script | None = None
    model: dict[Term, Value] = field(default_factory=dict)  # for variables, and for the parts made unknowns


def ask_z3(goal: Goal, seconds: float, *, rough: bool = False, script: Script | None = None) -> Answer:
    """z3's answer, from the goal's `script` or from one in which integers need not be whole.

    With `rough`, a model of the second also counts as `sat`.
    """
    script = script or encode(goal)
    relaxed = encode(goal, relax_integers=True) if script.has_integers and not script.is_linear else script
    return run_z3(script, seconds, relaxed, rough=rough)


def run_z3(script: Script, seconds: float, relaxed: Script | None = None, *, rough: bool = False) -> Answer:
    """Try z3's engines in turn, each for longer and longer: which one succeeds is hard to foresee."""
    deadline, engines = Deadline(seconds), [(script, "core")]
    if script.has_quantifiers:
        engines.insert(script.logic == "ALL", (script, "default"))
    elif not script.is_linear and (relaxed or not script.has_integers):
        engines.insert(0, (relaxed or script, "nlsat"))
    limit, round_number = _FIRST_SLICE, 0
    while engines:
        for candidate, engine in list(engines):
            if not deadline.left:
                return Answer("timeout")
            answer = _guarded(
                candidate,
                engine,
                deadline.left if len(engines) == 1 and round_number else min(limit, deadline.left),
            )
            if answer.status == "unsat" or (answer.status == "sat" and (rough or candidate is script)):
                return answer
            if answer.status != "timeout":
                engines.remove((candidate, engine))
        if round_number == 0 and not script.is_linear and not script.has_quantifiers:
            engines += _further_engines(script)
        limit, round_number = limit * _GROWTH, round_number + 1
    return Answer("unknown")


def ask_cvc5(text: str, seconds: float) -> str:
    """cvc5's answer: `unsat`, `sat` or `unknown`."""
    import cvc5

    def solve() -> str:
        terms = cvc5.TermManager()
        solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
        parser = cvc5.InputParser(solver, symbols)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "goal")
        output = ""
        while not (command := parser.nextCommand()).isNull():
            output = command.invoke(solver, symbols)
            if "error" in output:
                return "unknown"
        return output.strip()

    answer = isolated(solve, seconds)
    return answer if answer in ("sat", "unsat") else "unknown"


def _further_engines(script: Script) -> Iterator[tuple[Script, str]]:
    yield script, "default"
    if not script.has_integers:
        yield script, "nlsat shuffled"


def _guarded(script: Script, engine: str, seconds: float) -> Answer:
    if seconds <= _IN_PROCESS_SECONDS and not _always_isolate:
        return _run(script, engine, seconds)
    return isolated(lambda: _run(script, engine, seconds), seconds) or Answer("timeout")


def _run(script: Script, engine: str, seconds: float) -> Answer:
    context = z3.Context()  # a new one each time, so that no answer depends on earlier questions
    if engine.startswith("nlsat"):
        tactic = z3.With(z3.Tactic("qfnra-nlsat", context), shuffle_vars=engine != "nlsat", seed=len(engine))
        solver = tactic.solver()
    else:
        solver = z3.SimpleSolver(ctx=context) if engine == "core" else z3.Solver(ctx=context)
    deadline = Deadline(seconds)

    def stop() -> None:
        with suppress(z3.Z3Exception):  # the solver's own, which its caller also gets
            solver.interrupt()

    try:
        solver.from_string(script.body)
        with watchdog(deadline, stop):
            status = str(solver.check())
        if status == "unknown":
            return Answer("unknown" if deadline.left else "timeout")
        return Answer(status, script, _model(solver.model(), script) if status == "sat" else {})
    except z3.Z3Exception as error:
        if "(error" in str(error):  # our script is malformed
            raise
        return Answer("unknown" if deadline.left else "timeout")


def _model(model: Any, script: Script) -> dict[Term, Value]:
    values: dict[Term, Value] = {}
    for declaration in model.decls():
        if declaration.name() in script.symbols:
            with suppress(CannotTell, ValueError):
                values[script.symbols[declaration.name()]] = _value(model[declaration])
    return values


def _value(value: Any) -> Value:
    if z3.is_bool(value):
        return z3.is_true(value)
    if not z3.is_algebraic_value(value):
        if not (z3.is_int_value(value) or z3.is_rational_value(value)):
            raise CannotTell("z3 gave no number")
        return Fraction(value.as_string())
    coefficients = [int(coefficient.as_string()) for coefficient in value.poly()]
    if len(coefficients) > _MAX_ROOT_DEGREE:
        return _value(value.approx(30))
    return polynomial_root(coefficients, value.index() - 1)
