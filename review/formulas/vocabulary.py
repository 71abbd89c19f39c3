"""What is known of the symbols in one section of a paper. `context.symbols` fills it in."""

from collections import Counter
from dataclasses import dataclass, field

from .tree import Node, Symbol, Written

HOLE = "#"  # in the subscript of a family, for an index
DENSITIES = ("p", "q", "P", "Q", "π")  # `p(x)` and `p(y)` are by custom different functions
SCALAR, VECTOR, MATRIX = 0, 1, 2  # ranks

Ranks = dict[Node, int]


@dataclass
class Vocabulary:
    mentions: Counter[str] = field(default_factory=Counter)  # how often each letter stands in the text
    alone: set[Symbol] = field(default_factory=set)  # seen as a value, with no bracket after it
    applied: set[Symbol] = field(default_factory=set)  # seen before a bracket that a product would not need
    arguments: dict[Symbol, set[Written]] = field(default_factory=dict)  # each way in which a name is applied
    functions: set[Symbol] = field(default_factory=set)  # said to be one
    indices: set[str] = field(default_factory=set)  # letters that a sum or product runs over
    differentials: set[Symbol] = field(default_factory=set)  # that an integral runs over
    families: set[Symbol] = field(default_factory=set)  # such as `x_#`
    integers: set[Symbol] = field(default_factory=set)
    sizes: set[Symbol] = field(default_factory=set)
    random: set[Symbol] = field(default_factory=set)
    constants: set[Symbol] = field(default_factory=set)  # said to be fixed, or a parameter of a law
    depends: dict[Symbol, set[Symbol]] = field(default_factory=dict)  # what each defined symbol is made of
    joints: dict[tuple[str, frozenset[Written]], Written] = field(default_factory=dict)  # densities, as first spelled
    lengths: dict[Node, tuple[Node | None, ...]] = field(default_factory=dict)  # as declared, one for each axis
    declared: Ranks = field(default_factory=dict)
    arrays: set[Node] = field(default_factory=set)  # by their font or by a transpose, whatever their rank
    likely: Ranks = field(default_factory=dict)  # from other formulas and earlier sections

    def split(self, symbol: Symbol) -> tuple[Symbol, tuple[Written, ...]]:
        """The family of which a symbol is a member, and its indices; or else the symbol, whose subscript is a name."""
        items = subscript_items(symbol.subscript)
        places = [not self.indices.isdisjoint(item) and _is_index(item) for item in items]
        whole = Symbol(symbol.letter, symbol.marks, (HOLE,) * len(items))
        if items and whole in self.families and all(map(_is_index, items)):
            return whole, items
        if not any(places):
            return symbol, ()
        pattern = (
            text for item, is_index in zip(items, places, strict=True) for text in ((HOLE,) if is_index else item)
        )
        indices = tuple(item for item, is_index in zip(items, places, strict=True) if is_index)
        return Symbol(symbol.letter, symbol.marks, tuple(pattern)), indices

    def key(self, symbol: Symbol) -> Symbol:
        return self.split(symbol)[0]


def subscript_items(subscript: Written) -> tuple[Written, ...]:
    """
    >>> subscript_items(("i", "j")), subscript_items(("t", "+", "1", ",", "j"))
    ((('i',), ('j',)), (('t', '+', '1'), ('j',)))
    """
    if "," not in subscript and all(text not in "+-_^{(|" for text in subscript):
        return tuple((text,) for text in subscript)
    items: list[Written] = [()]
    for text in subscript:
        items[-1:] = [items[-1], ()] if text == "," else [(*items[-1], text)]
    return tuple(items)


def _is_index(item: Written) -> bool:
    return bool(item) and all(text.isdecimal() or text in ("+", "-") or _is_latin(text) for text in item)


def _is_latin(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()
