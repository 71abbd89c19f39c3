"""Ranks: what the lemmas say of sums, products and full rank, and otherwise the trace of a projector."""

from functools import partial
from itertools import combinations, permutations

from .....spec.language.core.algebra import eq, ne
from .....spec.language.core.terms import Term, make, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.sequents import assumed, hence
from ....toolkit.steps import axiom, told
from ..laws.equality import equal, mapped, plus, times, transposed
from ..laws.inverses import eye_like
from .known import ALGEBRA, Known, by_witnesses, new_variable, parts_with

_MAX_PROJECTORS = 3


def prove(goal: Goal, context: Context) -> Proof | None:
    known, ranks = Known(goal, context), parts_with(("rank",), *goal.terms)
    if "rank" not in operators(goal.conclusion):
        for rank in ranks:
            _full_rank(known, rank)
        if known.goal != goal and (proof := known.by_naming(ranks)):
            return told(proof, "full rank", "Where the columns of `X` are independent, `X.T @ X` is pd.")
    else:
        matrices = [rank.args[0] for rank in ranks]
        grams = [times(*pair) for x in matrices for pair in permutations([x, transposed(x)])]
        matrices += [gram for gram in grams if gram in subterms(*goal.terms)]
        for is_classical in (False, True):
            for matrix in matrices:
                _by_structure(known, matrix, is_classical=is_classical)
            for first, second in combinations(parts_with(("rank",), *known.goal.terms), 2):
                if same := known.equality(first.args[0], second.args[0]):
                    known.add(mapped(partial(make, "rank"), equal(first.args[0], second.args[0], same)).proof)
            if proof := known.closing(context.quickly(known.goal)):
                return told(proof, "ranks", "Compare the ranks of sums and products with those of their parts.")
    return _by_projectors(goal, ranks, context) if len(ranks) <= _MAX_PROJECTORS else None


def _full_rank(known: Known, rank: Term) -> None:
    (matrix,) = rank.args
    for side in (matrix, transposed(matrix)):
        if known.add(known.shows(eq(rank, side.shape[1]))):
            if side is not matrix:
                known.cite("rank-transpose", A=matrix)
            if known.cite("full-rank-gram", A=side):
                known.add(_regular(times(transposed(side), side)))


def _regular(matrix: Term) -> Proof:
    return hence(ne(make("det", matrix), 0), assumed(make("pd", matrix)), axiom("definite", matrix))


def _by_structure(known: Known, matrix: Term, *, is_classical: bool) -> None:
    args = matrix.args
    if matrix.op == "matmul":
        known.cite("sylvester-rank" if is_classical else "rank-product", A=args[0], B=args[1])
        known.cite("rank-right-factor", A=args[0], B=args[1])
        if args[0] is transposed(args[1]):
            known.cite("rank-gram", A=args[1])
            known.cite("rank-transpose", A=args[1])
    elif matrix.op == "add" and is_classical:
        args = args[0], plus(*args[1:])
        known.cite("rank-sum", A=args[0], B=args[1])
    elif matrix.op == "transpose":
        known.cite("rank-transpose", A=args[0])
    elif matrix.op == "scale":
        known.cite("rank-multiple", a=args[0], A=args[1])
    elif matrix.op == "outer":
        known.cite("rank-outer", x=args[0], y=args[1])
    known.add(axiom("operator_facts", make("rank", matrix)))
    if not is_classical and matrix.shape[0] is matrix.shape[1]:
        known.cite("rank-regular", A=matrix)
        if make("pd", matrix) in known.goal.assumptions:
            known.add(_regular(matrix))
    for part in (arg for arg in args if len(arg.shape) == 2 and matrix.op in ("matmul", "add", "transpose", "scale")):
        _by_structure(known, part, is_classical=is_classical)


def _by_projectors(goal: Goal, ranks: list[Term], context: Context) -> Proof | None:
    inverses = [new_variable(f"pinv({x.args[0]})", x, goal.variables, x.args[0].shape[::-1]) for x in ranks]
    witnesses = [("pseudoinverse", inverse, rank.args) for inverse, rank in zip(inverses, ranks, strict=True)]

    def solve(inner: Goal) -> Proof | None:
        known = Known(inner, context)
        for inverse, rank in zip(inverses, ranks, strict=True):
            onto = times(inverse, rank.args[0])
            known.add(known.shows(make("psd", plus(eye_like(onto), -onto))))
            known.add(known.shows(make("psd", onto)))
        return known.by_naming(ranks, partial(context.prove, only=ALGEBRA))

    proof = by_witnesses(goal, witnesses, solve)
    return proof and told(proof, "ranks", "The rank of `A` is the trace of the projector `pinv(A) @ A`.")
