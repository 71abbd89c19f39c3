"""The ways to guess lemmas, the cheapest and likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from .....spec.language.core.terms import operators
from ..rules.lemmas import Lemma, Prover
from ..rules.monomials import is_indicator
from ..rules.preparation import PreparedGoal
from ..rules.scope import sums_in
from . import bounds, comparisons, squares, symmetry, termwise
from .survey import Survey
from .tangents import Tangents


def stages(
    prepared: PreparedGoal, prover: Prover, so_far: Callable[[], Sequence[Lemma]], *, may_nest: bool
) -> Iterator[Iterator[Lemma]]:
    """With `may_nest`, a lemma's terms may hold sums that need an argument of their own."""
    survey = Survey(prepared)
    if not survey.groups:
        return
    spreads = termwise.spreads(survey)
    atoms = [(group, atom) for group in survey.groups for monomial in group.basic for atom, _ in monomial]
    yield termwise.direct(survey, spreads)
    yield comparisons.identities(survey)
    tangents = Tangents(survey, spreads, prover)
    has_logs = any(atom.op == "log" for _, atom in atoms)
    if has_logs and any(len(group.loops) > 1 and group.written for group in survey.groups):
        yield tangents.of_logs()
    if may_nest and any(atom.op != "sum" and group.has_inner_sum(atom) for group, atom in atoms):
        yield termwise.nested(survey, spreads)
    about_pairs = any(
        f.op == f.args[3].op == "all" and "or" in operators(f) for f in prepared.scope.facts if f.op == "all"
    )
    if about_pairs or any(is_indicator(atom) and sums_in(atom) for _, atom in atoms):
        yield termwise.failing_terms(survey, spreads)
    yield squares.among_summands(survey)
    if has_logs:
        yield tangents.of_logs()
    yield comparisons.pairs(survey)
    yield bounds.products(survey)
    yield chain(tangents.of_logs(), tangents.of_any_curve())
    yield symmetry.double_sums(survey)
    yield termwise.with_multipliers(survey, spreads)
    yield squares.with_new_sums(survey)
    yield termwise.failing_terms(survey, spreads)
    if may_nest:
        yield termwise.nested(survey, spreads)

    # Once more, with the sums that may stand between those of the goal.
    survey.include(lemma.statement for lemma in so_far() if lemma.method == "pairs of terms")
    bounds.include_sizes(survey)
    survey.include([lemma.statement for lemma in bounds.products(survey, new_sums=1) if lemma.statement.height > 1])
    guesses = (comparisons.identities, bounds.products, comparisons.pairs, squares.among_summands)
    yield (lemma for guess in guesses for lemma in guess(survey))
