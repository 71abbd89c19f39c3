"""Which earlier assertions a step may use, and which few of them are worth trying."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..formulas.indexing import Definition
from ..formulas.laws import is_law
from ..formulas.quantities import definable, is_function, parameters_of
from ..formulas.ranks import keys_of
from ..formulas.tree import Application, Comparison, Derivative, Node, Number, Quantity, Symbol, mentions, walk
from ..formulas.vocabulary import HOLE, Vocabulary
from .assertions import Assertion

_LOOK_BACK = 60  # assertions for each symbol, which keeps the work linear in the length of the paper
_MAX_DEFINITIONS = 12
_MAX_CONDITIONS = 12
_MAX_RELATED = 6


@dataclass(frozen=True)
class Context:
    definitions: tuple[Assertion, ...] = ()  # each may use those before it
    facts: tuple[Assertion, ...] = ()

    @property
    def members(self) -> tuple[Assertion, ...]:
        return (*self.definitions, *self.facts)

    def without(self, other: Assertion) -> "Context":
        return Context(*(tuple(x for x in part if x is not other) for part in (self.definitions, self.facts)))


def definition_in(assertion: Assertion) -> Definition | None:
    """The assertion as an abbreviation, if it gives a value to a name for all values of the name's parameters."""
    tree, known = assertion.tree, assertion.vocabulary
    if not isinstance(tree, Comparison) or tree.sign != "=":
        return None
    left, inside = tree.left, set(keys_of(tree.right, known))
    key: Node
    parameters: Sequence[Node]
    if isinstance(left, Symbol):
        key, indices = known.split(left)
        parameters = [Symbol("".join(index)) for index in indices]
        is_general = all("".join(index) in known.indices for index in indices) and key not in known.integers
        is_general &= (
            left != Symbol("π") and left.letter != "I" and not (left.is_plain and left.letter in known.indices)
        )
    elif isinstance(left, Application) and (is_function(left, known) or _is_pointwise(left, tree.right, known)):
        key, parameters = left.function, left.arguments
        hidden = {part for other in inside if isinstance(other, Symbol) for part in known.depends.get(other, ())}
        hidden |= {
            x.stem for x in inside if isinstance(x, Symbol) and HOLE in x.subscript and not assertion.ranks.get(x.stem)
        }
        is_general = all(
            isinstance(x, Symbol)
            and x.marks in ((), ("bold",))
            and not x.subscript
            and mentions(tree.right, x.letter)
            and x not in hidden
            for x in parameters
        )
    elif isinstance(left, Quantity) and definable(left, known):
        key, parameters, is_general = Quantity(left.written), parameters_of(left, known), True
    else:
        return None
    symbols = tuple(dict.fromkeys(x for x in parameters if isinstance(x, Symbol)))
    return (
        Definition(key, symbols, tree.right, left)
        if is_general and key not in inside and len(symbols) == len(parameters)
        else None
    )


def _is_pointwise(left: Application, right: Node, known: Vocabulary) -> bool:
    """`g(X) = cX` makes `g` a function of the values of a random `X`, and not of its law."""
    is_plain = not any(isinstance(part, Quantity) for part in walk(right))
    is_varying = all(isinstance(x, Symbol) and x in walk(right) for x in left.arguments)
    return is_plain and is_varying and known.indices.isdisjoint(left.function.subscript)


class Library:
    """The assertions of a document, by symbol and by label."""

    def __init__(self, assertions: Sequence[Assertion]) -> None:
        self.assertions = assertions
        self.definitions = {assertion: found for assertion in assertions if (found := definition_in(assertion))}
        self._mentioning: dict[Node, list[Assertion]] = defaultdict(list)
        self._defining: dict[Node, list[Assertion]] = defaultdict(list)
        self._labelled: dict[str, list[Assertion]] = defaultdict(list)
        for assertion in assertions:
            for key in assertion.keys:
                self._mentioning[key].append(assertion)
            for label in assertion.labels:
                self._labelled[label].append(assertion)
        for assertion, definition in self.definitions.items():
            self._defining[definition.key].append(assertion)

    def cited_by(self, step: Assertion) -> list[Assertion]:
        cited = (other for label in step.citations for other in self._labelled.get(label, ())[-_LOOK_BACK:])
        return [other for other in dict.fromkeys(cited) if other.number < step.number]

    def mentioning(self, key: Node, step: Assertion) -> Iterator[Assertion]:
        return _before(self._mentioning.get(key, []), step)

    def defining(self, key: Node, step: Assertion) -> Iterator[Assertion]:
        return _before(self._defining.get(key, []), step)


