"""The rules of inference. Each returns if the step holds, and raises `Rejected` if not."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from ...spec.language.core.algebra import add, and_, build, conjuncts, eq, implies, not_, substitute
from ...spec.language.core.entries import by_entries
from ...spec.language.core.terms import FALSE, Term
from .axioms import AXIOMS, WITNESSES
from .axioms.schemas import require_fit, stated
from .errors import require
from .goals import Goal
from .normal_form import NormalForms
from .polynomials import UNIT, Polynomial, combination, product
from .proof import Argument
from .propagation import Assignment
from .written_out import written_out


class Step(NamedTuple):
    goal: Goal
    premises: Sequence[Goal]
    forms: NormalForms


# Logic


def consequences(assumptions: Iterable[Term], premises: Iterable[Goal]) -> dict[Term, None]:
    """The assumptions, then each premise's conclusion, under those of its assumptions that are not yet known."""
    known = dict.fromkeys(assumptions)
    for premise in premises:
        missing = [fact for fact in premise.assumptions if fact not in known]
        fact = implies(and_(*missing), premise.conclusion) if missing else premise.conclusion
        known.update(dict.fromkeys(conjuncts(fact)))
    return known


def cut(step: Step) -> None:
    """The conclusion is among the consequences of the premises. With no premises, it is assumed."""
    known = consequences(step.goal.assumptions, step.premises)
    require(is_among(step.goal.conclusion, known), "it is not shown")


def is_among(formula: Term, known: Collection[Term]) -> bool:
    return all(part in known for part in conjuncts(formula)) or and_(*known) is FALSE


def normal_form(step: Step) -> None:
    """The premise says the same in other words: its formulas have the normal forms of the goal's."""
    (premise,), formula = step.premises, step.forms.formula
    assumed = {part for fact in step.goal.assumptions for part in conjuncts(formula(fact))}
    require(all(is_among(formula(fact), assumed) for fact in premise.assumptions), "the premise assumes more")
    require(formula(premise.conclusion) is formula(step.goal.conclusion), "the premise shows something else")


def tautology(step: Step, cases: Argument) -> None:
    """Unit propagation on normal forms refutes the negated goal in each case.

    `cases` is a tree: `()`, or a formula with the trees for where it is true and where it is false.
    """

    def refute(assignment: Assignment, tree: Argument) -> None:
        if not assignment.is_refuted:
            require(tree, "a case is left open")
            formula, if_true, if_false = tree
            require(formula.kind == "bool" and not formula.shape, "a case is not a formula")
            refute(assignment.adding([step.forms.formula(formula)]), if_true)
            refute(assignment.adding([step.forms.formula(formula, False)]), if_false)

    refute(Assignment().adding(map(step.forms.formula, (*step.goal.assumptions, not_(step.goal.conclusion)))), cases)


def instance(step: Step, *pairs: tuple[Term, Term]) -> None:
    """What holds for all values of some variables holds for these."""
    (premise,), values = step.premises, dict(pairs)
    require_fit(values)
    require(premise.where(values).covers(step.goal), "it is not that instance")


def substitution(step: Step, variable: Term, value: Term) -> None:
    """Where a variable equals a value, it is enough to show the goal for that value, also in the lengths of arrays."""
    (premise,), goal = step.premises, step.goal
    require_fit({variable: value})
    require(eq(variable, value) in goal.assumptions and variable not in value.free, "the equation is not assumed")
    others = value.free.union(goal.variables) - {variable}
    require(len({substitute(other, {variable: value}) for other in others}) == len(others), "two arrays would merge")
    require(premise.covers(goal.where({variable: value})), "the premise is about something else")


def unfolding(step: Step, how: str) -> None:
    """The premise is the goal with its arrays read by `entries`, or with all that has a `fixed size` written out."""
    (premise,) = step.premises
    require(premise.covers(unfolded(step.goal, how)), "the premise is about something else")


def unfolded(goal: Goal, how: str) -> Goal:
    *assumptions, conclusion = map(by_entries, goal.terms) if how == "entries" else written_out(*goal.terms)
    return Goal(tuple(assumptions), conclusion)


