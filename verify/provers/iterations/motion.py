"""Moving terms in time, and what the recurrences suggest for a potential. These are guesses."""

from collections.abc import Iterator
from functools import cached_property

from ....spec.language.core.algebra import build, disjuncts, rebuild, split_coefficient, swap
from ....spec.language.core.binders import map_children
from ....spec.language.core.functions import apply, norm, signature, times
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...toolkit.folds import Loop, opened, put
from ...toolkit.instances import Slot, at, places_in
from ...toolkit.polynomials import atoms
from ...toolkit.unknowns import unknown
from .margins import factors, is_quantity, simplified
from .moments import Moment
from .reading import is_over_time, recurring, times_in


def moved(term: Term, last: Term, index: Term, slots: frozenset[Slot]) -> Term:
    """With `index` for the time `last`. Extremes over all times stay, and so do constants inside sums."""
    if last not in term.free or term.op == "var":
        return index if term is last else term
    if term.op in ("minimum", "maximum") and is_over_time(term, slots):
        return term
    if term.op in ("sum", "prod") and last in term.args[2].free:
        loop, body = opened(term)
        ends = (put(end, {last: index}) for end in loop[1:])
        reads_last = any(time.free == {last} for time in times_in([body], slots))
        return Loop(loop.variable, *ends).verbatim(term.op, put(body, {last: index}) if reads_last else body)
    return map_children(term, lambda part: moved(part, last, index, slots), rebuild)


def restarted(term: Term, time: Term, slots: frozenset[Slot]) -> Term:
    """With the iterates at fixed times read that much later."""
    if term.op == "var" or not any(slot in slots for slot, _ in places_in(term)):
        return term
    term = map_children(term, lambda part: restarted(part, time, slots), rebuild)
    if term.op in ("index", "apply") and (term.args[0], 0) in slots and term.args[1].op == "num":
        return rebuild(term, (term.args[0], term.args[1] + time, *term.args[2:]))
    return term


def is_defined_at(term: Term, index: Term, time: Term, slots: frozenset[Slot]) -> bool:
    """Whether, at that time, it neither divides by a plain 0 nor reads before the start."""
    below = [part.args[-1] for part in subterms(term) if part.op in ("div", "log") and index in part.free]
    below = [simplified(put(x, {index: time})) for x in below]
    reads = [put(place, {index: time}) for place in times_in([term], slots)]
    return ZERO not in below and all(x.op != "num" or x.data >= 0 for x in reads)


def reads_start(term: Term, slots: frozenset[Slot]) -> bool:
    return any(time.op == "num" for time in times_in([term], slots))


def iterate(base: Term, time: Term) -> Term | None:
    """The vector that a sequence or array has at a time."""
    if base.kind == "function":
        types = signature(base)
        return apply(base, time) if len(types) == 2 and len(types[1].shape) == 1 else None
    if len(base.shape) != 2:
        return None
    loop = Loop(unknown("entry", "int"), ZERO, base.shape[1])
    return loop.verbatim("array", build("index", base, time, loop.variable))


