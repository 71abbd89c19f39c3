"""Learning a section's vocabulary from what it declares and from how it uses its symbols."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ..formulas.densities import density_in
from ..formulas.laws import MATRIX_NORMAL
from ..formulas.layout import written
from ..formulas.operations import MINUS_ONE
from ..formulas.parser import parse
from ..formulas.ranks import infer_ranks
from ..formulas.tree import (
    Application,
    Call,
    Comparison,
    Fold,
    Gradient,
    Integral,
    Moment,
    Node,
    Number,
    Power,
    Product,
    Quantity,
    Sum,
    Symbol,
    Unreadable,
    children,
    walk,
)
from ..formulas.vocabulary import HOLE, MATRIX, SCALAR, Vocabulary, subscript_items
from .descriptions import Description, by_signs, by_words, symbol_of
from .outline import Occurrence

_TWO_PI = Product((Number("2"), Symbol("π")))
_ORDERS = ("<", "≤", ">", "≥")


def learn(section: Sequence[Occurrence], earlier: Vocabulary) -> tuple[Vocabulary, list[list[Description]]]:
    """Also what each occurrence says of its symbols. What earlier sections said is only likely here."""
    known = Vocabulary(
        mentions=earlier.mentions + Counter(_letters(section)),
        functions=set(earlier.functions),
        indices=set(earlier.indices),
        families=set(earlier.families),
        random=set(earlier.random),
        lengths=dict(earlier.lengths),
        likely=earlier.likely | earlier.declared,
        sizes={size for lengths in earlier.lengths.values() for size in lengths if isinstance(size, Symbol)},
    )
    for side in list(_sides(section, Vocabulary())):
        _note_brackets(side, known)
    for side in list(_sides(section, known)):
        _note_indices(side, known)
    _note_lists(section, known)
    sides = list(_sides(section, known))
    for side in sides:
        _note_uses(side, known)
    descriptions = [
        [*by_signs(occurrence.chains, known), *by_words(section, place, known)]
        for place, occurrence in enumerate(section)
    ]
    _note_descriptions([found for group in descriptions for found in group], known)
    _note_dimensions(sides, known)
    known.integers |= known.sizes
    comparisons = list(_comparisons(section, known))
    _note_dependence(comparisons, known)
    _note_ranks(comparisons, known)
    return known, descriptions


def _letters(section: Sequence[Occurrence]) -> Iterator[str]:
    chains = (chain for occurrence in section for chain in occurrence.chains)
    return (token.text for chain in chains for side in chain.sides for token in side)


def _sides(section: Sequence[Occurrence], known: Vocabulary) -> Iterator[Node]:
    """Not a symbol that is only being talked about."""
    for occurrence in section:
        for chain in occurrence.chains:
            for side in chain.sides if not {"∼", "→"} & set(written(chain.signs)) else ():
                with suppress(Unreadable):
                    if not isinstance(node := parse(written(side), known), Symbol) or chain.signs:
                        yield node


def _comparisons(section: Sequence[Occurrence], known: Vocabulary) -> Iterator[Comparison]:
    for chain in (chain for occurrence in section for chain in occurrence.chains):
        for sign, left, right in zip(chain.signs, chain.sides, chain.sides[1:], strict=False):
            with suppress(Unreadable):
                if sign.text in ("=", "≔", *_ORDERS):
                    yield Comparison(sign.text, parse(written(left), known), parse(written(right), known))


def _note_brackets(node: Node, known: Vocabulary) -> None:
    """On a first reading, in which every name before a bracket is applied to it."""
    if isinstance(node, Symbol):
        known.alone.add(node)
    elif isinstance(node, Application | Gradient):
        if isinstance(node, Gradient) or node.is_certain:
            known.applied.add(node.function)
            known.arguments.setdefault(node.function, set()).add(node.written)
    elif type(node) is Quantity and node.written[1:2] == ("(",) and len(node.written) == 4:
        known.applied.add(Symbol(node.written[0]))
    for child in children(node):
        if not (isinstance(node, Application | Gradient) and child is node.function):
            _note_brackets(child, known)


def _note_indices(side: Node, known: Vocabulary) -> None:
    known.indices |= {node.index for node in walk(side) if isinstance(node, Fold)}


def _note_lists(section: Sequence[Occurrence], known: Vocabulary) -> None:
    """`x_1, ..., x_n` is a family."""
    for occurrence in section:
        for first, dots in zip(occurrence.chains, occurrence.chains[1:], strict=False):
            symbol = symbol_of(written(first.sides[0]), known) if written(dots.sides[0]) == ("…",) else None
            if symbol and len(symbol.subscript) == 1:
                known.families.add(Symbol(symbol.letter, symbol.marks, (HOLE,)))


def _note_uses(side: Node, known: Vocabulary) -> None:
    for node in walk(side):
        match node:
            case Symbol() if (key := known.key(node)).subscript == (HOLE,) * len(subscript_items(node.subscript)):
                known.families |= {key} if key.subscript else set()
            case Fold(limits=(_, last)):
                known.sizes |= _counts(last, known)
            case Integral():
                known.differentials.add(node.variable)
            case Moment(arguments=(Symbol() as symbol,)):
                known.random.add(known.key(symbol))
            case Quantity() if (density := density_in(node)) and not density.given:
                known.joints.setdefault(density.joint, node.written)
            case Call(name="binomial" | "factorial"):
                known.integers |= {symbol for part in node.arguments for symbol in _counts(part, known)}
            case Call(name="zeros" | "ones"):
                known.sizes |= {part for part in node.arguments if isinstance(part, Symbol)}
            case Call(name="transpose", arguments=(Symbol() as symbol,)):
                known.arrays.add(known.key(symbol))
            case Call(name="transpose", arguments=(Sum() as total,)):
                known.arrays |= {known.key(term) for term in total.terms if isinstance(term, Symbol)}
        is_inverse = isinstance(node, Power) and node.exponent == MINUS_ONE
        if is_inverse or (isinstance(node, Call) and node.name in ("transpose", "trace", "det")):
            for capital in _capitals(next(children(node))):
                known.likely.setdefault(known.key(capital), MATRIX)
        if isinstance(node, Symbol) and node.letter == "I" and len(node.subscript) == 1 and node.subscript[0].islower():
            known.likely.setdefault(node, MATRIX)


def _note_dimensions(sides: Sequence[Node], known: Vocabulary) -> None:
    """Beside a normal density, the exponent of `2π` has the lengths of its value, unless the text gives them."""
    for side, following in pairwise(sides):
        is_normal = isinstance(side, Call) and side.name in ("density Normal", f"density {MATRIX_NORMAL}")
        exponents = {x.exponent for x in walk(following) if isinstance(x, Power) and x.base == _TWO_PI}
        if (
            isinstance(side, Call)
            and is_normal
            and len(exponents) == 1
            and isinstance(point := side.arguments[0], Symbol)
        ):
            (exponent,) = exponents
            lengths = exponent.factors if isinstance(exponent, Product) else (exponent,)
            sizes = {length for length in lengths if isinstance(length, Symbol)}
            if len(sizes) == len(lengths) == len(side.arguments) - 2:
                known.lengths.setdefault(known.key(point), lengths)
                known.sizes |= sizes


def _capitals(node: Node) -> list[Symbol]:
    """Those that stand in it as plain terms or factors."""
    if isinstance(node, Sum | Product):
        return [capital for child in children(node) for capital in _capitals(child)]
    return [node] if isinstance(node, Symbol) and len(node.letter) == 1 and node.letter.isupper() else []


def _counts(node: Node, known: Vocabulary) -> set[Symbol]:
    parts = node.terms if isinstance(node, Sum) else (node,)
    return {known.key(part) for part in parts if isinstance(part, Symbol) and part.letter not in known.indices}


def _note_descriptions(descriptions: Sequence[Description], known: Vocabulary) -> None:
    ranks: dict[Symbol, set[int]] = {}
    sets = {"integer": known.integers, "size": known.sizes, "function": known.functions, "random": known.random}
    for description in descriptions:
        key = known.key(description.symbol)
        for kind in description.kinds:
            if kind != "function" or key not in known.alone or description.rank is not None:
                sets.get(kind, known.constants).add(key)
        if description.rank is not None:
            ranks.setdefault(key, set()).add(description.rank)
        if description.lengths:
            known.lengths[key] = description.lengths
            known.sizes |= {length for length in description.lengths if isinstance(length, Symbol)}
    for key, found in ranks.items():
        is_clear = len(found) == 1 and not (found == {SCALAR} and key in known.arrays)
        (known.declared if is_clear else known.likely)[key] = max(found)


def _note_dependence(comparisons: Iterable[Comparison], known: Vocabulary) -> None:
    for comparison in comparisons:
        if isinstance(comparison.left, Symbol) and comparison.sign not in _ORDERS:
            parts = {known.key(part) for part in walk(comparison.right) if isinstance(part, Symbol)}
            parts |= {
                Symbol(text) for part in walk(comparison.right) if isinstance(part, Quantity) for text in part.written
            }
            parts |= {further for part in parts for further in known.depends.get(part, ())}
            known.depends.setdefault(known.key(comparison.left), set()).update(parts)


def _note_ranks(comparisons: Sequence[Comparison], known: Vocabulary) -> None:
    """A symbol that one formula needs to be an array is likely to be one in the others."""
    for comparison in comparisons:
        pair = comparison.left, comparison.right
        for symbol, other in (pair, pair[::-1]) if comparison.sign in _ORDERS else ():
            if isinstance(symbol, Symbol) and isinstance(other, Number | Power):
                known.likely.setdefault(known.key(symbol), SCALAR)
    for _ in range(2):
        before = dict(known.likely)
        for comparison in comparisons:
            with suppress(Unreadable):
                for key, rank in infer_ranks(comparison, known).items():
                    if rank:
                        known.likely.setdefault(key, rank)
        if known.likely == before:
            break
