"""One step in one context, as a claim."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..context.assertions import Assertion
from ..context.facts import Context, Library
from ..formulas.reading import Reading, read
from ..formulas.tree import Node, Unreadable
from ..formulas.vocabulary import Ranks
from .findings import Premise


@dataclass(frozen=True)
class Trial:
    context: Context
    reading: Reading
    is_partial: bool = False  # an equation of the context that was asked for had to be left out

    def premises(self, is_established: Callable[[Assertion], bool]) -> tuple[Premise, ...]:
        pairs = zip(self.context.members, self.reading.premises, strict=True)
        stated = (Premise(text, other.at.file, other.at.line, not is_established(other)) for other, text in pairs)
        usual = (Premise(text, is_convention=True) for text in self.reading.conventions)
        return (*stated, *usual, *map(Premise, map(_in_words, (*self.reading.forced, *self.reading.conditions))))


def _in_words(condition: str) -> str:
    """A claim says that something exists by equating it with itself."""
    half, _, rest = condition.partition(" == ")
    return f"{half} exists" if half == rest else condition


def trial_of(step: Assertion, statement: Node, context: Context, library: Library, is_close: bool = False) -> Trial:
    """Members of the context that cannot be read together with the step are left out."""
    try:
        return _trial(step, statement, context, library, is_close)
    except Unreadable:
        kept = _trial(step, statement, Context(), library, is_close)
    for member in context.members:
        definitions, facts = kept.context.definitions, kept.context.facts
        is_definition = member in context.definitions
        larger = Context((*definitions, member), facts) if is_definition else Context(definitions, (*facts, member))
        try:
            kept = _trial(step, statement, larger, library, is_close)
        except Unreadable:
            continue
    lost = (member for member in context.members if member not in kept.context.members)
    return replace(kept, is_partial=any(member.is_equation for member in lost))


def _trial(step: Assertion, statement: Node, context: Context, library: Library, is_close: bool) -> Trial:
    ranks: Ranks = dict(step.ranks)
    for member in context.members:
        for key, rank in member.ranks.items():
            if ranks.setdefault(key, rank) != rank and key in member.keys:
                raise Unreadable("a symbol has two shapes")
    definitions = [library.definitions[member] for member in context.definitions]
    facts = [member.tree for member in context.facts if member.tree]
    reading = read(statement, step.vocabulary, ranks, definitions, facts, is_close=is_close)
    if reading.forced and context.members and not read(statement, step.vocabulary, ranks).forced:
        raise Unreadable("the shapes of a fact do not fit those of the step")
    return Trial(context, reading)
