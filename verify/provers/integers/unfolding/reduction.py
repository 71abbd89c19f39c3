"""The scalar goal that implies a given one: unfold, take instances, add facts, and name what is left."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from .....spec.language.core.algebra import and_, build, conjuncts, eq, is_integer, swap
from .....spec.language.core.terms import BINDERS, FALSE, TRUE, Term, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds, is_linear
from ....toolkit.deferred import deferred
from ....toolkit.folds import Loop, opened_with, put
from ....toolkit.instances import with_witnesses
from ....toolkit.opening import introduced, is_quantified, restated
from ....toolkit.scheduler import Session
from ....toolkit.sequents import hence
from ....toolkit.solve_for import isolate
from ....toolkit.steps import follows, instance, told, untold
from ....toolkit.unknowns import unknown, unused
from ..derivations import Fact, Rewrite, before_rewriting, joined, kept
from ..parts import is_variable_power
from ..pruning import needed, pruned
from ..reals import from_the_reals
from .facts import row_facts, scalar_facts
from .fold_laws import extreme_facts, sign_facts
from .quantifiers import Matcher, universals
from .rewriting import Rewriter

_ROUNDS = 3
_MAX_FACTS = 150
_MAX_NAME = 70


@dataclass
class Reduction:
    goal: Goal
    plain: Goal  # with its quantifiers opened and its fixed integers put in
    unpin: Callable[[Proof], Proof]
    changes: list[Rewrite] = field(default_factory=list)  # of the conclusion, and then of all that is known
    own: int = 0  # how many of these come from the goal's own terms, and are not mere facts
    reasons: dict[Term, Fact] = field(default_factory=dict)  # for what is known and not assumed
    witnesses: dict[Term, Term] = field(default_factory=dict)
    names: dict[Term, Term] = field(default_factory=dict)  # a variable for each entry, fold, power and factorial
    undecided: tuple[Term, ...] = ()  # a case split on one of these would let more be unfolded
    steps: list[str] = field(default_factory=list)

    @cached_property
    def _named(self) -> list[Term]:
        return [swap(change.after, self.names) for change in self.changes]

    @cached_property
    def scalar(self) -> Goal:
        return Goal((*filter(is_linear, self.plain.assumptions), *self._named[1:]), self._named[0])

    @property
    def links(self) -> tuple[Term, ...]:
        return conjuncts(and_(*self._named[1 : self.own]))

    def justified(self, proof: Proof, session: Session) -> Proof:
        """The goal, from a proof of the scalar goal, perhaps over the reals."""
        if proof.goal == self.goal:
            return proof
        steps = ["It holds as soon as it is unfolded."] if self.scalar.conclusion is TRUE else self.steps
        whole = deferred(self.goal, partial(self._derived, proof, session))
        return told(whole, "unfolding", *(steps or ["It is enough to show the following."]))

    def _derived(self, proof: Proof, session: Session) -> Proof:
        """Only the facts that the proof needs are derived."""
        proof = from_the_reals(self.scalar, pruned(proof, session.oracle))
        proof = instance(proof, {name: part for part, name in self.names.items() if name in proof.goal.variables})
        known = (*map(kept, filter(is_linear, self.plain.assumptions)), *self.changes[1:])
        used = needed(proof, known, lambda change: change.after, session.forms)
        proof = before_rewriting(self.changes[0], used, proof, self._discharged)
        proof = self.unpin(with_witnesses(self.plain, self.witnesses, proof))
        return proof if proof.goal == self.goal else untold(restated(self.goal, proof))

    def _discharged(self, proof: Proof) -> Proof:
        """The proof without the assumptions that are facts, or say that a term is an integer."""
        needs = [need for need in proof.goal.assumptions if need not in self.plain.assumptions]
        facts = dict.fromkeys(self._reason_for[need] for need in needs if need in self._reason_for)
        wholes = (x for x in needs if x.op == "eq" and x is is_integer(x.args[1]) and x not in self._reason_for)
        premises = [*map(self._discharged_fact, facts), *map(Bounds(self.plain.assumptions).proof, wholes)]
        return hence(proof.goal.conclusion, *premises, proof)

    @cached_property
    def _reason_for(self) -> dict[Term, Fact]:
        return {part: fact for formula, fact in reversed(self.reasons.items()) for part in conjuncts(formula)}

    def _discharged_fact(self, fact: Fact) -> Proof:
        proof = hence(fact.formula, *fact.premises())
        return proof if fact.formula in proof.goal.assumptions else self._discharged(proof)


def _pinned(goal: Goal) -> tuple[Goal, Callable[[Proof], Proof]]:
    """The goal with each integer variable that linear assumptions fix replaced by its value, and the way back."""
    bounds = Bounds(goal.assumptions)
    gaps = (fact.args[1] - fact.args[0] - int(fact.op == "lt") for fact in filter(is_linear, bounds.facts))
    solved = ((x, isolate(gap, x)) for gap in gaps if bounds.nonnegative(-gap) for x in goal.variables)
    variable, value = next(((x, solution[1]) for x, solution in solved if solution), (None, FALSE))
    if variable is None:
        return goal, lambda proof: proof
    fixed = Rewrite(variable, value, lambda: bounds.proof(eq(variable, value)))

    def changed(term: Term) -> Rewrite:
        return kept(term).then(
            joined(lambda x: put(term, {variable: x}), [fixed]) if variable in term.free else kept(term)
        )

    *facts, claim = map(changed, goal.terms)
    inner, unpin = _pinned(Goal(tuple(fact.after for fact in facts), claim.after))
    return inner, lambda proof: follows(goal, before_rewriting(claim, facts, unpin(proof)))


def reduced(
    goal: Goal,
    prove_side: Callable[[Goal], Proof | None],
    check: Callable[[], None],
    *,
    rich: bool,
    spread: bool = False,
) -> Reduction:
    """`rich` adds facts and instances that are needed less often, and that make the solver's work harder."""
    result = Reduction(goal, *_pinned(introduced(goal)))
    goal, bounds = result.plain, Bounds(result.plain.assumptions)
    if bounds.contradictory:
        absurd = Rewrite(goal.conclusion, FALSE, lambda: bounds.proof(eq(goal.conclusion, FALSE)))
        result.changes = [absurd, *map(kept, bounds.facts)]
        return result
    answers: dict[Goal, Proof | None] = {}

    def oracle(local: tuple[Term, ...], fact: Term) -> Proof | None:
        side = goal.assuming(*local).showing(fact)
        if side not in answers:
            answers[side] = prove_side(side)
        return answers[side]

    def noted(found: Iterable[Fact]) -> list[Term]:
        return [result.reasons.setdefault(fact.formula, fact).formula for fact in found]

    rewriter = Rewriter(goal.assumptions, oracle, spread=spread, check=check)
    terms = [goal.conclusion, *(fact for fact in goal.assumptions if not is_quantified(fact) and not is_linear(fact))]
    general = [part for fact in goal.assumptions if is_quantified(fact) for part in universals(fact)]
    rewritten, scope = rewriter.rewrite(terms), list(goal.terms)
    matcher, described, taken = Matcher(bounds, rewritten, slack=int(rich)), set[Term](), 0
    facts = noted(row_facts(terms)) if rich else []
    for _ in range(_ROUNDS):
        count = len(terms) + len(facts)
        for core in [core for core in rewriter.cores if rich and core.op in BINDERS and core not in described]:
            described.add(core)
            inner = opened_with(core, unused(scope, "ijlh"))
            if core.op in ("sum", "prod"):
                new = noted(sign_facts(inner, partial(oracle, conjuncts(Loop.of(inner).contains(inner.index)))))
            else:
                scope.append(unused([*scope, inner.index], "w"))
                result.witnesses[scope[-1]] = core
                new = noted(extreme_facts(inner, scope[-1]))
                matcher.widen(new)
            general += [part for fact in new if is_quantified(fact) for part in universals(fact)]
            facts += [fact for fact in new if not is_quantified(fact)]
        points = [*rewriter.points, *(x for x in goal.variables if x.kind == "int" and goal.conclusion is FALSE)]
        instances = matcher.instances(general, [*terms, *facts, *rewritten], [x for x in points if not x.shape])
        terms += noted(instances[: max(0, _MAX_FACTS - len(terms))])
        taken += len(instances)
        if count == len(terms) + len(facts) and len(rewritten) == count:
            break
        rewritten = rewriter.rewrite([*terms, *facts])
    result.undecided = tuple(rewriter.undecided)
    originals = [core for core in rewriter.cores if rich and core.op == "pow"]
    facts += noted(scalar_facts(rewritten, originals, bounds, rich=rich))
    changes = rewriter.changes([*terms, *facts])
    unfolded = changes[0].after
    result.changes, result.own = [change.then(_with_floors(change.after, bounds)) for change in changes], len(terms)
    result.names = _names([change.after for change in result.changes], scope, bounds)
    if unfolded is not goal.conclusion and unfolded.op != "bool":
        result.steps.append(f"Unfolded, it reads `{unfolded}`.")
    if taken:
        result.steps.append("Use what holds at every index at the indices that occur here.")
    if signs := [x for x in facts if x.op in ("le", "lt") and x.height and not described.isdisjoint(x.args)]:
        result.steps.append(f"By the signs of the terms, `{and_(*signs)}`.")
    if result.names:
        result.steps.append("Treat each remaining entry, fold, power and factorial as an unknown number.")
    return result


