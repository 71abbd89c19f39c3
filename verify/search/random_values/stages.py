"""Which forms are tried, and how the points of what each leaves come to the ledger."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from math import prod

from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import FALSE, TRUE, Term, operators
from ....spec.language.meaning.evaluate import Point
from ....spec.language.meaning.replay import Outcome
from ...kernel.errors import Rejected
from ...kernel.statements import truth
from ...toolkit.budget import Deadline, OutOfTime
from ...toolkit.scheduler import Context, Session
from ..closed_forms.settling import Settler
from ..points import Ledger, WitnessFound
from ..shrinking import simplest_witness
from ..state import ENOUGH_POINTS
from .draws import Draws
from .structure import Reduction, Structure, at_sizes, with_equal_entries
from .tables import Tables

Stage = Callable[[Ledger, Deadline, int], None]

TABLES, LAWS = "tables of outcomes", "named laws"
_LARGEST_SIZE = 3
_LONG = 6  # of arrays whose entries are all alike
_MAX_SIZE_CHOICES = 6
_TAILS = (Fraction(1), Fraction(1, 2), Fraction(1, 4))
_PROOF_SECONDS = 2.0
_POINTS_BY_PROOF = 12


@dataclass
class _Form:
    """One way to give the random variables a form, with what has been found for it."""

    cost: float
    route: str
    sizes: Mapping[Term, int]
    build: Callable[[Context], Reduction]
    reduction: Reduction | None = None
    ledger: Ledger | None = None
    is_hopeless: bool = False
    offered: set[int] = field(default_factory=set)


def search(ledger: Ledger, deadline: Deadline, seed: int, stage: Stage, count: int, *, by_solver: bool = False) -> None:
    """Run a stage of the other searches on the cheapest `count` forms, or on more until there is a valid point."""
    forms = _forms(ledger)
    for number, form in enumerate(forms):
        if number >= count and ledger.valid:
            break
        deadline.check()
        if not form.is_hopeless:
            share = 1 if form.route == LAWS else min(1.0, 2 / max(1, count - number))
            _try(ledger, form, deadline, share * deadline.left, seed, stage, by_solver)


def at_choice(ledger: Ledger, deadline: Deadline, seed: int, stage: Stage, sizes: Mapping[Term, int]) -> None:
    for form in [x for x in _forms(ledger) if all(x.sizes[size] == count for size, count in sizes.items())][:2]:
        _try(ledger, form, deadline, deadline.left / 2, seed, stage, False)


def _try(
    outer: Ledger, form: _Form, deadline: Deadline, seconds: float, seed: int, stage: Stage, by_solver: bool
) -> None:
    assert outer.session is not None
    own = deadline.within(seconds)
    with suppress(OutOfTime):
        if form.reduction is None:
            try:
                form.reduction = form.build(Context(outer.session, own))
            except (CannotTell, Rejected):  # a draw whose parameter is an array cannot be written out
                form.is_hopeless = True
                return
        statement = form.reduction.statement
        form.ledger = inner = form.ledger or Ledger(statement, outer.session if statement.has_functions else None)
        inner.stops_at = outer.stops_at
        inner.evaluations = inner.evaluations and outer.evaluations
        with suppress(WitnessFound):
            with suppress(OutOfTime):
                stage(inner, own.within(0.5 * own.left), seed)
            if (by_solver or not inner.valid) and not statement.has_functions:
                _ask_solver(outer.session, inner, own.within(0.3 * own.left))
    if form.ledger is not None:
        _hand_over(outer, form, deadline)


def _ask_solver(session: Session, inner: Ledger, deadline: Deadline) -> None:
    """Its models are offered."""
    asking = Session(session.methods, lambda model, route: (inner.offer_model(model, route), None)[1], session.oracle)
    goal = truth(inner.statement)
    Context(asking, deadline).prove(
        goal if inner.valid else goal.showing(FALSE),
        without=[x.name for x in session.methods if x.name not in ("z3", "entries")],
    )


def _hand_over(outer: Ledger, form: _Form, deadline: Deadline) -> None:
    inner, reduction = form.ledger, form.reduction
    assert inner is not None and reduction is not None and outer.session is not None and outer.evaluations is not None
    settler = outer.session.memos.setdefault("closed forms", {}).setdefault(
        "settler", Settler(outer.session, outer.evaluations)
    )
    needs_proofs = form.route == LAWS or inner.statement.has_functions
    most = _POINTS_BY_PROOF * reduction.is_partial + (not outer.valid) if needs_proofs else ENOUGH_POINTS // 4
    # The plainest point has the easiest proofs, and the last ones are the likeliest to be in general position.
    fresh = (x for x in (*inner.valid[: not outer.valid], *inner.valid[::-1]) if id(x) not in form.offered)
    witnesses, inner.witnesses = [_simplest(inner, x, y, deadline) for x, y in inner.witnesses.items()], {}
    for point in (*witnesses, *islice(fresh, most)):
        deadline.check()
        form.offered.add(id(point))
        with suppress(CannotTell, Undefined):
            whole = {size.name: Fraction(count) for size, count in form.sizes.items()} | dict(reduction.original(point))
            if needs_proofs:
                is_worth_it = point in witnesses or settler.guessed(outer.statement, whole, deadline).is_witness
                settler.proved(
                    outer.statement if is_worth_it else replace(outer.statement, show=TRUE),
                    whole,
                    deadline,
                    _PROOF_SECONDS,
                )
            outer.offer(whole, form.route)


def _simplest(inner: Ledger, outcome: Outcome, point: Point, deadline: Deadline) -> Point:
    with suppress(OutOfTime):
        return (
            point
            if inner.statement.has_functions
            else simplest_witness(inner.statement, point, outcome, deadline.within(0.3))
        )
    return point


def _forms(ledger: Ledger) -> list[_Form]:
    assert ledger.session is not None
    memo = ledger.session.memos.setdefault(TABLES, {})
    if ledger.statement not in memo:
        memo[ledger.statement] = sorted(_all_forms(ledger), key=lambda form: form.cost)
    forms: list[_Form] = memo[ledger.statement]
    return forms


def _all_forms(ledger: Ledger) -> Iterator[_Form]:
    statement, sizes = ledger.statement, ledger.statement.sizes
    choices = sorted(
        islice(product(range(1, _LARGEST_SIZE + 1), repeat=len(sizes)), 10_000),
        key=lambda x: (prod(x), max(x, default=0)),
    )
    structures = ((choice, Structure(at_sizes(statement, dict(zip(sizes, choice, strict=True))))) for choice in choices)
    long = dict.fromkeys(sizes, _LONG)
    if sizes and not (dependent := Structure(at_sizes(statement, long))).split and not dependent.laws:
        yield _Form(0.7, TABLES, long, lambda context: with_equal_entries(Tables(dependent, 2).reduction()))
    needs_moments = "integrable" in operators(truth(statement).conclusion)
    for rank, (choice, structure) in enumerate(
        islice((x for x in structures if FALSE not in x[1].facts), _MAX_SIZE_CHOICES)
    ):
        form = partial(_Form, sizes=dict(zip(sizes, choice, strict=True)))
        if structure.laws:
            yield form(rank, LAWS, build=partial(_drawn, structure))
            yield from [form(rank + 0.5, LAWS, build=partial(_drawn, structure, is_shared=True))] * (
                len(structure.laws) > 1
            )
        for count, is_weighted, cost in (
            ()
            if structure.laws
            else ((1, False, -0.5), (2, False, 0), (3, False, 1.6), (2, True, 2.1), (4, False, 2.6), (3, True, 4))
        ):
            yield form(
                0.9 * rank + cost + 3 * (count == 1 and rank > 0),
                TABLES,
                build=partial(_tabulated, structure, count, is_weighted),
            )
        if needs_moments and not rank and len({x.variable for x in structure.laws}) < len(structure.variables):
            yield from (
                form(2.5 + k, LAWS, build=partial(_drawn, structure, tail=tail)) for k, tail in enumerate(_TAILS)
            )


def _drawn(
    structure: Structure, context: Context, *, is_shared: bool = False, tail: Fraction | None = None
) -> Reduction:
    return Draws(structure, is_shared=is_shared, tail=tail).reduction(context)


def _tabulated(structure: Structure, count: int, is_weighted: bool, context: Context) -> Reduction:
    return Tables(structure, count, is_weighted=is_weighted).reduction()
