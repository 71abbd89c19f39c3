"""The semi-inner products `trace(V.T @ G @ W @ H)`, and what they say of the numbers that a goal mentions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from ....spec.language.core.algebra import and_, eq, or_
from ....spec.language.core.terms import ZERO, Term
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.sequents import assumed, conditional, hence
from ...toolkit.signs import Positive
from .assumptions import Setting
from .certificates import roots_from, weight_pairs, with_identities
from .coefficients import UNIT, constant
from .goal_parts import is_form
from .laws import inverses, semidefinite
from .laws.equality import equal, mapped, moved, reverse, times, trace, transported, transposed
from .laws.semidefinite import InnerProduct
from .rewriting import Relation, Rewriter
from .squares import Square, Weight, plain, square_sum
from .to_words import Value
from .words import POINT, Matrix, Why, identity

_MAX_ROOTS = 40


class Fact(NamedTuple):
    term: Term
    why: Callable[[], Proof]
    reasons: tuple[str, ...]


def spaces(setting: Setting) -> Iterator["Space"]:
    roots = roots_from(setting, setting.named, None, halves=False)
    roots += [setting.alphabet.matrix(x) for x, letter in setting.alphabet.letters.items() if letter.columns is POINT]
    operands = [arg for part in setting.parts if is_form(part) for arg in _operands(part)]
    roots += [setting.matrix(operand) for operand in operands]
    roots += [setting.transpose(setting.matrix(operand)) for operand in operands if len(operand.shape) == 2]
    distinct = list({root.key: root for root in map(setting.rules.reduce, roots) if root.terms}.values())
    weights = with_identities([*setting.weights, *setting.products(), *_trace_weights(setting)], distinct)
    for weight, right in weight_pairs(weights):
        shape = weight.matrix.rows, right.matrix.rows
        yield Space(setting, weight, right, [x for x in distinct if (x.rows, x.columns) == shape][:_MAX_ROOTS])


class Space:
    """One semi-inner product, with the roots whose `squares` in it are numbers that the goal mentions."""

    def __init__(self, setting: Setting, weight: Weight, right: Weight, roots: Sequence[Matrix]) -> None:
        self._setting, self._scalars, self._weight, self._right = setting, setting.scalars, weight, right
        self._law = Lazy(lambda: InnerProduct(weight.why(), right.why()))
        self.squares = {root: value for root in roots if (value := self._inner(root, root)) is not None}

    def vanishing(self) -> Iterator[Relation]:
        """`G @ W @ H` is zero where the square of `W` is not positive."""
        for root, value in self.squares.items():
            if self._scalars.holds(self._term(value) <= 0):
                yield Relation(self._weight.matrix @ root @ self._right.matrix, partial(self._vanishing, root))

    def signs(self) -> Iterator[Fact]:
        reason = "For psd `G` and `H`, `x @ G @ x >= 0` and `trace(W.T @ G @ W @ H) >= 0`."
        for root, value in self.squares.items():
            if not value.ratio.is_constant:
                yield self._fact(self._term(value) >= 0, partial(self._sign, root), reason)
            if self._weight.strict and self._right.strict:
                zeros = _zeros(self._setting, root, Lazy(partial(self._zero, root)))
                if any(zero.ratio - value.ratio for zero in zeros):
                    fact = or_(self._term(value) > 0, and_(*(eq(self._term(zero), 0) for zero in zeros)))
                    strictly = "With pd `G` and `H` they are 0 only where `x` or `W` is."
                    yield self._fact(fact, partial(self._unless_positive, fact, value, zeros), strictly)

    def cauchy_schwarz(self, seen: set[str]) -> Iterator[Fact]:
        """Those inequalities that are not multiples of one that was `seen`."""
        reason = "Each of these forms obeys the Cauchy-Schwarz inequality."
        for (first, a), (second, b) in combinations(self.squares.items(), 2):
            mixed = self._inner(first, second)
            if mixed is not None and mixed.ratio and (gap := a.ratio * b.ratio - mixed.ratio * mixed.ratio):
                key = str(gap * constant(1 / abs(gap.top.leading_coefficient())))
                if key not in seen:
                    seen.add(key)
                    fact = self._term(mixed) ** 2 <= self._term(a) * self._term(b)
                    why = partial(self._by_gram, InnerProduct.cauchy_schwarz, [first, second], [a, mixed, b])
                    yield self._fact(fact, why, reason)

    def gram_determinants(self) -> Iterator[Fact]:
        for roots in combinations([root for root in self.squares if len(root.terms) == 1][:5], 3):
            values = [x for pair in combinations_with_replacement(roots, 2) if (x := self._inner(*pair)) is not None]
            if len(values) == 6:
                a, ab, ac, b, bc, c = map(self._term, values)
                volume = a * b * c + 2 * ab * ac * bc - a * bc * bc - b * ac * ac - c * ab * ab
                why = partial(self._by_gram, InnerProduct.gram_determinant, roots, values)
                yield self._fact(volume >= 0, why, "A Gram determinant is not negative.")

    def _fact(self, term: Term, why: Callable[[], Proof], reason: str) -> Fact:
        return Fact(term, Lazy(lambda: hence(term, why())), (*self._weight.reasons, *self._right.reasons, reason))

    def _term(self, value: Value) -> Term:
        return self._scalars.term(value.ratio)

    def _inner(self, first: Matrix, second: Matrix) -> Value | None:
        setting, term = self._setting, self._setting.alphabet.term
        value = _known_trace(setting, setting.transpose(first) @ self._weight.matrix @ second @ self._right.matrix)
        if value is None:
            return None
        return Value(
            value.ratio,
            Lazy(
                lambda: self._scalars.equation(
                    self._law().of(term(first), term(second)), self._term(value), value.why()
                )
            ),
        )

    def _sign(self, root: Matrix) -> Proof:
        return moved(self._law().square(self._setting.alphabet.term(root)), self.squares[root].why()).proof

    def _given_small(self, root: Matrix, small: Proof, zero: Equation) -> Equation:
        """From a proof that the value of the root's square is not positive."""
        square = transported(small, lambda x: x <= 0, reverse(self.squares[root].why()))
        return equal(zero.before, zero.after, square, zero.proof)

    def _vanishing(self, root: Matrix) -> Equation:
        small = self._scalars.proof(self._term(self.squares[root]) <= 0)
        return self._given_small(root, small, self._law().vanishing(self._setting.alphabet.term(root)))

    def _zero(self, root: Matrix) -> Equation:
        small = assumed(self._term(self.squares[root]) <= 0)
        return self._given_small(root, small, self._law().zero(self._setting.alphabet.term(root)))

    def _unless_positive(self, fact: Term, square: Value, zeros: Sequence[Value]) -> Proof:
        return hence(fact, *(conditional(zero.why().proof, self._term(square) <= 0) for zero in zeros))

    def _by_gram(self, law: Callable[..., Proof], roots: Sequence[Matrix], values: Sequence[Value]) -> Proof:
        places = combinations_with_replacement(range(len(roots)), 2)
        gram = {place: value.why() for place, value in zip(places, values, strict=True)}
        return law(self._law(), list(map(self._setting.alphabet.term, roots)), gram)


