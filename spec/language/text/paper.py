"""The paper that claims come from. Only reports read it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    """A `[paper]` table."""

    title: str
    authors: tuple[str, ...] = ()
    order: tuple[str, ...] = ()  # its parts, as a claim's `source` names them

    def part_of(self, source: str) -> str | None:
        """The part that `source` names first. Case and plurals do not count.

        >>> Paper("", order=("Lemma 1", "Corollary 1", "Corollary 10")).part_of("Corollaries 10 and 1, Lemma 1")
        'Corollary 10'
        """
        words = _singular(source)
        found = ((part, re.search(rf"(?<!\w){re.escape(_singular(part))}(?!\w)", words)) for part in self.order)
        return min(((at.start(), -at.end(), part) for part, at in found if at), default=(0, 0, None))[2]


def _singular(text: str) -> str:
    return re.sub(r"(?<=\w\w)s\b", "", re.sub(r"ies\b", "y", " ".join(text.casefold().split())))
