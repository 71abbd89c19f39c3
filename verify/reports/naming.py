"""Names for the variables that provers make: the author's where one fits, and never the same for two in one scope."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count

from ...spec.language.core.printer import NUMBER_MARK
from ...spec.language.text import syntax, unparse
from ...spec.language.text.claim import Claim
from ...spec.language.text.parser import parse

_NUMBERED = re.compile(rf"(?<![\w.])\w+?{NUMBER_MARK}\d+\b")
_UPPER_BOUND = re.compile(rf"({_NUMBERED.pattern}) < (.+)")
_BOUND = re.compile(r"\bfor (\w+) in\b|(\w+) ->")
_INDICES = "ijklts"


def numbered_in(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in _NUMBERED.findall(text)))


class Names:
    """`scopes` are the groups of numbered variables that a reader meets together, and `facts` is what is assumed."""

    def __init__(
        self, claim: Claim | None, scopes: Sequence[Sequence[str]], facts: Iterable[str], taken: Collection[str]
    ) -> None:
        own = [*claim.compiled.scope.variables, *claim.compiled.scope.definitions] if claim else []
        self._taken = {*taken, *own}
        rivals = defaultdict[str, set[str]](set)
        for scope in scopes:
            for variable in set(scope) - self._taken:
                rivals[variable].update(scope)
        loops = _loops(claim) if claim else {}
        stops = {found[1]: found[2] for fact in facts if (found := _UPPER_BOUND.fullmatch(fact))}
        self._names: dict[str, str] = {}
        for variable in dict.fromkeys(name for scope in scopes for name in scope if name in rivals):
            used = {self._names.get(other) for other in rivals[variable]}
            wanted = chain(loops.get(stops.get(variable, ""), ()), _variants(variable.rpartition(NUMBER_MARK)[0]))
            self._names[variable] = next(name for name in wanted if name not in used and name not in self._taken)

    def formula(self, text: str, scope: Collection[str]) -> str:
        """With names for numbers. A loop that would hide a variable of the scope gets another letter."""
        visible = {self._names[variable] for variable in scope if variable in self._names}
        for bound in sorted(visible.intersection(name for pair in _BOUND.findall(text) for name in pair)):
            used = {*re.findall(r"\w+", text), *visible, *self._taken}
            text = re.sub(rf"(?<![\w.]){bound}\b", next(x for x in _variants(bound) if x not in used), text)
        return _NUMBERED.sub(lambda found: self._names.get(found[0], found[0]), text)

    def sentence(self, text: str, scope: Collection[str]) -> str:
        return "`".join(self.formula(piece, scope) for piece in text.split("`"))


def _variants(stem: str) -> Iterator[str]:
    letters = _INDICES if stem in _INDICES else ""
    return chain((stem, *letters), (f"{stem.rstrip('0123456789')}{number}" for number in count(1)))


def _loops(claim: Claim) -> dict[str, list[str]]:
    """The author's loop variables, by the end of their range."""
    written = [*map(parse, (claim.show, *claim.assumptions.values())), *(x.body for x in claim.compiled.definitions)]
    loops = defaultdict[str, list[str]](list)
    for part in (part for node in written for part in syntax.walk(node)):
        if isinstance(part, syntax.Loop) and 0 < len(part.bounds) < 3:
            loops[unparse.to_text(part.bounds[-1])].append(part.index.name)
    return loops
