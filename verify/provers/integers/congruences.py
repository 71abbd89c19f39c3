"""Laws of congruences, derived from the one that a multiple of the modulus leaves a remainder unchanged."""

from collections.abc import Mapping

from ....spec.language.core.algebra import and_, build, eq, is_integer, ne, or_, substitute
from ....spec.language.core.terms import Operand, Term, as_term, num
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown
from .derivations import equal_holes, reworded


def mod(term: Operand, modulus: Operand) -> Term:
    return build("mod", term, modulus)


def congruent(first: Operand, second: Operand, modulus: Operand) -> Term:
    return eq(mod(first, modulus), mod(second, modulus))


def by_division(term: Term, modulus: Operand) -> Proof:
    """That a remainder is the number less a multiple of the modulus, if that is not zero."""
    remainder = mod(term, modulus)
    goal = Goal((ne(modulus, 0),), eq(remainder, term - as_term(modulus) * build("floordiv", term, modulus)))
    return follows(goal, *([axiom("operator_facts", remainder)] if remainder.op == "mod" else []))


def by_quotient(first: Term, second: Term, quotient: Term, modulus: Term) -> Proof:
    """That two numbers are congruent if the first is the second plus this integer times the modulus."""
    hole, moved = unknown("dividend"), second + modulus * quotient
    laws = equal_holes(mod(hole, modulus), {hole: (first, moved)}), axiom("remainder_of_multiple", second, quotient, modulus)
    return follows(Goal((eq(first, moved),), congruent(first, second, modulus)), *laws)


def of_polynomial(pattern: Term, values: Mapping[Term, tuple[Term, Term]], modulus: int, forms: NormalForms) -> Proof:
    """That an integer polynomial keeps congruences. Each hole has a number, and an integer congruent to that."""
    integers, quotients = ({hole: unknown(f"{stem} {hole.name}", "int") for hole in values} for stem in ("near", "by"))
    moved = {hole: integers[hole] + modulus * quotients[hole] for hole in values}
    low, high = substitute(pattern, integers), substitute(pattern, moved)
    same = equal_holes(mod(pattern, modulus), {hole: (hole, moved[hole]) for hole in values})
    multiple = axiom("remainder_of_multiple", low, forms.of((high - low) / modulus), modulus)
    general = follows(same.goal.showing(congruent(pattern, low, modulus)), same, multiple)
    chosen, links = {}, []
    for hole, (number, integer) in values.items():
        quotient = build("floordiv", number, modulus) - build("floordiv", integer, modulus)
        chosen |= {hole: number, integers[hole]: integer, quotients[hole]: quotient}
        link = Goal((congruent(number, integer, modulus),), eq(number, integer + modulus * quotient))
        links.append(follows(link, by_division(number, modulus), by_division(integer, modulus)))
    special = instance(general, chosen)
    given = (congruent(*pair, modulus) for pair in values.values())
    return reworded(Goal(tuple(given), special.goal.conclusion), special, *links)


def recurs(base: Term, start: int, period: int, modulus: int) -> Term:
    return congruent(base ** (start + period), base**start, modulus)


def in_step(first: Term, second: Term, start: int, period: int) -> Term:
    """That two exponents are equal, or have one place in a period that begins at `start`."""
    return and_(second >= 0, or_(eq(first, second), and_(first >= start, second >= start, congruent(first, second, period))))


def of_power(bases: tuple[Term, Term], exponents: tuple[Term, Term], start: int, period: int, modulus: int) -> Proof:
    """That a power is congruent to the floor of one whose base and exponent, the second of each pair, are integers."""
    a, b, e, f = unknown("a"), unknown("b", "int"), unknown("e"), unknown("f", "int")
    related = Goal((in_step(e, f, start, period),), and_(e >= 0, is_integer(e)))
    laws = [axiom("periodic_powers", b, n, start, period, modulus) for n in (e, f)]
    laws += [follows(related), axiom("congruent_powers", a, b, e, num(modulus))]
    given = (congruent(a, b, modulus), recurs(b, start, period, modulus), *related.assumptions)
    same_place = follows(Goal((congruent(e, f, period),), congruent(e - start, f - start, period)))
    hole = unknown("hole")
    for pattern, pair in (
        (b**hole, (e, f)),
        (b ** (start + hole), (mod(e - start, period), mod(f - start, period))),
        (hole, (b**f, build("floor", b**f))),
    ):
        laws.append(equal_holes(mod(pattern, modulus), {hole: pair}))
    whole = follows(Goal((f >= 0,), eq(b**f, build("floor", b**f))), axiom("operator_facts", b**f))
    general = follows(Goal(given, congruent(a**e, build("floor", b**f), modulus)), same_place, whole, *laws)
    return instance(general, dict(zip((a, b, e, f), (*bases, *exponents), strict=True)))
