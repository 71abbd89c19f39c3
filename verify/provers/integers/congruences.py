"""Laws of congruences, derived from the one that a multiple of the modulus leaves a remainder unchanged."""

from collections.abc import Callable, Mapping, Sequence
from math import prod

from ....spec.language.core.algebra import add, and_, build, eq, is_integer, ne, or_, substitute
from ....spec.language.core.terms import ZERO, Operand, Term, as_term, num
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit import elementary
from ...toolkit.sequents import equal_holes, hence, law, reworded, through
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown
from .reals import apart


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
    laws = (
        equal_holes(mod(hole, modulus), {hole: (first, moved)}),
        axiom("remainder_of_multiple", second, quotient, modulus),
    )
    return follows(Goal((eq(first, moved),), congruent(first, second, modulus)), *laws)


def of_multiple(term: Term, quotient: Term, modulus: Term) -> Proof:
    """That a number leaves no remainder if it is this integer times a modulus that is not zero."""
    m = unknown("modulus")
    zero = follows(Goal((ne(m, 0),), eq(mod(0, m), 0)), law(apart, build("floordiv", 0, m)))
    return hence(eq(mod(term, modulus), 0), instance(zero, {m: modulus}), by_quotient(term, ZERO, quotient, modulus))


def of_polynomial(pattern: Term, values: Mapping[Term, tuple[Term, Term]], modulus: int, forms: NormalForms) -> Proof:
    """That an integer polynomial keeps congruences. Each hole has a number, and an integer congruent to that."""
    integers, quotients = ({hole: unknown(f"{stem} {hole.name}", "int") for hole in values} for stem in ("near", "by"))
    moved = {hole: integers[hole] + modulus * quotients[hole] for hole in values}
    low, high = substitute(pattern, integers), substitute(pattern, moved)
    same = equal_holes(mod(pattern, modulus), {hole: (hole, moved[hole]) for hole in values})
    multiple = axiom("remainder_of_multiple", low, forms.of((high - low) / modulus), modulus)
    general = follows(same.goal.showing(congruent(pattern, low, modulus)), same, multiple)
    chosen, links = dict[Term, Term](), []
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
    """That two natural exponents are equal, or have one place in a period that begins at `start`."""
    periodic = and_(first >= start, second >= start, congruent(first - start, second - start, period))
    return and_(first >= 0, second >= 0, or_(eq(first, second), periodic))


def within_period(exponent: Term, near: Term, start: int, period: int) -> Proof:
    """That an exponent from `start` on is `in_step` with the place, in the first period, of a congruent integer."""
    e, f = (unknown(name, "int") for name in "ef")
    goal = Goal((e >= start, congruent(e, f, period)), in_step(e, start + mod(f - start, period), start, period))
    return instance(follows(goal), {e: exponent, f: near})


def of_power(bases: tuple[Term, Term], exponents: tuple[Term, Term], start: int, period: int, modulus: int) -> Proof:
    """That a power is congruent to the floor of another. All but the first base are integers."""
    a, b, e, f = unknown("a"), *(unknown(name, "int") for name in "bef")

    def alike(pattern: Callable[[Term], Term], first: Term, second: Term) -> Proof:
        return elementary.alike(lambda hole: mod(pattern(hole), modulus), first, second)

    claim, given = congruent(b**e, b**f, modulus), (recurs(b, start, period, modulus), in_step(e, f, start, period))
    same_place = alike(lambda place: b ** (start + place), mod(e - start, period), mod(f - start, period))
    periodic = hence(claim, same_place, *(axiom("periodic_powers", b, n, start, period, modulus) for n in (e, f)))
    whole = whole_power(b, f)
    general = hence(
        congruent(a**e, build("floor", b**f), modulus),
        follows(Goal(given, claim), periodic, alike(lambda n: b**n, e, f)),
        axiom("congruent_powers", a, b, e, modulus),
        whole,
        alike(lambda x: x, build("floor", b**f), b**f),
    )
    return instance(general, dict(zip((a, b, e, f), (*bases, *exponents), strict=True)))


def transitive(first: Term, middle: Term, last: Term, modulus: int) -> Proof:
    """That the first number is congruent to the last, if both are to the one in the middle."""
    return through(*(mod(term, modulus) for term in (first, middle, last)))


def whole_power(base: Term, exponent: Term) -> Proof:
    """That a natural power of an integer is an integer."""
    return follows(Goal((exponent >= 0,), is_integer(base**exponent)), elementary.facts_of(base**exponent))


def of_remainder(term: Term, modulus: Term) -> Proof:
    """That a number is congruent to its remainder."""
    return hence(
        congruent(term, mod(term, modulus), modulus),
        by_division(term, modulus),
        by_quotient(term, mod(term, modulus), build("floordiv", term, modulus), modulus),
    )


def of_product(product: Term, factor: Term, near: Term, other: Term, modulus: Term) -> Proof:
    """That in a product of two integers the first factor may be replaced by a congruent one."""
    a, b, c, d, m = holes = [unknown(name, "int") for name in "ABCDM"]
    given = (m > 0, eq(a, b * d), congruent(b, c, m))
    quotient = (build("floordiv", b, m) - build("floordiv", c, m)) * d
    moved = follows(Goal(given, eq(a, c * d + m * quotient)), by_division(b, m), by_division(c, m))
    general = follows(Goal(given, congruent(a, c * d, m)), moved, by_quotient(a, c * d, quotient, m))
    return instance(general, dict(zip(holes, (product, factor, near, other, modulus), strict=True)))


def of_coprime_moduli(term: Term, moduli: Sequence[int]) -> Proof:
    """That a multiple of each of the coprime moduli is one of their product, by Bézout's identity."""
    x, whole = unknown("x", "int"), prod(moduli)
    weights = [pow(whole // modulus, -1, modulus) for modulus in moduli]
    weights[0] -= (
        (sum(w * whole // modulus for w, modulus in zip(weights, moduli, strict=True)) - 1) // whole * moduli[0]
    )
    quotient = add(*(w * build("floordiv", x, modulus) for w, modulus in zip(weights, moduli, strict=True)))
    given = tuple(eq(mod(x, modulus), 0) for modulus in moduli)
    multiple = follows(Goal(given, eq(x, whole * quotient)), *(by_division(x, modulus) for modulus in moduli))
    return instance(hence(eq(mod(x, whole), 0), multiple, by_quotient(x, ZERO, quotient, num(whole))), {x: term})
