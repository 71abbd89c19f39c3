"""Goals about matrices of any size: which argument suits which kind of conclusion."""

from ....spec.language.core.algebra import disjuncts, eq, implies, ne, not_
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import FALSE, ONE, ZERO, Term, subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .assumptions import Setting, is_array_equation
from .certificates import psd_squares, term_squares, weigh_inverses
from .coefficients import UNIT
from .determinants import determinant_facts, eliminated
from .scalar_goals import conclude, vanishing_products
from .squares import Square, describe, forces_zero, weights_of
from .to_words import is_form
from .traces import by_squares
from .words import Matrix, identity, rank

_STEPS, _SLACK = 300, 12


def prove(goal: Goal, context: Context) -> Proof | None:
    try:
        if (parts := _unfolded(goal)) is not None:
            return _by_logic(goal, parts, context)
        setting = Setting(goal, context)
        return _by_kind(setting) or _by_cases(setting)
    except TooLarge:
        context.stuck("the normal form is too large")
        return None


def _unfolded(goal: Goal) -> list[list[Goal]] | None:
    """For a compound conclusion about arrays, lists of goals of which any one list implies it."""
    claim = goal.conclusion
    if claim.op == "all":
        opened = open_fold(claim)
        return [[goal.assuming(opened.start <= opened.index, opened.index < opened.stop).showing(opened.body)]]
    if claim.op == "eq" and claim.args[0].kind == "bool" and not claim.args[0].shape:
        return [[goal.showing(implies(a, b)) for a, b in (claim.args, claim.args[::-1])]]
    if claim.op == "or":
        parts = disjuncts(claim)
        return [[goal.assuming(*(not_(x) for x in parts if x is not part)).showing(part)] for part in parts[::-1]]
    return None


def _by_logic(goal: Goal, options: list[list[Goal]], context: Context) -> Proof | None:
    for goals in options:
        if (premises := context.prove_all(goals)) is not None:
            return gap(goal, "logic", ("It is enough to show the following.",), premises)
    return None


def _by_kind(setting: Setting) -> Proof | None:
    claim = setting.goal.conclusion
    if is_array_equation(claim):
        return _equation(setting, setting.matrix(claim.args[0]) - setting.matrix(claim.args[1]))
    weigh_inverses(setting)
    if claim.op in ("psd", "pd"):
        return _definite(setting, claim.args[0], strict=claim.op == "pd")
    sides = claim.args[0].args if claim.op == "not" and claim.args[0].op == "eq" else ()
    if ZERO in sides and any(side.op == "det" for side in sides):
        proof = _invertible(setting, next(side.args[0] for side in sides if side.op == "det"))
        if proof is not None:
            return proof
    if claim.op in ("le", "lt") and (proof := by_squares(setting)) is not None:
        return proof
    setting.read_scalar_assumptions()
    conclusion = setting.formula(claim)
    needed = any(part.op == "det" for part in subterms(claim))
    facts = determinant_facts(setting, with_order=claim.op in ("le", "lt")) if needed else []
    return conclude(setting, eliminated(setting, conclusion, facts), facts) or _singular(setting)


def _singular(setting: Setting) -> Proof | None:
    goal, claim = setting.goal, setting.goal.conclusion
    if claim.op != "eq" or ZERO not in claim.args or not any(side.op == "det" for side in claim.args):
        return None
    determinant = next(side for side in claim.args if side is not ZERO)
    proof = setting.context.prove(goal.assuming(ne(determinant, 0)).showing(FALSE), only=("matrices",))
    return None if proof is None else gap(goal, "contradiction", ("Suppose that the matrix is invertible.",), (proof,))


