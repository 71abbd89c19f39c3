"""What prose and the signs `∈`, `∼` and `→` say that a symbol is."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..formulas.cursor import Cursor, bare, split
from ..formulas.laws import law_named
from ..formulas.layout import Chain, written
from ..formulas.parser import parse
from ..formulas.tidy import content
from ..formulas.tree import Call, Comparison, Node, Number, Power, Symbol, Unreadable, Written
from ..formulas.vocabulary import MATRIX, SCALAR, VECTOR, Vocabulary
from .outline import Occurrence

_ZERO, _ONE = Number("0"), Number("1")
_STOPS = "of|for|with|in|on|at|to|by|from|that|which|where|whose|such|so|as|if|then|over|between|under|given|following"
_BEFORE = re.compile(rf"(?:(?!(?:{_STOPS}|and|or|is|are|be)\b)(?<![\w-])[\w-]+ +){{1,5}}$", re.IGNORECASE)
_AFTER = re.compile(rf" *(?:be|is|are|denotes?) ((?:(?!(?:{_STOPS})\b)[\w$-]+,? *)+)")
_JOINING = re.compile(r"[\s,]*(and)?\s*")
_RANKS = {r"matri(x|ces)": MATRIX, r"vectors?": VECTOR, r"scalars?|numbers?|constants?|integers?": SCALAR}
_PROPERTIES = {
    r"positive[ -]+definite|precision matri\w+": "pd",
    r"positive[ -]+semi-?definite|covariance matri\w+": "psd",
    r"symmetric": "symmetric",
    r"convex": "convex",
    r"concave": "concave",
}
_SIGNS = {r"positive(?![ -]+(semi|def))": ">", r"non-?negative(?![ -]+def)": "≥"}
# For each law, the range of each parameter.
_RANGES = {
    "Gamma": ("positive", "positive"),
    "Beta": ("positive", "positive"),
    "Exponential": ("positive",),
    "Poisson": ("positive",),
    "Bernoulli": ("probability",),
    "Binomial": ("count", "probability"),
    "Normal": ("", "variance"),
    "Uniform": ("", ""),
}


@dataclass(frozen=True)
class Description:
    symbol: Symbol
    rank: int | None = None
    lengths: tuple[Node | None, ...] = ()
    kinds: frozenset[str] = frozenset()  # of `integer`, `size`, `function`, `random` and `constant`
    facts: tuple[Node, ...] = ()


def symbol_of(texts: Written, known: Vocabulary) -> Symbol | None:
    with suppress(Unreadable):
        if len(texts) < 30 and isinstance(node := parse(texts, known), Symbol):
            return node
    return None


def subjects(chains: Sequence[Chain], place: int, known: Vocabulary) -> list[Symbol]:
    """The symbol on the left of a chain, with those listed before it, as in `x, y > 0`."""
    found: list[Symbol] = []
    for chain in reversed(chains[max(0, place - 20) : place + 1]):
        if chain is not chains[place] and chain.signs:
            break
        texts = written(chain.sides[0])
        if symbol := symbol_of(texts, known):
            found.append(symbol)
        elif texts != ("…",):
            break
        elif found and len(found[-1].subscript) == 1:  # the dots stand for a member at any index
            last = found[-1]
            found += [replace(last, subscript=(index,)) for index in sorted(known.indices)[:6]]
        if chain.lead != ",":
            break
    return found


def by_signs(chains: Sequence[Chain], known: Vocabulary) -> Iterator[Description]:
    for place, chain in enumerate(chains):
        if not chain.signs:
            continue
        sign, right = chain.signs[0].text, written(chain.sides[1])
        with suppress(Unreadable):
            if sign == "∈":
                yield from (
                    found for symbol in subjects(chains, place, known) for found in _member(symbol, right, known)
                )
            elif chain.signs[-1].text == "∼" and set(written(chain.signs[:-1])) <= {"="}:
                symbols = subjects(chains, place, known)
                yield from (Description(x, kinds=frozenset({"random"})) for x in symbols)
                yield from _of_a_law(symbols, written(chain.sides[-1]), known)
            elif sign == "→" and chain.lead == ":" and place:
                for function in subjects(chains, place - 1, known):
                    rank = next((found.rank for found in _member(function, right, known)), None)
                    yield Description(function, rank, kinds=frozenset({"function"}))


def by_words(occurrences: Sequence[Occurrence], place: int, known: Vocabulary) -> Iterator[Description]:
    """From "the matrix $A$" or "let $A$ and $B$ be matrices"."""
    occurrence = occurrences[place]
    last = next((number for number, chain in enumerate(occurrence.chains) if chain.signs), len(occurrence.chains) - 1)
    last -= last > 0 and occurrence.chains[last].lead == ":"  # the name of a function, before its type
    if occurrence.is_displayed or last < 0 or (symbols := subjects(occurrence.chains, last, known)) == []:
        return
    following = list(occurrences[place : place + 6])
    while len(following) > 1 and _JOINING.fullmatch(following[0].after):
        del following[0]
    before, after = (
        _BEFORE.search(occurrence.before[-80:]),
        _AFTER.match("$".join(x.after for x in following[:3]).replace("and $-", "$-")),
    )
    after_words = re.split(r"\band \$|, \$", after[1])[0] if after else ""
    is_modifier = occurrence.after.startswith("-")  # as in `$L$-smooth`
    phrase = f"{before[0] if before and not is_modifier else ''}; {after_words}".lower()
    if not re.search(r"\b(not|non(?!-?neg)|no|skew|anti|quasi|log)\b", phrase):
        modifier = following[1].chains if len(following) > 1 and "$" in after_words else []
        yield from (_described(symbol, phrase, modifier, known) for symbol in symbols)


def _described(symbol: Symbol, phrase: str, modifier: list[Chain], known: Vocabulary) -> Description:
    def says(pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w-])({pattern})\b", phrase))

    def names(pattern: str) -> bool:  # as the noun, which "matrix" in "the matrix size" is not
        return says(rf"(?:{pattern})(?= *(;|,|and\b|$))")

    parts = [symbol_of(part, known) for chain in modifier[:1] for part in split(written(chain.sides[0]), ("×",))]
    rank = next((rank for pattern, rank in _RANKS.items() if names(pattern)), None)
    facts: list[Node] = [Call(name, (symbol,)) for pattern, name in _PROPERTIES.items() if says(pattern)]
    facts += [Comparison(sign, symbol, _ZERO) for pattern, sign in _SIGNS.items() if says(pattern) and not rank]
    for word, name in (("smooth", "smooth"), ("strongly convex", "strongly_convex")):
        if f"$-{word}" in phrase and len(parts) == 1 and parts[0]:
            facts.append(Call(name, (symbol, parts[0])))
    rank = MATRIX if rank is None and says(r"(semi-?)?definite") else rank
    nouns = {"integer": r"integers?", "function": r"functions?|maps?", "constant": r"constants?|fixed|deterministic"}
    kinds = {kind for kind, pattern in nouns.items() if names(pattern)}
    kinds |= {kind for kind in ("random", "constant") if says(kind)}
    return Description(symbol, rank, tuple(parts) if len(parts) == rank else (), frozenset(kinds), tuple(facts))


def _member(symbol: Symbol, texts: Written, known: Vocabulary) -> Iterator[Description]:
    cursor = Cursor(texts)
    if cursor.peek() in ("(", "[") and len(ends := split(cursor.group(), (",",))) == 2 and not cursor.peek():
        signs = "<" if texts[0] == "(" else "≤", "<" if texts[-1] == ")" else "≤"
        pairs = (parse(ends[0], known), symbol), (symbol, parse(ends[1], known))
        bounds = zip(signs, pairs, ends, strict=True)
        yield Description(
            symbol, SCALAR, facts=tuple(Comparison(x, *pair) for x, pair, end in bounds if "∞" not in end)
        )
    if cursor.position or not (cursor.accept(r"\mathbb") or cursor.accept(r"\mathbf")):
        return
    letter, (lower, upper) = "".join(cursor.group()), cursor.scripts()
    lower, upper = (upper, lower) if upper == ("+",) else (lower, upper)
    parts = [bare(part) for part in split(upper, ("×",)) if part and part != ("1",)]
    if cursor.peek() or letter not in ("R", "N", "Z") or len(parts) > MATRIX or upper[:2] == ("1", "×"):
        return
    lengths = tuple(Number(part[0]) if "".join(part).isdecimal() else symbol_of(part, known) for part in parts)
    sign = {"+": "≥", "≥0": "≥", ">0": ">", "++": ">"}.get("".join(lower), "≥" if letter == "N" else "")
    facts = (Comparison(sign, symbol, _ZERO),) if sign and not parts else ()
    yield Description(symbol, len(parts), lengths, frozenset({"integer"} if letter != "R" and not parts else ()), facts)


def _of_a_law(symbols: Sequence[Symbol], texts: Written, known: Vocabulary) -> Iterator[Description]:
    is_of_logarithm = content(texts[0], "mathrm") in ("ln", "log") if texts else False  # as in `ln N(μ, σ²)`
    cursor = Cursor(texts[is_of_logarithm:])
    name = "".join(cursor.group()) if cursor.accept(r"\mathcal") else content(cursor.peek(), "mathrm") or cursor.peek()
    cursor.position += cursor.position == 0
    parts = split(cursor.group(), (",",))
    if (law := law_named(name, len(parts))) not in _RANGES or cursor.peek():
        return
    parameters = [parse(part, known) for part in parts]
    for symbol in () if is_of_logarithm else symbols:
        yield Description(symbol, facts=(Call(f"law {law}", (symbol, *parameters)),))
    for meaning, node in zip(_RANGES[law], parameters, strict=True):
        if meaning == "variance" and isinstance(node, Power) and node.exponent == Number("2"):
            meaning, node = "positive", node.base  # a standard deviation
        if isinstance(node, Symbol):
            facts = {
                "positive": (Comparison(">", node, _ZERO),),
                "probability": (Comparison("≥", node, _ZERO), Comparison("≤", node, _ONE)),
                "variance": (Call("psd", (node,)),),
            }.get(meaning, ())
            yield Description(node, kinds=frozenset({"constant", *["size"] * (meaning == "count")}), facts=facts)
