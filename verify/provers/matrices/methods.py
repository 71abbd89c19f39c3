"""Goals about matrices of any size: which argument suits which kind of conclusion."""

from collections.abc import Callable
from functools import partial

from ....spec.language.core.algebra import disjuncts, eq, implies, ne, not_
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import FALSE, ZERO, Term, subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation
from ...toolkit.scheduler import Context
from ...toolkit.sequents import hence
from ...toolkit.steps import follows, for_every, told
from .assumptions import Setting
from .certificates import psd_squares, term_squares, weigh_inverses
from .coefficients import UNIT
from .determinants import determinant_facts, eliminated
from .goal_parts import has_arrays, is_array_equation, is_form
from .laws import inverses, semidefinite
from .laws.equality import equal, mapped, scaled, transported, transposed
from .scalar_goals import conclude, vanishing_products
from .squares import SquareSum, as_written, describe, reasons_for, regularity
from .traces import by_squares
from .words import Matrix, identity, rank

_STEPS, _SLACK = 300, 12
_MAX_SQUARED_TERMS = 4


def prove(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    if is_compound(claim):
        return by_logic(goal, context)
    try:
        setting = Setting(goal, context)
        return _by_kind(setting) or _by_cases(setting)
    except TooLarge:
        context.stuck("the normal form is too large")
        return None


def is_compound(claim: Term) -> bool:
    return claim.op in ("all", "or") or (claim.op == "eq" and claim.args[0].kind == "bool" and not claim.args[0].shape)


def by_logic(goal: Goal, context: Context) -> Proof | None:
    proof = _by_parts(goal, context)
    return proof and told(proof, "logic", "It is enough to show the following.")


def _by_parts(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    if claim.op == "all":
        each = open_fold(claim)
        proof = context.prove(goal.assuming(each.start <= each.index, each.index < each.stop).showing(each.body))
        return proof and follows(goal, for_every(goal.assumptions, each, proof))
    if claim.op == "eq":
        options = [[goal.showing(implies(a, b)) for a, b in (claim.args, claim.args[::-1])]]
    else:
        parts = disjuncts(claim)
        options = [[goal.assuming(*(not_(x) for x in parts if x is not part)).showing(part)] for part in parts[::-1]]
    premises = next(filter(None, map(context.prove_all, options)), None)
    return None if premises is None else follows(goal, *premises)


def _by_kind(setting: Setting) -> Proof | None:
    claim = setting.goal.conclusion
    if is_array_equation(claim):
        return _equation(setting, *claim.args)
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
    return _about_numbers(setting) or _singular(setting)


def _about_numbers(setting: Setting) -> Proof | None:
    claim = setting.goal.conclusion
    setting.read_scalar_assumptions()
    conclusion = setting.formula(claim)
    needed = any(part.op == "det" for part in subterms(claim))
    facts = determinant_facts(setting, with_order=claim.op in ("le", "lt")) if needed else []
    simpler = eliminated(setting, conclusion, facts)
    if (found := conclude(setting, simpler.term, facts)) is None:
        return None
    substituted = [x for fact in facts if simpler is not conclusion and fact.term.op == "eq" for x in fact.reasons]
    return setting.proof("matrix forms", (*substituted, *found.steps), found.proof, simpler.why().proof)


def _singular(setting: Setting) -> Proof | None:
    goal, claim = setting.goal, setting.goal.conclusion
    if claim.op != "eq" or ZERO not in claim.args or not any(side.op == "det" for side in claim.args):
        return None
    determinant = next(side for side in claim.args if side is not ZERO)
    proof = setting.context.prove(goal.assuming(ne(determinant, 0)).showing(FALSE), only=("matrices",))
    return proof and setting.proof("contradiction", ("Suppose that the matrix is invertible.",), proof)


def _equation(setting: Setting, left: Term, right: Term) -> Proof | None:
    rewriter, scalars, term = setting.rewriter, setting.scalars, setting.alphabet.term
    gap = setting.matrix(left) - setting.matrix(right)
    notes: list[str] = []
    if not setting.is_zero(gap):
        setting.read_scalar_assumptions()
        rewriter.complete(_STEPS // 4, _SLACK, until=gap)
    if not setting.is_zero(gap):
        notes = _more_relations(setting)
        rewriter.complete(_STEPS, _SLACK, until=gap)
    setting.name_numbers(gap)
    rewriter.complete(_STEPS // 4, _SLACK, until=gap)
    rules = setting.rules
    rest = rules.reduce(gap)

    def given(*zeros: Equation) -> Proof:
        """From equations that add up to `rest == 0`."""
        read = setting.read(left).why(), (-1, setting.read(right).why())
        return scalars.equation(left, right, *read, rules.reduction(gap), *zeros).proof

    if not rest.terms:
        same = f"The two sides have the same normal form{setting.relations_text}."
        return setting.proof("matrix normal form", (*notes, same), given())
    notes.append(f"The difference of the two sides has the normal form `{term(rest)}`{setting.relations_text}.")
    if (zeros := _zero_coefficients(setting, rest)) is not None:
        return setting.proof("matrix normal form", (*notes, "Each coefficient is zero."), given(*zeros))
    if len(rest.terms) <= _MAX_SQUARED_TERMS and (found := _zero_size(setting, rest)) is not None:
        steps = *notes, "It is zero if the sum of the squares of its entries is.", *found[1]
        return setting.proof("matrix forms", steps, given(found[0]))
    setting.context.stuck(f"the sides differ by `{repr(term(rest))[:200]}` in normal form")
    return None


def _zero_size(setting: Setting, matrix: Matrix) -> tuple[Equation, tuple[str, ...]] | None:
    """That the matrix is zero, because its squared norm is not positive; with the reasons."""
    size, element = setting.value(setting.transpose(matrix) @ matrix), setting.alphabet.term(matrix)
    if (found := conclude(setting, setting.scalars.term(size.ratio) <= 0)) is None:
        return None
    space = semidefinite.euclidean(element)
    square = setting.scalars.equation(size.why().after, space.of(element, element), (-1, size.why()))
    zero = space.zero(element)
    return equal(zero.before, zero.after, transported(found.proof, lambda x: x <= 0, square), zero.proof), found.steps


def _zero_coefficients(setting: Setting, matrix: Matrix) -> list[Equation] | None:
    """That each term of the matrix is zero, because its coefficient is."""
    scalars, zeros = setting.scalars, []
    if any(value.is_constant for value in matrix.terms.values()):
        return None
    for word, value in matrix.terms.items():
        coefficient = scalars.term(value)
        facts = scalars.bearing_on(claim := eq(coefficient, 0))
        if (proof := setting.context.prove(scalars.goal(facts, claim))) is None:
            return None
        array = setting.alphabet.term(matrix.like({word: UNIT}))
        zeros.append(
            mapped(partial(scaled, term=array), equal(coefficient, ZERO, scalars.restored(facts, claim, proof)))
        )
    return zeros


def _more_relations(setting: Setting) -> list[str]:
    """Add equations that hold only because the matrices are real and finite, and say which."""
    notes = []
    for x in setting.goal.variables if setting.equations else ():
        is_square = len(x.shape) == 2 and x.shape[0] is x.shape[1] and x.kind != "bool"
        if is_square and x not in setting.inverses and (regular := regularity(setting, x) or _by_transpose(setting, x)):
            setting.inverse(x, regular)
            notes.append(f"`{x}` is square and has a one-sided inverse, so it is invertible.")
    bounded = (fact.args[: 1 + (fact.op == "eq")] for fact in setting.goal.assumptions if fact.op in ("eq", "le"))
    if any(is_form(part) for sides in bounded for part in subterms(*sides)):
        for zero, why in vanishing_products(setting):
            if not setting.is_zero(zero):
                setting.rewriter.assume(zero, why)
                notes.append(f"`{setting.alphabet.term(zero)}` is zero, because a psd form vanishes there.")
    return notes


def _by_transpose(setting: Setting, term: Term) -> Callable[[], Proof] | None:
    regular = regularity(setting, transposed(term))
    return regular and (lambda: transported(regular(), lambda x: ne(x, 0), inverses.det_of_transpose(term)))


def _definite(setting: Setting, term: Term, *, strict: bool) -> Proof | None:
    matrix = setting.matrix(term)
    setting.read_scalar_assumptions()
    setting.rewriter.complete(_STEPS // 4, _SLACK, until=matrix - setting.transpose(matrix))
    if (symmetry := setting.equality(term, transposed(term))) is None:
        setting.context.stuck(f"`{term}` was not shown to be symmetric")
        return None
    total, regular = term_squares(setting, term), None
    if strict and total is not None and (regular := regularity(setting, term, total)) is None:
        total = psd_squares(setting, matrix, strict=True)
        regular = total and regularity(setting, term, total)
    if total is not None and (regular or not strict):
        known = as_written(setting, term, total)
        steps = reasons_for(total.squares)
        steps += [f"It equals {describe(setting, total.squares)}{setting.relations_text}, and each term is psd."]
        steps += ["A vector on which every term vanishes is zero, so the sum is pd."] * strict
        proof = semidefinite.definite(known, regular()) if regular else known.proof
        return setting.proof("sum of Hermitian squares", steps, proof)
    y = semidefinite.new_vector(term)
    sign = setting.formula(claim := semidefinite.sign_of_form(setting.goal.conclusion, y))
    setting.settle()
    if (found := conclude(setting, sign.term)) is None:
        return None
    proof = semidefinite.by_definition(
        setting.goal.conclusion, symmetry(), y, hence(claim, found.proof, sign.why().proof)
    )
    return setting.proof(
        "matrix forms", ("It is symmetric. Take its quadratic form at any vector `y`.", *found.steps), proof
    )


def _invertible(setting: Setting, term: Term) -> Proof | None:
    def by_kernel(regular: Callable[[], Proof], subject: str, total: SquareSum | None = None) -> Proof:
        steps = [*(reasons_for(total.squares) if total else ()), f"Suppose that {subject} takes a vector `y` to zero."]
        if total is not None:
            squares = describe(setting, total.squares)
            steps.append(f"The quadratic form of {squares} is then 0 at `y`, and so is that of each psd term.")
        steps.append(f"Then `y` is zero{setting.relations_text}, so the matrix is invertible.")
        return setting.proof("trivial kernel", steps, regular())

    matrix, total = setting.matrix(term), setting.evidently_psd(term)
    if total is not None and (regular := regularity(setting, term, total)):
        return by_kernel(regular, f"`{term}`", total)
    setting.read_scalar_assumptions()
    if regular := regularity(setting, term):
        return by_kernel(regular, f"`{term}`")
    if regular := _by_transpose(setting, term):
        return by_kernel(regular, f"the transpose of `{term}`")
    factors = [identity(matrix.rows), *(w.matrix for w in setting.weights if w.matrix.rows is matrix.rows)]
    for factor in (*factors, *(factor * -UNIT for factor in factors)):
        total = psd_squares(setting, setting.symmetrised(factor @ matrix), 2, strict=True)
        if total is not None and (regular := regularity(setting, term, total, factor)):
            return by_kernel(regular, f"`{term}`", total)
    return None


def _by_cases(setting: Setting) -> Proof | None:
    """Split on a coefficient that could not be divided by, as `t` in `inv(t*A + (1 - t)*B)`."""
    goal = setting.goal
    for relation, _ in setting.rewriter.blocked:
        factor = setting.scalars.doubtful_factor(relation.terms[max(relation.terms, key=rank)].top)
        if factor is not None and not has_arrays(factor) and eq(factor, 0) not in goal.assumptions:
            premises = setting.context.prove_all([goal.assuming(ne(factor, 0)), goal.assuming(eq(factor, 0))])
            return None if premises is None else setting.proof("cases", (f"Either `{factor}` is 0 or not.",), *premises)
    return None