def _before(assertions: list[Assertion], step: Assertion) -> Iterator[Assertion]:
    """The latest first, after those that follow the step as its afterthoughts."""
    end = bisect_left(assertions, step.number, key=lambda assertion: assertion.number)
    for other in assertions[end : end + 8]:
        is_in_display = other.occurrence is step.occurrence and other.is_passing
        is_in_sentence = other.is_afterthought and other.occurrence.sentence == step.occurrence.sentence
        if other.is_given and other is not step and (is_in_display or is_in_sentence):
            yield other
    yield from reversed(assertions[max(0, end - _LOOK_BACK) : end])


def is_same(first: Node | None, second: Node | None) -> bool:
    if isinstance(first, Comparison) and isinstance(second, Comparison) and first.sign == second.sign == "=":
        return {first.left, first.right} == {second.left, second.right}
    return first == second


class Surroundings:
    """What one step may use. `is_sound` tells whether an earlier step has turned out to be no error."""

    def __init__(self, step: Assertion, library: Library, is_sound: Callable[[Assertion], bool]) -> None:
        self._step, self._library, self._is_sound = step, library, is_sound
        self._cited = library.cited_by(step)

    def contexts(self) -> Iterator[Context]:
        """From the smallest to the largest. The first has conditions only."""
        step, seen = self._step, set()
        for context in self._contexts():
            if context not in seen and not any(is_same(other.tree, step.tree) for other in context.members):
                seen.add(context)
                yield context

    def everything(self, is_implied: Callable[[Assertion], bool]) -> Context:
        """What a counterexample has to meet."""
        cited = [other for other in self._usable(self._cited) if not is_implied(other)]
        definitions = self._unfolded(self._step.keys, preferring=[], given_first=True)
        related = [other for other in self._related(definitions) if not is_implied(other)]
        return self._completed(definitions, [*cited, *related])

    def earlier_version(self) -> Assertion | None:
        """An assertion that says just what the step does."""
        others = (other for key in list(self._step.keys)[:1] for other in self._library.mentioning(key, self._step))
        return next(
            (other for other in others if is_same(other.tree, self._step.tree) and self._is_visible(other)), None
        )

    def has_earlier_value(self, key: Node) -> bool:
        others = self._library.mentioning(key, self._step)
        return any(
            other.is_equation and other.number < self._step.number and self._is_visible(other) for other in others
        )

    def _contexts(self) -> Iterator[Context]:
        yield self._completed([], [])
        if laws := self._laws():
            yield self._completed([], laws)
        step, cited = self._step, self._usable(self._cited)
        covered = {link for other in cited for link in other.links}  # only the ends of a cited chain count
        longest = {other.links[0]: other for other in cited if other.links}
        cited = [other for other in cited if other not in covered and (not other.links or other in longest.values())]
        near = self._balanced(cited)
        yield self._completed(near, [])
        if cited:
            yield self._completed(near, cited)
        whole = self._unfolded(step.keys, cited)
        yield self._completed(whole, [])
        first = self._unfolded(step.keys, [], given_first=True)
        yield self._completed(first, [])
        for other in self.leading_here():
            yield self._completed(self._unfolded(other.keys ^ step.keys, cited), [other])
            yield self._completed([], [other])
        if linking := self._linking(near):
            yield self._completed(near, linking)
        related = self._related(near)
        for other in related:
            yield self._completed([], [other])
        yield self._completed(near, related)
        yield self._completed(
            first, [other for other in self._related(first) if other not in self._library.definitions]
        )

    def _usable(self, others: Iterable[Assertion]) -> list[Assertion]:
        return [other for other in others if self._may_use(other)]

    def _may_use(self, other: Assertion) -> bool:
        step = self._step
        if other.tree is None or not other.is_usable or is_same(other.tree, step.tree) or not self._is_visible(other):
            return False
        fits = all(other.ranks.get(key, 0) == step.ranks[key] for key in other.keys if key in step.ranks)
        return fits and not other.is_doubtful and all(map(self._is_sound, other.links or (other,)))

    def _is_visible(self, other: Assertion) -> bool:
        here, there = self._step.occurrence, other.occurrence
        if other.is_conclusion and (there.place.theorem == here.place.theorem or here.place.is_detached_proof):
            return False
        if other in self._cited or there.is_note and there.place.theorem in (0, here.place.theorem):
            return True
        if other.is_passing and there.place.is_statement and other.is_given and not there.is_displayed:
            return there.place.theorem == here.place.theorem
        if other.is_passing and there.display != here.display and there.sentence != here.sentence:
            return False
        if not there.is_displayed and not other.is_given and there.place.section != here.place.section:
            return False
        return there.place.theorem in (0, here.place.theorem)

    def _definition_of(self, key: Node, preferring: Collection[Assertion], given_first: bool) -> list[Assertion]:
        found = self._usable(
            [*(x for x in preferring if self._key(x) == key), *self._library.defining(key, self._step)]
        )
        if given_first:  # the latest that is put forward, or else the earliest
            return sorted(found, key=lambda x: (not x.is_given, -x.number if x.is_given else x.number))
        return found

    def _key(self, assertion: Assertion) -> Node | None:
        return self._library.definitions[assertion].key if assertion in self._library.definitions else None

    def _unfolded(
        self,
        keys: Iterable[Node],
        preferring: Collection[Assertion],
        given_first: bool = False,
        only: Collection[Node] | None = None,
    ) -> list[Assertion]:
        """Definitions of the keys and of what those use, in an order without circles."""
        chosen: dict[Node, Assertion] = {}
        parts = walk(self._step.tree) if self._step.tree else ()
        visited: set[Node] = {x.variable for x in parts if isinstance(x, Derivative)}  # which must stay free to vary

        def visit(key: Node, path: frozenset[Node]) -> None:
            if key in visited or len(chosen) + len(path) > _MAX_DEFINITIONS or (only is not None and key not in only):
                return
            visited.add(key)
            options = self._definition_of(key, preferring, given_first)
            if found := next((x for x in options if path.isdisjoint(x.keys)), None):
                bound = self._library.definitions[found].parameters
                for part in _in_order(found.keys - {key, *bound}):
                    visit(part, path | {key})
                chosen[key] = found

        for key in _in_order(keys):
            visit(key, frozenset())
        return list(chosen.values())

    def _balanced(self, preferring: Collection[Assertion]) -> list[Assertion]:
        """Definitions of what stands on one side only, until both sides speak of the same things."""
        tree, known = self._step.tree, self._step.vocabulary
        if not isinstance(tree, Comparison):
            return []
        left, right = (set(keys_of(side, known)) for side in (tree.left, tree.right))
        opened: set[Node] = set()
        for _ in range(_MAX_DEFINITIONS):
            options = (
                found[0] for key in (left ^ right) - opened if (found := self._definition_of(key, preferring, False))
            )
            if (latest := max(options, key=lambda other: other.number, default=None)) is None:
                break
            key, parameters, *_ = self._library.definitions[latest]
            opened.add(key)
            for side in (side for side in (left, right) if key in side):
                side.update(latest.keys.difference(parameters))
                side.remove(key)
        return self._unfolded(self._step.keys, preferring, only=opened)

    def _laws(self) -> list[Assertion]:
        """The latest that is stated for each random variable."""
        found = []
        for key in _in_order(self._step.keys) if self._step.is_close else ():
            laws = (x for x in self._library.mentioning(key, self._step) if is_law(x.tree))
            found += self._usable(x for x in laws if x.tree and next(keys_of(x.tree, x.vocabulary)) == key)[:1]
        return found

    def leading_here(self) -> list[Assertion]:
        """The equation just before a new line, and the latest that share a side with it."""
        step = self._step
        if not isinstance(step.tree, Comparison) or not step.is_first_link:
            return []
        recent = reversed(self._library.assertions[max(0, step.number - _LOOK_BACK) : step.number])
        equations = self._usable(other for other in recent if other.is_equation and other.occurrence.is_displayed)
        sides = {side for side in (step.tree.left, step.tree.right) if not isinstance(side, Number)}
        sharing = [x for x in equations if isinstance(x.tree, Comparison) and sides & {x.tree.left, x.tree.right}]
        return list(dict.fromkeys([*sharing[:2], *(x for x in equations[:1] if x.keys & step.keys)]))

    def _linking(self, definitions: Sequence[Assertion]) -> list[Assertion]:
        """For each symbol that stands on one side only and is not defined, the latest short equation with it."""
        tree, known = self._step.tree, self._step.vocabulary
        if not isinstance(tree, Comparison):
            return []
        left, right = (set(keys_of(side, known)) for side in (tree.left, tree.right))
        seen = self._step.keys.union(*(other.keys for other in definitions))
        defined = {self._key(other) for other in definitions}
        found = []
        for key in _in_order(((left ^ right) | (seen - self._step.keys)) - defined)[:_MAX_RELATED]:
            others = (x for x in self._library.mentioning(key, self._step) if x.is_equation and len(x.keys - seen) <= 1)
            found += self._usable(x for x in others if x not in definitions)[:1]
        return list(dict.fromkeys(found))

    def _related(self, definitions: Sequence[Assertion]) -> list[Assertion]:
        """The latest equations and derived inequalities that speak of nothing new."""
        keys = self._step.keys.union(*(other.keys for other in definitions))
        others = {other for key in keys for other in self._library.mentioning(key, self._step) if other.keys <= keys}
        others = {other for other in others if (other.is_equation or not other.is_given) and other not in definitions}
        others = {other for other in others if not is_law(other.tree)}
        latest = sorted(others, key=lambda other: -other.number)[: 3 * _MAX_RELATED]
        return list({other.tree: other for other in self._usable(latest)}.values())[:_MAX_RELATED]

    def _completed(self, definitions: Sequence[Assertion], facts: Sequence[Assertion]) -> Context:
        """With the conditions on everything that is mentioned, and on what those conditions mention."""
        facts = [other for other in dict.fromkeys(facts) if other not in definitions]
        keys = self._step.keys.union(*(other.keys for other in (*definitions, *facts)))
        found: dict[Node | None, Assertion] = {}
        for _ in range(2):
            others = {
                other for key in keys for other in self._library.mentioning(key, self._step) if _is_condition(other)
            }
            for other in self._usable(sorted(others, key=lambda other: -other.number)):
                new = other.keys - keys
                is_light = len(new) <= other.is_given and all(
                    isinstance(key, Symbol) and not other.ranks.get(key) for key in new
                )
                if (
                    is_light
                    and new.isdisjoint(other.vocabulary.functions)
                    and len(found) < _MAX_CONDITIONS
                    and other not in facts
                ):
                    found.setdefault(other.tree, other)
            keys = keys.union(*(other.keys for other in found.values()))
        return Context(tuple(definitions), (*reversed(found.values()), *facts))


def _is_condition(assertion: Assertion) -> bool:
    is_stated = assertion.is_given or not assertion.occurrence.is_displayed
    return (
        is_stated
        and not assertion.is_equation
        and not assertion.links
        and len(assertion.keys) <= 3
        and not is_law(assertion.tree)
    )


def _in_order(keys: Iterable[Node]) -> list[Node]:
    return sorted(keys, key=repr)
