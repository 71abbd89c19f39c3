"""What defines eigenvalues, the spectral norm and radius, square roots, ranks, powers and blocks."""

from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, implies, ne, or_
from ....spec.language.core.functions import filled
from ....spec.language.core.operators import domain
from ....spec.language.core.terms import ONE, ZERO, Term, make
from ..goals import Goal
from .matrices import times
from .schemas import Integer, Matrix, Number, RealVector, Square, axiom, witness

Extreme = Annotated[Term, lambda x: x.op in ("eigmin", "eigmax", "spectral_norm")]
RealMatrix = Annotated[Term, lambda x: x.kind == "real" and len(x.shape) == 2]
Stack = Annotated[Term, lambda x: x.op in ("vstack", "hstack")]


def _turned(matrix: Term) -> Term:
    return build("transpose", matrix)


def _less(left: Term, right: Term) -> Term:
    return make("add", left, -right)


def gap(term: Term, bound: Term) -> Term:
    """The matrix that is psd just if `bound` bounds the eigenvalues, or the squared singular values, as `term` does."""
    (a,) = term.args
    multiple = make("scale", bound, make("eye", a.shape[1]))
    if term.op == "eigmin":
        return _less(a, multiple)
    return _less(multiple, a if term.op == "eigmax" else times(_turned(a), a))


def _own_gap(term: Term) -> Term:
    return gap(term, term**2 if term.op == "spectral_norm" else term)


@axiom
def spectral_bound(term: Extreme) -> Goal:
    return Goal((domain(term),), make("psd", _own_gap(term)))


@witness
def extreme_vector(y: RealVector, term: Extreme) -> Term:
    """A unit eigenvector, or right singular vector, attains the bound."""
    attains = and_(eq(times(y, y), 1), eq(times(_own_gap(term), y), make("scale", ZERO, y)))
    return implies(and_(domain(term), term.args[0].shape[1] >= 1), attains)


def decrease(a: Term, p: Term, rate: Term) -> Term:
    return _less(make("scale", rate**2, p), times(_turned(a), p, a))


@axiom
def lyapunov_bound(a: Square, p: Square, rate: Number) -> Goal:
    """No eigenvalue is larger than the rate at which `a` shrinks some quadratic norm."""
    radius, loss = make("spectral_radius", a), decrease(a, p, rate)
    bounds = implies(make("psd", loss), radius <= rate), implies(make("pd", loss), radius < rate)
    return Goal((a.shape[0] >= 1, make("pd", p), rate >= 0), and_(*bounds))


@witness
def lyapunov_solution(p: RealMatrix, a: Square, rate: Number) -> Term:
    """Lyapunov's theorem: for each rate above the spectral radius there is such a norm."""
    solves = and_(make("pd", p), eq(decrease(a, p, rate), make("eye", a.shape[0])))
    return implies(make("spectral_radius", a) < rate, solves)


@axiom
def square_root(a: Square) -> Goal:
    root = make("sqrtm", a)
    return Goal((make("psd", a),), and_(make("psd", root), eq(times(root, root), a)))


@witness
def pseudoinverse(g: RealMatrix, a: Matrix) -> Term:
    """Moore and Penrose's inverse makes the orthogonal projectors on the rows and columns. The rank is their trace."""
    rows, columns = times(g, a), times(a, g)
    are_orthogonal = eq(rows, _turned(rows)), eq(columns, _turned(columns))
    return and_(eq(times(a, rows), a), *are_orthogonal, eq(make("rank", a), make("trace", rows)))


def power(a: Term, exponent: Term) -> Term:
    return make("matrix_power", a, exponent)


@axiom
def matrix_powers(a: Square, j: Integer, k: Integer) -> Goal:
    first = eq(power(a, ZERO), make("eye", a.shape[0])), eq(power(a, ONE), a)
    laws = eq(power(a, j + k), times(power(a, j), power(a, k))), eq(power(_turned(a), k), _turned(power(a, k)))
    return Goal((or_(and_(j >= 0, k >= 0), ne(make("det", a), 0)),), and_(*first, *laws))


def selectors(first: Term, second: Term) -> tuple[Term, Term]:
    """`[I 0]` and `[0 I]`, which take the two parts of a vector."""
    left, right = make("eye", first), make("eye", second)
    return make("hstack", left, filled([first, second])), make("hstack", filled([second, first]), right)


@axiom
def blocks(term: Stack) -> Goal:
    """Joined arrays are sums of products with selectors, and those split the identity."""
    a, b = term.args
    lengths = [part.shape[term.op == "hstack"] for part in term.args]
    p, q = selectors(*lengths)
    parts = (times(a, p), times(b, q)) if term.op == "hstack" else (times(_turned(p), a), times(_turned(q), b))
    across, whole = times(p, _turned(q)), make("add", times(_turned(p), p), times(_turned(q), q))
    units = [eq(x, make("eye", x.shape[0])) for x in (times(p, _turned(p)), times(q, _turned(q)), whole)]
    laws = eq(term, make("add", *parts)), eq(across, make("scale", ZERO, across)), *units
    return Goal(tuple(length >= 0 for length in lengths), and_(*laws))
