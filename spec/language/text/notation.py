"""The author's notation, for messages: a term that came from some written text is printed as that text.

The elaborator notes which term each piece of syntax gave. A loop's variable is a hole in such a phrase, so that
`norm(x[t])` also names the term for `x[k + 1]`. Only what is printed depends on this, and never a verdict.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from ..core import binders, printer
from ..core.algebra import substitute
from ..core.precedence import COMPARISON
from ..core.ranges import Ranges
from ..core.terms import Term, subterms
from ..core.totality import Totality
from . import syntax, unparse
from .scopes import Definition, Elaborated, Parameter, within

_MAX_PHRASES = 1_000
_MAX_LENGTH = 1_000  # of one phrase, in characters
_LEAST_GENERAL_SIZE = 6  # of a `let` that names its body at any entries: `f(x) = 2*x` must not rename every double
_MAX_TRIES = 60  # of phrases with holes, for one term

Values = dict[Term, Term]


class Phrase(NamedTuple):
    term: Term
    node: syntax.Node
    values: Mapping[str, Term]  # of the parameters and loop variables that the text mentions
    is_let: bool  # the text is the name of a `let`, or a call of one


@dataclass(frozen=True, eq=False)
class Notation:
    phrases: tuple[Phrase, ...] = ()  # the first that fits is used
    names: frozenset[str] = frozenset()  # of the lets, which no other variable may be printed as
    ranges: Ranges | None = None  # if given, a phrase also names its total form, as goals and proofs have it
    # The sentences of a proof are written one by one. Only a report sees them all, and can name their variables.
    numbers_variables: bool = False

    @classmethod
    def of(cls, elaborated: Iterable[Elaborated], definitions: Mapping[str, Definition]) -> "Notation":
        """For a claim that sees these `definitions`. Of two texts for one term, a `let` or else the shorter wins."""
        short = (item for item in elaborated if _length(item.node) <= _MAX_LENGTH and not _is_leaf(item.term))
        outermost = heapq.nsmallest(_MAX_PHRASES, short, key=lambda item: item.depth)
        terms = {(id(item.node), id(item.scope)): item.term for item in outermost}
        parts = (part for item in outermost for part in (*_with_links(item), *_at_any_entries(item, terms)))
        phrases = filter(None, (_phrase(part, definitions) for part in parts))
        ordered = sorted(phrases, key=lambda phrase: (not phrase.is_let, _length(phrase.node)))
        return cls(tuple(ordered), frozenset(definitions))

    def for_goals(self, ranges: Ranges) -> "Notation":
        return replace(self, ranges=ranges, numbers_variables=True)

    @cached_property
    def without_numbers(self) -> "Notation":
        return replace(self, numbers_variables=False) if self.numbers_variables else self

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Within this, the `repr` of a term uses the notation."""
        token = printer.NOTATION.set(self)
        try:
            yield
        finally:
            printer.NOTATION.reset(token)

    def find(self, term: Term) -> tuple[Phrase, Values] | None:
        """The phrase for a term, and what fills its holes."""
        if term not in self._found:
            self._found[term] = None if _is_leaf(term) else self._search(term)
        return self._found[term]

    def is_let(self, term: Term) -> bool:
        found = self.find(term)
        return found is not None and found[0].is_let

    def layout(self, out: printer.Printer, term: Term) -> printer.Layout | None:
        if (found := self.find(term)) is None:
            return None
        phrase, holes = found
        values = {name: binders.replace(value, holes) for name, value in phrase.values.items()}
        if not all(value.size < term.size and value.free <= term.free for value in values.values()):
            return None  # an argument that the term has lost cannot be printed from it
        layouts = {name: out.layout(value) for name, value in values.items()}
        mentioned = {word for text, _ in layouts.values() for word in re.findall(r"\w+", text)}
        if not mentioned.isdisjoint(_loop_names(phrase.node)):
            return None  # the text's own loop would capture it
        mentions = {id(name): layouts[name.name] for name in syntax.free_names(phrase.node) if name.name in layouts}
        node = _filled(phrase.node, mentions)
        return unparse.to_text(node), unparse.level(node)

    def name_for(self, variable: Term, body: Term) -> str | None:
        """What the author called the loop variable that plays this part in `body`."""
        parts = [part for part in subterms(body, into_binders=True) if variable in part.free]
        for found in filter(None, map(self.find, parts[::-1][:_MAX_TRIES])):
            for hole, value in found[1].items():
                if value is variable:
                    return hole.name.partition("'")[0]
        return None

    @cached_property
    def _found(self) -> dict[Term, tuple[Phrase, Values] | None]:
        return {}

    @cached_property
    def _patterns(self) -> Mapping[object, list[tuple[Term, Phrase]]]:
        """A pattern without holes stands under itself, and any other under its operators."""
        patterns = [(phrase.term, phrase) for phrase in self.phrases]
        if self.ranges is not None:
            total = Totality(self.ranges).total
            patterns += [(total(phrase.term), phrase) for phrase in self.phrases]
        table = defaultdict[object, dict[Term, Phrase]](dict)
        for pattern, phrase in sorted(patterns, key=lambda pair: not pair[1].is_let):
            if not _is_leaf(pattern):
                table[_outline(pattern) if _holes(pattern) else pattern].setdefault(pattern, phrase)
        return {key: list(found.items()) for key, found in table.items()}

    def _search(self, term: Term) -> tuple[Phrase, Values] | None:
        if exact := self._patterns.get(term):
            return exact[0][1], {}
        for pattern, phrase in self._patterns.get(_outline(term), [])[:_MAX_TRIES]:
            holes: Values = {}
            if _guess(pattern, term, holes) and holes.keys() == _holes(pattern):
                is_simplified = self.ranges is not None and substitute(pattern, holes) is term
                if is_simplified or binders.replace(pattern, holes) is term:
                    return phrase, holes
        return None


