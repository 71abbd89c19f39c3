"""Sums over entries that are matrix products in disguise, such as `sum(A[i, j]*x[i]*x[j] ...)`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ....spec.language.core.algebra import add, eq, mul, rebuild
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import BINDERS, ZERO, Term, make
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Ring, atoms, divisors, to_fraction
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from .laws import entries

_Lengths = Mapping[Term, Term]  # indices in scope, each of which runs from 0 to its length

_MAX_MONOMIALS = 60


class _NotAProduct(Exception):
    """The sum has no such reading."""


def prove(goal: Goal, context: Context) -> Proof | None:
    lifted = {term: _lifted(term, {}) for term in goal.terms}
    short = Goal(tuple(lifted[fact] for fact in goal.assumptions), lifted[goal.conclusion])
    if short == goal or (proof := context.prove(short, only=("matrices", "eigenvalues"))) is None:
        return None
    # Read by entries, the two wordings have one normal form.
    alike = [axiom("entries", side) for pair in lifted.items() if pair[0] is not pair[1] for side in pair]
    return told(follows(goal, *alike, proof), "matrix notation", "Write the sums over entries as products and traces.")


def _lifted(term: Term, lengths: _Lengths) -> Term:
    if (term.op == "sum" or (term.op == "all" and not lengths)) and term.args[1] is ZERO:
        opened = open_fold(term)
        inside = {**lengths, opened.index: opened.stop}
        with suppress(_NotAProduct, TooLarge):
            if term.op == "sum":
                return _contracted(_lifted(opened.body, inside), opened.index, inside)
            return _equation(opened.body, inside)
    if term.op in BINDERS or term.shape or not term.args:
        return term
    return rebuild(term, [_lifted(arg, lengths) for arg in term.args])


def _equation(body: Term, lengths: _Lengths) -> Term:
    """`all(A[i, j] == B[j, i] ...)` as an equation between matrices."""
    if body.op == "all" and body.args[1] is ZERO:
        opened = open_fold(body)
        return _equation(opened.body, {**lengths, opened.index: opened.stop})
    if body.op != "eq" or len(lengths) != 2 or any(set(side.args[1:]) != set(lengths) for side in body.args):
        raise _NotAProduct
    return eq(*(_ending_at(side, list(lengths)[-1], lengths)[0] for side in body.args))


def _contracted(body: Term, index: Term, lengths: _Lengths) -> Term:
    ring = Ring(atoms(body))
    polynomial = ring.fraction(body)[0]
    if divisors(body) or len(polynomial) > _MAX_MONOMIALS:
        raise _NotAProduct
    parts = []
    for powers, coefficient in polynomial.terms():
        factors = [atom for atom, power in zip(ring.atoms, powers, strict=False) for _ in range(int(power))]
        moving = [factor for factor in factors if index in factor.free]
        rest = [factor for factor in factors if index not in factor.free]
        parts.append(mul(to_fraction(coefficient), *rest, _product(moving, index, lengths)))
    return add(*parts)


def _product(factors: Sequence[Term], index: Term, lengths: _Lengths) -> Term:
    """The sum over `index` of a product of at most two entries."""
    if len(factors) > 2:
        raise _NotAProduct
    sides = [_ending_at(entry, index, lengths) for entry in factors]
    if any(index in others for _, others in sides):
        if len(sides) > 1:
            raise _NotAProduct
        return make("trace", sides[0][0])
    ones = entries.ones(lengths[index])
    (left, rows), (right, columns) = [*sides, (ones, ()), (ones, ())][:2]
    product = make("matmul", left, make("transpose", right) if columns else right)
    return make("index", product, *rows, *columns) if product.shape else product


def _ending_at(entry: Term, index: Term, lengths: _Lengths) -> tuple[Term, tuple[Term, ...]]:
    """An entry whose indices are all in range, as an array whose last index is `index`, and its other index."""
    if entry.op != "index" or entry.kind == "bool" or not entry.args[0].free.isdisjoint(lengths):
        raise _NotAProduct
    array, *places = entry.args
    if any(lengths.get(place) is not length for place, length in zip(places, array.shape, strict=True)):
        raise _NotAProduct
    return (array, tuple(places[:-1])) if places[-1] is index else (make("transpose", array), tuple(places[1:]))
