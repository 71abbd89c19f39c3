"""Reasoning forward: deductions, congruence, and linear combinations of equations between numbers or arrays."""

from collections.abc import Callable, Collection, Sequence

from .....spec.language.core.algebra import build, eq, mul, not_, substitute
from .....spec.language.core.terms import FALSE, ONE, ZERO, Operand, Term, as_term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, unchanged
from ....toolkit.sequents import equal_holes, hence
from ....toolkit.signs import Positive
from ....toolkit.steps import with_witness
from ....toolkit.unknowns import unknown

Part = Equation | tuple[Operand, Equation]  # an equation, perhaps with a multiplier


def scaled(factor: Operand, term: Term) -> Term:
    if not term.shape:
        return mul(factor, term)
    return term if as_term(factor) is ONE else make("scale", as_term(factor), term)


def times(first: Term, *others: Term) -> Term:
    """The product from left to right. A number among the factors scales the rest."""
    for other in others:
        if first.shape and other.shape:
            first = make("matmul", first, other)
        else:
            first = scaled(other, first) if first.shape else scaled(first, other)
    return first


def plus(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else build("add", *terms)


def transposed(term: Term) -> Term:
    """A number or a vector is its own transpose."""
    return build("transpose", term) if len(term.shape) == 2 else term


def trace(term: Term) -> Term:
    return make("trace", term) if term.shape else term


def zero_like(term: Term) -> Term:
    return scaled(ZERO, term)


def by_witness(
    claim: Term, name: str, variable: Term, arguments: Sequence[Term], *premises: Proof, cases: Collection[Term] = ()
) -> Proof:
    """Like `hence`, with a new variable that exists by the named axiom. It does not assume the `cases`."""
    needs = (fact for fact in hence(claim, *premises).goal.assumptions if fact not in cases)
    return with_witness(Goal(tuple(needs), claim), name, variable, arguments, *premises)


def equal(before: Term, after: Term, *premises: Proof) -> Equation:
    return unchanged(before) if before is after else Equation(before, after, hence(eq(before, after), *premises))


def reverse(equation: Equation) -> Equation:
    return equal(equation.after, equation.before, equation.proof)


def mapped(function: Callable[..., Term], *equations: Equation) -> Equation:
    """A function has equal values at equal arguments."""
    arguments, holes = [], dict[Term, Equation]()
    for number, equation in enumerate(equations):
        before, after, _ = equation
        hole = unknown(f"hole {number}", before.kind if before.kind == after.kind else "real", before.shape)
        arguments.append(before if equation.is_trivial else hole)
        holes |= {} if equation.is_trivial else {hole: equation}
    pattern = function(*arguments)
    if not holes:
        return unchanged(pattern)
    old, new = {hole: x.before for hole, x in holes.items()}, {hole: x.after for hole, x in holes.items()}
    law = equal_holes(pattern, {hole: x[:2] for hole, x in holes.items()})
    return equal(substitute(pattern, old), substitute(pattern, new), *(x.proof for x in holes.values()), law)


def transported(proof: Proof, formula: Callable[..., Term], *equations: Equation) -> Proof:
    """From a proof of the formula at the left sides of the equations, one at their right sides."""
    return hence(formula(*(equation.after for equation in equations)), proof, mapped(formula, *equations).proof)


def moved(known: Positive, equation: Equation) -> Positive:
    """What is known of the left side of an equation holds of its right side."""
    if not known.term.shape:
        sign = transported(known.proof, lambda x: x > 0 if known.is_strict else x >= 0, equation)
        return Positive(equation.after, sign)
    regular = known.regular and transported(known.regular, lambda x: not_(eq(make("det", x), 0)), equation)
    return Positive(equation.after, transported(known.proof, lambda x: make("psd", x), equation), regular)


def combined(before: Term, after: Term, *parts: Part, divisors: Sequence[Proof] = ()) -> Equation:
    """`before - after` is, in normal form, the sum of the parts' left sides less their right sides.

    `divisors` show that what has to cancel is not zero.
    """
    if before is after:
        return unchanged(before)
    pairs = [(ONE, part) if isinstance(part, Equation) else (as_term(part[0]), part[1]) for part in parts]
    used = [(factor, equation.proof) for factor, equation in pairs if not equation.is_trivial]
    premises = [*(proof for _, proof in used), *divisors]
    goal = Goal(tuple(premise.goal.conclusion for premise in premises), make("eq", before, after))
    multiples = tuple((factor, proof.goal.conclusion) for factor, proof in used)
    step = Proof(goal, "cut") if FALSE in goal.assumptions else Proof(goal, "identity", multiples)
    return equal(before, after, *premises, step)
