"""Extreme eigenvalues and the spectral norm: each bounds its matrix in the Loewner order, and a vector attains it."""

from collections.abc import Iterator
from functools import partial

from .....spec.language.core.algebra import swap
from .....spec.language.core.terms import ONE, ZERO, Term, make, subterms
from ....kernel.axioms.spectra import gap
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, told
from ..laws.equality import transposed
from . import norms
from .known import ALGEBRA, Known, by_witnesses, new_variable, onward, parts_with
from .thresholds import by_signs, thresholds

EXTREMES = ("eigmin", "eigmax", "spectral_norm")

_SHARE = 0.5  # of the time left, for each attempt but the last
_MAX_VECTORS = 3
_BOUNDS = "`eigmin(A)*eye(n)` and `eigmax(A)*eye(n)` enclose `A`, and `norm(A, 2)**2*eye(n)` is above `A.T @ A`."


def prove(goal: Goal, context: Context) -> Proof | None:
    known, atoms = Known(goal, context), parts_with(EXTREMES, *goal.terms)
    for atom in atoms:
        _signs(known, atom, atoms)
    goal = known.goal
    if proof := known.closing(context.quickly(goal)):
        return told(proof, "eigenvalues", "The eigenvalues of a psd matrix are not negative.")
    if parts_with(EXTREMES, goal.conclusion) and (split := by_signs(goal, context, EXTREMES)) is not False:
        return known.closing(split) or known.closing(_by_bounds(goal, atoms, context))
    ways = (
        norms.prove,
        partial(_by_operator_norm, atoms=atoms),
        partial(_by_order, atoms=atoms),
        partial(_by_bounds, atoms=atoms),
        partial(_by_vectors, atoms=atoms),
    )
    return known.closing(next(filter(None, (way(goal, context=context) for way in ways)), None))


def _signs(known: Known, atom: Term, atoms: list[Term]) -> None:
    (matrix,) = atom.args
    if atom.op == "spectral_norm":
        known.add(axiom("operator_facts", atom))
        return
    is_stated = any(x.op in ("lt", "le") and x.args[0] is ZERO and x.args[1] is atom for x in known.goal.assumptions)
    if not is_stated:
        if atom.op == "eigmax":
            known.cite("eigmin-below-eigmax", A=matrix)
        if not known.cite("definite-eigmin", A=matrix):
            known.cite("semidefinite-eigmin", A=matrix)
    if make("det", matrix) in subterms(known.goal.conclusion):
        known.cite(f"det-{atom.op}", A=matrix)
    if make("spectral_norm", matrix) in atoms:
        known.cite("symmetric-norm", A=matrix)


def _with_bounds(goal: Goal, atoms: list[Term], context: Context) -> Known:
    """Two bounds on a symmetric matrix say all that its norm does, and are easier to use than one on its square."""
    known = Known(goal, context)
    for atom in atoms:
        (matrix,) = atom.args
        is_enclosed = atom.op == "spectral_norm" and matrix.shape[0] is matrix.shape[1]
        is_enclosed = is_enclosed and all(known.cite(name, A=matrix) for name in ("norm-above-form", "norm-below-form"))
        if not (is_enclosed and known.equality(matrix, transposed(matrix))):
            known.add(axiom("spectral_bound", atom))
            if atom.op == "spectral_norm":
                known.cite("norm-above-rows", A=matrix)
    return known


def _in_algebra(known: Known, share: float, *, only: tuple[str, ...] = ()) -> Proof | None:
    atoms, context = parts_with(EXTREMES, *known.goal.terms), known.context
    return known.by_naming(atoms, partial(context.prove, seconds=share * context.left, only=only))


def _by_bounds(goal: Goal, atoms: list[Term], context: Context) -> Proof | None:
    share = _SHARE if goal.conclusion.op in ("lt", "le") else 1  # a comparison may need eigenvectors
    proof = _in_algebra(_with_bounds(goal, atoms, context), share)
    return proof and told(proof, "eigenvalues", _BOUNDS)