def current() -> Notation:
    notation = printer.NOTATION.get()
    return notation if isinstance(notation, Notation) else Notation()


def _phrase(item: Elaborated, definitions: Mapping[str, Definition]) -> Phrase | None:
    """None if one of its names means something else in the claim, as it may inside a shared `let`."""
    values = {}
    for name in {mention.name for mention in syntax.free_names(item.node)}:
        meaning = item.scope.get(name)
        if isinstance(meaning, Term | Parameter):
            values[name] = meaning if isinstance(meaning, Term) else meaning.value
        elif meaning is not definitions.get(name):
            return None
    head = item.node.function if isinstance(item.node, syntax.Call) else item.node
    if isinstance(item.node, syntax.Name) and values:
        return None
    is_let = isinstance(head, syntax.Name) and isinstance(item.scope.get(head.name), Definition)
    return Phrase(item.term, item.node, values, is_let)


def _with_links(item: Elaborated) -> Iterator[Elaborated]:
    """The item, and for a chain such as `a <= b <= c` each of its links."""
    yield item
    node, term = item.node, item.term
    is_chain = isinstance(node, syntax.Chain) and unparse.level(node) == COMPARISON and len(node.operators) > 1
    if is_chain and isinstance(node, syntax.Chain) and term.op == "and" and len(term.args) == len(node.operators):
        for (left, right), sign, link in zip(pairwise(node.operands), node.operators, term.args, strict=True):
            yield item._replace(node=syntax.Chain((left.span[0], right.span[1]), (left, right), (sign,)), term=link)


def _at_any_entries(item: Elaborated, terms: Mapping[tuple[int, int], Term]) -> Iterator[Elaborated]:
    """For a call such as `f(p[i], q[c[i]])`, the call with a hole for each entry, which also names `f(p[i], q[k])`."""
    node = item.node
    if not isinstance(node, syntax.Call) or not isinstance(item.scope.get(node.function.name), Definition):
        return
    entries = [terms.get((id(argument), id(item.scope))) for argument in node.arguments]
    moving = (x for x in entries if x is not None and x.op == "index" and not x.shape and _holes(x))
    holes = {entry: binders.fresh("x", entry.kind) for entry in moving}
    # A `let` sees a loop's variable only through its arguments, so each of these entries in it came from one.
    if (
        holes
        and len(holes) == len(entries)
        and item.term.size >= sum(entry.size for entry in holes) + _LEAST_GENERAL_SIZE
    ):
        general = _replaced(item.term, holes)
        if _holes(general) == set(holes.values()) and not any(x in subterms(*y.args) for x in holes for y in holes):
            names = {hole.name: hole for hole in holes.values()}
            call = replace(node, arguments=tuple(syntax.Name(node.span, name) for name in names))
            yield item._replace(node=call, scope=within(item.scope, names), term=general)


def _replaced(term: Term, parts: Values) -> Term:
    """Unlike `swap`, it simplifies nothing."""
    done = dict(parts)
    for part in subterms(term, into_binders=True):
        if part not in done:
            done[part] = binders.verbatim(part, tuple(done[arg] for arg in part.args)) if _holes(part) else part
    return done[term]


def _guess(pattern: Term, term: Term, holes: Values) -> bool:
    """Read values for the holes off `term`. It is lenient where simplifying may have changed an index."""
    if _is_hole(pattern):
        fits = (term.kind, term.shape) == (pattern.kind, pattern.shape) and _fits_a_hole(term)
        return fits and holes.setdefault(pattern, term) is term
    if not _holes(pattern):
        return pattern is term
    if (pattern.op, len(pattern.args)) != (term.op, len(term.args)):
        return _is_index(pattern)
    found = dict(holes)
    if all(_guess(part, other, found) for part, other in zip(pattern.args, term.args, strict=True)):
        holes.update(found)
        return True
    return _is_index(pattern)


def _filled(part: Any, mentions: Mapping[int, printer.Layout]) -> Any:
    """The syntax with printed terms in place of these names."""
    if id(part) in mentions:
        return unparse.Printed(part.span, *mentions[id(part)])
    if isinstance(part, tuple):
        return tuple(_filled(item, mentions) for item in part)
    if not mentions or not isinstance(part, syntax.Node):
        return part
    return replace(part, **{item.name: _filled(getattr(part, item.name), mentions) for item in fields(part)})


def _loop_names(node: syntax.Node) -> Iterator[str]:
    return (part.index.name for part in syntax.walk(node) if isinstance(part, syntax.Loop))


def _fits_a_hole(term: Term) -> bool:
    return term.op in ("var", "index") or _is_index(term)


def _outline(term: Term) -> tuple[str, ...]:
    return term.op, *("" if _fits_a_hole(arg) else arg.op for arg in term.args)


def _holes(pattern: Term) -> set[Term]:
    return set(filter(_is_hole, pattern.free))


def _is_hole(term: Term) -> bool:
    return term.op == "var" and "'" in term.name


def _is_index(term: Term) -> bool:
    return term.kind == "int" and not term.shape


def _is_leaf(term: Term) -> bool:
    """A number or variable keeps its own name, or a `let` for 2 would rename every 2."""
    return term.op == "var" or not term.args


def _length(node: syntax.Node) -> int:
    return node.span[1] - node.span[0]