def _is_opaque(part: Term) -> bool:
    """Whether it is a number or truth value that solvers cannot read."""
    hidden = part.op in BINDERS or part.op in ("factorial", "binomial") or any(arg.shape for arg in part.args)
    return not part.shape and (hidden or is_variable_power(part))


def _with_floors(term: Term, bounds: Bounds) -> Rewrite:
    """A power that is surely an integer becomes its floor, for which an integer variable may stand."""
    opaque = [part for part in subterms(term) if _is_opaque(part)]
    powers = [part for part in opaque if part.op == "pow" and bounds.whole(part)]
    if not powers:
        return kept(term)
    floors = [Rewrite(power, build("floor", power), partial(bounds.proof, is_integer(power))) for power in powers]
    same = {part: part for part in opaque}
    return joined(lambda *values: swap(term, same | dict(zip(powers, values, strict=True))), floors)


def _names(terms: Sequence[Term], scope: Sequence[Term], bounds: Bounds) -> dict[Term, Term]:
    """A new variable for each part that solvers cannot read, named so that it prints as that part."""
    taken = {variable.name for term in (*terms, *scope) for variable in term.free}
    names = {}
    for part in filter(_is_opaque, subterms(*terms)):
        name = f"({part})" if part.op == "pow" else repr(part)
        while name in taken or len(name) > _MAX_NAME or "'" in name:
            name = f"{part.op}_{len(taken)}" if len(name) > _MAX_NAME or "'" in name else f"{name}_"
        taken.add(name)
        named = build("floor", part) if part.op == "pow" and bounds.whole(part) else part
        names[named] = unknown(name, named.kind)
    return names