def _by_order(goal: Goal, atoms: list[Term], context: Context) -> Proof | None:
    """Solve the conclusion for one atom, and show that bound in the Loewner order."""
    for atom in sorted(parts_with(EXTREMES, goal.conclusion), key=lambda atom: -atom.size):
        others = [x for x in atoms if x is not atom]
        for bound in thresholds(goal, atom, context, above=atom.op != "eigmin"):
            value, strength = bound.args[atom.op != "eigmin"], "pd" if bound.op == "lt" else "psd"
            for name, matrices in _orders(Known(goal, context), atom, value):
                known = Known(goal, context)
                for matrix in matrices:
                    order = _with_bounds(goal.showing(make(strength, matrix)), others, context)
                    if not known.add(_in_algebra(order, _SHARE, only=(*ALGEBRA, "least direction"))):
                        break
                else:
                    if known.cite(f"{name}-{strength}", A=atom.args[0], a=value):
                        proof = known.closing(context.quickly(known.goal))
                        listed = " and ".join(f"`{make(strength, matrix)}`" for matrix in matrices)
                        return proof and told(proof, "eigenvalues", _BOUNDS, f"`{bound}` follows from {listed}.")
    return None


def _by_operator_norm(goal: Goal, atoms: list[Term], context: Context) -> Proof | None:
    """To bound `norm(M @ x)` by a multiple of `norm(x)`, bound the norm of a matrix `M` that is no variable."""
    claim = goal.conclusion
    for root in parts_with(("sqrt",), claim.args[0]) if claim.op in ("lt", "le") else ():
        image = norms.normed(root.args[0])
        if image is not None and image.op == "matmul" and len(image.args[0].shape) == 2 and image.args[0].op != "var":
            (matrix, rest), known = image.args, Known(goal, context)
            norm, length = make("spectral_norm", matrix), norms.size(norms.LENGTH, rest)
            if norm not in atoms and length in subterms(claim.args[1]) and len(rest.shape) == 1:
                bound = norm <= swap(claim.args[1], {length: ONE})
                if known.cite("length-product", A=matrix, y=rest) and known.add(norms.sign(length)):
                    enough = context.quickly(known.goal.assuming(bound))
                    if enough and known.add(onward(goal.showing(bound), context, _SHARE)):
                        return known.closing(enough)
    return None


def _orders(known: Known, atom: Term, value: Term) -> Iterator[tuple[str, list[Term]]]:
    """Lemmas that give the bound, each with the matrices that it needs to be psd."""
    (matrix,) = atom.args
    if atom.op != "spectral_norm":
        yield atom.op, [gap(atom, value)]
        return
    is_symmetric = known.equality(matrix, transposed(matrix))
    if is_symmetric:
        yield "symmetric-norm", [gap(make("eigmax", matrix), value), gap(make("eigmin", matrix), -value)]
    yield "norm", [gap(atom, value**2)]
    if not is_symmetric:
        yield "row-norm", [gap(make(atom.op, transposed(matrix)), value**2)]


def _by_vectors(goal: Goal, atoms: list[Term], context: Context) -> Proof | None:
    chosen = parts_with(EXTREMES, goal.conclusion) or atoms
    vectors = [new_variable(f"at({x})", x, goal.variables, x.args[0].shape[1:]) for x in chosen[:_MAX_VECTORS]]

    def solve(inner: Goal) -> Proof | None:
        known = _with_bounds(inner, atoms, context)
        known.detach()
        return _in_algebra(known, 1, only=ALGEBRA)

    proof = by_witnesses(goal, [("extreme_vector", y, (x,)) for x, y in zip(chosen, vectors, strict=False)], solve)
    return proof and told(proof, "eigenvalues", _BOUNDS, "Some unit vector `at(...)` attains each of these bounds.")
