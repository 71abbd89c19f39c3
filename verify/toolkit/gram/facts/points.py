"""Choosing the indices and points at which to use a rule. The choice only decides what can be proved."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations

from .....spec.language.core.algebra import substitute
from .....spec.language.core.functions import filled, signature
from .....spec.language.core.sorts import can_stand_for
from .....spec.language.core.terms import MINUS_ONE, ONE, Term, subterms
from ....kernel.normal_form import NormalForms
from ...instances import Slot, matches, patterns_for, places_in
from .definitions import Definitions
from .rules import Rule, images_in

_ARRAYS = ("var", "apply", "array")


class Reach(IntEnum):
    """How far to look."""

    NEAR = 0  # only at gradients and values of operators that occur
    WIDE = 1  # also at new ones, at subgradients, and at neighbouring indices
    FAR = 2  # also at the points that the mean value theorem gives


class Points:
    def __init__(self, claim: Term, definitions: Definitions, forms: NormalForms) -> None:
        self._claim, self._form, self._forms = claim, definitions.form, forms
        self._places: dict[tuple[Slot, Term], None] = {}
        self._images: dict[Term, None] = {}
        self._arrays: set[Term] = set()
        self.unnoticed: list[Term] = []
        self.steps: list[Term] = []  # lengths of steps that are worth trying
        self.notice(claim)

    def notice(self, term: Term, variables: tuple[Term, ...] = ()) -> None:
        self._places.update({pair: None for pair in places_in(term) if pair[1].free.isdisjoint(variables)})
        self._images.update({image: None for image in images_in(term) if image.free.isdisjoint(variables)})
        self._arrays |= self._arrays_in(term)

    def look_around(self, reach: Reach) -> None:
        """Notice the `unnoticed` facts: at first only those that share an array with what has been noticed."""

        def is_near(claim: Term) -> bool:
            arrays = self._arrays_in(claim)
            return reach > Reach.NEAR or not arrays or not self._arrays or not arrays.isdisjoint(self._arrays)

        while near := [claim for claim in self.unnoticed if is_near(claim)]:
            self.unnoticed = [claim for claim in self.unnoticed if claim not in near]
            for claim in near:
                self.notice(claim)

    def for_rule(self, rule: Rule, reach: Reach) -> Iterator[Term]:
        """New values for its next variable."""
        variable, form = rule.variable, self._form
        taken, images = set(map(form, rule.tried)), set(map(form, self._images))
        for value in self._indices(rule, reach) if variable.kind == "int" else self._candidates(rule, reach):
            is_known = (form(substitute(image, {variable: value})) in images for image in rule.images(variable))
            if form(value) not in taken and (reach > Reach.NEAR or variable.kind == "int" or all(is_known)):
                taken.add(form(value))
                yield value

    def of(self, value: Term, variable: Term) -> list[Term]:
        """The different points at which a function is taken, given its value at a variable."""
        slots = {slot for slot, place in places_in(value) if place is variable}
        found = [point for slot, point in self._places if slot in slots and can_stand_for(point, variable)]
        return list({self._form(point): point for point in found}.values())

    def reaches(self) -> list[Reach]:
        """No few steps join `x[0]` to `x[T]`, so there is no use in looking around them."""
        places = [(slot, index) for slot, index in places_in(self._claim) if index.kind == "int" and not index.shape]
        gaps = (self._forms.of(a - b) for (first, a), (second, b) in combinations(places, 2) if first == second)
        has_start = any(index.op == "num" for _, index in places)
        return [Reach.NEAR] if has_start and any(gap.op != "num" for gap in gaps) else list(Reach)

    def is_relevant(self, claim: Term, rule: Rule) -> bool:
        """A rule about combinations of its points is used only where one of them occurs."""
        if not rule.combines_points:
            return True
        known = {(slot, self._form(point)) for slot, point in self._places if _is_space(slot)}
        new = [(slot, self._form(point)) for slot, point in places_in(claim) if _is_space(slot)]
        return sum(pair not in known for pair in set(new)) < rule.combines_points

    def _indices(self, rule: Rule, reach: Reach) -> list[Term]:
        """At first only the indices at which most of the rule's parts occur."""
        found = list(map(self._forms.of, matches(patterns_for(rule.variable, rule.places), self._places)))
        most = max(map(found.count, found), default=0)
        return [index for index in found if reach > Reach.NEAR or found.count(index) == most]

    def _candidates(self, rule: Rule, reach: Reach) -> list[Term]:
        variable, is_wide = rule.variable, reach > Reach.NEAR
        slots = {slot for slot, place in rule.places if place is variable}
        points = [point for slot, point in self._places if _is_space(slot) and (is_wide or slot in slots or not slots)]
        points += [image.args[-1] for image in self._images] if is_wide or not slots else []
        if not slots and not variable.shape and rule.combines_points:  # a weight
            weights = (x for point in points if point.shape for x in self._forms.words(point).values())
            return [x for x in (MINUS_ONE, *map(self._forms.term, weights)) if x is not ONE]
        points += [] if slots else self.steps
        if is_wide and not slots:
            points += [part for part in subterms(self._claim) if part.op in _ARRAYS and part.shape]
        return [point for point in points if can_stand_for(point, variable)] or [filled(variable.shape)] * is_wide

    def _arrays_in(self, term: Term) -> set[Term]:
        return {self._forms.of(part) for part in subterms(term) if part.shape and part.op in _ARRAYS}


def _is_space(slot: Slot) -> bool:
    function, axis = slot
    return function.kind == "function" and signature(function)[axis].op == "reals"