def axiom(step: Step, name: str, *arguments: Argument) -> None:
    require(stated(AXIOMS[name], arguments).covers(step.goal), "the axiom says something else")


def witness(step: Step, name: str, variable: Term, *arguments: Term) -> None:
    """An axiom says that something exists, so a new variable may stand for it."""
    (premise,), goal = step.premises, step.goal
    require(variable.op == "var", "a witness is not a variable")
    require(not any(variable in term.free for term in (*goal.terms, *arguments)), "the witness is not new")
    fact = stated(WITNESSES[name], (variable, *arguments))
    require(premise.covers(goal.assuming(fact)), "the premise is about something else")


# Arithmetic


def identity(step: Step, *multiples: tuple[Term, Term]) -> None:
    """The two sides differ by a sum of multiples of assumed equations, given as (multiplier, equation) pairs.

    The sides may be numbers or arrays. A divisor cancels only if an assumption says that it is not zero.
    """
    goal, forms = step.goal, step.forms
    require(goal.conclusion.op == "eq", "it is not an equation")
    parts = [(UNIT, goal.conclusion)]
    for multiplier, equation in multiples:
        require(equation.op == "eq" and equation in goal.assumptions, "an equation is not assumed")
        require(forms.has_same_shape(equation.args[0], goal.conclusion.args[0]), "an equation has another shape")
        parts.append((combination([(-1, forms.number(multiplier))]), equation))
    by_word: dict[object, list[tuple[int, Polynomial]]] = {}
    for weight, equation in parts:
        for sign, side in zip((1, -1), equation.args, strict=True):
            for word, coefficient in (forms.words(side) if side.shape else {(): forms.number(side)}).items():
                by_word.setdefault(word, []).append((sign, product(weight, coefficient)))
    require(all(forms.is_zero(combination(row), goal.assumptions) for row in by_word.values()), "the sides differ")


def positivstellensatz(step: Step, *summands: tuple[Term, Term, tuple[Term, ...]]) -> None:
    """Terms that are at least 0, one of them more, cannot add up to 0.

    A summand (weight, root, facts) is `weight*root**2` times the margins of comparisons that are assumed, or deny the
    conclusion. Its weight is a positive rational, or any number if one of its facts is an equation.
    """
    goal, forms = step.goal, step.forms
    known, parts, is_strict = {*goal.assumptions, not_(goal.conclusion)}, [], False
    for weight, root, facts in summands:
        require(all(fact in known and fact.op in ("lt", "le", "eq") for fact in facts), "a fact is not assumed")
        kinds = {fact.op for fact in facts}
        require("eq" in kinds or (weight.op == "num" and weight.data > 0), "a weight is not positive")
        is_strict |= kinds <= {"lt"} and root.op == "num" and root.data != 0
        parts.append((1, product(*map(forms.number, (weight, root, root)), *map(forms.margin, facts))))
    require(is_strict, "no summand is positive")
    require(forms.is_zero(combination(parts), known), "the summands do not cancel")


def exponentials(step: Step) -> None:
    """The two sides have one normal form, once each product and quotient of exponentials is written as one."""
    claim, forms = step.goal.conclusion, step.forms
    require(claim.op == "eq", "it is not an equation")
    require(not merged(forms.margin(claim), forms), "the sides differ")


def merged(polynomial: Polynomial, forms: NormalForms) -> Polynomial:
    parts = []
    for monomial, value in polynomial.items():
        atoms = [forms.atoms[atom] for atom in monomial]
        exponents = {x: x.args[0] for x in atoms if x.op == "exp"}
        exponents |= {x: -x.args[1].args[0] for x in atoms if x.op == "div" and x.args[1].op == "exp"}
        power = build("exp", add(*(exponents[x] for x in atoms if x in exponents)))
        parts.append((value, product(*(forms.number(x) for x in atoms if x not in exponents), forms.number(power))))
    return combination(parts)


_LOGIC = (cut, normal_form, tautology, instance, substitution, unfolding, axiom, witness)
_ARITHMETIC = (identity, exponentials, positivstellensatz)
RULES: dict[str, Callable[..., None]] = {rule.__name__: rule for rule in (*_LOGIC, *_ARITHMETIC)}
