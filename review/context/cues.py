"""What the words before a formula say of it: that it is put forward, or that it is claimed to follow."""

import re
from enum import Enum


class Stance(Enum):
    CLAIMED = "claimed"
    NAMED = "named"  # after "where" or "with": put forward, if it gives a name its value
    SUPPOSED = "supposed"
    SOLVED = "solved"  # all its equations are put forward
    CASE = "case"  # supposed, but only for now


_CUES = {
    Stance.CLAIMED: r"then|thus|hence|whence|therefore|so|such that|obtain\w*|gets?|ha(?:ve|s)|gives?|giving|yield\w*"
    r"|becomes?|follows|impl(?:y|ies)|shows?|rewrit\w+|reads?|finds?|see|leads?|holds|reduces?|simplifies|results?"
    r"|(?<!the )(?<!sample )means|since|because|arrives?|conclude|deduce|derive\w*|prove|(?<=, )we",
    Stance.NAMED: r"where|with|writ(?:e|ing)|put|(?<!a )(?<!the )(?<!this )(?<!data )set|using|fix|take",
    Stance.SUPPOSED: r"let|assum\w+|suppos\w+|consider|^\W*given|defin(?:e[sd]?|ing|ition)|denot\w+|model|introduc\w+"
    r"|hypothesis|requir\w+|subject to|satisf\w+",
    Stance.SOLVED: r"system of|solve|constraints?|conditions?|roots|solutions",
    Stance.CASE: r"if|when(?:ever)?|unless|case(?! of\b)|in (?:the )?case|setting|putting|taking"
    r"|substituting|plugging|choos\w+|example|until",
}
_ANY_CUE = re.compile(
    "|".join(rf"(?P<{stance.name}>(?<!\w)(?:{cue})\b)" for stance, cue in _CUES.items()), re.IGNORECASE
)
# These also occur in conclusions, as in "then the model satisfies".
_WEAK_CUE = re.compile(r"model|hypothesis|requir|satisf|system|constraint|condition|roots|solutions", re.IGNORECASE)
_QUANTIFIER = re.compile(r"\b(for|every|any|all|each)( \w+){0,2} $", re.IGNORECASE)
_MAIN_CLAUSE = re.compile(
    r"(,|¤|\d\))\s+(the|its|their) (?!.*\b(defined|where)\b)[^,¤]*\b(is|are|satisf\w+|be)\b[^,$¤]{0,25}$", re.DOTALL
)
_ITEM = re.compile(r"\s\(?(?:\d|[a-e]|i{1,3}|iv|v)\)\s")  # each item of a conclusion starts afresh
_CONSEQUENCE = re.compile(r"\b(so|then|thus|hence|therefore|that)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(not|never|cannot|false|wrong|contradict\w*)\b|n't", re.IGNORECASE)


def stance_after(words: str, *, is_inline: bool = False, is_in_theorem: bool = False) -> Stance:
    """The last cue decides. A weak one does not count in a theorem, whose conclusion must never pass for a hypothesis.

    >>> stance_after("Let $ be a matrix with").value, stance_after("If $ is small, then").value
    ('named', 'claimed')
    """
    words = _ITEM.split(words)[-1] if is_in_theorem and is_consequence(words) else words
    counted = (found for found in _ANY_CUE.finditer(words) if not (is_in_theorem and _WEAK_CUE.match(found[0])))
    cues = [Stance[str(found.lastgroup)] for found in counted]
    if _MAIN_CLAUSE.search(words):
        return Stance.CLAIMED
    if is_inline and _QUANTIFIER.search(words):
        return Stance.SUPPOSED if cues[-1:] == [Stance.SUPPOSED] else Stance.CASE
    if is_inline and cues[-2:] == [Stance.SUPPOSED, Stance.CLAIMED] and words.rstrip().endswith("such that"):
        return Stance.SUPPOSED
    if is_in_theorem and not is_inline and _is_in_passing(words, cues):
        return Stance.CLAIMED
    return cues[-1] if cues else Stance.CLAIMED


def _is_in_passing(words: str, cues: list[Stance]) -> bool:
    """As "with" is in "the variance scales with a constant:", where nothing came before that it could add to."""
    if cues[-1:] != [Stance.NAMED] or Stance.SUPPOSED in cues or "¤" in words:
        return False
    *_, last = _ANY_CUE.finditer(words)
    return bool(words[: last.start()].strip() and words[last.end() :].strip(" :,\n"))


def is_in_apposition(before: str, after: str) -> bool:
    """As in "the mean of the sum $S = a + b$ is", where the formula says what the words name."""
    return bool(re.search(r"\bof the( [a-z-]+){1,3} $", before[-80:]) and re.match(r" (is|are)\b", after))


def is_consequence(words: str) -> bool:
    return bool(_CONSEQUENCE.search(words))


def is_denied(words: str) -> bool:
    return bool(_NEGATION.search(words[-80:]))
