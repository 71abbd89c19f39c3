"""Arrays that are given by their entries: coordinate vectors, vectors of ones and diagonal matrices."""

from collections.abc import Callable, Iterable

from .....spec.language.core.algebra import eq, ite, substitute
from .....spec.language.core.binders import Fold, fresh, open_fold
from .....spec.language.core.entries import by_entries
from .....spec.language.core.terms import ONE, ZERO, Term, make, subterms
from ....kernel.proof import Proof
from ....toolkit.equations import Equation
from ....toolkit.sequents import assumed, hence
from ....toolkit.signs import Positive
from ....toolkit.steps import axiom, instance
from .equality import by_witness, combined, equal, mapped, times, transposed, zero_like
from .inverses import null_equation, trivial_kernel
from .semidefinite import by_form, new_vector, zero_length

Hints = Callable[[Term, Term], Iterable[Proof]]  # from the innermost index and what is to be shown there


def coordinate_vector(place: Term, length: Term) -> Term:
    index = fresh("k", "int")
    return Fold("array", index, ZERO, length, ite(eq(index, place), 1, 0)).close()


def ones(length: Term) -> Term:
    return Fold("array", fresh("k", "int"), ZERO, length, ONE).close()


def at_each_index(claim: Term, hints: Hints = lambda index, body: ()) -> Proof:
    """Nested `all`s, whose innermost body is a routine consequence of the ranges and the hints."""

    def show(claim: Term, index: Term, ranges: tuple[Term, ...]) -> Proof:
        if claim.op != "all":
            return hence(claim, *map(assumed, ranges), *hints(index, claim))
        each = open_fold(claim)
        inside = each.start <= each.index, each.index < each.stop
        return by_witness(
            claim, "deciding_index", each.index, [claim], show(each.body, each.index, (*ranges, *inside)), cases=inside
        )

    return show(claim, ZERO, ())


def entrywise(before: Term, after: Term, hints: Hints = lambda index, body: ()) -> Equation:
    """Two arrays whose entries are routinely equal."""
    claim = eq(before, after)
    return equal(before, after, at_each_index(by_entries(claim), hints), axiom("entries", claim))


def only_term(term: Term, place: Term) -> list[Proof]:
    """For each outermost sum in a term, its value, given that only its term at `place` can differ from zero."""
    laws = [axiom("single_term", part, place) for part in subterms(term) if part.op == "sum"]
    return [hence(law.goal.conclusion, *map(at_each_index, law.goal.assumptions), law) for law in laws]


def by_counting(term: Term, length: Term, is_count: Proof) -> Equation:
    """A trace or dot product that adds 1 at each index. `is_count` shows that the length is not negative."""
    total = by_entries(term)
    count = equal(total, length, is_count, axiom("number_of_terms", ZERO, length))
    return combined(term, length, equal(term, total, axiom("entries", term)), count)


def unit_length(place: Term, length: Term, *in_range: Proof) -> Equation:
    term = times(*[coordinate_vector(place, length)] * 2)
    return equal(term, ONE, *in_range, axiom("entries", term), *only_term(by_entries(term), place))


def entry_as_product(term: Term, *in_range: Proof) -> Equation:
    """`x[i] == x @ e_i` and `A[i, j] == (A @ e_j) @ e_i`, for coordinate vectors `e`."""
    array, *places = term.args
    general = fresh("array", "real", array.shape)
    product, current, steps = general, make("index", general, *places), []
    for count in reversed(range(len(places))):
        whole = times(fresh("array", "real", product.shape), coordinate_vector(places[count], array.shape[count]))
        before = make("index", whole.args[0], *places[: count + 1])
        after = make("index", whole, *places[:count]) if count else whole
        step = equal(before, after, *in_range, axiom("entries", after), *only_term(by_entries(after), places[count]))
        steps.append(_at(step, whole.args[0], product))
        product = times(product, whole.args[1])
    return _at(combined(current, product, *steps), general, array)


def _at(equation: Equation, variable: Term, value: Term) -> Equation:
    before, after = (substitute(side, {variable: value}) for side in equation[:2])
    return Equation(before, after, instance(equation.proof, {variable: value}))


def nonzero_entry(vector: Term, some: Proof) -> Proof:
    """`y @ y > 0` for a variable `y`, from `any(y[i] != 0 ...)`."""
    place, length = fresh("i", "int"), times(vector, vector)
    there = mapped(lambda x: make("index", x, place), zero_length(vector))
    zero = combined(there.before, ZERO, there, equal(there.after, ZERO, axiom("entries", there.after)))
    return by_witness(
        length > 0, "deciding_index", place, [some.goal.conclusion], some, zero.proof, cases=[length <= 0]
    )


def diagonal(vector: Term, signs: Proof, *, strict: bool) -> Positive:
    """`diag(x)` is psd, or pd if `strict`, from a proof that `all` entries of `x` have that sign."""
    matrix = make("diag", vector)
    y = new_vector(matrix)

    def at_index(index: Term, body: Term) -> list[Proof]:
        sign = axiom("at_index", signs.goal.conclusion, index)
        return [hence(sign.goal.conclusion, signs, sign), *only_term(body, index)]

    def null_entry(index: Term, body: Term) -> list[Proof]:
        null = null_equation(matrix, y).proof
        rows = hence(by_entries(null.goal.conclusion), null, axiom("entries", null.goal.conclusion))
        row = axiom("at_index", rows.goal.conclusion, index)
        return [rows, row, *at_index(index, row.goal.conclusion)]

    form = times(y, times(matrix, y))
    law = axiom("nonnegative_terms", by_entries(form))
    terms = [at_each_index(need, at_index) for need in law.goal.assumptions]
    sign = hence(
        form >= 0, *terms, law, mapped(lambda x: x >= 0, equal(form, by_entries(form), axiom("entries", form))).proof
    )
    known = by_form(entrywise(matrix, transposed(matrix)), y, sign)
    return (
        known._replace(regular=trivial_kernel(matrix, y, entrywise(y, zero_like(y), null_entry))) if strict else known
    )
