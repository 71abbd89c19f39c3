"""The laws of powers, logarithms and absolute values, for the products that normal forms are made of."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from .....spec.language.core.algebra import add, and_, build, eq, implies, mul, ne, or_
from .....spec.language.core.terms import Term, num
from ....kernel.proof import Proof
from ....toolkit.elementary import log, log_of_factors, positive_power, power_of_factors
from ....toolkit.equations import Equation, unchanged
from ....toolkit.sequents import hence, law
from ....toolkit.steps import axiom
from .identities import applied, as_filter, flipped, formal, multiplied, shown, through
from .ledger import Unproved, required
from .monomials import Monomial, factor_term, indicator, is_indicator, merged, monomial_term, parted
from .scope import SumScope

Powers = Sequence[tuple[Term, Fraction]]  # the product of `base**power`


def product_term(powers: Powers) -> Term:
    return mul(*(base**power for base, power in powers))


def by_rule(scope: SumScope, before: Term, after: Term, rule: Proof) -> Equation:
    """What an axiom or a derived law gives, once its side conditions are shown."""
    return shown(before, after, required(scope.apply(rule)))


def as_factor(scope: SumScope, base: Term, power: Fraction) -> Equation:
    """`base**power` as a monomial writes it."""
    before, after = base**power, factor_term(base, power)
    if power >= 0 or power.denominator == 1:
        return formal(before, after)
    return by_rule(scope, before, after, axiom("real_power_of_power", base, -power, -1))


def merging(scope: SumScope, first: Monomial, second: Monomial) -> Equation:
    """The product of two monomials is the one with their exponents added."""
    (growth, rest), (other_growth, other_rest) = (parted(m, lambda atom: atom.op == "exp") for m in (first, second))
    mine, theirs = dict(rest), dict(other_rest)
    marks = [atom for atom, power in merged(rest, other_rest) if is_indicator(atom) and power > 0]
    shared = [atom for atom in mine if atom in theirs and atom not in marks]
    others = [factor_term(*pair) for pair in (*rest, *other_rest) if pair[0] not in shared and pair[0] not in marks]
    repeated = [_repeated_mark(atom) if atom in mine and atom in theirs else unchanged(atom) for atom in marks]

    def cancelled(inner: SumScope) -> Equation:
        return multiplied(*(_same_base(inner, atom, mine[atom], theirs[atom]) for atom in shared))

    try:
        core = multiplied(*repeated, cancelled(scope))
    except Unproved:  # a side condition may hold only where the indicators are 1
        conditions = [atom.args[0] for atom in marks]
        case = cancelled(scope.assuming(*conditions))
        written = unchanged(case.before)
        filtered = flipped(as_filter(scope, conditions, written))
        core = through(multiplied(*repeated, written), filtered, as_filter(scope, conditions, case))
    return multiplied(core, unchanged(mul(*others)), _exponentials(growth, other_growth))


def _repeated_mark(mark: Term) -> Equation:
    return shown(mark * mark, mark, law(lambda c: eq(indicator(c) ** 2, indicator(c)), mark.args[0]))


def _exponentials(first: Monomial, second: Monomial) -> Equation:
    before, after = monomial_term(first) * monomial_term(second), monomial_term(merged(first, second))
    if not first or not second:
        return formal(before, after)
    x, y = (add(*(power * atom.args[0] for atom, power in growth)) for growth in (first, second))
    return shown(before, after, axiom("exp_of_sum", x, y))


def _same_base(scope: SumScope, base: Term, first: Fraction, second: Fraction) -> Equation:
    """Both factors are whole powers of one root."""
    degree = lcm(first.denominator, second.denominator)
    root = base ** Fraction(1, degree)

    def of_root(power: Fraction) -> Equation:
        if degree == 1:
            return unchanged(base**power)
        rule = axiom("real_power_of_power", base, Fraction(1, degree), power * degree)
        return through(
            flipped(as_factor(scope, base, power)), by_rule(scope, base**power, root ** (power * degree), rule)
        )

    parts, whole = multiplied(of_root(first), of_root(second)), of_root(first + second)
    if first * second > 0:
        return through(parts, flipped(whole))
    if degree == 1:
        nonzero = required(scope.nonzero(base))
    else:
        positive = hence(base > 0, required(scope.nonnegative(base)), required(scope.nonzero(base)))
        nonzero = hence(root > 0, positive, positive_power(base, Fraction(1, degree)))
    return through(parts, shown(parts.after, whole.after, nonzero), flipped(whole))


def even_power(base: Term, power: Fraction) -> Equation:
    """An even power does not see the sign of its base."""
    square = shown(base**2, build("abs", base) ** 2, law(lambda x: eq(x**2, build("abs", x) ** 2), base))
    return applied("pow", square, unchanged(num(power / 2)))


def power_of_product(scope: SumScope, powers: Powers, exponent: Fraction) -> Equation:
    before, after = product_term(powers) ** exponent, product_term([(x, k * exponent) for x, k in powers])
    if exponent.denominator > 1:
        return by_rule(scope, before, after, power_of_factors(powers, exponent))
    parts = [
        formal((x**k) ** exponent, x ** (k * exponent))
        if k.denominator == 1
        else by_rule(scope, (x**k) ** exponent, x ** (k * exponent), axiom("real_power_of_power", x, k, exponent))
        for x, k in powers
    ]
    return multiplied(*parts)._replace(before=before)


def power_of_mark(mark: Term, power: Fraction) -> Equation:
    """A positive power of an indicator is that indicator."""
    zero_or_one = law(lambda c: or_(eq(indicator(c), 0), eq(indicator(c), 1)), mark.args[0])
    return shown(mark**power, mark, zero_or_one, axiom("operator_facts", mark**power))


def log_of_product(scope: SumScope, powers: Powers) -> Equation:
    after = add(*(power * log(base) for base, power in powers))
    return by_rule(scope, log(product_term(powers)), after, log_of_factors(powers))


def abs_of_product(factors: Sequence[Term]) -> Equation:
    head, *others = factors
    if not others:
        return unchanged(build("abs", head))
    rule = law(lambda x, y: eq(build("abs", x * y), build("abs", x) * build("abs", y)), head, mul(*others))
    rest = multiplied(unchanged(build("abs", head)), abs_of_product(others))
    return through(shown(build("abs", mul(*factors)), rest.before, rule), rest)


def abs_of_power(scope: SumScope, base: Term, power: Fraction, sign: int) -> Equation:
    """`sign` is that of the power, where it is even or the base has a known sign, and otherwise 0."""

    def after(x: Term) -> Term:
        return sign * x**power if sign else build("abs", x) ** power

    def needs(x: Term) -> list[Term]:
        return [sign * x >= 0] * bool(sign and power % 2) + [ne(x, 0)] * (power < 0)

    if power.denominator > 1:
        signed = required(scope.apply(axiom("real_power_of_power", base, power, 1)))
        rule = law(lambda x: implies(x >= 0, eq(build("abs", x), x)), base**power)
        return shown(build("abs", base**power), base**power, signed, rule)
    rule = law(lambda x: implies(and_(*needs(x)), eq(build("abs", x**power), after(x))), base)
    return shown(build("abs", base**power), after(base), *(required(scope.holds(x)) for x in needs(base)), rule)
