"""The argument: deny the claim where it fails most, gather bounds on what that mentions, and find them contradictory.

This is the maximum principle. If `x = b + gamma*P @ x`, then at an index where `x` is largest the average `P @ x` is
at most that entry, which is thus bounded by itself.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ....spec.language.core.algebra import build, disjuncts, eq, implies, ite, not_, or_, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.terms import FALSE, Term, variables
from ...kernel.goals import Goal
from ...kernel.polynomials import UNIT, Monomial, atoms_in, combination
from ...kernel.proof import Proof
from ...toolkit import folds
from ...toolkit.folds import Loop
from ...toolkit.instances import EXTREMES, said_at, with_witnesses
from ...toolkit.opening import entrywise, introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, conditional, hence, law
from ...toolkit.steps import by_unfolding, follows, told, untold
from . import determinant_in
from .estimates import Estimates
from .facts import Fact, combined, is_constant, shown
from .gathering import Gathering
from .multipliers import Refutation
from .parameters import Parameters, is_plain
from .resolvents import Solutions, invertible, without_range_checks
from .rules import LOWER, UPPER, Rule, Rules, options, picking

_FEW_FACTS = 60
_MAX_SPLITS = 3

_WORST = "Suppose that the claim fails, and take the indices at which it fails most."
_TOTAL = "Suppose that the claim fails, and add up the amounts by which it does."
_COMBINED = "A combination of these bounds, with weights that are not negative, is a contradiction."


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = entrywise(goal)
    if (proof := _settled(plain, context)) is None:
        context.stuck("no combination of bounds on the averages and extremes gives it")
        return None
    return proof if plain == goal else _named_like(by_unfolding(goal, "entries", untold(proof)), proof)


def _settled(goal: Goal, context: Context) -> Proof | None:
    """Take the conclusion apart. What is shown on the way is kept, in case time runs out."""
    if goal not in (memo := context.memo("averages")):
        memo[goal] = _taken_apart(goal, context)
    found: Proof | None = memo[goal]
    return found


def _taken_apart(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    if claim in goal.assumptions or claim.op == "bool":
        return context.prove(goal, only=("z3",))
    if (determinant := determinant_in(claim)) is not None:
        return invertible(goal, determinant, lambda part: _settled(part, context))
    if (plain := introduced(goal)) != goal:
        proof = _settled(plain, context)
        return proof and _named_like(restated(goal, untold(proof)), proof)
    *others, last = disjuncts(claim)
    if others:
        parts = [goal.assuming(*map(not_, others)).showing(last)]
    elif claim.op == "and" or (claim.op == "eq" and claim.args[0].kind != "bool"):
        halves = claim.args if claim.op == "and" else (claim.args[0] <= claim.args[1], claim.args[1] <= claim.args[0])
        parts = [goal.showing(half) for half in halves]
    else:
        return _comparison(goal, context) if claim.op in ("lt", "le") else None
    proofs = []
    for part in parts:
        if (proof := _settled(part, context)) is None:
            return None
        proofs.append(proof)
    return follows(goal, *proofs)


def _named_like(proof: Proof, model: Proof) -> Proof:
    return told(untold(proof), model.method, *model.steps) if model.method else untold(proof)


def _comparison(goal: Goal, context: Context) -> Proof | None:
    if "inv" not in goal.operators:
        return _Argument(goal, context).proof()
    if (plain := without_range_checks(goal, context)) is not None:
        proof = _settled(plain[0], context)
        return proof and _named_like(follows(goal, *plain[1], untold(proof)), proof)
    solutions = Solutions(goal, lambda part: _settled(part, context))
    proof = _Argument(solutions.goal, context).proof()
    return proof and solutions.restored(proof)


class _Argument:
    def __init__(self, goal: Goal, context: Context) -> None:
        self._goal, self._context, self._forms = goal, context, context.forms
        self._rules = Rules(goal, Parameters.of(goal, context))
        self._estimates = Estimates(self._rules)
        self._gathering = Gathering(self._estimates)
        self._signs = list(self._signs_of_parameters())
        if self._signs:
            self._rules.parameters = self._rules.parameters.assuming(*(x.goal.conclusion for x in self._signs))

    def _signs_of_parameters(self) -> Iterator[Proof]:
        """A number that bounds a norm is not negative."""
        parameters, top = self._rules.parameters, self._rules.top
        for rule in self._rules.assumed:
            rows = parameters.split(rule.fact.polynomial)
            if len(rows) > 1 and not is_constant(rows.get((), {})) and (fact := self._rules.instance(rule, {}, top)):
                bounded = combination([(1, rows[()]), (-1, fact.polynomial)])
                if sign := self._estimates.evident(bounded, top):
                    yield combined(self._forms, (UNIT, [fact]), (UNIT, [sign])).proof()

    def proof(self) -> Proof | None:
        denial = self._estimates.reduced(self._denial(), self._rules.top)
        self._rules.add(Rule({}, (), denial))
        # A claim about whole sums of an implicit array needs its equation under those sums.
        atoms = [self._forms.atoms[atom] for atom in atoms_in(denial.polynomial)]
        self._estimates.may_deepen = any(map(self._is_total, atoms))
        found = self._gathering.refuted(denial, [], _FEW_FACTS) if self._is_bounded_by_assumption(denial) else None
        if (found := found or self._refuted(denial, [], _MAX_SPLITS)) is None:
            return None
        inner = conditional(found.proof, not_(self._goal.conclusion))
        whole = with_witnesses(self._goal, self._estimates.witnesses, *self._signs, inner)
        first = [idea for idea in (_WORST, _TOTAL) if idea in found.ideas]
        steps = *first, *sorted(found.ideas.difference(first), reverse=True), _COMBINED
        return told(whole, "maximum principle" if _WORST in first else "averages and extremes", *steps)

    def _is_bounded_by_assumption(self, denial: Fact) -> bool:
        """Whether an extreme in the denial is better left whole, since an assumption speaks of it."""
        assumed = {
            self._rules.signature((atom,)) for rule in self._rules.assumed for atom in atoms_in(rule.fact.polynomial)
        }
        rows = self._rules.parameters.sampled(denial.polynomial).items()
        large = (m for m, x in rows if self._forms.term({m: UNIT[()]}).op == ("maximum" if x > 0 else "minimum"))
        return any(self._rules.signature(monomial) in assumed for monomial in large)

    def _is_total(self, atom: Term) -> bool:
        return atom.op == "sum" and not atom.free.isdisjoint(self._gathering.flowing)

    # The denial

    def _denial(self) -> Fact:
        """That the largest excess over the generic indices is positive, or for a flow that the total excess is."""
        fact, loops = shown(self._forms, assumed(not_(self._goal.conclusion))), self._generic_indices()
        if not loops or not self._gathering.implicit:
            return fact
        if len(loops) == 1 and fact.op == "lt" and not self._goal.conclusion.free.isdisjoint(self._gathering.flowing):
            return self._total_excess(fact, loops[0])
        worst, steps = self._forms.term(fact.polynomial), [fact]
        for loop in reversed(loops):
            worst = loop.verbatim("maximum", worst)
            steps.append(shown(self._forms, said_at(worst, loop.variable), _WORST))
        self._rules.add_bounds(worst)
        return combined(self._forms, *((UNIT, [step]) for step in steps))

    def _total_excess(self, denial: Fact, loop: Loop) -> Fact:
        excess, other = self._forms.term(denial.polynomial), loop._replace(variable=fresh("i", "int"))
        there = substitute(excess, {loop.variable: other.variable})
        body = build("abs", there) + there
        signed = hence(body >= 0, law(lambda x: build("abs", x) + x >= 0, there))
        here = law(lambda x: implies(x > 0, build("abs", x) + x > 0), excess)
        steps = assumed(loop.contains(loop.variable)), here, folds.term_at_most_sum(other, body, signed, loop.variable)
        self._rules.add_bounds(other.sum(body))
        return shown(self._forms, hence(other.sum(body) > 0, denial.proof(), *steps), _TOTAL)

    def _generic_indices(self) -> list[Loop]:
        """The indices in the conclusion of which only a range is assumed."""
        goal, loops = self._goal, []
        atoms = [self._forms.atoms[atom] for atom in atoms_in(self._forms.margin(goal.conclusion))]
        for index in (x for x in variables(goal.conclusion) if x.kind == "int" and not x.shape):
            facts = [fact for fact in goal.assumptions if index in fact.free]
            starts = [fact.args[0] for fact in facts if fact.op == "le" and fact.args[1] is index]
            stops = [fact.args[1] for fact in facts if fact.op == "lt" and fact.args[0] is index]
            around = [atom for atom in atoms if index in atom.free]
            is_place = not any(map(is_plain, around)) and any(atom.op not in EXTREMES for atom in around)
            if len(facts) == 2 and starts and stops and is_place:
                loops.append(Loop(index, starts[0], stops[0]))
        return loops

    # Cases

    def _refuted(self, denial: Fact, known: Sequence[Fact], splits: int) -> Refutation | None:
        """Each extreme that the denial says is large is taken where it is attained, and each `abs` by cases."""
        for monomial, weight in self._rules.parameters.sampled(denial.polynomial).items():
            atom = self._forms.term({monomial: UNIT[()]})
            if atom.op not in (UPPER if weight > 0 else LOWER) and atom.op != "ite":
                continue
            if atom.op in EXTREMES:
                if equation := self._estimates.attained(atom):
                    return self._refuted(self._replaced(denial, monomial, equation), [*known, denial, equation], splits)
            elif splits:
                return self._by_cases(monomial, partial(self._in_case, denial, known, monomial, splits - 1))
        return self._by_bounds(denial, known, splits)

    def _in_case(
        self, denial: Fact, known: Sequence[Fact], monomial: Monomial, splits: int, case: Fact
    ) -> Refutation | None:
        return self._refuted(self._replaced(denial, monomial, case), [*known, denial, case], splits)

    def _replaced(self, denial: Fact, monomial: Monomial, equation: Fact) -> Fact:
        coefficient = self._rules.parameters.split(denial.polynomial)[monomial]
        weight = combination([(-1 / equation.polynomial[monomial], coefficient)])
        return self._estimates.reduced(combined(self._forms, (UNIT, [denial]), (weight, [equation])), self._rules.top)

    def _by_cases(self, monomial: Monomial, refute: Callable[[Fact], Refutation | None]) -> Refutation | None:
        """`refute` takes the equation that says which of its options the atom is."""
        atom = self._forms.term({monomial: UNIT[()]})
        if atom.op == "ite":
            values: Sequence[Term] = atom.args[1:]
            rule = law(lambda c, a, b: or_(eq(ite(c, a, b), a), eq(ite(c, a, b), b)), *atom.args)
        else:
            values, rule = options(atom), picking(atom, lambda x: or_(*(eq(x, option) for option in options(x))))
        proofs, ideas = [], frozenset[str]()
        for case in (eq(atom, value) for value in values):
            if (found := refute(shown(self._forms, assumed(case)))) is None:
                return None
            proofs.append(conditional(found.proof, case))
            ideas |= found.ideas
        return Refutation(hence(FALSE, rule, *proofs), ideas)

    def _by_bounds(self, denial: Fact, known: Sequence[Fact], splits: int) -> Refutation | None:
        if found := self._gathering.refuted(denial, known):
            return found
        if splits and (choice := self._gathering.open_choice) is not None:
            return self._by_cases(choice, lambda case: self._by_bounds(denial, [*known, case], splits - 1))
        return self._gathering.widely(denial, known)
