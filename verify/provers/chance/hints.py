"""Which facts about moments to offer for a goal, the cheapest first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ....spec.language.core.algebra import implies, rebuild, substitute
from ....spec.language.core.binders import map_children
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.terms import NUMERIC, RANGED, Term, make, operators
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, everywhere
from ...toolkit.scope import Scope
from ...toolkit.steps import for_all
from ...toolkit.unknowns import unused
from .concentration import Concentration
from .facts import random, value
from .statements import Statements

_SHARE = 0.2  # of the time left, for the claim at one outcome

Generalise = Callable[[Proof], Proof]  # from a proof inside some loops to one about all their indices


class Stage(NamedTuple):
    facts: list[Proof]
    is_apt: bool  # such facts are rarely found unless they are what the goal needs


class Hints:
    def __init__(self, chance: Statements, scope: Scope, written: Term, claim: Term, facts: Sequence[Term]) -> None:
        """The claim is what was `written`, with its expectations worked out."""
        self._chance, self._scope, self._written = chance, scope, written
        self._bodies: dict[Scope, dict[Term, None]] = defaultdict(dict, {scope: {}})
        self._ways_out: dict[Scope, Generalise] = {scope: lambda proof: proof}
        for formula in (claim, *facts):
            self._collect(scope, formula)

    def by_stages(self) -> Iterator[Stage]:
        """None at first, then the plainest, then those with each other kind, and last all together."""
        yield Stage([], False)
        plain, others = self._each(Concentration.ranges) + self._each(Concentration.events), list[Proof]()
        yield Stage(plain, False)
        for find, is_apt in (
            (partial(self._whole_claim, share=0), True),
            (self._given_the_same, True),
            (partial(self._each, Concentration.descent), True),
            (partial(self._each, Concentration.squares), False),
            (partial(self._each, Concentration.chernoff), True),
            (partial(self._each, Concentration.tails), False),
            (partial(self._each, Concentration.jensen), False),
            (partial(self._whole_claim, share=_SHARE), True),
        ):
            if found := find():
                others += found
                yield Stage(plain + found, is_apt)
        yield Stage(plain + others, False)

    def _each(self, rule: Callable[[Concentration, Sequence[Term]], Iterable[Proof]]) -> list[Proof]:
        found: list[Proof] = []
        for scope, bodies in self._bodies.items():
            found += map(self._ways_out[scope], rule(Concentration(self._chance, scope), list(bodies)))
        return found

    def _collect(self, scope: Scope, term: Term) -> None:
        if not term.has_functions:
            return
        if term.op == "expectation":
            self._bodies[scope][value(term.args[0])] = None
        elif term.op in RANGED:
            inner, outward = scope.inside(*term.args[1:3]), self._ways_out[scope]
            self._ways_out[inner] = lambda proof: outward(everywhere(Loop(inner.index, *term.args[1:3]), proof))
            self._collect(inner, substitute(term.args[3], {term.args[0]: inner.index}))
        elif term.op == "function" and signature(term)[0].kind == "int" and len(signature(term)) == 2:
            n, outward = unused(scope.facts, "nmk"), self._ways_out[scope]
            inner = scope.assuming(n >= 1)
            self._ways_out[inner] = lambda x: outward(for_all(scope.facts, n, implies(n >= 1, x.goal.conclusion), x))
            self._collect(inner, apply(term, n))
        elif term.op != "function":
            for arg in term.args:
                self._collect(scope, arg)

    def _whole_claim(self, share: float) -> list[Proof]:
        """The claim itself may hold at each outcome, once its expectations are taken away."""
        rules = Concentration(self._chance, self._scope)
        return [x for margin in self._margins() for x in rules.if_true(margin, "monotonicity", share=share)]

    def _given_the_same(self) -> list[Proof]:
        """Or it may, once it is conditioned on what a conditional expectation in it is given."""
        chance, scope, rules = self._chance, self._scope, Concentration(self._chance, self._scope)
        conditions = dict.fromkeys(term.args[1:] for term in chance.mentioned)
        whole = (make("conditional", random(x), *given) for x in self._margins() for given in conditions)
        margins = [chance.value_given(scope, term).after for term in whole]
        return [proof for margin in margins for proof in rules.if_true(margin, "conditioning")]

    def _margins(self) -> list[Term]:
        claim = self._written
        is_comparison = claim.op in ("le", "eq") and claim.args[0].kind in NUMERIC and not claim.args[0].shape
        if not is_comparison or "expectation" not in operators(claim):
            return []
        margin = _without_means(claim.args[1] - claim.args[0])
        return [margin, -margin][: 1 + (claim.op == "eq")]


def _without_means(term: Term) -> Term:
    """Of each product, only the first factor that has one loses it."""
    if term.op == "expectation":
        return value(term.args[0])
    if term.op in ("add", "sum", "trace", "scale"):
        return map_children(term, _without_means, rebuild)
    if term.op in ("mul", "div", "matmul"):
        for place, arg in enumerate(term.args[: 1 if term.op == "div" else None]):
            if (changed := _without_means(arg)) is not arg:
                return rebuild(term, (*term.args[:place], changed, *term.args[place + 1 :]))
    return term
