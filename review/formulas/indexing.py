"""How one claim holds each indexed family: as separate names, as a finite array, or as a sequence.

The simplest that serves is the easiest to read, and by far the quickest to check.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .tree import Fold, Node, Number, Quantity, Symbol, Written, walk
from .vocabulary import Vocabulary


class Definition(NamedTuple):
    key: Node
    parameters: tuple[Symbol, ...]
    body: Node
    left: Node  # as written


@dataclass(frozen=True)
class Indexing:
    letters: frozenset[str] = frozenset()  # that something in the claim runs over
    running: frozenset[Node] = frozenset()  # families with such an index; the members of others are separate names
    lengths: dict[Node, tuple[Symbol, ...]] = field(default_factory=dict)  # of those that run from 1 to a size


def indexing_of(nodes: Sequence[Node], definitions: Sequence[Definition], known: Vocabulary) -> Indexing:
    parts = [
        part
        for node in (*nodes, *(x for found in definitions for x in (found.left, found.body)))
        for part in walk(node)
    ]
    ends: dict[str, set[Node | None]] = {}
    for fold in (part for part in parts if isinstance(part, Fold)):
        ends.setdefault(fold.index, set()).add(fold.limits[1] if fold.limits[:1] == (Number("1"),) else None)
    for found in reversed(definitions):  # an index of a definition runs as far as those that it is used with
        for key, indices in _uses(parts, known, frozenset(ends)):
            if key == found.key and isinstance(key, Symbol):
                for parameter, index in zip(found.parameters, indices, strict=False):
                    ends.setdefault(parameter.letter, set()).update(ends.get("".join(index), {None}))
    letters = frozenset(ends)
    running = frozenset(key for key, _ in _uses(parts, known, letters))
    shapes: dict[Node, set[tuple[Node | None, ...]]] = {}
    for key, indices in _uses(parts, known, letters, every_member=True):
        found_ends = (ends.get("".join(index), {None}) for index in indices)
        shapes.setdefault(key, set()).add(tuple(next(iter(end)) if len(end) == 1 else None for end in found_ends))
    lengths = {}
    for key, (shape, *others) in shapes.items():
        sizes = tuple(end for end in shape if isinstance(end, Symbol) and not known.split(end)[1])
        if not others and len(sizes) == len(shape) <= 2:
            lengths[key] = sizes
    return Indexing(letters, running, lengths)


def _uses(
    parts: Sequence[Node], known: Vocabulary, letters: frozenset[str], *, every_member: bool = False
) -> Iterator[tuple[Node, tuple[Written, ...]]]:
    for part in parts:
        if isinstance(part, Symbol):
            key, indices = known.split(part)
            if indices and (every_member or any(not letters.isdisjoint(index) for index in indices)):
                yield key, indices
        elif isinstance(part, Quantity) and (inside := [x for x in dict.fromkeys(part.written) if x in letters]):
            yield Quantity(part.written), tuple((letter,) for letter in inside)
