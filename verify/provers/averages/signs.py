"""What is plain of a monomial: that it is not negative, or that it is a total mass of known value."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from flint import fmpq

from ....spec.language.core import binders
from ....spec.language.core.algebra import and_, build, implies, ite
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import ONE, Term
from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, by_powers, combination
from ...toolkit.bounds import split_offset
from ...toolkit.deferred import Lazy
from ...toolkit.folds import Loop, nested
from ...toolkit.sequents import hence, law
from ...toolkit.steps import axiom
from .facts import MINUS, Fact, Summand, combined, is_constant, shown, stated, summed
from .rules import Rules, Site

_NEVER_NEGATIVE = ("abs", "exp")


class Signs:
    def __init__(self, rules: Rules) -> None:
        self.rules, self._context = rules, rules.parameters.context
        self._forms = self._context.forms
        self._signs: dict[Monomial, Fact | None] = {}
        self._opened: dict[Term, list[tuple[Site, Polynomial]]] = {}
        self._signing: set[Hashable] = set()
        self._values: dict[int, Fact | None] = {}

    def _term(self, monomial: Monomial) -> Term:
        return self._forms.term({monomial: fmpq(1)})

    def _openings(self, atom: Term, site: Site) -> list[tuple[Site, Polynomial]]:
        if atom not in self._opened:
            self._opened[atom] = list(self._each_outermost(atom, site.outermost_for(atom)))
        return self._opened[atom]

    def _each_outermost(self, atom: Term, site: Site) -> Iterator[tuple[Site, Polynomial]]:
        """The terms of a sum at a generic index. Of several nested sums, each may be the outermost."""
        folds = [open_fold(atom)]
        while folds[-1].body.op == "sum" and folds[-1].body.args[1].free | folds[-1].body.args[2].free <= atom.free:
            folds.append(open_fold(folds[-1].body))
        for chosen in folds:
            inner = site.inside(chosen.close())
            assert inner.loop is not None
            rest = nested([Loop.of(each) for each in folds if each is not chosen], folds[-1].body)
            body = self._forms.number(binders.replace(rest, {chosen.index: inner.loop.variable}))
            if len(body) == 1 and not is_constant(body):
                yield inner, body

    def reduced(self, fact: Fact, site: Site) -> Fact:
        """With each total mass and each count replaced by its value, and each power by one without an offset."""
        for atom in (atoms := sorted(atoms_in(fact.polynomial))):  # it grows
            if (value := self._known_value(atom, site)) and len(rows := by_powers(fact.polynomial, atom)) == 2:
                weight = combination([(-1 / value.polynomial[atom,], rows[1])])
                fact = combined(self._forms, (UNIT, [fact]), (weight, [value]))
                atoms += sorted(atoms_in(value.polynomial).difference(atoms))
        return fact

    def _known_value(self, atom: int, site: Site) -> Fact | None:
        if atom not in self._values:
            self._values[atom] = self._value(atom, site)
        return self._values[atom]

    def _value(self, number: int, site: Site) -> Fact | None:
        atom, parameters = self._forms.atoms[number], self.rules.parameters
        if atom.op == "sum" and atom.args[3] is ONE:
            rule = axiom("number_of_terms", *atom.args[1:3])
            needs = [self.rules.holds(need, site) for need in rule.goal.assumptions]
            return shown(self._forms, hence(rule.goal.conclusion, *filter(None, needs), rule)) if all(needs) else None
        if depth(atom) > 1:
            return self._without_inner_mass(number, site.outermost_for(atom)) if _has_lone_index(atom) else None
        if atom.op == "sum":
            equations = (fact for fact in self.rules.matching((number,), 1, site) if fact.op == "eq")
            plain = (x for x in equations if parameters.split(x.polynomial).keys() <= {(), (number,)})
            return next((x for x in plain if is_constant(by_powers(x.polynomial, number)[1])), None)
        if atom.op == "pow" and parameters.has(number) and atom.args[1].kind == "int":
            exponent, offset = split_offset(atom.args[1])
            if offset > 0 and (proof := parameters.scope.apply(axiom("power_of_sum", atom.args[0], exponent, offset))):
                return fact if (number,) in (fact := shown(self._forms, proof)).polynomial else None
        return None

    def _without_inner_mass(self, number: int, site: Site) -> Fact | None:
        for inner, body in self._openings(self._forms.atoms[number], site):
            for factor in atoms_in(body):
                if (value := self._known_value(factor, inner)) and inner.loop:
                    each = combined(self._forms, (by_powers(body, factor)[1], [value]))
                    return whole if (number,) in (whole := summed(self._forms, inner.loop, each)).polynomial else None
        return None

    def sign(self, monomial: Monomial, site: Site) -> Fact | None:
        """That it is not negative, if that is plain from its parts."""
        kind = self.rules.signature(monomial)
        if monomial not in self._signs and kind not in self._signing:  # a fixed-point equation would lead on for ever
            self._context.check()
            self._signing.add(kind)
            self._signs[monomial] = self._sign(monomial, site.outermost_for(self._term(monomial)))
            self._signing.remove(kind)
        return self._signs.get(monomial)

    def _sign(self, monomial: Monomial, site: Site) -> Fact | None:
        forms, term = self._forms, self._term(monomial)
        if len(monomial) > 1:
            if monomial == monomial[:1] * 2:
                return stated(forms, term >= 0, Lazy(lambda: law(lambda x: x**2 >= 0, forms.atoms[monomial[0]])))
            cut = 2 if monomial[0] == monomial[1] else 1
            first, rest = self.sign(monomial[:cut], site), self.sign(monomial[cut:], site)
            return first and rest and combined(forms, (UNIT, [first, rest]))
        if term.op in _NEVER_NEGATIVE:
            return stated(forms, term >= 0, Lazy(lambda: law(lambda x: build(term.op, x) >= 0, *term.args)))
        if term.op == "sqrt" and (radicand := self.evident(forms.number(term.args[0]), site)):
            root = law(lambda x: implies(x >= 0, build("sqrt", x) >= 0), *term.args)
            return stated(forms, term >= 0, Lazy(lambda: hence(term >= 0, radicand.proof(), root)))
        for fact in self.rules.matching(monomial, -1, site):
            if weight := fact.polynomial.get(monomial):
                others = combination([(-1 / weight, fact.polynomial), (1, {monomial: fmpq(1)})])
                if (fact.op == "eq" or weight > 0) and (rest := self.evident(others, site)):
                    return replace(
                        combined(forms, ({(): 1 / weight}, [fact]), (UNIT, [rest])), cost=0, ideas=frozenset()
                    )
        if term.op == "sum":
            inner, body = next(iter(self._openings(term, site)), (site, MINUS))
            each = self.evident(body, inner)
            return summed(forms, inner.loop, each) if each and inner.loop else None
        if term.op == "ite" and all(signs := [self.evident(forms.number(x), site) for x in term.args[1:]]):
            rule = law(lambda c, a, b: implies(and_(a >= 0, b >= 0), ite(c, a, b) >= 0), *term.args)
            return stated(forms, term >= 0, Lazy(lambda: hence(term >= 0, *(x.proof() for x in signs if x), rule)))
        return None

    def evident(self, polynomial: Polynomial, site: Site) -> Fact | None:
        """That it is not negative, since none of its terms is."""
        parameters, summands = self.rules.parameters, list[Summand]()
        if any(value < 0 for value in parameters.sampled(polynomial).values()):
            return None
        for monomial, coefficient in parameters.split(polynomial).items():
            sign = self.sign(monomial, site) if monomial else None
            if (monomial and sign is None) or (factor := parameters.factor(coefficient)) is None:
                return None
            summands.append((factor[0], [*factor[1], *filter(None, [sign])]))
        return combined(self._forms, *summands)


def depth(atom: Term) -> int:
    """How many sums stand directly inside one another."""
    return 1 + depth(atom.args[3]) if atom.op == "sum" else 0


def _has_lone_index(atom: Term) -> bool:
    """Whether one of the nested sums runs over a single factor."""
    indices = []
    while atom.op == "sum":
        indices.append(atom.args[0])
        atom = atom.args[3]
    factors = atom.args if atom.op == "mul" else (atom,)
    return any(sum(index in factor.free for factor in factors) == 1 for index in indices)
