"""Random variables as terms, and building total terms with them.

A random variable is a function of one real, the outcome. Any countable family of them, on any probability space, has
the joint law of some such functions on [0, 1], so that one space serves for all claims. `docs/proofs.md` says why
measurability needs no condition.
"""

from fractions import Fraction

from .algebra import and_, build, conjuncts, disjuncts, fold, ite, or_
from .binders import close_function, fresh, open_fold, open_function, replace
from .functions import forall, signature
from .terms import ONE, ZERO, Operand, Term, make, num

# The one that is free in a random expression as it is read. The mark in its name makes it a hole for `Notation`.
OUTCOME = make("var", data=("ω'0", "real", b"outcome"))
BOUNDED, SQUARE_INTEGRABLE, INTEGRABLE = Fraction(0), Fraction(1, 2), Fraction(1)  # each is 1/p, for the space L^p


def is_random_variable(variable: Term) -> bool:
    return variable.kind == "function" and any(part.op == "outcomes" for part in signature(variable))


def of_outcome(body: Term, outcome: Term = OUTCOME) -> Term:
    return close_function(outcome, body)


def at_outcome(function: Term, outcome: Term = OUTCOME) -> Term:
    """Its value there, as written. That of a random sequence is a function."""
    if function.op == "function":
        return replace(function.args[1], {function.args[0]: outcome})
    return make("apply", function, outcome)


def open_outcome(function: Term) -> tuple[Term, Term]:
    """A new outcome, and the value there."""
    outcome = fresh("ω")
    return outcome, at_outcome(function, outcome)


def expectation(body: Term, outcome: Term = OUTCOME) -> Term:
    return make("expectation", of_outcome(body, outcome))


def integrable(body: Term, exponent: Fraction = INTEGRABLE, outcome: Term = OUTCOME) -> Term:
    """That it is in L^p, where `exponent` is 1/p. The exponents of a product then add."""
    return make("integrable", of_outcome(body, outcome), num(exponent))


def indicator(event: Term) -> Term:
    return ite(event, 1, 0)


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1:] == (ONE, ZERO)


def surely(formula: Term, outcome: Term = OUTCOME) -> Term:
    """That it holds almost surely, said of each part apart wherever there are countably many."""
    if outcome not in formula.free:
        return formula
    if formula.op == "and":
        return and_(*(surely(part, outcome) for part in formula.args))
    fixed = [part for part in disjuncts(formula) if outcome not in part.free]
    if fixed:
        return or_(*fixed, surely(or_(*(part for part in formula.args if outcome in part.free)), outcome))
    if formula.op == "all" and not any(outcome in end.free for end in formula.args[1:3]):
        each = open_fold(formula)
        return and_(*(fold("all", *each[1:4], part) for part in conjuncts(surely(each.body, outcome))))
    if formula.op == "forall" and formula.args[0].op == "function" and formula.args[0].args[0].kind == "int":
        index, body = open_function(formula.args[0], "t")
        return and_(*(forall(index, part) for part in conjuncts(surely(body, outcome))))
    return make("surely", of_outcome(formula, outcome))


def outer(first: Term, second: Term) -> Term:
    """Each entry of one times each entry of the other, for numbers and vectors. Nothing is simplified."""
    if first.shape and second.shape:
        return make("outer", first, second)
    return make("scale", second, first) if first.shape else make("scale" if second.shape else "mul", first, second)


def difference(first: Term, second: Term) -> Term:
    """Nothing is simplified."""
    return make("add", first, make("scale" if second.shape else "mul", num(-1), second))


def covariance(first: Term, second: Term, outcome: Term = OUTCOME) -> Term:
    means = (expectation(part, outcome) for part in (first, second))
    return difference(expectation(outer(first, second), outcome), outer(*means))


def draw(law: str, outcome: Term, source: Operand, *parameters: Term) -> Term:
    """A random value with this law. Those from different sources are independent."""
    return build(f"draw {law}", outcome, source, *parameters)


def is_draw(term: Term) -> bool:
    return term.op.startswith("draw ")
