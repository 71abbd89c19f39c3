"""What holds at every index: the assumptions, and what each extreme and absolute value bounds. And their instances."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, product

from ....spec.language.core import binders
from ....spec.language.core.algebra import and_, build, conjuncts, disjuncts, implies, ne, not_, substitute
from ....spec.language.core.binders import open_fold, open_function
from ....spec.language.core.terms import COMPARISONS, RANGED, TRUE, ZERO, Term, subterms
from ...kernel.goals import Goal
from ...kernel.polynomials import UNIT, Monomial
from ...kernel.proof import Proof
from ...toolkit.arithmetic import by_linear_arithmetic
from ...toolkit.bounds import compares_integers
from ...toolkit.deferred import Lazy
from ...toolkit.folds import Loop
from ...toolkit.instances import EXTREMES, UNIVERSAL, at, said_at, variable_for
from ...toolkit.sequents import assumed, conditional, hence, law
from ...toolkit.steps import instance
from ...toolkit.unknowns import unknown
from .facts import Fact, combined, shown, stated
from .parameters import Parameters

UPPER = frozenset({"maximum", "max", "abs"})  # each is the largest of some terms
LOWER = frozenset({"minimum", "min"})

_MAX_MATCHES = 12
_GUESS_COST = 3  # of an instance at an index that nothing suggests


@dataclass(frozen=True, eq=False)
class Rule:
    """A fact for all values of some variables that meet the conditions, which its proof assumes."""

    starts: Mapping[Term, Term]  # each variable, with a value to try where nothing suggests another
    conditions: tuple[Term, ...]
    fact: Fact
    needed: frozenset[Term] = frozenset()  # the variables that must be suggested


class Site:
    """A place in the argument: at the top, or at a generic index under a sum, or at an attained one."""

    def __init__(self, known: Mapping[Term, Proof], parent: "Site | None" = None, loop: Loop | None = None) -> None:
        self.known, self.parent, self.loop = dict(known), parent, loop
        self.answers: dict[Term, Proof | None] = {}
        self._children: dict[tuple[Term, Term], Site] = {}

    def inside(self, fold: Term) -> "Site":
        """Sums over one range share their generic index."""
        if (ends := (fold.args[1], fold.args[2])) not in self._children:
            loop = Loop(variable_for(fold), *ends)
            self._children[ends] = Site({x: assumed(x) for x in conjuncts(loop.contains(loop.variable))}, self, loop)
        return self._children[ends]

    @property
    def chain(self) -> list["Site"]:
        return [self, *(self.parent.chain if self.parent else ())]

    def outermost_for(self, term: Term) -> "Site":
        return next(x for x in self.chain if not x.loop or x.loop.variable in term.free)


def options(term: Term) -> Sequence[Term]:
    """The terms of which `abs`, `max` or `min` picks one."""
    return (term.args[0], -term.args[0]) if term.op == "abs" else term.args


def picking(term: Term, statement: Callable[[Term], Term]) -> Proof:
    """A routine fact about `abs`, `max` or `min` and its options."""
    return law(lambda *holes: statement(build(term.op, *holes)), *term.args)


class Rules:
    def __init__(self, goal: Goal, parameters: Parameters) -> None:
        self.parameters, self._forms = parameters, parameters.context.forms
        self.top = Site({fact: assumed(fact) for fact in goal.assumptions})
        self._triggers: dict[Hashable, list[tuple[Rule, Term, int]]] = {}
        self._matches: dict[tuple[Rule, Term, Monomial], list[Fact]] = {}
        self._bounded: set[Term] = set()
        self.assumed = [rule for fact in goal.assumptions for rule in self._read(assumed(fact), {}, ())]
        for rule in self.assumed:
            self.add(rule)
        for weighted in list(filter(None, map(self._on_support, self.assumed))):
            self.add(weighted)
        self.add_bounds(goal.conclusion)
        for rule in self.assumed:
            self.add_bounds(self._forms.term(rule.fact.polynomial), list(rule.starts))

    def add(self, rule: Rule) -> None:
        """Also what it gives once an extreme that it bounds is replaced by any of its terms."""
        for monomial, value in self.parameters.sampled(rule.fact.polynomial).items():
            if monomial:
                pattern, side = (
                    self._forms.term({monomial: UNIT[()]}),
                    0 if rule.fact.op == "eq" else 1 if value > 0 else -1,
                )
                self._triggers.setdefault(self.signature(monomial), []).append((rule, pattern, side))
        bounded = [
            (self._forms.atoms[m[0]], x)
            for m, x in rule.fact.polynomial.items()
            if len(m) == 1 and self._forms.atoms[m[0]].op in (UPPER if x < 0 else LOWER)
        ]
        for term, weight in bounded if len(bounded) == 1 and rule.fact.op != "eq" else ():
            for inner in self._bounds(term):
                fact = combined(self._forms, (UNIT, [rule.fact]), ({(): abs(weight)}, [inner.fact]))
                self.add(
                    Rule({**rule.starts, **inner.starts}, (*rule.conditions, *inner.conditions), fact, rule.needed)
                )

    def _on_support(self, rule: Rule) -> Rule | None:
        """What holds wherever a weight is not zero holds everywhere, once it is multiplied by that weight."""
        ranges = [condition for condition in rule.conditions if compares_integers(condition)]
        if len(others := [x for x in rule.conditions if x not in ranges]) != 1 or rule.fact.op == "lt":
            return None
        (condition,), margin = others, self._forms.term(rule.fact.polynomial)
        weight = next((part for part in subterms(condition) if part.op == "index" and part.kind == "real"), ZERO)
        if weight is ZERO or condition not in (weight > 0, ne(weight, 0)):
            return None
        (monomial,) = self._forms.number(weight)
        signs = self.matching(monomial, -1, Site({x: assumed(x) for x in ranges}, self.top))
        if (sign := next((x for x in signs if x.polynomial == self._forms.number(weight)), None)) is None:
            return None

        def weighting(w: Term, x: Term) -> Term:
            given = implies(w > 0 if condition.op == "lt" else ne(w, 0), build(rule.fact.op, 0, x))
            return implies(and_(w >= 0, given), build(rule.fact.op, 0, w * x))

        claim = build(rule.fact.op, 0, weight * margin)
        proof = hence(claim, sign.proof(), conditional(rule.fact.proof(), condition), law(weighting, weight, margin))
        return Rule(rule.starts, tuple(ranges), shown(self._forms, proof))

    def add_bounds(self, term: Term, variables: Sequence[Term] = (), *, is_covered: bool = False) -> None:
        """The rules of every extreme in the term. Those of a maximum cover one that is its whole body."""
        if term.op == "var" or not term.args:
            return
        if term.op in UPPER | LOWER and not is_covered and term.kind != "int":
            starts = dict.fromkeys((x for x in variables if x in term.free), ZERO)
            key = self._forms.of(substitute(term, {x: unknown(f"index {k}", "int") for k, x in enumerate(starts)}))
            for rule in self._bounds(term) if key not in self._bounded else ():
                self.add(replace(rule, starts={**starts, **rule.starts}, needed=frozenset(starts)))
            self._bounded.add(key)
        if term.op in RANGED:
            each = open_fold(term)
            is_nested = any({term.op, each.body.op} <= family for family in (UPPER, LOWER))
            self.add_bounds(each.body, [*variables, each.index], is_covered=is_nested)
        elif term.op == "function":
            variable, body = open_function(term)
            if variable.kind == "int" and not variable.shape:
                self.add_bounds(body, [*variables, variable])
        else:
            for arg in term.args:
                self.add_bounds(arg, variables)

    def _bounds(self, term: Term) -> Iterator[Rule]:
        def beyond(whole: Term, part: Term) -> Term:
            return part <= whole if term.op in UPPER else whole <= part

        if term.op in EXTREMES:
            place = variable_for(term)
            inside, body = at(term, place)
            fact = stated(self._forms, beyond(term, body), Lazy(lambda: said_at(term, place)))
            yield Rule({place: term.args[1]}, conjuncts(inside), fact)
            return
        for number, option in enumerate(options(term)):
            general = partial(lambda k, whole: beyond(whole, options(whole)[k]), number)
            claim = beyond(term, option)
            proof = Lazy(partial(lambda claim, general: hence(claim, picking(term, general)), claim, general))
            yield Rule({}, (), stated(self._forms, claim, proof))

    def _read(self, proof: Proof, starts: Mapping[Term, Term], conditions: tuple[Term, ...]) -> Iterator[Rule]:
        claim = proof.goal.conclusion
        if claim.op == "and":
            for part in claim.args:
                yield from self._read(hence(part, proof), starts, conditions)
        elif claim.op == "or":
            *others, last = disjuncts(claim)
            denials = [part for other in others for part in conjuncts(not_(other))]
            if not any(denial.op in UNIVERSAL for denial in denials):
                yield from self._read(hence(last, *map(assumed, denials), proof), starts, (*conditions, *denials))
        elif claim.op in UNIVERSAL and (place := variable_for(claim)).kind == "int" and not place.shape:
            inside, body = at(claim, place)
            starts = {**starts, place: claim.args[1] if claim.op == "all" else ZERO}
            yield from self._read(hence(body, proof, said_at(claim, place)), starts, (*conditions, *conjuncts(inside)))
        elif claim.op in COMPARISONS and claim.args[0].kind in ("int", "real") and not claim.args[0].shape:
            yield Rule(starts, conditions, stated(self._forms, claim, Lazy(lambda: proof)))

    def matching(self, monomial: Monomial, side: int, site: Site, *, guessing: bool = True) -> Iterator[Fact]:
        """The instances that bound the monomial: from above if `side` is 1, and from below if it is -1.

        With `guessing`, a variable that the monomial leaves open takes the first value in its range.
        """
        for rule, pattern, sign in self._triggers.get(self.signature(monomial), ()):
            if sign != side and pattern.free.issuperset(rule.needed if guessing else rule.starts):
                if (key := (rule, pattern, monomial)) not in self._matches:
                    self._matches[key] = list(self._instances(rule, pattern, monomial, site))
                yield from self._matches[key]

    def _instances(self, rule: Rule, pattern: Term, monomial: Monomial, site: Site) -> Iterator[Fact]:
        places, names = _places(self._forms.term({monomial: UNIT[()]})), [x for x in rule.starts if x in pattern.free]
        for values in islice(product(*(_values_for(x, pattern, rule, places) for x in names)), _MAX_MATCHES):
            found = dict(zip(names, values, strict=True))
            if self._forms.number(binders.replace(pattern, found)).keys() == {monomial}:
                yield from filter(None, [self.instance(rule, found, site)])

    def instance(self, rule: Rule, found: Mapping[Term, Term], site: Site) -> Fact | None:
        values = dict(found)
        for variable, start in rule.starts.items():
            values.setdefault(variable, substitute(start, values))
        proofs = []
        for condition in (part for whole in rule.conditions for part in conjuncts(substitute(whole, values))):
            if (proof := self.holds(condition, site)) is None:
                return None
            proofs.append(proof)

        def derive() -> Proof:
            special = instance(rule.fact.proof(), values)
            return hence(special.goal.conclusion, *proofs, special)

        polynomial = self._forms.number(binders.replace(self._forms.term(rule.fact.polynomial), values))
        cost = rule.fact.cost + _GUESS_COST * (len(values) > len(found))
        return Fact(polynomial, rule.fact.op, Lazy(derive), cost, rule.fact.ideas)

    def holds(self, claim: Term, site: Site) -> Proof | None:
        """A condition on indices, from the ranges that are known."""
        if claim is TRUE:
            return hence(TRUE)
        site = site.outermost_for(claim)
        if claim not in site.answers:
            site.answers[claim] = next((x.known[claim] for x in site.chain if claim in x.known), None)
            site.answers[claim] = site.answers[claim] or self._by_ranges(claim, site)
        return site.answers[claim]

    def _by_ranges(self, claim: Term, site: Site) -> Proof | None:
        if any(x.kind != "int" for x in claim.free):
            return self.parameters.scope.holds(claim) if claim.free <= self.parameters.names else None
        known = [proof for own in site.chain for fact, proof in own.known.items() if compares_integers(fact)]
        names = claim.free
        for part in (parts := list(subterms(claim))):  # it grows
            if part.op in ("all", "any"):
                known.append(conditional(said_at(part, part.args[1])))
                parts += subterms(at(part, part.args[1])[1])
            elif part.op in ("index", "apply") and not part.shape:
                ((monomial, _),) = self._forms.number(part).items()
                known += [fact.proof() for side in (1, -1) for fact in self.matching(monomial, side, site)]
        # A fact about an index bears only on that index, and on nothing that was there before it.
        names |= self.parameters.names
        near = [proof for proof in known if proof.goal.conclusion.free <= names]
        goal = Goal(tuple(proof.goal.conclusion for proof in near), claim)
        proof = by_linear_arithmetic(goal, self._forms, self.parameters.context.check)
        return proof and hence(claim, *near, proof)

    def signature(self, monomial: Monomial) -> Hashable:
        return len(monomial), frozenset(_signature(self._forms.atoms[atom]) for atom in monomial)


def _signature(atom: Term) -> Hashable:
    """What the indices in an atom do not change."""
    if atom.op in ("index", "apply"):
        return head(atom)
    return atom.op, atom.height, frozenset(x for x in atom.free if x.kind != "int")


def head(entry: Term) -> Term:
    """The array or function of which this is a value."""
    return head(entry.args[0]) if entry.op in ("index", "apply") else entry


@lru_cache(maxsize=4096)
def _places(term: Term) -> list[tuple[Hashable, Term]]:
    """Each index that is not bound inside the term, with the array and the axis at which it stands."""
    entries = (part for part in subterms(term, into_binders=True) if part.op in ("index", "apply"))
    slots = (((head(part), part.op, axis), x) for part in entries for axis, x in enumerate(part.args[1:]))
    return [(slot, place) for slot, place in dict.fromkeys(slots) if place.free <= term.free and not place.shape]


def _values_for(variable: Term, pattern: Term, rule: Rule, places: Sequence[tuple[Hashable, Term]]) -> list[Term]:
    for slot, place in _places(pattern):
        if variable in place.free and (offset := place - variable).free.isdisjoint(rule.starts):
            return [other - offset for own, other in places if own == slot]
    return []
