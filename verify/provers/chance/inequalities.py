"""Facts about moments, each the mean of an inequality that holds at every outcome."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from ....spec.language.core.algebra import add, and_, build, eq, implies, not_
from ....spec.language.core.binders import fresh, open_fold
from ....spec.language.core.chance import SQUARE_INTEGRABLE, indicator, is_indicator
from ....spec.language.core.functions import inner, squared_norm, times
from ....spec.language.core.terms import NUMERIC, ONE, ZERO, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation
from ...toolkit.folds import Loop, sums_in_order, term_at_most_sum
from ...toolkit.means import by_monomials
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, hence, law
from ...toolkit.steps import axiom, instance, told, with_witness
from ...toolkit.unknowns import unknown
from .facts import W, is_primitive, random, value
from .knowledge import in_turn, replaced, same
from .means import mean_of
from .statements import Statements

_MAX_FACTS = 4
_MAX_BASIS = 4
_MAX_CONDITIONS = 4


class Inequalities:
    """Each method takes the bodies of the expectations that a goal has in one scope."""

    def __init__(self, chance: Statements, scope: Scope) -> None:
        self.chance, self.scope = chance, scope

    def averaged(self, margin: Term, proof: Proof | None, name: str, *, is_strict: bool = False) -> Iterator[Proof]:
        """From `margin >= 0` at the outcome, the same for its mean. With `is_strict` it is positive."""
        chance, scope = self.chance, self.scope
        if proof is None or (mean := chance.mean(scope, margin)) is None:
            return
        there = scope.assuming(*proof.goal.assumptions)
        steps = [
            chance.lifted(scope, there.deduce(margin >= 0, proof)),
            axiom("nonnegative_mean", mean_of(margin)),
            mean.proof,
        ]
        if is_strict and W in margin.free:
            rule = axiom("vanishing_mean", mean_of(margin))
            inside = scope.assuming(rule.goal.conclusion)
            never = chance.lifted(
                inside, there.assuming(chance.sure(inside.deduce(rule.goal.conclusion))).deduce(ONE < 0, proof)
            )
            steps += [chance.existence(scope, margin), rule, never]
        claim = chance.forms.of(mean.after) > 0 if is_strict else chance.forms.of(mean.after) >= 0
        yield told(
            scope.deduce(claim, *steps),
            name,
            f"`{margin > 0 if is_strict else margin >= 0}` almost surely, and so in the mean.",
        )

    def if_true(self, margin: Term, name: str, *, share: float = 0) -> Iterator[Proof]:
        """By z3 alone, or with a share of the time by any method."""
        if self.chance.integrable(self.scope, margin):
            yield from self.averaged(margin, self.chance.at_the_outcome(self.scope, margin >= 0, share=share), name)

    def equated(self, step: Equation, name: str) -> Iterator[Proof]:
        """From an equation at the outcome, the same for the means."""
        chance, scope = self.chance, self.scope
        left, right = chance.mean(scope, step.before), chance.mean(scope, step.after)
        if left and right and not step.is_trivial:
            link = chance.equal_means(scope, mean_of(step.before), step)
            back = Equation(left.after, left.before, scope.deduce(eq(left.after, left.before), left.proof))
            yield told(
                in_turn(scope, back, link, right).proof, name, f"`{eq(*step[:2])}` almost surely, and so in the mean."
            )

    def ranges(self, bodies: Sequence[Term], *, steps_back: bool = True) -> Iterator[Proof]:
        """What the almost sure assumptions say, alone and in pairs, and the signs that need no assumption."""
        facts = [
            x
            for fact in self.chance.sure_facts(self.scope, *bodies)
            for x in (fact.args if fact.op == "and" else [fact])
        ]
        orders = [x for x in facts if x.op in ("le", "lt")]
        for fact in orders:
            yield from self.averaged(
                fact.args[1] - fact.args[0], assumed(fact), "monotonicity", is_strict=fact.op == "lt"
            )
        for fact in (
            x
            for x in facts
            if x.op == "eq" and "conditional" not in {y.op for y in subterms(x)} and x.args[0].kind in NUMERIC
        ):
            for old, new in (fact.args, fact.args[::-1]):
                for body in (
                    x for x in bodies if is_primitive(old) and old in subterms(x) and (steps_back or W not in new.free)
                ):
                    yield from self.equated(replaced(body, [same(old, new, assumed(fact))]), "substitution")
        for body in bodies:
            if is_indicator(body):
                yield axiom("operator_facts", mean_of(body))
            elif body.op == "outer" and body.args[0] is body.args[1]:
                hole = unknown("leaf", "real", body.shape)
                rule = axiom("linearity", mean_of(body), make("transpose", hole), ((hole, random(body)),))
                if exists := self.chance.integrable(self.scope, body):
                    yield self.scope.deduce(eq(mean_of(body), make("transpose", mean_of(body))), exists, rule)
                yield from self.averaged(
                    squared_norm(body.args[0]), axiom("squared_length", body.args[0]), "monotonicity"
                )
            elif not body.shape and not is_primitive(body):
                yield from self.if_true(body, "monotonicity")
        if any(_degree(body) > 1 for body in bodies):
            for first, second in combinations(orders[:_MAX_FACTS], 2):
                a, b = (x.args[1] - x.args[0] for x in (first, second))
                rule = law(lambda p, q: implies(and_(p >= 0, q >= 0), p * q >= 0), a, b)
                yield from self.averaged(
                    a * b, hence(a * b >= 0, assumed(first), assumed(second), rule), "monotonicity"
                )

    # Squares

    def squares(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        """Variances are not negative, and the inequality of Cauchy and Schwarz."""
        roots = [x for body in bodies for x in (*_halves(body), body)]
        basis = [
            x for x in dict.fromkeys(roots) if len(x.shape) < 2 and not is_indicator(x) and self._has_square(x, bodies)
        ][:_MAX_BASIS]
        centred = {x: x - mean.after for x in basis if (mean := self.chance.mean(self.scope, x))}
        for x in centred.values():
            yield from self._square(x, "variance")
        for x in (x for x in basis if x.op == "conditional"):
            yield from self._square(value(x.args[0]) - x, "conditional variance")
        for a, b in (pair for pair in combinations(centred, 2) if pair[0].shape == pair[1].shape):
            yield from self.cauchy_schwarz(a, b)
            yield from self.cauchy_schwarz(centred[a], centred[b])
        numbers = [x for x in centred.values() if not x.shape]
        for signs in product((1, -1), repeat=len(numbers) - 1) if len(numbers) > 2 else ():
            yield from self._square(
                numbers[0] + add(*(sign * x for sign, x in zip(signs, numbers[1:], strict=True))), "variance"
            )

    def _has_square(self, root: Term, bodies: Sequence[Term]) -> bool:
        """Whether the goal has the mean of its square."""
        forms = self.chance.forms
        square = self.chance.simplified(self.scope, root**2).after if not root.shape else make("outer", root, root)
        return any(forms.of(square) is forms.of(body) for body in bodies) or (
            bool(root.shape) and squared_norm(root) in bodies
        )

    def _square(self, root: Term, name: str) -> Iterator[Proof]:
        sign = axiom("squared_length", root) if root.shape else law(lambda x: x * x >= 0, root, as_reals=True)
        return self.averaged(squared_norm(root), sign, name)

    def cauchy_schwarz(self, first: Term, second: Term) -> Iterator[Proof]:
        """The mean of the square of `t*first - second` is a parabola in t with no negative value."""
        chance, scope, t = self.chance, self.scope, fresh("t")
        means = [chance.mean(scope, inner(*pair)) for pair in ((first, first), (first, second), (second, second))]
        parabola, leading = (
            next(self._square(times(t, first) - second, "square"), None),
            next(self._square(first, "square"), None),
        )
        if parabola and leading and all(means):
            a, b, c = (mean.after for mean in means if mean)
            general = scope.deduce(a * t**2 - 2 * b * t + c >= 0, parabola)
            steps = [instance(general, {t: x}) for x in (b / a, (c + 1) / (2 * b))]
            proof = scope.deduce(b**2 <= a * c, leading, *steps, law(_discriminant, a, b, c, as_reals=True))
            yield told(proof, "Cauchy-Schwarz", f"The inequality of Cauchy and Schwarz, for `{first}` and `{second}`.")

    # Events

    def events(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        """Each probability as a sum over the ways in which a few conditions can turn out, and the union bound."""
        events = [body.args[0] for body in bodies if is_indicator(body)]
        for event in events:
            yield from self._union_bound(event)
        conditions = list(dict.fromkeys(_positive(x) for event in events for x in _conditions(event)))
        if len(conditions) > _MAX_CONDITIONS or (len(events) < 2 and not self.chance.sure_facts(self.scope, *events)):
            return
        ways = [
            and_(*(x if side else not_(x) for x, side in zip(conditions, sides, strict=True)))
            for sides in product((True, False), repeat=len(conditions))
        ]
        there = self.scope.assuming(*self.chance.sure_facts(self.scope, *events))
        ways = [way for way in ways if not there.holds(not_(way))]
        yield from (axiom("operator_facts", mean_of(indicator(way))) for way in ways)
        for whole, event in ((ONE, ONE > 0), *((indicator(event), event) for event in events)):
            total = add(*(indicator(way) for way in ways if there.assuming(way).holds(event)))
            if proof := there.holds(eq(whole, total)):
                yield from self.equated(same(whole, total, proof), "additivity")

    def _union_bound(self, event: Term) -> Iterator[Proof]:
        core = event.args[0] if event.op == "not" else event
        if core.op not in ("any", "all") or any(W in end.free for end in core.args[1:3]):
            return
        each, place = open_fold(core), fresh("k", "int")
        loop, term = Loop.of(each), indicator(each.body if core.op == "any" else not_(each.body))
        whole = indicator(core) if core.op == "any" else 1 - indicator(core)
        sign = hence(term >= 0)
        steps = term_at_most_sum(loop, term, sign, place), sums_in_order(loop, ZERO, term, sign)
        margin = loop.sum(term) - whole
        yield from self.averaged(
            margin, with_witness(Goal((), margin >= 0), "deciding_index", place, [core], *steps), "union bound"
        )

    def tails(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        """The inequalities of Markov, Chebyshev and Cantelli, and the bound that Paley and Zygmund start from."""
        for test, mark, size, level in self.thresholds(bodies):
            yield from self._tail(test, mark, size, level, bodies)

    def thresholds(self, bodies: Sequence[Term]) -> Iterator[tuple[Term, Term, Term, Term]]:
        """Each comparison in a probability, and its negation, with its indicator, as a random size beyond a level."""
        for event in (body.args[0] for body in bodies if is_indicator(body) and body.args[0].op in ("le", "lt")):
            for test, mark in ((event, indicator(event)), (not_(event), 1 - indicator(event))):
                margin = test.args[1] - test.args[0]
                parts = [(c, x) for c, x in by_monomials(margin, W, self.chance.forms) if x is not ONE]
                size = add(*(c * x for c, x in parts))
                if len(parts) > 1 or parts[0][1].op not in ("abs", "sqrt"):
                    yield test, mark, size, self.chance.forms.of(size - margin)
                elif parts[0][0].op == "num" and parts[0][0].data > 0:
                    yield test, mark, parts[0][1], self.chance.forms.of((size - margin) / parts[0][0])

    def _tail(self, test: Term, mark: Term, size: Term, level: Term, bodies: Sequence[Term]) -> Iterator[Proof]:
        chance, scope, highest = self.chance, self.scope, max(map(_degree, bodies))
        yield from self.if_true(size - level * mark, "Markov's inequality")
        for power in (x for x in (2, 3, 4) if x <= max(highest, 2)):
            if size.op in ("abs", "sqrt") or power % 2 == 0:
                yield from self._markov(test, mark, size, level, power, "Chebyshev's inequality")
        if size.op in ("abs", "sqrt") or not chance.integrable(scope, size, SQUARE_INTEGRABLE):
            return
        mean = chance.mean(scope, size)
        spread = mean and chance.mean(scope, (size - mean.after) ** 2)
        if mean and spread:
            gap = level - mean.after
            shift = spread.after / gap
            for fact in self._square(size - mean.after, "variance"):
                inside = Inequalities(chance, scope.assuming(gap > 0, fact.goal.conclusion))
                for bound in inside._markov(
                    test, mark, size - mean.after + shift, gap + shift, 2, "Cantelli's inequality"
                ):
                    yield scope.deduce(implies(gap > 0, bound.goal.conclusion), fact, bound)
            yield from self.averaged(
                level + size * mark - size,
                chance.at_the_outcome(scope.assuming(level >= 0), level + size * mark - size >= 0, share=0)
                if scope.holds(level >= 0)
                else None,
                "monotonicity",
            )

    def _markov(self, test: Term, mark: Term, size: Term, level: Term, power: int, name: str) -> Iterator[Proof]:
        margin, sign = size**power - level**power * mark, self.scope.holds(level >= 0)
        if sign is None or not self.chance.integrable(self.scope, margin):
            return
        own = [axiom("operator_facts", size)] if power % 2 else []
        rule = law(
            lambda u, t, k: implies(
                and_(t >= 0, u**power >= 0, build("or", eq(k, 0), and_(eq(k, 1), t <= u))), u**power - t**power * k >= 0
            ),
            size,
            level,
            mark,
            as_reals=True,
        )
        facts = (
            hence(build("or", eq(mark, 0), and_(eq(mark, 1), level <= size))),
            hence(
                size**power >= 0,
                *own,
                law(lambda u: implies(u >= 0 if own else ONE > 0, u**power >= 0), size, as_reals=True),
            ),
        )
        yield from self.averaged(margin, hence(margin >= 0, sign, *facts, rule), name)


def _discriminant(a: Term, b: Term, c: Term) -> Term:
    values = (a * t**2 - 2 * b * t + c >= 0 for t in (b / a, (c + 1) / (2 * b)))
    return implies(and_(a >= 0, *values), b**2 <= a * c)


def _degree(body: Term) -> int:
    if body.op == "pow" and body.args[1].op == "num":
        return int(body.args[1].data) * _degree(body.args[0])
    return sum(map(_degree, body.args)) if body.op in ("mul", "outer", "matmul") else int(W in body.free)


def _halves(body: Term) -> list[Term]:
    """The factors of a product of two."""
    if body.op == "pow" and body.args[1].op == "num" and body.args[1].data % 2 == 0:
        return [body.args[0] ** (body.args[1] / 2)]
    return list(body.args) if body.op in ("mul", "outer", "matmul") and len(body.args) == 2 else []


def _conditions(event: Term) -> list[Term]:
    return [x for part in event.args for x in _conditions(part)] if event.op in ("and", "or", "not") else [event]


def _positive(condition: Term) -> Term:
    """The same for a comparison and its negation."""
    return not_(condition) if condition.op == "lt" else condition
