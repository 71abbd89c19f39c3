"""Scalar goals about traces, entries and quadratic forms: name them, and tell a scalar method what is known.

What is known comes from the semi-inner products `trace(V.T @ G @ W @ H)` for psd `G` and `H`: squares are
nonnegative, and the Cauchy-Schwarz inequality holds.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from ....spec.language.core.algebra import and_, eq, or_
from ....spec.language.core.terms import ONE, Term
from ...kernel.proof import Proof
from .assumptions import Setting
from .certificates import roots_from, weight_pairs, with_identities
from .coefficients import MAX_ATOMS, Ratio, constant
from .squares import Weight, plain
from .to_words import is_form
from .words import Matrix, identity

_MAX_ROOTS = 40
_MAX_FACTS = 60
_MAX_VECTORS = 3
_QUICK_SECONDS = 0.4


class Fact(NamedTuple):
    term: Term
    reason: str
    weights: tuple[Weight, ...] = ()


def conclude(setting: Setting, conclusion: Term, given: Sequence[Fact] = (), steps: Sequence[str] = ()) -> Proof | None:
    """Prove the goal from a scalar `conclusion` that implies it. `given` facts are tried alone first."""
    context, scalars = setting.context, setting.scalars
    facts, last, thorough = list(given), None, None
    for stage in (_cyclic, _signs, _cauchy_schwarz, _at_vectors, _gram_determinants):
        facts += islice(stage(setting), _MAX_FACTS)
        goal = scalars.goal(conclusion, [fact.term for fact in facts])
        if goal != last and (proof := context.prove(goal, _QUICK_SECONDS, only=("identity", "z3"))) is not None:
            return _proof(setting, proof, facts, steps)
        last = goal
        if stage is _cauchy_schwarz:  # more facts than these would only slow the other methods down
            thorough = goal, list(facts)
    if thorough is not None and (proof := context.prove(thorough[0])) is not None:
        return _proof(setting, proof, thorough[1], steps)
    context.stuck(f"in normal form it reads `{conclusion}`, which did not follow")
    return None


def _proof(setting: Setting, proof: Proof, facts: Sequence[Fact], steps: Sequence[str]) -> Proof:
    used = [fact for fact in facts if fact.term in proof.goal.assumptions or fact.term.op == "and"]
    first = f"Multiply out{setting.relations_text}. What is left is a statement about numbers."
    reasons = dict.fromkeys(fact.reason for fact in used)
    weights = [weight for fact in used for weight in fact.weights]
    return setting.proof("matrix forms", (*steps, first, *reasons), weights, (proof,))


def vanishing_products(setting: Setting) -> Iterator[Matrix]:
    """`G @ W @ H` is zero where `trace(W.T @ G @ W @ H)` is not positive."""
    for weight, right, squares in list(_spaces(setting)):
        for root, value in squares.items():
            if setting.scalars.holds(setting.scalars.term(value) <= 0):
                yield weight.matrix @ root @ right.matrix


def _cyclic(setting: Setting) -> Iterator[Fact]:
    for traces in list(setting.rewriter.vanishing_traces()) if "trace" in setting.goal.operators else ():
        if any(word in setting.named for word in traces) and len(setting.scalars.atoms) < MAX_ATOMS // 4:
            yield Fact(eq(setting.scalars.term(setting.total(traces)), 0), "A trace is cyclic.")


def _at_vectors(setting: Setting) -> Iterator[Fact]:
    """Bring in forms that the goal does not mention: each psd matrix at each vector, or at some unit vector."""
    scalars, alphabet = setting.scalars, setting.alphabet
    for relation in [relation for relation in setting.rewriter.blocked if relation.is_number]:
        scalars.learn(eq(scalars.term(setting.value(relation)), 0))
    for length in dict.fromkeys(weight.matrix.rows for weight in setting.weights):
        vectors = [alphabet.matrix(x) for x, letter in alphabet.letters.items() if letter[1:] == (length, ONE, True)]
        if not vectors and scalars.holds(length >= 1):
            vectors = [alphabet.add(f"eye({length})[0]", length, ONE, is_vector=True)]
            setting.rewriter.assume(setting.transpose(vectors[0]) @ vectors[0] - identity(ONE))
        for vector in vectors[:_MAX_VECTORS]:
            for weight in (plain(length), *(x for x in setting.weights if x.matrix.rows is length)):
                if len(scalars.atoms) < MAX_ATOMS // 2:
                    setting.value(setting.transpose(vector) @ weight.matrix @ vector)
    yield from _signs(setting)


def _gram_determinants(setting: Setting) -> Iterator[Fact]:
    for weight, right, squares in _spaces(setting):
        for roots in combinations([root for root in squares if len(root.terms) == 1][:5], 3):
            mixed = [_inner(setting, weight, right, *pair) for pair in combinations(roots, 2)]
            if (known := [value for value in mixed if value is not None]) == mixed:
                (a, b, c), (ab, ac, bc) = (squares[root] for root in roots), known
                volume = a * b * c + (ab + ab) * ac * bc - a * bc * bc - b * ac * ac - c * ab * ab
                yield Fact(setting.scalars.term(volume) >= 0, "A Gram determinant is not negative.", (weight, right))


def _spaces(setting: Setting) -> Iterator[tuple[Weight, Weight, dict[Matrix, Ratio]]]:
    """Semi-inner products, each with the roots whose squares in it are numbers that the goal mentions."""
    roots = roots_from(setting, setting.named, None, halves=False)
    roots += [setting.alphabet.matrix(x) for x, letter in setting.alphabet.letters.items() if letter.columns is ONE]
    operands = [arg for part in setting.parts if is_form(part) for arg in _operands(part)]
    roots += [setting.matrix(operand) for operand in operands]
    roots += [setting.transpose(setting.matrix(operand)) for operand in operands if len(operand.shape) == 2]
    distinct = list({root.key: root for root in map(setting.rewriter.reduce, roots) if root.terms}.values())
    weights = with_identities([*setting.weights, *setting.products(), *_trace_weights(setting)], distinct)
    for weight, right in weight_pairs(weights):
        shape = weight.matrix.rows, right.matrix.rows
        fitting = [root for root in distinct if (root.rows, root.columns) == shape][:_MAX_ROOTS]
        squares = {root: _inner(setting, weight, right, root, root) for root in fitting}
        yield weight, right, {root: value for root, value in squares.items() if value is not None}


def _operands(term: Term) -> Iterator[Term]:
    """The sums and vectors that a form multiplies together."""
    for arg in term.args:
        if arg.shape and (arg.op == "add" or len(arg.shape) == 1):
            yield arg
        if arg.op in ("matmul", "transpose", "scale") and arg.shape:
            yield from _operands(arg)


def _inner(setting: Setting, weight: Weight, right: Weight, first: Matrix, second: Matrix) -> Ratio | None:
    return _known_trace(setting, setting.transpose(first) @ weight.matrix @ second @ right.matrix)


def _known_trace(setting: Setting, matrix: Matrix) -> Ratio | None:
    traces = setting.rewriter.trace(matrix)
    return setting.total(traces) if all(not word or word in setting.named for word in traces) else None


def _trace_weights(setting: Setting) -> Iterator[Weight]:
    """No eigenvalue of a psd matrix is above its trace."""
    alphabet = setting.alphabet
    turns = [word[k:] + word[:k] for word in setting.named if not alphabet.is_closed(word) for k in range(len(word))]
    grams = [Weight(alphabet.matrix(w)) for w in dict.fromkeys(turns) if len(w) % 2 == 0 and alphabet.flip(w) == w]
    for weight in (*setting.weights, *grams):
        if weight.matrix.rows is not ONE and (total := _known_trace(setting, weight.matrix)) is not None:
            text = setting.text(weight.matrix)
            reason = f"`psd(trace({text})*eye({weight.matrix.rows}) - ({text}))`: no eigenvalue is above the trace."
            matrix = identity(weight.matrix.rows) * total - weight.matrix
            yield Weight(matrix, False, (*weight.reasons, reason), weight.premises)


def _signs(setting: Setting) -> Iterator[Fact]:
    term = setting.scalars.term
    reason = "For psd `G` and `H`, `x @ G @ x >= 0` and `trace(W.T @ G @ W @ H) >= 0`."
    for weight, right, squares in _spaces(setting):
        for root, value in squares.items():
            if not value.is_constant:
                yield Fact(term(value) >= 0, reason, (weight, right))
            if weight.strict and right.strict:
                core = _without_invertible_letters(setting, root)
                size = _known_trace(setting, setting.transpose(core) @ core)
                zeros = [] if size is None else [size]
                if len(core.terms) == 1 and setting.scalars.is_nonzero(next(iter(core.terms.values())).top):
                    (word,) = core.terms
                    sides = word, setting.alphabet.flip(word)
                    zeros += [x for name, x in setting.named.items() if word and any(side in name for side in sides)]
                if any(zero - value for zero in zeros):
                    strictly = "With pd `G` and `H` they are 0 only where `x` or `W` is."
                    vanish = and_(*(eq(term(zero), 0) for zero in zeros))
                    yield Fact(or_(term(value) > 0, vanish), strictly, (weight, right))


def _without_invertible_letters(setting: Setting, root: Matrix) -> Matrix:
    """A matrix that is zero if `root` is."""
    sides = [matrix for pair in setting.inverses.values() for matrix in pair]
    invertible = "".join(w for x in sides if len(x.terms) == 1 for w in x.terms if len(w) == 1)
    if len(root.terms) != 1 or not setting.scalars.is_nonzero(next(iter(root.terms.values())).top):
        return root
    word = next(iter(root.terms)).lstrip(invertible + setting.alphabet.flip(invertible))
    return setting.alphabet.matrix(word) if word else identity(root.columns)


def _cauchy_schwarz(setting: Setting) -> Iterator[Fact]:
    term = setting.scalars.term
    reason = "Each of these forms obeys the Cauchy-Schwarz inequality."
    seen = set()
    for weight, right, squares in _spaces(setting):
        for (first, a), (second, b) in combinations(squares.items(), 2):
            mixed = _inner(setting, weight, right, first, second)
            if mixed is not None and mixed and (gap := a * b - mixed * mixed):
                key = str(gap * constant(1 / abs(gap.top.leading_coefficient())))
                if key not in seen:
                    seen.add(key)
                    yield Fact(term(mixed) ** 2 <= term(a) * term(b), reason, (weight, right))
