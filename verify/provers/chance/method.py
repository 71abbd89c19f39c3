"""Work out each expectation, add what holds of the moments that are left, and hand on a goal without chance."""

from collections.abc import Iterator, Sequence

from ....spec.language.core.algebra import conjuncts, eq
from ....spec.language.core.entries import by_entries
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.terms import FALSE, TRUE, ZERO, Term, make, operators, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, equal, unchanged
from ...toolkit.opening import introduced, restated
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unknown
from .definitions import without_a_defined_variable
from .facts import W, applied, is_primitive, random, value
from .hints import Hints
from .knowledge import in_turn
from .naming import Naming, is_numeric
from .statements import Statements

_NAME = "expectations"
_QUICK_SECONDS = 0.3
_SHARE = 0.4  # of the time left, for a goal that seems to need no further fact


def prove(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    if claim.op == "and":
        parts = context.prove_all([goal.showing(part) for part in claim.args])
        return None if parts is None else told(follows(goal, *parts), "each part", "Each part is shown on its own.")
    if operators(claim).isdisjoint({*OVER_OUTCOMES, "converges"}) and claim is not FALSE:
        naming = Naming(
            Goal(tuple(x for x in goal.assumptions if operators(x).isdisjoint(OVER_OUTCOMES)), claim), context.forms
        )
        if proof := context.prove(naming.goal, 0.3 * context.left):
            return follows(goal, proof)
    plain = introduced(goal)
    if plain != goal and (proof := context.prove(plain, (1 if claim.op == "or" else 0.6) * context.left)):
        return restated(goal, proof)
    if (defined := without_a_defined_variable(goal)) and (proof := context.prove(defined.goal, 0.7 * context.left)):
        return defined.restored(proof)
    chance = _chance(goal, context)
    for is_by_entries in _readings(goal):
        if proof := _Argument(chance, goal, is_by_entries).proof():
            return told(proof, _NAME, "Write each expectation in terms of moments.")
    if claim.op == "not" and claim.args[0].op in OVER_OUTCOMES:
        proof = context.prove(goal.assuming(claim.args[0]).showing(FALSE))
        return proof and told(follows(goal, proof), "contradiction", f"Suppose that `{claim.args[0]}`.")
    return None


def value_of(term: Term, facts: Sequence[Term], context: Context) -> Term:
    return Statements(context).worked_out(Scope(facts, Setting(context)), term).after


def _chance(goal: Goal, context: Context) -> Statements:
    chance = Statements(context)
    whole = frozenset(goal.variables)
    for part in subterms(goal.conclusion, into_binders=True):
        if part.op == "conditional" and (term := make(part.op, part.args[0], W, *part.args[2:])).free - {W} <= whole:
            chance.mentioned.append(term)
    return chance


def _readings(goal: Goal) -> list[bool]:
    """Whether to read arrays entry by entry. A sum over the parts of a random array needs it."""
    means = [x for x in subterms(goal.conclusion, into_binders=True) if x.op == "expectation"]
    parts = [x for mean in means for x in subterms(value(mean.args[0]), into_binders=True)]
    has_arrays = any(x.shape or x.op == "matmul" for x in parts if not (x.op == "apply" and x.args[-1] is W)) or any(
        x.shape for x in means
    )
    has_sums = any(x.op == "sum" and W in x.free for x in parts) or any(
        x.op == "index" and x.args[0].op in ("expectation", "scale")
        for x in subterms(goal.conclusion, into_binders=True)
    )
    has_entries = any(
        x.op == "index" and not x.args[1].free - set(goal.variables) and len(x.args) == 2 and is_primitive(x)
        for x in parts
    )
    is_mixed = any(x.op == "expectation" and x.shape for x in subterms(*goal.assumptions, into_binders=True)) or any(
        x.op == "Normal" and x.args[1].shape for x in goal.assumptions
    )
    if (has_arrays or is_mixed) and (has_sums or has_entries):
        return [True, False]
    return [False]


class _Argument:
    def __init__(self, chance: Statements, goal: Goal, is_by_entries: bool) -> None:
        self._chance, self._goal, self._context = chance, goal, chance.context
        self._scope, self._is_by_entries = Scope.of(goal, chance.context), is_by_entries

    def proof(self) -> Proof | None:
        goal, context = self._goal, self._context
        step = self._worked_out(goal.conclusion)
        if step.after is TRUE:
            return follows(goal, step.proof)
        if missing := [
            x for x in subterms(step.after, into_binders=True) if x.op in OVER_OUTCOMES and x.kind == "bool"
        ]:
            context.stuck(f"nothing shows that `{missing[0]}`")
            if (
                goal.conclusion.op in OVER_OUTCOMES
                or not is_numeric(step.after)
                and step.after.op in ("all", "forall", "not")
            ):
                return None
        known = [*map(self._scope.deduce, filter(_has_means, goal.assumptions)), *self._moments_of_laws()]
        return self._with_hints(step, [self._restated(proof) for proof in known])

    def _with_hints(self, step: Equation, known: list[Proof]) -> Proof | None:
        goal, context, attempts = self._goal, self._context, dict[Goal, tuple[Naming, list[Proof]]]()
        hints = Hints(self._chance, self._scope, goal.conclusion, step.after, [x.goal.conclusion for x in known])
        plain = [x for x in goal.assumptions if not _has_means(x)]
        for more, is_apt in hints.by_stages():
            facts = [*known, *more]
            naming = Naming(Goal((*plain, *(x.goal.conclusion for x in facts)), step.after), context.forms)
            if naming.goal not in attempts:
                attempts[naming.goal] = naming, facts
                if proof := self._quickly(naming, is_first=len(attempts) == 1, is_apt=is_apt):
                    return follows(goal, *facts, naming.restored(proof), step.proof)
        hopeful = [
            (naming, facts) for naming, facts in attempts.values() if naming.is_constrained or _is_equation(step.after)
        ]
        for number, (naming, facts) in enumerate(hopeful):
            if proof := context.prove(naming.goal, context.left / min(2, len(hopeful) - number)):
                return follows(goal, *facts, naming.restored(proof), step.proof)
        return None

    def _quickly(self, naming: Naming, *, is_first: bool, is_apt: bool) -> Proof | None:
        """Most equations need no further facts, and most inequalities only z3."""
        context, goal = self._context, naming.goal
        if is_first and (_is_equation(goal.conclusion) or "expectation" not in operators(self._goal.conclusion)):
            return context.prove(goal, _SHARE * context.left)
        if not naming.is_constrained and not is_first:
            return None
        if is_apt:
            return context.prove(goal, _SHARE * context.left)
        return context.glance(goal, _QUICK_SECONDS, ("z3", "unknown values"))

    def _worked_out(self, formula: Term) -> Equation:
        scope = self._scope
        first = self._by_entries(formula) if self._is_by_entries and is_numeric(formula) else unchanged(formula)
        return in_turn(scope, first, self._chance.worked_out(scope, first.after))

    def _restated(self, proof: Proof) -> Proof:
        if not is_numeric(proof.goal.conclusion) or "converges" in operators(proof.goal.conclusion):
            return self._scope.deduce(conjuncts(proof.goal.conclusion)[0], proof)
        step = self._worked_out(proof.goal.conclusion)
        return self._scope.deduce(step.after, proof, step.proof)

    def _moments_of_laws(self) -> Iterator[Proof]:
        """For the laws that working out a mean does not come across."""
        chance, scope = self._chance, self._scope
        for fact in (x for x in scope.facts if x.op in LAWS):
            subject = value(fact.args[0])
            if fact.op == "Normal" and (
                self._is_by_entries or not is_primitive(subject) or self._goal.conclusion is FALSE
            ):
                rule = axiom("normal_moments", fact)
                yield from (scope.deduce(x, rule) for x in conjuncts(rule.goal.conclusion)[1:])
            for total in (x for x in subterms(self._goal.conclusion) if x.op in ("integral", "converges")):
                yield from filter(
                    None, [applied(scope, "probability_by_density", fact, *total.args[1:])] if not subject.shape else ()
                )
            if fact.op != "Normal" and not is_primitive(subject):
                for order in (1, 2):
                    if found := chance.by_a_law(scope, scope.deduce(fact), order, ZERO):
                        yield scope.deduce(eq(*found[:2]), found.proof)

    def _by_entries(self, formula: Term) -> Equation:
        scope = self._scope

        def unfolded(term: Term) -> Equation:
            return equal(scope, term, by_entries(term), axiom("entries", term))

        def inward(inner: Scope, term: Term) -> Equation | None:
            body, hole = value(term.args[0].args[0]), unknown("leaf", "real", term.args[0].shape)
            exists = self._chance.integrable(inner, body)
            rule = axiom("linearity", term.args[0], make("index", hole, *term.args[1:]), ((hole, random(body)),))
            return equal(inner, term, rule.goal.conclusion.args[1].args[0], exists, rule) if exists else None

        plain = rewritten_where(scope, formula, lambda x: x.op == "expectation", self._simplified)
        first = unfolded(plain.after)
        second = rewritten_where(
            scope, first.after, lambda x: x.op == "index" and x.args[0].op == "expectation", inward
        )
        return in_turn(scope, plain, first, second, unfolded(second.after))

    def _simplified(self, scope: Scope, term: Term) -> Equation:
        link = self._chance.equal_means(scope, term, self._chance.simplified(scope, value(term.args[0])))
        return equal(scope, term, link.after, link.proof)


def _has_means(fact: Term) -> bool:
    return is_numeric(fact) and not operators(fact).isdisjoint(OVER_OUTCOMES)


def _is_equation(formula: Term) -> bool:
    return _is_equation(formula.args[3]) if formula.op == "all" else formula.op == "eq"
