"""Everything that a document asserts, in reading order: its steps, and the facts in its prose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from ..formulas.layout import STEP_SIGNS, Chain, written
from ..formulas.parser import parse
from ..formulas.ranks import infer_ranks, keys_of
from ..formulas.tree import Comparison, Node, Quantity, Symbol, Unreadable
from ..formulas.vocabulary import Ranks, Vocabulary
from ..source.passages import Passage, Words
from ..source.tokens import Token
from .cues import Stance, is_consequence, is_denied, is_in_apposition, stance_after
from .descriptions import Description, subjects
from .outline import DISPLAY, Occurrence, outline
from .symbols import learn

_CONDITION = re.compile(r"\b(if|when|for|unless|otherwise)\b|\\forall")
_UNCONDITIONAL = re.compile(r"\b(for (all|any|each|every))\b|\\forall")


@dataclass(eq=False)
class Assertion:
    occurrence: Occurrence
    vocabulary: Vocabulary
    at: Token  # its sign
    tree: Node | None = None
    problem: Unreadable | None = None  # why there is no tree
    ranks: Ranks = field(default_factory=dict)
    number: int = 0  # in reading order
    lines: tuple[int, int] = (0, 0)  # that its sides span
    is_step: bool = False
    is_given: bool = False
    is_first_link: bool = True
    is_passing: bool = False  # it holds only up to the end of the next display, or of its own
    is_afterthought: bool = False  # as after "where": it also serves the display before
    is_usable: bool = True
    is_doubtful: bool = False
    is_close: bool = False  # it is read with the insides of its integrals and moments
    labels: Sequence[str] = ()
    own_citations: Sequence[str] = ()  # at its sign or in its row
    links: tuple["Assertion", ...] = ()  # if it joins the ends of a chain

    @cached_property
    def keys(self) -> frozenset[Node]:
        return frozenset(keys_of(self.tree, self.vocabulary, looking_inside=self.is_close) if self.tree else ())

    @property
    def citations(self) -> list[str]:
        return [*self.own_citations, *self.occurrence.citations]

    @property
    def is_conclusion(self) -> bool:
        """Whether it is what a theorem claims."""
        return self.occurrence.place.is_statement and not self.is_given

    @property
    def is_equation(self) -> bool:
        return isinstance(self.tree, Comparison) and self.tree.sign == "="


def assertions_of(passages: Sequence[Passage]) -> list[Assertion]:
    found: list[Assertion] = []
    prose = " ".join(passage.text for passage in passages if isinstance(passage, Words))
    vocabulary = Vocabulary(mentions=Counter(re.findall(r"\b\w\b", prose)))  # mathematics is not always marked
    for _, group in groupby(outline(passages), key=lambda occurrence: occurrence.place.section):
        section = list(group)
        vocabulary, descriptions = learn(section, vocabulary)
        reader = _SectionReader(vocabulary)
        for occurrence, described in zip(section, descriptions, strict=True):
            found += reader.read(occurrence, described)
    for number, assertion in enumerate(found):
        assertion.number = number
    return found


class _SectionReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary
        self._last_side: list[Token] = []  # of the display before, which one that starts with a sign continues

    def read(self, occurrence: Occurrence, descriptions: Sequence[Description]) -> Iterator[Assertion]:
        is_inline, is_in_theorem = not occurrence.is_displayed, occurrence.place.is_statement
        stance = stance_after(occurrence.before, is_inline=is_inline, is_in_theorem=is_in_theorem)
        if is_inline and is_in_apposition(occurrence.before, occurrence.after):
            stance = Stance.SUPPOSED
        tokens = (token for chain in occurrence.chains for side in chain.sides for token in side)
        if (first := next(tokens, None)) is None:
            return
        model = Assertion(occurrence, self._known, first, is_usable=not is_denied(occurrence.before))
        model.is_passing = stance is Stance.CASE
        model.is_afterthought = stance is Stance.NAMED and DISPLAY in occurrence.before[-120:]
        for fact in (fact for description in descriptions for fact in description.facts):
            follows = occurrence.place.is_statement or is_consequence(occurrence.before)
            is_claimed = stance is Stance.CLAIMED and follows and not occurrence.is_displayed
            yield self._typed(replace(model, is_given=not is_claimed), fact)
        is_first = True
        for place, chain in enumerate(occurrence.chains):
            if chain.signs:
                yield from self._chain(occurrence.chains, place, model, stance, is_first)
                is_first = False

    def _chain(
        self, chains: Sequence[Chain], place: int, model: Assertion, stance: Stance, is_first: bool
    ) -> Iterator[Assertion]:
        chain, occurrence = chains[place], model.occurrence
        following = chains[place + 1] if place + 1 < len(chains) and not chains[place + 1].starts_row else Chain()
        is_list = following.lead == "," and not following.signs and written(chain.signs[-1:]) == ("=",)
        is_list &= not any(other.signs and other.signs[0].text in "∈∼<≤>≥" for other in chains[place + 1 : place + 3])
        is_premise = following.lead == "⇒" and is_first or chain.lead == ":"
        is_bound = set(written(chain.signs)) <= set("<≤>≥≠") and all(len(side) <= 5 for side in chain.sides)
        is_condition = bool(_CONDITION.search(chain.lead))
        is_condition |= (
            is_bound
            and not is_first
            and not chain.starts_row
            and chain.lead in ("", ",")
            and model.occurrence.is_displayed
        )
        is_conditional = bool(_CONDITION.search(following.lead)) and not _UNCONDITIONAL.search(following.lead)
        is_conditional |= chain.lead == "⇒" and not chain.starts_row
        is_range = is_list and any(written(other.sides[0]) == ("…",) for other in chains[place + 1 : place + 3])
        if re.search("[a-z]", chain.lead) and (own := stance_after(chain.lead)) is not Stance.CLAIMED:
            stance, is_first, model = own, True, replace(model, is_afterthought=own is Stance.NAMED)
        model = replace(model, labels=chain.labels, is_doubtful=chain.is_doubtful, is_step=occurrence.is_displayed)
        model.is_passing |= is_premise or is_condition or is_conditional
        model.is_usable &= not is_list
        sides = list(chain.sides)
        is_continued = not sides[0] and occurrence.is_displayed and place == 0
        sides[0] = self._last_side if is_continued else sides[0]
        if occurrence.is_displayed and not chain.lead:
            self._last_side = sides[-1]
        links: list[Assertion] = []
        for number, sign in enumerate(chain.signs):
            if sign.text not in STEP_SIGNS:
                links = []
                continue
            link = replace(model, at=sign, is_first_link=number == 0 and not is_continued)
            link.own_citations = chain.citations.get(number, ())
            self._compare(link, sign.text, sides[number], sides[number + 1])
            if is_list and number == len(chain.signs) - 1:
                link.tree, link.problem = None, Unreadable("a list of values is not read")
            is_put = _is_put_forward(link, stance, is_first) or (is_range or is_premise) and link.is_first_link
            link.is_given = is_put or is_condition or sign.text in "≔≕"
            yield link
            if number == 0 and isinstance(link.tree, Comparison) and link.tree.sign != "=":
                others = [x for x in subjects(chains, place, self._known) if x != link.tree.left]
                yield from (self._typed(replace(link, is_step=False), replace(link.tree, left=x)) for x in others)
            links.append(link)
            yield from self._joined(links, sides[number + 1 - len(links)], sides[number + 1])

    def _compare(self, link: Assertion, sign: str, left: list[Token], right: list[Token]) -> None:
        lines = [token.line for token in (*left, link.at, *right) if token.file == link.at.file]
        link.lines = min(lines), max(lines)
        left, right = (right, left) if sign == "≕" else (left, right)
        try:
            if not left or not right:
                raise Unreadable(f"one side of `{sign}` is missing, or is in words")
            sides = parse(written(left), self._known), parse(written(right), self._known)
            self._typed(link, Comparison("=" if sign in "≔≕" else sign, *sides))
        except Unreadable as problem:
            link.problem = problem

    def _typed(self, assertion: Assertion, tree: Node) -> Assertion:
        try:
            assertion.ranks, assertion.tree = infer_ranks(tree, self._known), tree
        except Unreadable as problem:
            assertion.tree, assertion.problem = None, problem
        return assertion

    def _joined(self, links: Sequence[Assertion], start: list[Token], end: list[Token]) -> Iterator[Assertion]:
        """What a chain says of its two ends, even if a side between them is not read."""
        last, signs = links[-1], {link.at.text for link in links} - set("=≔≕")
        is_ordered = signs <= set("<≤") or signs <= set(">≥")
        if len(links) > 1 and is_ordered and start and end and last.is_usable:
            joined = replace(last, is_step=False, links=tuple(links), is_given=all(link.is_given for link in links))
            joined.problem = None
            with suppress(Unreadable):
                ends = parse(written(start), self._known), parse(written(end), self._known)
                yield self._typed(joined, Comparison(min(signs, default="="), *ends))


def _is_put_forward(link: Assertion, stance: Stance, is_first_chain: bool) -> bool:
    if stance is Stance.CLAIMED:
        return False
    if not link.occurrence.is_displayed:
        return True
    if link.at.text != "=":
        return is_first_chain and stance is not Stance.NAMED
    gives_a_value = isinstance(link.tree, Comparison) and isinstance(link.tree.left, Symbol | Quantity)
    is_supposed = stance is Stance.SOLVED or (is_first_chain and stance is not Stance.NAMED)
    return link.is_first_link and (gives_a_value or is_supposed)
