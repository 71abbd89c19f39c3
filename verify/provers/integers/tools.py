"""Small operations on terms and goals that the methods of this family share."""

from collections.abc import Iterable, Mapping
from itertools import chain, count

from ....spec.language.core.algebra import and_, substitute
from ....spec.language.core.terms import FOLDS, Operand, Term, subterms, variables
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.oracle import described, solver_step
from ...toolkit.polynomials import Ring, atoms
from ...toolkit.scheduler import Context
from ...toolkit.unknowns import unknown

ROUNDING = frozenset({"floor", "ceil", "floordiv", "mod"})

_LEAST_SOLVER_SECONDS = 0.5


def unused(terms: Iterable[Term], stems: str = "kjmt") -> Term:
    """An integer variable that is not free in the terms. Unlike `fresh` it repeats, so goals can be remembered."""
    taken = {variable.name for variable in variables(*terms)}
    names = chain(stems, (f"{stems[0]}{number}" for number in count(1)))
    return unknown(next(name for name in names if name not in taken), "int")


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
    if goal in context.session.proved:
        return context.session.proved[goal]
    context.check()
    answer = context.ask(goal, max(_LEAST_SOLVER_SECONDS, share * context.left))
    if proof := solver_step(goal, answer):
        return described(proof, answer)
    if answer.status == "timeout":
        context.wants_more_time = True
    return None
