"""Bounds on norms by the triangle inequality and submultiplicativity.

The goal's normed terms are the only factors. Each way to write one of them as a short sum of products of the others, in
normal form, gives a bound on its norm. Arithmetic then has to find the conclusion among those bounds.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from operator import matmul
from typing import NamedTuple

from .....spec.language.core.algebra import and_, build, eq, implies, mul
from .....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, make, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.deferred import Lazy
from ....toolkit.oracle import solver_step
from ....toolkit.scheduler import Context
from ....toolkit.sequents import hence, law
from ....toolkit.steps import axiom, follows, told
from ..assumptions import Setting
from ..coefficients import NOUGHT, Ratio
from ..goal_parts import is_array_equation, is_form
from ..laws import semidefinite
from ..laws.equality import mapped, plus, scaled, times, trace, transposed
from ..words import POINT, Matrix, identity, rank
from .known import Known, Unproved, by_naming, by_witnesses, cited, last_part, new_variable, parts_with

_MAX_FACTORS = 3  # in a product that is tried whatever its words are
_MAX_PRODUCTS = 1_500
_MAX_SUMMANDS = 5
_MAX_NODES = 1_500
_MAX_BOUNDS = 6  # for one norm
_SECONDS = 0.4

_SPECTRAL, LENGTH, _FROBENIUS, _NUMBER = "norm", "length", "frobenius", "number"


def size(kind: str, term: Term) -> Term:
    if kind == _SPECTRAL:
        return make("spectral_norm", term)
    return build("abs", term) if kind == _NUMBER else make("sqrt", _square(term))


def _square(term: Term) -> Term:
    return trace(times(transposed(term), term))


class _Factor(NamedTuple):
    term: Term
    is_turned: bool
    matrix: Matrix


class _Product(NamedTuple):
    factors: tuple[_Factor, ...]
    matrix: Matrix


class _Bound(NamedTuple):
    """`why` shows that the size of the term is at most the value."""

    term: Term
    value: Term
    why: Callable[[], Proof]


def prove(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    if not parts_with(("spectral_norm",), *goal.terms):
        return None
    with suppress(Unproved):
        if claim.op in ("lt", "le"):
            return _Norms(goal, context).proof()
        if claim.op == "not" and claim.args[0].op == "eq" and claim.args[0].args[1] is ZERO:
            return _regular(goal, claim.args[0].args[0], context)
        if is_array_equation(claim) and len(claim.args[0].shape) <= 2:
            known, gap = Known(goal, context), plus(claim.args[0], -claim.args[1])
            small = _Norms(goal.showing(make("sqrt", _square(gap)) <= 0), context).proof()
            if (
                known.add(small)
                and known.add(known.shows(_square(gap) >= 0))
                and known.add(known.shows(_square(gap) <= 0))
            ):
                return known.closing(context.prove(known.goal, only=("matrices",)))
    return None


def _regular(goal: Goal, determinant: Term, context: Context) -> Proof | None:
    """A null vector would be shorter than itself."""
    if determinant.op != "det":
        return None
    (matrix,) = determinant.args
    y = new_variable("y", matrix, goal.variables, matrix.shape[:1])
    null = goal.assuming(times(y, y) > 0, eq(times(matrix, y), scaled(ZERO, y))).showing(size(LENGTH, y) <= 0)
    if (proof := _Norms(null, context).proof()) is None:
        return None
    absurd = follows(null.showing(FALSE), proof)
    return by_witnesses(goal, [("null_vector", y, (matrix,))], lambda inner: follows(inner, absurd))


class _Norms:
    def __init__(self, goal: Goal, context: Context) -> None:
        self._goal, self._context = goal, context
        self._targets = list(dict.fromkeys(_sizes(goal)))
        self._setting = Setting(goal, context)
        self._factors = self._all_factors()
        self._products = self._short_products()

    def proof(self) -> Proof | None:
        bounds: dict[Term, Callable[[], Proof]] = {}
        for kind, term in self._targets:
            for bound in islice(self._bounds(kind, term), _MAX_BOUNDS):
                bounds.setdefault(size(kind, term) <= bound.value, bound.why)
        found = next(filter(self._suffices, ([x] for x in bounds)), None)
        if found is None:
            if not self._suffices(found := list(bounds)):
                return None
            for fact in list(bounds)[::-1]:
                found = rest if self._suffices(rest := [x for x in found if x is not fact]) else found
        known = Known(self._goal, self._context)
        if not all(known.add(bounds[fact]()) for fact in found):
            return None
        steps = (f"By the triangle inequality and submultiplicativity, `{fact}`." for fact in found)
        proof = known.closing(self._by_arithmetic(known.goal, partial(self._context.quickly, seconds=5 * _SECONDS)))
        return proof and told(proof, "norms", *steps)

    def _suffices(self, facts: Sequence[Term]) -> bool:
        self._context.check()
        seconds = _SECONDS if len(facts) != 1 else _SECONDS / 4
        solve = partial(by_solver_within, context=self._context, seconds=seconds)
        return self._by_arithmetic(self._goal.assuming(*facts), solve) is not None

    def _by_arithmetic(self, goal: Goal, solve: Callable[[Goal], Proof | None]) -> Proof | None:
        """With a variable for each norm, and without what is assumed of arrays."""
        roots = [x for x in parts_with(("sqrt",), *goal.terms) if normed(x.args[0]) is not None]
        known = Known(goal, self._context)
        for root in roots:
            known.add(sign(root))
        guards = {root.args[0] >= 0 for root in roots}
        facts = [x for x in known.goal.assumptions if x.op not in ("psd", "pd") and not is_array_equation(x)]
        numbers = Goal(tuple(x for x in facts if x not in guards), goal.conclusion)
        proof = by_naming(numbers, roots, solve)
        return known.closing(proof and follows(known.goal, proof))

    # Products of normed terms

    def _all_factors(self) -> list[_Factor]:
        setting, found = self._setting, dict[tuple[Term | None, Hashable], _Factor]()
        terms = dict.fromkeys(term for kind, term in self._targets if kind != _NUMBER)
        for is_turned in (False, True):
            for term in terms:
                own = setting.matrix(term)
                matrix = setting.rules.reduce(setting.transpose(own) if is_turned else own)
                if matrix.terms and (not is_turned or not term.shape[1:] or "transpose" in self._goal.operators):
                    found.setdefault((term if not is_turned else None, matrix.key), _Factor(term, is_turned, matrix))
        plain = {key for term, key in found if term is not None}
        return [factor for (term, key), factor in found.items() if term is not None or key not in plain]

    def _short_products(self) -> list[_Product]:
        layer = [_Product((x,), x.matrix) for x in self._factors]
        found = list(layer)
        for _ in range(_MAX_FACTORS - 1):
            pairs = ((x, f) for x in layer for f in self._factors if x.matrix.columns is f.matrix.rows is not POINT)
            layer = [self._times((*x.factors, f)) for x, f in islice(pairs, _MAX_PRODUCTS)]
            found += layer
        return found

    def _times(self, factors: tuple[_Factor, ...]) -> _Product:
        return _Product(factors, self._setting.rules.reduce(reduce(matmul, (x.matrix for x in factors))))

    def _spellings(self, word: str) -> Iterator[tuple[_Factor, ...]]:
        """Factors that are single words, and make up this one."""
        for factor in self._factors:
            if len(factor.matrix.terms) == 1 and (head := next(iter(factor.matrix.terms))) and word.startswith(head):
                rests = self._spellings(word[len(head) :]) if word != head else [()]
                yield from ((factor, *rest) for rest in rests)

    def _sums(self, term: Term) -> Iterator[list[tuple[Ratio, _Product]]]:
        """The term as a combination of products, with the fewest summands first."""
        setting, nodes = self._setting, 0
        target = setting.rules.reduce(setting.matrix(term))
        products = [x for x in self._products if (x.matrix.rows, x.matrix.columns) == (target.rows, target.columns)]
        products += [_Product((), identity(target.rows))] * (target.rows is target.columns)
        by_word: dict[str, list[_Product]] = {}
        for product in sorted(products, key=lambda x: len(x.factors)):
            if [(x.term, x.is_turned) for x in product.factors] != [(term, False)]:
                for word in product.matrix.terms:
                    by_word.setdefault(word, []).append(product)

        def extended(
            rest: Matrix, used: list[tuple[Ratio, _Product]], count: int
        ) -> Iterator[list[tuple[Ratio, _Product]]]:
            nonlocal nodes
            if not count or not rest.terms:
                yield from [used] * (not count and not rest.terms)
                return
            word = max(rest.terms, key=rank)
            long = (self._times(x) for x in islice(self._spellings(word), 4) if len(x) > _MAX_FACTORS)
            for product in (*by_word.get(word, ()), *long):
                if (nodes := nodes + 1) > _MAX_NODES:
                    return
                inverse = setting.scalars.reciprocal(product.matrix.terms.get(word, NOUGHT))
                if inverse is not None and all(product.factors != x.factors for _, x in used):
                    factor = rest.terms[word] * inverse
                    yield from extended(rest - product.matrix * factor, [*used, (factor, product)], count - 1)

        seen = set()
        for count in range(_MAX_SUMMANDS + 1):
            nodes = 0
            for found in extended(target, [], count):
                if (key := frozenset(tuple(map(id, x.factors)) for _, x in found)) not in seen:
                    seen.add(key)
                    yield found

    # Bounds

    def _bounds(self, kind: str, term: Term) -> Iterator[_Bound]:
        if kind == _SPECTRAL and (_FROBENIUS, term) in self._targets:
            yield _Bound(term, size(_FROBENIUS, term), lambda: last_part(cited("norm-below-frobenius", A=term)))
        for parts in self._sums(term):
            bounds = list(filter(None, (self._of_product(kind, product.factors, term) for _, product in parts)))
            if len(bounds) == len(parts) and (whole := self._of_sum(kind, term, [x for x, _ in parts], bounds)):
                yield whole

    def _own(self, kind: str, factor: _Factor) -> _Bound:
        """A matrix with no spectral norm in the goal is bounded by its Frobenius norm."""
        term = factor.term
        bound = _Bound(term, size(kind, term), lambda: hence(TRUE))
        if kind == _SPECTRAL and (kind, term) not in self._targets:
            bound = _Bound(term, size(_FROBENIUS, term), lambda: last_part(cited("norm-below-frobenius", A=term)))
        if not factor.is_turned or kind == LENGTH:
            return bound
        return _by_lemma(f"{kind}-transpose", kind, transposed(term), lambda x: x, A=(kind, bound))

    def _of_product(self, kind: str, factors: Sequence[_Factor], like: Term) -> _Bound | None:
        if not factors:
            if kind == _FROBENIUS:
                return None
            unit = make("eye", like.shape[0]) if like.shape else ONE
            why = (lambda: cited("norm-identity", n=like.shape[0])) if like.shape else lambda: hence(TRUE)
            return _Bound(unit, ONE, why)
        first, *rest = factors
        has_own = (kind, first.term) in self._targets
        if not rest:
            return self._own(kind, first) if has_own or kind == _SPECTRAL else None
        if kind == _NUMBER:
            left, right = self._own(LENGTH, first), self._of_product(LENGTH, rest, like)
            return right and _by_lemma(
                "dot-product", kind, times(left.term, right.term), mul, x=(LENGTH, left), y=(LENGTH, right)
            )
        here = (
            kind == _FROBENIUS
            and has_own
            and ((_SPECTRAL, first.term) not in self._targets or all((kind, x.term) not in self._targets for x in rest))
        )
        kinds = (kind, _SPECTRAL) if here else (_SPECTRAL, kind)
        left, right = self._own(kinds[0], first), self._of_product(kinds[1], rest, like)
        if right is None:
            return None
        parts = {"A": (kinds[0], left), "y" if kind == LENGTH else "B": (kinds[1], right)}
        return _by_lemma(f"{kind}-{'right-' * here}product", kind, times(left.term, right.term), mul, None, **parts)

    def _of_sum(self, kind: str, term: Term, factors: Sequence[Ratio], bounds: Sequence[_Bound]) -> _Bound | None:
        setting = self._setting
        pairs = [(setting.scalars.term(factor), bound) for factor, bound in zip(factors, bounds, strict=True)]
        own = _Bound(term, size(kind, term), lambda: hence(TRUE))
        weight, total = pairs[0] if pairs else (ZERO, own)
        for factor, bound in pairs[1:] or [(ZERO, total)] * (weight is not ONE):
            weight, total = ONE, _combination(kind, weight, total, factor, bound)
        same = setting.equality(total.term, term)
        if same is None:
            return None

        def why() -> Proof:
            claim = size(kind, term) <= total.value
            return hence(claim, total.why(), mapped(partial(size, kind), same()).proof)

        return _Bound(term, total.value, Lazy(why))


def by_solver_within(goal: Goal, context: Context, seconds: float) -> Proof | None:
    return solver_step(goal, context.ask(goal, seconds))


def normed(form: Term) -> Term | None:
    """The array whose squared length or Frobenius norm the form is."""
    inner = form.args[0] if form.op == "trace" else form
    return inner.args[1] if inner.op == "matmul" and form is _square(inner.args[1]) else None


def _sizes(goal: Goal) -> Iterator[tuple[str, Term]]:
    """The normed terms, those of the conclusion first."""
    for part in (*reversed(list(subterms(goal.conclusion))), *subterms(*goal.assumptions)):
        if part.op == "spectral_norm":
            yield _SPECTRAL, part.args[0]
        elif is_form(part) and (array := normed(part)) is not None:
            yield LENGTH if len(array.shape) == 1 else _FROBENIUS, array
        elif part.op == "matmul" and not part.shape and part in subterms(goal.conclusion):
            yield _NUMBER, part


def sign(norm: Term) -> Proof:
    """That a size is not negative; for a root, also what its square is."""
    if norm.op != "sqrt" or (array := normed(norm.args[0])) is None:
        return hence(norm >= 0, axiom("operator_facts", norm))
    square = hence(norm.args[0] >= 0, semidefinite.euclidean(array).square(array).proof)
    return hence(and_(norm >= 0, eq(norm * norm, norm.args[0])), square, axiom("operator_facts", norm))


def _by_lemma(
    name: str,
    kind: str,
    term: Term,
    combine: Callable[..., Term],
    scalars: dict[str, Term] | None = None,
    **parts: tuple[str, _Bound],
) -> _Bound:
    """The lemma bounds the term's size by `combine` of the sizes of its parts, which rises with each of them."""
    value = combine(*(bound.value for _, bound in parts.values()))

    def why() -> Proof:
        step = last_part(cited(name, **(scalars or {}), **{key: bound.term for key, (_, bound) in parts.items()}))
        sizes = [size(own, bound.term) for own, bound in parts.values()]
        values = [bound.value for _, bound in parts.values()]

        def rises(whole: Term, *ends: Term) -> Term:
            low, high = ends[: len(sizes)], ends[len(sizes) :]
            order = (and_(a >= 0, a <= b) for a, b in zip(low, high, strict=True))
            return implies(and_(whole <= combine(*low), *order), whole <= combine(*high))

        premises = [*map(sign, sizes), *(bound.why() for _, bound in parts.values())]
        return hence(
            size(kind, term) <= value, step, *premises, law(rises, size(kind, term), *sizes, *values, as_reals=True)
        )

    return _Bound(term, value, Lazy(why))


def _combination(kind: str, a: Term, first: _Bound, b: Term, second: _Bound) -> _Bound:
    term = plus(scaled(a, first.term), scaled(b, second.term))
    keys = {_NUMBER: ("s", "t"), LENGTH: ("x", "z")}.get(kind, ("A", "C"))
    parts = dict(zip(keys, [(kind, first), (kind, second)], strict=True))
    return _by_lemma(
        f"{kind}-triangle",
        kind,
        term,
        lambda x, y: build("abs", a) * x + build("abs", b) * y,
        {"a": a, "b": b},
        **parts,
    )
