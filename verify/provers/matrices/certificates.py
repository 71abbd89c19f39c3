"""The search for sums of Hermitian squares: which words to square, and a Gram matrix over them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ....spec.language.core.terms import Term
from .assumptions import Setting
from .coefficients import HALF, Ratio
from .parametric import Family, weighted_squares
from .squares import Bound, Multiple, Square, SquareSum, Weight, plain, square_sum
from .words import POINT, PROBE, Matrix, Terms, identity, rank

_MAX_ROOTS = 22
_MAX_ENTRIES = 2_600


def psd_squares(setting: Setting, target: Matrix, effort: int = 3, *, strict: bool = False) -> SquareSum | None:
    """Checked squares that add up to `target`. With `strict`, as many of them as there can be."""
    if not setting.is_symmetric(target):
        return None
    normal = setting.rules.reduce(target)
    words = [*target.terms, *normal.terms]
    words += [w for x in setting.weights if x.matrix.rows is target.rows for w in x.matrix.terms if len(w) > 1]
    sides = (side for equation in setting.equations for side in map(setting.matrix, equation.args))
    words += [word for side in sides if side.rows is side.columns is target.rows for word in side.terms]
    for roots, weights in _attempts(setting, words, target.columns, effort):
        pairs: list[tuple[Weight, Weight | None]] = [(weight, None) for weight in weights]
        squares = _search(setting, normal.terms, roots, pairs, (), strict)
        found = [square for square in squares or () if isinstance(square, Square)]
        if squares is not None and (total := square_sum(setting, target, found)) is not None:
            return total
    return None


def weigh_inverses(setting: Setting) -> None:
    """Find which other inverses are pd, such as that of a Schur complement."""
    for term in setting.unweighed_inverses():
        setting.weigh_inverse(term, psd_squares(setting, setting.matrix(term), 2))


def term_squares(setting: Setting, term: Term, effort: int = 3) -> SquareSum | None:
    squares = setting.evidently_psd(term)
    if squares is not None:
        return squares
    return psd_squares(setting, setting.matrix(term), effort)


def trace_squares(
    setting: Setting, target: Terms, bounds: Sequence[Bound], written: Iterable[str]
) -> Iterator[list[Square | Multiple]]:
    """Candidate certificates that a combination of traces is nonnegative. `written` are its words before reduction."""
    words = [*written, *target, *(word for bound in bounds for word in bound.traces)]
    for roots, weights in _attempts(setting, words, None, 3):
        if (parts := _search(setting, target, roots, weight_pairs(weights), bounds, False)) is not None:
            yield parts


def weight_pairs(weights: Sequence[Weight]) -> list[tuple[Weight, Weight]]:
    """Pairs for `trace(W.T @ G @ W @ H)`. Transposing `W` swaps them, so one order is enough."""
    ordered = sorted(weights, key=lambda weight: weight.matrix.rows is not POINT)
    return [(weight, right) for k, weight in enumerate(ordered) for right in ordered[: k + 1]]


def roots_from(setting: Setting, words: Iterable[str], columns: Term | None, *, halves: bool) -> list[Matrix]:
    """The endings of the words that have so many columns; for traces (None), of their rotations too."""
    alphabet = setting.alphabet
    found: dict[str, None] = {}
    lengths: dict[Term, None] = {} if columns is None else {columns: None}
    for word in map(alphabet.tidy, filter(None, words)):
        cyclic = columns is None and not alphabet.is_closed(word)
        for side in (word, alphabet.flip(word)):
            for turn in [side[k:] + side[:k] for k in range(len(side))] if cyclic else [side]:
                longest = (len(word) + 1) // 2 if halves or cyclic else len(word)
                found |= dict.fromkeys(turn[-size:] for size in range(1, longest + 1))
                lengths[alphabet.letters[turn[-1]].columns] = None
    return [*map(identity, lengths), *map(alphabet.matrix, sorted(found, key=rank))]


def with_identities(weights: Sequence[Weight], roots: Sequence[Matrix]) -> list[Weight]:
    lengths = dict.fromkeys(length for root in roots for length in (root.rows, root.columns))
    return [*map(plain, lengths), *weights]


def _attempts(
    setting: Setting, words: Sequence[str], columns: Term | None, effort: int
) -> Iterator[tuple[list[Matrix], list[Weight]]]:
    """Roots and weights, from few to many."""
    tried = []
    for level in range(effort):
        roots = roots_from(setting, words, columns, halves=level == 0)
        if level == 2:
            letters = [
                setting.alphabet.matrix(x) for x in setting.alphabet.letters if x not in setting.alphabet.symmetries
            ]
            letters = [x for x in letters if x.rows is not POINT and PROBE not in (x.rows, x.columns)]
            roots += [x @ root for root in roots for x in letters if x.columns is root.rows]
        weights = with_identities([*setting.weights, *(setting.products() if level else ())], roots)
        if (len(roots), len(weights)) not in tried:
            tried.append((len(roots), len(weights)))
            yield roots, weights


def _search(
    setting: Setting,
    target: Terms,
    roots: Sequence[Matrix],
    pairs: Sequence[tuple[Weight, Weight | None]],
    bounds: Sequence[Bound],
    strict: bool,
) -> list[Square | Multiple] | None:
    shaped: dict[tuple[Term, Term], list[Matrix]] = {}
    for root in _independent(setting, roots):
        shaped.setdefault((root.rows, root.columns), []).append(root)
    blocks = [
        (weight, right, group)
        for weight, right in pairs
        for (rows, columns), group in shaped.items()
        if rows is weight.matrix.rows and (right is None or columns is right.matrix.rows)
    ]
    size = _MAX_ROOTS
    while size > 1 and sum(min(size, len(group)) ** 2 for *_, group in blocks) > 2 * _MAX_ENTRIES:
        size -= 1
    families = [Family(1, partial(_bound_entry, bound)) for bound in bounds]
    families += [Family(len(group[:size]), partial(_entry, setting, w, right, group)) for w, right, group in blocks]
    pieces = weighted_squares(setting.scalars, families, target, strict=strict)
    if pieces is None:
        return None
    parts: list[Square | Multiple] = []
    for label, coefficient, mixture in pieces:
        if label < len(bounds):
            parts.append(Multiple(coefficient * mixture[0] * mixture[0], bounds[label]))
        else:
            weight, right, group = blocks[label - len(bounds)]
            root = sum((group[i] * value for i, value in mixture.items()), group[0].like({}))
            parts.append(Square(coefficient, weight, root, right))
    return parts


def _bound_entry(bound: Bound, _i: int, _j: int) -> Terms:
    return bound.traces


def _entry(setting: Setting, weight: Weight, right: Weight | None, roots: Sequence[Matrix], i: int, j: int) -> Terms:
    product = setting.transpose(roots[i]) @ weight.matrix @ roots[j]
    if right is not None:
        return setting.rules.trace(product @ right.matrix).terms
    return setting.rules.reduce(setting.symmetrised(product) * HALF).terms


def _independent(setting: Setting, roots: Sequence[Matrix]) -> Iterator[Matrix]:
    """Those roots whose normal forms are not combinations of earlier ones."""
    echelon: dict[tuple[Term, Term, str], Matrix] = {}
    for root in roots:
        rest = setting.rules.reduce(root)
        while rest.terms:
            lead = max(rest.terms, key=rank)
            value: Ratio = rest.terms[lead]
            if (root.rows, root.columns, lead) not in echelon:
                echelon[root.rows, root.columns, lead] = rest * value.unchecked_inverse()
                yield root
                break
            rest -= echelon[root.rows, root.columns, lead] * value
