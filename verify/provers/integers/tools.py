"""Small operations on terms and goals that the methods of this family share."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from math import log2

from ....spec.language.core.algebra import and_, substitute
from ....spec.language.core.terms import FOLDS, Operand, Term, subterms, var, variables
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.grounding import TooLarge
from ...toolkit.polynomials import Ring, atoms
from ...toolkit.scheduler import Context
from ...toolkit.solvers import Answer, ask_z3

ROUNDING = frozenset({"floor", "ceil", "floordiv", "mod"})

_LEAST_SOLVER_SECONDS = 0.5


def unused(terms: Iterable[Term], stems: str = "kjmt") -> Term:
    """An integer variable that is not free in the terms. Unlike `fresh` it repeats, so goals can be remembered."""
    taken = {variable.name for variable in variables(*terms)}
    names = chain(stems, (f"{stems[0]}{number}" for number in count(1)))
    return var(next(name for name in names if name not in taken), "int")


def put(term: Term, values: Mapping[Term, Operand]) -> Term:
    """Substitute, but leave arrays their lengths: an array is read as a function on all the integers."""
    return substitute(term, {**{array: array for array in term.free if array.shape}, **values})


def within(index: Term, start: Term, stop: Term) -> Term:
    return and_(start <= index, index < stop)


def parts_of(terms: Iterable[Term], *ops: str) -> list[Term]:
    """The parts with one of these operators that stand outside all folds."""
    return [part for part in subterms(*terms) if part.op in ops]


def counts_in_integers(term: Term) -> bool:
    """Whether every index, end of a range and argument of a factorial or binomial coefficient is an integer."""
    for part in subterms(term, into_binders=True):
        counts = part.args if part.op in ("factorial", "binomial") else part.args[1:3]
        if part.op in (*FOLDS, "index", "factorial", "binomial") and any(x.kind != "int" for x in counts):
            return False
    return True


def is_variable_power(term: Term) -> bool:
    """Whether it is a power whose exponent depends on an integer variable."""
    return term.op == "pow" and any(x.kind == "int" for x in term.args[1].free)


def simplified(term: Term) -> Term:
    """The rational normal form. It equals `term` only where no divisor is zero."""
    ring = Ring(atoms(term))
    try:
        top, bottom = ring.fraction(term)
    except TooLarge:
        return term
    return ring.term(top) / ring.factored(bottom)


def by_solver(goal: Goal, context: Context, share: float = 0.2) -> Proof | None:
    """Ask z3 about a goal that is only a guess, so that its models say nothing about the claim."""
    session = context.session
    if goal in session.proved or (goal, "z3") in session.given_up:
        return session.proved.get(goal)
    context.check()
    seconds = min(context.left, max(_LEAST_SOLVER_SECONDS, share * context.left))
    attempt = (goal, f"z3 for about {2.0 ** round(log2(seconds + 1e-3))} s")  # a retry is worth it only for longer
    answer = Answer("timeout") if attempt in session.given_up else ask_z3(goal, seconds)
    session.given_up.add(attempt)
    if answer.status == "unsat" and answer.script:
        step = f"z3 finds no values that meet the assumptions and break this ({answer.script.logic})."
        session.proved[goal] = Proof(goal, "z3", (step,), route="z3", smt=answer.script.text)
        return session.proved[goal]
    if answer.status == "timeout":
        context.wants_more_time = True
    else:
        session.given_up.add((goal, "z3"))
    return None


def restated(goal: Goal, proof: Proof) -> Proof:
    """`proof` is of `goal` with its arrays written entry by entry and its quantifiers opened."""
    if proof.goal == goal:
        return proof
    return Proof(goal, "generic index", ("It is enough to show it in this form, for any index in range.",), (proof,))
