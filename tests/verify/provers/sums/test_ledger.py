"""Derived facts are proved only when a proof uses them, and then leave no assumption behind."""

from lemmata.spec.language.core.terms import FALSE, var
from lemmata.verify.provers.sums.rules.ledger import Ledger
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Session
from lemmata.verify.toolkit.sequents import assumed

X, Y = var("x"), var("y")


def closed(ledger, fact):
    return Session(()).checked(ledger.closed(assumed(fact)), Deadline(60)).goal


def test_only_the_reasons_in_use_are_asked_for():
    ledger, asked = Ledger([X > 2, Y > 2]), []

    def add(fact, premise):
        ledger.add(fact, lambda: asked.append(fact) or [assumed(premise)])

    add(X > 1, X > 2)
    add(Y > 1, Y > 2)
    add(X > 0, X > 1)
    assert closed(ledger, X > 0).assumptions == (X > 2,)
    assert set(asked) == {X > 0, X > 1}


def test_a_reason_may_rest_on_an_earlier_contradiction():
    ledger = Ledger([X > 0, X < -1])
    ledger.add(X <= 0, lambda: [assumed(X < -1)])
    ledger.add(Y > 0, lambda: [assumed(FALSE)])
    assert set(closed(ledger, Y > 0).assumptions) == {X > 0, X < -1}
