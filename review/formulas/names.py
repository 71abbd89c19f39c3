"""Names in the claim language for the symbols and quantities of a paper. Different things never share one."""

import re
import unicodedata
from collections.abc import Hashable

from ...spec.language.text.tokens import is_name, normal_name
from ..source.tokens import words
from .tree import Node, Quantity, Symbol, Written
from .vocabulary import HOLE

_MAX_LENGTH = 28
# Those that a reading may need in their built-in meaning.
_TAKEN = words(
    "pi range len diff implies iff sum prod all any min max abs floor ceil sqrt exp log log2 ln log10 sin cos tan"
    " asin acos atan sinh cosh tanh inv det trace eye psd pd sign erf gamma factorial binomial norm outer diag"
    " rank ones zeros block grad symmetric convex concave smooth differentiable inf limit integral E Var Cov real"
    " int bool size True False"
)
_SIGNS = {"+": "plus", "-": "minus", "|": "given", "*": "star", r"\bullet": "dot", "·": "dot", r"\int": "int"}


class Names:
    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._used = set(_TAKEN)

    def of(self, node: Node) -> str:
        if node in self._names:
            return self._names[node]
        if isinstance(node, Symbol):
            is_mixed = len(set(node.subscript)) > 1  # as in `a_{0j}`, where the place of the index matters
            subscript = tuple("i" if text == HOLE and is_mixed else text for text in node.subscript)
            marks = [mark for mark in node.marks if mark != "bold"]
            return self.new(node, "_".join([node.letter, *marks, *_words(subscript)]))
        return self.new(node, "_".join(_words(node.written)) if isinstance(node, Quantity) else "q")

    def new(self, key: Hashable, wish: str) -> str:
        if key not in self._names:
            wish = "".join(char for char in normal_name(wish) if f"a{char}".isidentifier() and char != "·")
            wish = unicodedata.normalize("NFKC", wish[:_MAX_LENGTH].rstrip("_"))
            name = wish = wish if is_name(wish) else f"q_{wish}"
            number = 1
            while name in self._used:
                name, number = f"{wish}_" if number == 1 else f"{wish}_v{number}", number + 1
            self._used.add(name)
            self._names[key] = name
        return self._names[key]


def _words(written: Written) -> list[str]:
    parts = (_SIGNS.get(text) or re.sub(r"\\(math[a-z]+|frac)|[\W_]", "", text) for text in written)
    return [part for part in parts if part]