class Motion:
    """How the iterates of a claim move, at the time `index`."""

    def __init__(self, moment: Moment, index: Term, claim: Term) -> None:
        self._moment, self._index, self._claim = moment, index, claim
        self._steps = [at(fact, index)[1] for fact in moment.timed if recurring(fact)]
        bases = dict.fromkeys(base for fact in moment.timed for base, _ in sorted(recurring(fact), key=repr))
        bases |= dict.fromkeys(base for step in self._steps for (base, _), x in places_in(step) if x is index + 1)
        self.points = [x for x in (iterate(base, index) for base in bases) if x is not None]

    def later(self, term: Term, steps: int = 1) -> Term:
        return put(term, {self._index: self._index + steps})

    @property
    def facts_and_steps(self) -> list[Term]:
        return [*self._moment.given, *(disjuncts(step)[-1] for step in self._steps)]

    @cached_property
    def _names(self) -> dict[Term, Term]:
        """Constants that are assumed to equal or bound something at the start, with that."""
        found: dict[Term, Term] = {}
        for fact in self._moment.given:
            for known, name in (fact.args, fact.args[::-1])[: {"le": 1, "lt": 1, "eq": 2}.get(fact.op, 0)]:
                slots = self._moment.slots
                if reads_start(known, slots) and not times_in([name], slots) and name.free and name.kind != "bool":
                    found.setdefault(name, known)
        return found

    def bounded(self, term: Term) -> Term:
        """With the constants that bound what it says of the start."""
        return swap(term, {known: name for name, known in self._names.items() if not name.shape})

    def presents(self, start: Term, *, geometric: bool = False) -> Iterator[Term]:
        """A term about the start, said of the present: of the iterate, or of a point to which its momentum leads."""
        slots = self._moment.slots
        start = start if reads_start(start, slots) else swap(start, self._names)
        if not reads_start(start, slots):
            return
        present = restarted(start, self._index, slots)
        squares = [x for x in atoms(present) if x.op in ("sqrt", "matmul")]
        read = [point for point in self.points if point in subterms(*squares, into_binders=True)]
        others = [*self._leads(geometric), *(point for point in self.points if point not in read)]
        for other in others if read else ():
            yield swap(present, {square: swap(square, {read[0]: other}) for square in squares})
        yield present

    def _leads(self, geometric: bool) -> Iterator[Term]:
        """From `y[t+1] == x[t+1] + b*(x[t+1] - x[t])`, the point `x + a*(y - x)` that only the gradient moves.

        That needs `a[t] == 1 + b[t]*a[t+1]`, so `a[t+1]` is tried as a multiple of the denominator of `b[t]`.
        """
        forms = self._moment.context.forms
        for equation in (x for step in self._steps for x in disjuncts(step)[-1:] if x.op == "eq" and x.args[0].shape):
            for part in (x for x in subterms(equation.args[1]) if x.op == "scale"):
                for x, lag in ((x, lag) for x in self.points for lag in (0, 1)):
                    if forms.of(part.args[1]) is not forms.of(self.later(x, 1 - lag) - self.later(x, -lag)):
                        continue
                    momentum = self.later(part.args[0], lag)
                    below = ONE
                    for factor in factors(momentum)[1]:
                        below = below * factor
                    reach = simplified(self.later(below, -1) / (self.later(below, -1) - momentum * below))
                    ahead = times(self.later(momentum, -1), x - self.later(x, -1))
                    if equation.args[0] in (self.later(y, 1 - lag) for y in self.points if y is not x) or lag:
                        ahead = self.later(equation.args[0], lag - 1) - x
                    yield from (x + times(k * reach, ahead) for k in ((2, 1) if geometric else (1,)))

    @cached_property
    def targets(self) -> list[Term]:
        """The fixed points with which the claim compares the iterates."""
        shapes = {point.shape for point in self.points}
        return [
            x
            for x in subterms(self._claim, into_binders=True)
            if x.op == "var" and x.shape in shapes and x in self._claim.free
        ]

    @cached_property
    def step_sizes(self) -> list[Term]:
        """The factors of the gradients in the recurrences, and of the proximal terms."""
        parts = [x for step in self._steps for x in subterms(step, into_binders=True)]
        sizes = [x.args[0] for x in parts if x.op == "scale" and x.args[0].free]
        sizes += [x.args[1] / 2 for x in parts if x.op == "div" and x.args[0].op == "pow" and is_quantity(x.args[0])]
        return list(dict.fromkeys(-x if split_coefficient(x)[0] < 0 else x for x in sizes))

    def scaled_distances(self) -> Iterator[Term]:
        """The squared distance to a fixed point, over twice the step size that led here."""
        for size in self.step_sizes[:1]:
            for target in self.targets[:1]:
                yield from (norm(x - target) ** 2 * simplified(1 / (2 * self.later(size, -1))) for x in self.points[:1])