def _operands(term: Term) -> Iterator[Term]:
    """The sums and vectors that a form multiplies together."""
    for arg in term.args:
        if arg.shape and (arg.op == "add" or len(arg.shape) == 1):
            yield arg
        if arg.op in ("matmul", "transpose", "scale") and arg.shape:
            yield from _operands(arg)


def _known_trace(setting: Setting, matrix: Matrix) -> Value | None:
    traces = setting.rules.trace(matrix)
    return setting.total(traces) if all(not word or word in setting.named for word in traces.terms) else None


def _trace_weights(setting: Setting) -> Iterator[Weight]:
    """No eigenvalue of a psd matrix is above its trace."""
    alphabet, weights = setting.alphabet, list(setting.weights)
    turns = [word[k:] + word[:k] for word in setting.named if not alphabet.is_closed(word) for k in range(len(word))]
    for word in (word for word in dict.fromkeys(turns) if len(word) % 2 == 0 and alphabet.flip(word) == word):
        root = alphabet.matrix(word[len(word) // 2 :])
        if (total := square_sum(setting, alphabet.matrix(word), [Square(UNIT, plain(root.rows), root)])) is not None:
            weights.append(Weight(total.target, total.psd))
    for weight in weights:
        if weight.matrix.rows is not POINT and (value := _known_trace(setting, weight.matrix)) is not None:
            term, matrix = alphabet.term(weight.matrix), identity(weight.matrix.rows) * value.ratio - weight.matrix
            reason = f"`psd(trace({term})*eye({matrix.rows}) - ({term}))`: no eigenvalue is above the trace."
            why = Lazy(partial(_below_trace, setting, weight, value, matrix))
            yield Weight(matrix, why, False, (*weight.reasons, reason))


def _below_trace(setting: Setting, weight: Weight, value: Value, matrix: Matrix) -> Positive:
    known = semidefinite.below_trace(weight.why())
    multiple = mapped(lambda x: times(x, inverses.eye_like(known.term)), value.why())
    return moved(known, setting.scalars.equation(known.term, setting.alphabet.term(matrix), multiple))


def _zeros(setting: Setting, root: Matrix, why: Why) -> list[Value]:
    """Numbers that the goal mentions, and that are 0 where `why` shows that the root is."""
    alphabet, scalars = setting.alphabet, setting.scalars
    core, why = _without_invertible_letters(setting, Relation(root, why))
    zeros = []
    if (size := _known_trace(setting, setting.transpose(core) @ core)) is not None:
        square = Lazy(lambda: mapped(lambda x: trace(times(transposed(alphabet.term(core)), x)), why()))
        zeros.append(Value(size.ratio, lambda: scalars.equation(size.why().after, ZERO, square(), (-1, size.why()))))
    if len(core.terms) == 1 and "" not in core.terms:
        rewriter = Rewriter(setting.rules.replaced({}))
        rewriter.assume(core, why)
        for word, ratio in setting.named.items():
            matrix = alphabet.matrix(word)
            if (zero := rewriter.rules.equality(matrix, matrix.like({}))) is not None:
                zeros.append(Value(ratio, partial(_zero_trace, setting, zero)))
    return zeros


def _zero_trace(setting: Setting, zero: Why) -> Equation:
    traces = mapped(trace, zero())
    return setting.scalars.equation(traces.before, ZERO, traces)


def _without_invertible_letters(setting: Setting, relation: Relation) -> Relation:
    """From a word that is zero, the same for the word without the invertible letters at its start."""
    root = relation.zero
    if len(root.terms) != 1 or not (word := next(iter(root.terms))):
        return relation
    first = setting.alphabet.matrix(word[0])
    for own, other, _ in setting.inverses.values():
        for side in (own.matrix, other.matrix, setting.transpose(own.matrix), setting.transpose(other.matrix)):
            if side.columns is first.rows is first.columns and setting.is_zero(side @ first - identity(first.rows)):
                rest = root.like({word[1:]: root.terms[word]})
                return _without_invertible_letters(setting, _cancelled(setting, side, first, rest, relation.why))
    return relation


def _cancelled(setting: Setting, inverse: Matrix, first: Matrix, rest: Matrix, zero: Why) -> Relation:
    """From `first @ rest == 0`, where `inverse @ first` reduces to the identity."""
    term, rules = setting.alphabet.term, setting.rules

    def why() -> Equation:
        undone = mapped(lambda x: times(term(inverse), x), zero())
        unit = mapped(lambda x: times(x, term(rest)), rules.reduction(inverse @ first - identity(first.rows)))
        return setting.scalars.equation(term(rest), term(rest.like({})), undone, (-1, unit))

    return Relation(rest, Lazy(why))
