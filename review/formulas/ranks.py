"""Which symbols of a formula are numbers, vectors and matrices: the likeliest ranks under which its shapes fit."""

from collections import deque
from collections.abc import Iterator

from .quantities import is_function, unprimed
from .translator import Translator
from .tree import Application, Derivative, Gradient, Integral, Moment, Node, Quantity, Symbol, Unreadable, children
from .values import Mismatch
from .vocabulary import HOLE, MATRIX, SCALAR, VECTOR, Ranks, Vocabulary

_MAX_ATTEMPTS = 80


def keys_of(node: Node, vocabulary: Vocabulary, *, looking_inside: bool = False) -> Iterator[Node]:
    """What has a rank of its own in a formula: symbols, families, functions and unknown quantities."""
    if isinstance(node, Symbol):
        yield vocabulary.key(node)
        return
    is_open = not isinstance(node, Quantity) or is_function(node, vocabulary)
    if isinstance(node, Quantity) and not is_open:
        yield Quantity(node.written)
    function = node.function if isinstance(node, Application) and is_open else None
    while function := function and unprimed(function):
        yield function
    if is_open or looking_inside or isinstance(node, Derivative):
        for child in children(node):
            yield from keys_of(child, vocabulary, looking_inside=looking_inside)


def infer_ranks(node: Node, vocabulary: Vocabulary) -> Ranks:
    """Start from the likeliest ranks, and change those in the part that does not fit, the fewest first."""
    keys = list(dict.fromkeys(keys_of(node, vocabulary, looking_inside=True)))
    keys += [key.stem for key in keys if isinstance(key, Symbol) and HOLE in key.subscript and key.stem not in keys]
    has_arrays = any(_options(key, vocabulary, False)[0] for key in keys_of(node, vocabulary))
    options = {key: _options(key, vocabulary, has_arrays) for key in keys}
    first = {key: ranks[0] for key, ranks in options.items()}
    _guess_quantities(node, vocabulary, first)
    queue, seen, refusal = deque([first]), {tuple(first.values())}, None
    for _ in range(_MAX_ATTEMPTS):
        if not queue:
            break
        ranks = queue.popleft()
        try:
            Translator(vocabulary, ranks).statement(node)
            return ranks
        except Mismatch as mismatch:
            refusal = refusal or mismatch
            for key in dict.fromkeys(keys_of(mismatch.node or node, vocabulary)):
                for changed in ({**ranks, key: rank} for rank in options[key] if ranks[key] == first[key]):
                    if tuple(changed.values()) not in seen:
                        seen.add(tuple(changed.values()))
                        queue.append(changed)
        except Unreadable:
            if ranks is first:
                raise
    raise Unreadable(f"no shapes were found that fit: {refusal}")


def _options(key: Node, known: Vocabulary, has_arrays: bool) -> list[int]:
    """The ranks that a key may have, the likeliest first."""
    if key in known.declared:
        return [known.declared[key]]
    if not isinstance(key, Symbol):
        return sorted([SCALAR, VECTOR, MATRIX], key=lambda rank: rank != known.likely.get(key))
    if key in known.integers or len(key.letter) > 1 or (key == Symbol("π")):
        return [SCALAR]
    is_capital = key.letter.isupper()
    arrays = [MATRIX, VECTOR] if is_capital else [VECTOR, MATRIX]
    is_array = key in known.arrays or bool({"bold", "vec"} & set(key.marks))
    is_like_matrix = is_capital and has_arrays and HOLE not in key.subscript and key not in known.applied
    ranks = arrays if is_array else [*arrays, SCALAR] if is_like_matrix else [SCALAR, *arrays]
    return sorted(ranks, key=lambda rank: rank != known.likely.get(key))


def _guess_quantities(node: Node, vocabulary: Vocabulary, ranks: Ranks) -> None:
    """An expectation or integral of an array is one too, and must not commute as a number would."""
    for child in children(node):
        _guess_quantities(child, vocabulary, ranks)
    inside: Node
    match node:
        case Moment():
            inside = node.arguments[0]
        case Integral():
            inside = node.body
        case Derivative():
            inside = node.variable if ranks.get(vocabulary.key(node.variable)) else node.body
        case Gradient():
            inside = node.point
        case Application() if "bold" in node.function.marks:
            inside = node.function
        case _:
            return
    try:
        rank = Translator(vocabulary, ranks).value(inside).rank
    except Unreadable:
        return
    if (key := Quantity(node.written)) in ranks:
        ranks[key] = MATRIX if rank and isinstance(node, Moment) and node.name != "E" else rank
