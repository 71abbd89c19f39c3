"""Identities between terms with factorials, by writing all those of one family in terms of the smallest."""

from ....spec.language.core.algebra import add, and_, build, eq, implies, linear_parts, ne
from ....spec.language.core.terms import ONE, Term, subterms
from ...kernel.proof import Proof
from ...toolkit.cancelling import cancelled
from ...toolkit.equations import Equation, chained, equal, rewritten
from ...toolkit.scope import Scope
from ...toolkit.sequents import law
from ...toolkit.steps import axiom
from .integrals.interval import required

_MAX_STEPS = 8


def identity(scope: Scope, left: Term, right: Term) -> Proof:
    """Raises `Stuck`."""
    first = rewritten(scope, left - right, _without_binomial)
    atoms = [x for x in subterms(first.after) if x.op in ("factorial", "pow")]
    step = chained(scope, first, rewritten(scope, first.after, lambda scope, x: _lowered(scope, x, atoms)))
    signs = [scope.holds(ne(x, 0)) for x in subterms(step.after) if x.op in ("factorial", "pow")]
    inner = scope.assuming(*(x.goal.conclusion for x in signs if x))
    short = cancelled(inner, step.after)
    return scope.deduce(
        eq(left, right), step.proof, *filter(None, signs), short.proof, required(inner, eq(short.after, 0))
    )


def _without_binomial(scope: Scope, term: Term) -> Equation | None:
    if term.op != "binomial" or (known := scope.apply(axiom("binomial_by_factorials", *term.args))) is None:
        return None
    whole, first, second = (build("factorial", x) for x in (*term.args, term.args[0] - term.args[1]))
    signs = scope.all_hold([first >= 1, second >= 1])
    rule = law(by_division, term, whole, first, second, as_reals=True)
    return None if signs is None else equal(scope, term, whole / (first * second), known, *signs, rule)


def by_division(ways: Term, whole: Term, first: Term, second: Term) -> Term:
    return implies(and_(first >= 1, second >= 1, eq(ways * first * second, whole)), eq(ways, whole / (first * second)))


def _lowered(scope: Scope, term: Term, atoms: list[Term]) -> Equation | None:
    """A factorial or a whole power, in terms of the one among the atoms whose argument is less by the most."""
    if term not in atoms or (count := term.args[-1]).kind != "int" or not count.free:
        return None
    others = (x for x in atoms if x.op == term.op and x.args[:-1] == term.args[:-1])
    gaps = (linear_parts(count - x.args[-1]) for x in others)
    steps = int(max(gap.get(ONE, 0) for gap in gaps if set(gap) <= {ONE}))
    lower = add(count - steps)
    if not 0 < steps <= _MAX_STEPS:
        return None
    if term.op == "pow":
        known = scope.apply(axiom("power_of_sum", term.args[0], lower, steps))
        return equal(scope, term, known.goal.conclusion.args[1], known) if known else None
    laws = [scope.apply(axiom("next_factorial", lower + k)) for k in range(steps)]
    value = build("mul", build("factorial", lower), *(lower + k + 1 for k in range(steps)))
    return equal(scope, term, value, *filter(None, laws)) if all(laws) else None