def _equation(setting: Setting, gap: Matrix) -> Proof | None:
    rewriter = setting.rewriter
    notes: list[str] = []
    if not setting.is_zero(gap):
        setting.read_scalar_assumptions()
        rewriter.complete(_STEPS // 4, _SLACK, until=gap)
    if not setting.is_zero(gap):
        notes = _more_relations(setting)
        rewriter.complete(_STEPS, _SLACK, until=gap)
    for word in rewriter.reduce(gap).terms:
        for piece in filter(setting.alphabet.is_closed, setting.alphabet.pieces(word)):
            setting.value(setting.alphabet.matrix(piece))
    rewriter.complete(_STEPS // 4, _SLACK, until=gap)
    rest = rewriter.reduce(gap)
    if not rest.terms:
        return setting.proof(
            "matrix normal form", (*notes, f"The two sides have the same normal form{setting.relations_text}.")
        )
    left = f"The difference of the two sides has the normal form `{setting.text(rest)}`{setting.relations_text}."
    if not any(value.is_constant for value in rest.terms.values()):
        goals = [setting.scalars.goal(eq(setting.scalars.term(value), 0)) for value in rest.terms.values()]
        if (premises := setting.context.prove_all(goals)) is not None:
            return setting.proof("matrix normal form", (*notes, left, "Each coefficient is zero."), premises=premises)
    proof = None
    if len(rest.terms) <= 4:
        size = setting.scalars.term(setting.value(setting.transpose(rest) @ rest))
        proof = conclude(
            setting, size <= 0, steps=(*notes, left, "It is zero if the sum of the squares of its entries is.")
        )
    setting.context.stuck(f"the sides differ by `{setting.text(rest)[:200]}` in normal form")
    return proof


def _more_relations(setting: Setting) -> list[str]:
    """Add equations that hold only because the matrices are real and finite, and say which."""
    notes = []
    for x in setting.goal.variables if setting.equations else ():
        if len(x.shape) == 2 and x.shape[0] is x.shape[1] and x.kind != "bool" and x not in setting.inverses:
            matrix = setting.matrix(x)
            if forces_zero(setting, matrix) or forces_zero(setting, setting.transpose(matrix)):
                setting.inverse(x)
                notes.append(f"`{x}` is square and has a one-sided inverse, so it is invertible.")
    bounded = (fact.args[: 1 + (fact.op == "eq")] for fact in setting.goal.assumptions if fact.op in ("eq", "le"))
    if any(is_form(part) for sides in bounded for part in subterms(*sides)):
        for zero in vanishing_products(setting):
            if not setting.is_zero(zero):
                setting.rewriter.assume(zero)
                notes.append(f"`{setting.text(zero)}` is zero, because a psd form vanishes there.")
    return notes


def _definite(setting: Setting, term: Term, *, strict: bool) -> Proof | None:
    matrix = setting.matrix(term)
    setting.read_scalar_assumptions()
    setting.rewriter.complete(_STEPS // 4, _SLACK, until=matrix - setting.transpose(matrix))
    if not setting.is_symmetric(matrix):
        setting.context.stuck(f"`{term}` was not shown to be symmetric")
        return None
    squares = term_squares(setting, term)
    if strict and squares is not None and not forces_zero(setting, matrix, squares):
        squares = psd_squares(setting, matrix, strict=True)
        squares = squares if squares is not None and forces_zero(setting, matrix, squares) else None
    if squares is not None:
        steps = [f"It equals {describe(setting, squares)}{setting.relations_text}, and each term is psd."]
        steps += ["A vector on which every term vanishes is zero, so the sum is pd."] * strict
        return setting.proof("sum of Hermitian squares", steps, weights_of(squares))
    y = setting.alphabet.add("y", matrix.rows, ONE, is_vector=True)
    size, form = (setting.scalars.term(setting.value(setting.transpose(y) @ x)) for x in (y, matrix @ y))
    setting.settle()
    step = "It is symmetric. Take its quadratic form at any vector `y`."
    return conclude(setting, implies(size > 0, form > 0) if strict else form >= 0, steps=(step,))


def _invertible(setting: Setting, term: Term) -> Proof | None:
    matrix = setting.matrix(term)
    start = f"Suppose that `{term}` takes a vector `y` to zero."
    end = f"Then `y` is zero{setting.relations_text}, so the matrix is invertible."
    squares: list[Square] | None = setting.evidently_psd(term)
    if squares is None or not forces_zero(setting, matrix, squares):
        setting.read_scalar_assumptions()
        if forces_zero(setting, matrix):
            return setting.proof("trivial kernel", (start, end))
        if forces_zero(setting, setting.transpose(matrix)):
            return setting.proof(
                "trivial kernel", (f"Suppose that the transpose of `{term}` takes a vector `y` to zero.", end)
            )
        factors = [identity(matrix.rows), *(w.matrix for w in setting.weights if w.matrix.rows is matrix.rows)]
        for factor in (*factors, *(factor * -UNIT for factor in factors)):
            squares = psd_squares(setting, setting.symmetrised(factor @ matrix), 2, strict=True)
            if squares is not None and forces_zero(setting, matrix, squares):
                break
        else:
            return None
    middle = f"The quadratic form of {describe(setting, squares)} is then 0 at `y`, and so is that of each psd term."
    return setting.proof("trivial kernel", (start, middle, end), weights_of(squares))


def _by_cases(setting: Setting) -> Proof | None:
    """Split on a coefficient that could not be divided by, as `t` in `inv(t*A + (1 - t)*B)`."""
    goal = setting.goal
    for relation in setting.rewriter.blocked:
        factor = setting.scalars.doubtful_factor(relation.terms[max(relation.terms, key=rank)].top)
        if factor is not None and factor.free <= set(goal.variables) and eq(factor, 0) not in goal.assumptions:
            premises = setting.context.prove_all([goal.assuming(ne(factor, 0)), goal.assuming(eq(factor, 0))])
            return None if premises is None else gap(goal, "cases", (f"Either `{factor}` is 0 or not.",), premises)
    return None
