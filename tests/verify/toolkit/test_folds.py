"""The derived rules for folds, and instances of quantified facts: the kernel accepts each, and no misuse."""

import pytest

from lemmata.spec.language.core.algebra import and_, build, eq, fold, implies, ite, not_
from lemmata.spec.language.core.binders import fresh
from lemmata.spec.language.core.terms import ONE, ZERO, make, var
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.toolkit import folds
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.instances import Instances, shortened, with_witnesses
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.scope import Scope, Setting
from lemmata.verify.toolkit.sequents import assumed, hence
from lemmata.verify.toolkit.steps import axiom

M, N, K = (var(name, "int") for name in "mnk")
X = var("x", shape=(N,))
LOOP = folds.Loop(fresh("i", "int"), M, N)


def entry(place):
    return make("index", X, place)


HERE = entry(LOOP.variable)
TOTAL, PRODUCT, POSITIVE = LOOP.sum(HERE), fold("prod", *LOOP, HERE), LOOP.all(HERE > 0)
STRICT = axiom("at_index", POSITIVE, LOOP.variable)
WEAK = folds.weakened(STRICT)


def checked(proof, session=None):
    return (session or Session(())).checked(proof, Deadline(10)).goal


@pytest.mark.parametrize(
    ("proof", "conclusion"),
    [
        (folds.everywhere(LOOP, WEAK), LOOP.all(HERE >= 0)),
        (folds.sums_in_order(LOOP, HERE, 2 * HERE, WEAK), LOOP.sum(2 * HERE) >= TOTAL),
        (folds.sums_in_strict_order(LOOP, ZERO, HERE, STRICT), implies(M < N, TOTAL > 0)),
        (folds.term_at_most_sum(LOOP, HERE, WEAK, K), implies(LOOP.contains(K), entry(K) <= TOTAL)),
        (folds.term_below_sum(LOOP, HERE, STRICT, K), implies(and_(LOOP.contains(K), M + 1 < N), entry(K) < TOTAL)),
        (folds.vanishing_term(LOOP, HERE, WEAK, K), implies(and_(TOTAL <= 0, LOOP.contains(K)), eq(entry(K), 0))),
        (folds.positive_product(LOOP, HERE, STRICT), PRODUCT > 0),
        (folds.nonnegative_product(LOOP, HERE, WEAK), PRODUCT >= 0),
    ],
)
def test_a_fact_about_terms_gives_one_about_the_fold(proof, conclusion):
    assert checked(proof) == Goal((POSITIVE,), conclusion)


def test_folds_of_equal_terms_are_equal():
    size = build("abs", HERE)
    proof = folds.equal_folds("prod", LOOP, size, HERE, hence(eq(size, HERE), STRICT))
    assert checked(proof).conclusion is eq(fold("prod", *LOOP, size), PRODUCT)


def test_a_fact_about_one_index_gives_none_about_the_sum():
    with pytest.raises(Rejected):
        checked(folds.sums_in_order(LOOP, ZERO, HERE, assumed(HERE >= 0)))


def test_the_first_term_is_split_off():
    later = folds.Loop(LOOP.variable, M + 1, N)
    assert checked(folds.first_term(TOTAL)) == Goal((M < N,), eq(TOTAL, entry(M) + later.sum(HERE)))
    assert checked(folds.first_term(POSITIVE)).conclusion is eq(POSITIVE, and_(entry(M) > 0, later.all(HERE > 0)))


def test_ones_are_counted_also_over_a_backward_range():
    assert checked(folds.count(M, N)) == Goal((), eq(LOOP.sum(ONE), build("max", N - M, 0)))


def test_a_range_is_widened_with_a_filter():
    wider = folds.Loop(LOOP.variable, ZERO, K).sum(ite(LOOP.contains(LOOP.variable), HERE, 0))
    assert checked(folds.filtered(TOTAL, ZERO, K)) == Goal((M >= 0, N <= K), eq(TOTAL, wider))


@pytest.mark.parametrize("offset", [ONE, K])
def test_a_sum_is_rotated(offset):
    whole = LOOP._replace(start=ZERO)
    turned = whole.sum(entry(build("mod", LOOP.variable + offset, N)))
    assert checked(folds.rotated(whole.sum(HERE), offset)) == Goal((), eq(turned, whole.sum(HERE)))


def test_steps_between_neighbours_give_an_order():
    rising, later = LOOP.all(entry(LOOP.variable + 1) > HERE), folds.Loop(K, LOOP.variable + 1, N + 1)
    proof = folds.transitive(LOOP, "lt", HERE, axiom("at_index", rising, LOOP.variable))
    assert checked(proof) == Goal((rising,), LOOP.all(later.all(entry(K) > HERE)))


def instances_near(scope, claim):
    instances = Instances([*scope.facts, not_(claim)], witnesses_for=())
    return [shortened(instances.proof_of(fact), scope.facts) for fact in instances.near([claim, *scope.facts])]


def test_a_scope_uses_instances_only_in_range():
    scope = Scope([POSITIVE], Setting(Context(Session(()), Deadline(60)), instances_near))
    assert scope.holds(entry(K) > -1) is None
    proof = scope.assuming(LOOP.contains(K)).holds(entry(K) > -1)
    assert checked(proof, scope.context.session).conclusion is (entry(K) > -1)


def test_an_extreme_is_attained_at_a_witness():
    goal = Goal((POSITIVE, M < N), fold("minimum", *LOOP, HERE) > 0)
    instances = Instances(goal.terms)
    facts = instances.near(goal.terms)
    assert checked(with_witnesses(goal, instances.witnesses, *map(instances.proof_of, facts))) == goal
