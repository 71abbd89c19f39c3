"""Binomial coefficients and factorials as values of the gamma function, so that all three can cancel."""

from ....spec.language.core.algebra import and_, build, eq, implies, mul
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, equal
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sequents import law
from ...toolkit.steps import axiom, follows, told


def prove(goal: Goal, context: Context) -> Proof | None:
    step = rewritten_where(Scope.of(goal, context), goal.conclusion, _is_count, _by_gamma)
    proof = None if step.is_trivial else context.prove(goal.showing(step.after))
    return proof and told(follows(goal, step.proof, proof), "factorials", "Write them as values of `gamma`.")


def _is_count(term: Term) -> bool:
    return term.op in ("binomial", "factorial")


def _by_gamma(scope: Scope, term: Term) -> Equation | None:
    if not _is_count(term):
        return None
    counts = [*term.args, *[term.args[0] - term.args[-1]] * (term.op == "binomial")]
    top, *bottom = gammas = [build("gamma", count + 1) for count in counts]
    rules = [axiom("factorial_by_gamma", count) for count in counts]
    if not bottom:
        proof = scope.apply(rules[0])
        return equal(scope, term, top, proof) if proof else None
    premises = [scope.apply(rule) for rule in (*rules, axiom("binomial_by_factorials", *term.args))]
    premises += [scope.holds(gamma > 0) for gamma in bottom]
    if not all(premises):
        return None
    factorials = [build("factorial", count) for count in counts]
    return equal(scope, term, top / mul(*bottom), *filter(None, premises), law(_quotient, term, *factorials, *gammas))


def _quotient(x: Term, n: Term, a: Term, b: Term, top: Term, first: Term, second: Term) -> Term:
    known = and_(eq(x * a * b, n), eq(n, top), eq(a, first), eq(b, second), first > 0, second > 0)
    return implies(known, eq(x, top / (first * second)))
