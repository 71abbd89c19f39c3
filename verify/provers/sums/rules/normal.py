"""The normal form of a term: multiplied out, with sums, logs, exponentials and powers taken apart.

It equals the term wherever the facts of the scope hold. A law with a side condition, such as
`log(a*b) == log(a) + log(b)`, is used only where the scope proves it; otherwise the part stays an atom.
Most normal forms serve only to guess, so each comes with a function that derives the equation on demand.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import permutations
from typing import NamedTuple

from .....spec.language.core.algebra import (
    add,
    and_,
    build,
    conjuncts,
    eq,
    implies,
    ite,
    mul,
    ne,
    not_,
    or_,
    rational_value,
    rebuild,
    substitute,
)
from .....spec.language.core.binders import Fold
from .....spec.language.core.terms import BINDERS, COMPARISONS, FALSE, TRUE, ZERO, Term, make, num, operators
from ....kernel.proof import Proof
from ....toolkit.elementary import exp, exp_of_multiple, log, prime_factors
from ....toolkit.equations import Equation, unchanged
from ....toolkit.folds import Loop, everywhere, nested
from ....toolkit.instances import at
from ....toolkit.sequents import conditional, hence, law
from ....toolkit.steps import axiom
from . import forms, laws, summation
from .forms import Form, after, itself, sum_of
from .identities import (
    Derivation,
    Rewriting,
    added,
    applied,
    as_filter,
    flipped,
    formal,
    multiplied,
    shown,
    summed_over,
    through,
)
from .laws import Powers
from .ledger import required
from .monomials import (
    UNIT,
    Monomial,
    Poly,
    constant,
    content,
    indicator,
    is_indicator,
    merged,
    monomial_term,
    moving_part,
    order,
    parted,
    plus,
    scaled,
    sides,
    single,
    term_of,
)
from .scope import SumScope

_MAX_EXPANDED_POWER = 8
_MAX_SIGNED_SIZE = 30  # of a polynomial whose sign is worth asking about when nothing needs it


class Factored(NamedTuple):
    """Something equals `scale` times the powers. One base may be a polynomial, and at most one is an exponential."""

    scale: Fraction
    powers: Powers
    why: Derivation


def normaliser(scope: SumScope, *, shallow: bool = False) -> "Normaliser":
    """With `shallow`, sums stay as they are written."""
    known: dict[tuple[SumScope, bool], Normaliser] = scope.context.memo("sums: normalisers")
    if (scope, shallow) not in known:
        known[scope, shallow] = Normaliser(scope, shallow)
    return known[scope, shallow]


class Normaliser:
    """Normal forms in one scope. `normaliser` gives the one that remembers them."""

    def __init__(self, scope: SumScope, shallow: bool) -> None:
        self.scope, self._shallow = scope, shallow
        self._forms: dict[tuple[Term, Term], Form] = {}
        self._rewritings: dict[Term, Rewriting] = {}

    def of(self, term: Term) -> Term:
        """The normal form of a number or a formula, as a term."""
        return self._rewriting(term).after

    def equation(self, term: Term) -> Equation:
        """That a term equals its normal form. Raises `Unproved`."""
        return self._rewriting(term).why()

    def expand(self, term: Term) -> Poly:
        return self.form(term).poly

    def gap(self, comparison: Term) -> Poly:
        """The larger side less the smaller."""
        return plus(self.expand(comparison.args[1]), scaled(self.expand(comparison.args[0]), -1))

    def times(self, *polys: Poly) -> Poly:
        return self._product(*map(itself, polys)).poly

    def form(self, term: Term, given: Term = TRUE) -> Form:
        """The normal form of a number. It need only be right where `given` holds, which helps to split logs."""
        if (term, given) not in self._forms:
            self.scope.context.check()
            poly, why = self._expand(term, given)
            self._forms[term, given] = Form(poly, cache(lambda: self._unless_formal(term, term_of(poly), why)))
        return self._forms[term, given]

    def _unless_formal(self, before: Term, result: Term, why: Derivation) -> Equation:
        kernel = self.scope.context.forms
        return (
            formal(before, result) if kernel.of(before) is kernel.of(result) else Equation(before, result, why().proof)
        )

    def _rewriting(self, term: Term) -> Rewriting:
        if term not in self._rewritings:
            if term.shape:
                result, why = _kept(term)
            elif term.kind != "bool":
                result, why = term_of(self.expand(term)), self.form(term).why
            else:
                result, why = self._formula(term)
                why = cache(partial(self._unless_formal, term, result, why))
            self._rewritings[term] = Rewriting(result, why)
        return self._rewritings[term]

    def _formula(self, term: Term) -> Rewriting:
        if term.op not in COMPARISONS or term.args[0].kind == "bool" or term.args[0].shape:
            return self._inside(term)
        if gap := self.gap(term):
            gap = scaled(gap, 1 / (content(gap) if term.op == "eq" else abs(content(gap))))
        larger, smaller = sides(gap)
        result = build(term.op, term_of(smaller), term_of(larger))
        return Rewriting(result, lambda: applied(term.op, *map(self.equation, term.args)))

    def _whole(self, term: Term) -> Rewriting:
        """The normal form of an index, a count or the end of a range, unless that would not be an integer everywhere.

        The term around it may leave this scope, as `x[t]` leaves a sum in whose range `y[i] == t`.
        """
        return self._rewriting(term) if self.of(term).kind == "int" else _kept(term)

    def _via(self, other: Term, why: Derivation) -> Form:
        return after(why, self.form(other))

    def _expand(self, term: Term, given: Term) -> Form:
        args, scope = term.args, self.scope
        match term.op:
            case "num":
                return itself(constant(term.data))
            case "add":
                return sum_of(*((UNIT, self.form(arg, given)) for arg in args))
            case "mul" if any(map(is_indicator, args)):
                conditions = [arg.args[0] for arg in args if is_indicator(arg)]
                rest = mul(*(arg for arg in args if not is_indicator(arg)))
                filtered = ite(and_(*conditions), rest, 0)
                return self._via(filtered, lambda: flipped(as_filter(scope, conditions, unchanged(rest))))
            case "mul":
                return self._weighted(args, given)
            case "div" if inverse := self._power(args[1], -UNIT):
                return self._product(self.form(args[0], given), inverse)
            case "sqrt" if root := self._power(args[0], UNIT / 2):
                return root
            case "pow" if power := self._any_power(*args):
                return power
            case "exp":
                return self._exp(self.form(args[0]))
            case "log":
                return self._log(self.form(args[0]), scope.assuming(given))
            case "abs":
                return self._abs(self.form(args[0]))
            case "ite":
                choice = self._choice(self.of(args[0]), *args[1:])
                return after(lambda: applied("ite", self.equation(args[0]), *map(unchanged, args[1:])), choice)
            case "sum":
                if self._shallow or term in scope.setting.basic_sums:
                    return itself(single(term))
                total = self._sum(term)
                scope.setting.basic_sums.update(a for monomial in total.poly for a, _ in monomial if a.op == "sum")
                return total
            case "prod":
                inner, loop, body = scope.open(term)
                if positive := inner.positive(body):
                    value, rule = exp(loop.sum(log(body))), conditional(axiom("positive_factors", term))
                    return self._via(value, lambda: shown(term, value, everywhere(loop, positive), rule))
            case "index" if defined := self._defined(term):
                return self._via(*defined)
        atom, why = self._inside(term)
        return Form(single(atom), why) if atom.op == term.op else self._via(atom, why)

    def _defined(self, entry: Term) -> Rewriting | None:
        """What an assumption gives as the value of an entry."""
        definition = self.scope.definitions.get(entry.args[0])
        if definition is None or len(entry.args) != 2:
            return None
        inside, equation = at(definition, entry.args[1])
        if equation.op != "eq" or equation.args[0] is not entry or not (in_range := self.scope.holds(inside)):
            return None
        value = equation.args[1]
        return Rewriting(value, lambda: shown(entry, value, in_range, axiom("at_index", definition, entry.args[1])))

    def _inside(self, term: Term) -> Rewriting:
        """The term with its arguments in normal form."""
        if not term.args or term.op in ("var", "diff") or (self._shallow and term.op in BINDERS):
            return _kept(term)
        if term.op in BINDERS:
            return self._under_binder(term)
        parts = list(map(self._whole if term.op in ("index", "factorial", "binomial") else self._rewriting, term.args))
        args = [part.after for part in parts]
        result = rebuild(term, sorted(args, key=order) if term.op in ("min", "max") else args)
        return Rewriting(result, lambda: applied(term.op, *(part.why() for part in parts)))

    def _under_binder(self, term: Term) -> Rewriting:
        inner, loop, body = self.scope.open(term)
        keep = substitute(term.args[4], {term.args[0]: inner.index})
        value, kept = normaliser(inner.assuming(keep))._rewriting(body), normaliser(inner)._rewriting(keep)
        start, stop = map(self._whole, term.args[1:3])
        closed = Fold(term.op, inner.index, start.after, stop.after, value.after, kept.after).close()

        def why() -> Equation:
            alike = and_(eq(keep, kept.after), implies(keep, eq(body, value.after)))
            each = everywhere(loop, hence(alike, kept.why().proof, inner.implication(keep, value.why().proof)))
            rule = conditional(axiom("equal_terms", term, closed))
            return shown(term, closed, start.why().proof, stop.why().proof, each, rule)

        return Rewriting(rebuild(closed, closed.args), why)

    # Products

    def _product(self, *factors: Form) -> Form:
        total = itself(constant(1))
        for factor in factors:
            total = self._tidied(forms.product_of(self.scope, total, factor))
        return total

    def _weighted(self, factors: Sequence[Term], given: Term) -> Form:
        """A product. Where a factor is zero, the logs beside it do not matter."""
        logs = [factor for factor in factors if "log" in operators(factor)]
        plain = [factor for factor in factors if factor not in logs]
        if not logs:
            return self._product(*map(self.form, plain))
        weights = [factor for factor in plain if factor.free]
        case = and_(*(ne(weight, 0) for weight in weights))
        split = self._product(*(self.form(factor, and_(given, case)) for factor in logs))

        def statement(x: Term, y: Term, *others: Term) -> Term:
            return implies(implies(and_(*(ne(w, 0) for w in others)), eq(x, y)), eq(mul(*others, x), mul(*others, y)))

        def why() -> Equation:
            x, y, proof = equation = split.why()
            if {FALSE, *conjuncts(case)}.isdisjoint(proof.goal.assumptions):
                return multiplied(unchanged(mul(*plain)), equation)
            premises = self.scope.assuming(given).implication(case, proof), law(statement, x, y, *weights)
            fixed = unchanged(mul(*(factor for factor in plain if not factor.free)))
            return multiplied(fixed, shown(mul(*weights, x), mul(*weights, y), *premises))

        return after(why, self._product(*map(self.form, plain), itself(split.poly)))

    def _tidied(self, form: Form) -> Form:
        """Multiply out what a whole power frees from a root or from `abs`."""
        freed = {monomial: self._freed(monomial) for monomial in form.poly}
        if not any(freed.values()):
            return form
        return after(form.why, sum_of(*((c, freed[m] or itself({m: UNIT})) for m, c in form.poly.items())))

    def _freed(self, monomial: Monomial) -> Form | None:
        for atom, power in monomial:
            if atom.op == "abs" and power >= 2:
                return self._taken_out(monomial, atom, 2 * UNIT, self._square(atom.args[0]))
            if atom.op == "num" and not 0 < power < 1:
                return self._taken_out(monomial, atom, power - power % 1, itself(constant(atom.data ** (power // 1))))
            if atom.op in ("add", "mul") and power.denominator == 1 and 0 < power <= _MAX_EXPANDED_POWER:
                return self._taken_out(monomial, atom, power, self._product(*[self.form(atom)] * int(power)))
        return None

    def _square(self, term: Term) -> Form:
        """`abs(term)**2`."""
        return after(lambda: flipped(laws.even_power(term, 2 * UNIT)), self._product(*[self.form(term)] * 2))

    def _taken_out(self, monomial: Monomial, atom: Term, power: Fraction, value: Form) -> Form:
        """The monomial, with `value` for that power of one atom."""
        rest = merged(monomial, [(atom, -power)])
        whole = self._product(itself({rest: UNIT}), value)
        return after(lambda: flipped(laws.merging(self.scope, rest, ((atom, power),))), whole)

    def factored(self, form: Form, *, signed: bool = False) -> Factored:
        """A form that is not zero, with the factors that all its terms share taken out."""
        scope, poly, shared = self.scope, form.poly, []
        for atom in sorted({atom for monomial in poly for atom, _ in monomial}, key=order):
            powers = [dict(monomial).get(atom, Fraction(0)) for monomial in poly]
            whole = all(power.denominator == 1 for power in powers)
            least = min(powers)
            if least and (least > 0 or scope.nonzero(atom)) and (whole or scope.nonnegative(atom)):
                shared.append((atom, least))
        common = tuple(shared)
        quotient = {merged(monomial, [(atom, -power) for atom, power in common]): c for monomial, c in poly.items()}
        rest = self._tidied(itself(quotient))
        is_constant = not any(rest.poly)
        # Where an indicator is 0 the rest may divide by zero, so the two stay together.
        if not is_constant and any(is_indicator(atom) for atom, _ in common):
            common, quotient, rest = (), poly, itself(poly)
        growth, plain = parted(common, lambda atom: atom.op == "exp")
        bases = [*plain, *[(monomial_term(growth), UNIT)] * bool(growth)]

        def why() -> Equation:
            apart = flipped(forms.product_of(scope, itself({common: UNIT}), itself(quotient)).why())
            written = (flipped(laws.as_factor(scope, *pair)) for pair in bases)
            return through(form.why(), apart, multiplied(*written, rest.why()))

        if is_constant:
            return Factored(rest.poly.get((), UNIT * 0), bases, why)
        scale = content(rest.poly)
        nonnegative = scope.nonnegative if signed else self._has_sign
        base = term_of(scaled(rest.poly, 1 / scale))
        if len(rest.poly) > 1 and not nonnegative(base) and nonnegative(-base):
            scale, base = -scale, term_of(scaled(rest.poly, -1 / scale))
        return Factored(scale, [*bases, (base, UNIT)], why)

    def _unsigned(self, factored: Factored) -> Factored:
        """With the absolute value of each base of unknown sign that has an even power."""
        scale, powers, why = factored
        hidden = {base for base, power in powers if power % 2 == 0 and not self.scope.nonnegative(base)}

        def with_abs() -> Equation:
            parts = (laws.even_power(x, k) if x in hidden else unchanged(x**k) for x, k in powers)
            return through(why(), multiplied(unchanged(num(scale)), *parts))

        return Factored(scale, [(build("abs", x) if x in hidden else x, k) for x, k in powers], with_abs)

    def _factor(self, base: Term, power: Fraction) -> Form:
        """`base**power`, for a base of a factored form, or a positive rational."""
        if base.op == "exp":
            value = exp(power * base.args[0])
            return self._via(value, lambda: shown(base**power, value, exp_of_multiple(base.args[0], power)))
        if is_indicator(base) and power > 0:
            return Form(single(base), lambda: laws.power_of_mark(base, power))
        if base.op == "num" and (rational := rational_value("pow", [base.data, power])):
            return itself(constant(rational))
        return Form(single(base, power), lambda: laws.as_factor(self.scope, base, power))

    # Powers, exponentials, logarithms and absolute values

    def _any_power(self, base: Term, exponent: Term) -> Form | None:
        if (number := self.of(exponent)).op == "num":
            power = self._power(base, number.data)
            return power and after(lambda: applied("pow", unchanged(base), self.equation(exponent)), power)
        if not self.scope.positive(base):
            return None
        value = exp(exponent * log(base))
        growth = self._exp(self._product(self.form(exponent), self.form(log(base))))
        return after(
            lambda: laws.by_rule(self.scope, base**exponent, value, axiom("real_power", base, exponent)), growth
        )

    def _power(self, base: Term, exponent: Fraction) -> Form | None:
        scope, form, whole = self.scope, self.form(base), exponent.denominator == 1
        if whole and 0 <= exponent <= _MAX_EXPANDED_POWER:
            return self._product(*[form] * int(exponent))
        if not form.poly:
            return Form({}, lambda: applied("pow", form.why(), unchanged(num(exponent)))) if exponent > 0 else None
        if (exponent < 0 and not scope.nonzero(base)) or (not whole and not scope.nonnegative(base)):
            return None
        factored = self.factored(form, signed=not whole)
        scale, powers, why = self._unsigned(factored) if not whole and factored.scale > 0 else factored
        if not whole and (scale < 0 or not all(scope.nonnegative(x) for x, _ in powers)):
            scale, powers, why = UNIT, [(term_of(form.poly), UNIT)], form.why
            scope.expect(powers[0][0] >= 0, lambda: (required(scope.nonnegative(base)), form.why().proof))
        for factor, _ in powers if exponent < 0 else ():
            scope.expect(ne(factor, 0), lambda: (required(scope.nonzero(base)), why().proof))
        if not scale or (whole and rational_value("pow", [scale, exponent]) is None):
            return None
        powers = [*[(num(scale), UNIT)] * (scale != 1), *powers]

        def apart() -> Equation:
            inside = applied("pow", why(), unchanged(num(exponent)))
            return through(inside, laws.power_of_product(scope, powers, exponent))

        return after(apart, self._product(*(self._factor(x, k * exponent) for x, k in powers)))

    def _exp(self, exponent: Form) -> Form:
        written, undone = [], []
        for monomial, coefficient in exponent.poly.items():
            inner = term_of({monomial: UNIT})
            written.append(itself(single(exp(inner), coefficient)))
            undone.append((inner.op == "log" and self._undone(inner.args[0], coefficient)) or written[-1])

        def why() -> Equation:
            return through(applied("exp", exponent.why()), flipped(self._product(*written).why()))

        return after(why, self._product(*undone))

    def _undone(self, base: Term, power: Fraction) -> Form | None:
        """`exp(power*log(base))`."""
        form = self._power(base, power) if self.scope.positive(base) else None
        before = exp(power * log(base))
        return form and after(
            lambda: laws.by_rule(self.scope, before, base**power, axiom("real_power", base, power)), form
        )

    def _log(self, form: Form, scope: SumScope) -> Form:
        """`scope` may know more than this one. It only decides whether the log splits."""
        factored = self.factored(form, signed=True) if form.poly else None
        if factored and factored.scale > 0:
            scale, powers, why = self._unsigned(factored)
            if all(self.scope.positive(base) or scope.positive(base) for base, _ in powers):
                powers = [*((prime, Fraction(k)) for prime, k in prime_factors(scale)), *powers]
                total = sum_of(*((power, self._log_of_base(base, scope)) for base, power in powers))
                return after(lambda: through(applied("log", why()), laws.log_of_product(scope, powers)), total)
        return Form(single(log(term_of(form.poly))), lambda: applied("log", form.why()))

    def _log_of_base(self, base: Term, scope: SumScope) -> Form:
        if base.op == "exp":
            return self._via(base.args[0], lambda: shown(log(base), base.args[0], axiom("log_of_exp", *base.args)))
        if base.op == "div" and all(map(scope.positive, base.args)):
            powers = list(zip(base.args, (UNIT, -UNIT), strict=True))
            total = sum_of(*((power, self._log(self.form(part), scope)) for part, power in powers))
            return after(lambda: laws.log_of_product(scope, powers), total)
        if base.op == "num" and [*prime_factors(base.data)] != [(base, 1)]:
            return self._log(self.form(base), scope)
        return itself(single(log(base)))

    def _abs(self, form: Form) -> Form:
        if not form.poly:
            return Form({}, lambda: applied("abs", form.why()))
        scale, powers, why = self.factored(form)

        def apart() -> Equation:
            return through(applied("abs", why()), laws.abs_of_product([num(scale), *(x**k for x, k in powers)]))

        return after(apart, self._product(itself(constant(abs(scale))), *(self._size(*pair) for pair in powers)))

    def _size(self, base: Term, power: Fraction) -> Form:
        """`abs(base**power)`."""
        is_signed = power % 2 == 0 or power.denominator > 1 or self._has_sign(base)
        sign = 1 if is_signed else -1 if self._has_sign(-base) else 0
        size = sum_of((Fraction(sign), self._factor(base, power))) if sign else self._factor(build("abs", base), power)
        return after(lambda: laws.abs_of_power(self.scope, base, power, sign), size)

    def _has_sign(self, term: Term) -> bool:
        """Whether it is plainly not negative. This only tidies, so it is not worth much time."""
        return (term.op != "add" or term.size <= _MAX_SIGNED_SIZE) and bool(self.scope.plainly(term >= 0))

    # Choices

    def _settled(self, condition: Term) -> Proof | None:
        """Only what is cheap to refute is tried, since most conditions do not hold."""
        plain = (not condition.height and "and" not in operators(condition)) or condition in self.scope.facts
        return self.scope.plainly(condition) if plain else None

    def _choice(self, condition: Term, then: Term, otherwise: Term) -> Form:
        term = ite(condition, then, otherwise)
        if condition.op == "ite":
            first, *cases = condition.args
            values = [ite(case, then, otherwise) for case in cases]

            def nesting() -> Equation:
                rule = law(
                    lambda c, a, b, x, y: eq(ite(ite(c, a, b), x, y), ite(c, ite(a, x, y), ite(b, x, y))),
                    *condition.args,
                    then,
                    otherwise,
                )
                return shown(term, ite(first, *values), rule)

            return after(nesting, self._choice(first, *values))
        branches = (condition, then, otherwise), (not_(condition), otherwise, then)

        def by(statement: Callable[[Term, Term, Term], Term], result: Term, *premises: Proof) -> Derivation:
            return lambda: shown(term, result, *premises, law(statement, condition, then, otherwise))

        for case, value, other in branches:
            if all(map(self._settled, conjuncts(case))):
                return self._via(value, by(_one_branch, value, *(required(self._settled(x)) for x in conjuncts(case))))
            like_xlogy = other is ZERO and "log" in operators(value)
            if like_xlogy and (zero := self.scope.assuming(not_(case)).holds(eq(value, 0))):
                return self._via(value, by(_one_branch, value, self.scope.implication(not_(case), zero)))
        live = [(case, value) for case, value, _ in branches if value is not ZERO and case is not FALSE]
        total = sum_of(*((UNIT, self._branch(*pair)) for pair in live))
        return after(by(_both_branches, add(*(ite(case, value, 0) for case, value in live))), total)

    def _branch(self, case: Term, value: Term) -> Form:
        """`value if case else 0`."""
        scope, form = self.scope, self.form(value)
        if any(atom.op in ("div", "pow", "sqrt", "log") for monomial in form.poly for atom, _ in monomial):
            form = normaliser(scope.assuming(case), shallow=self._shallow).form(value)  # a side condition may need it
        known = [proof for part in conjuncts(case) if (proof := self._settled(part))]
        conditions = [part for part in conjuncts(case) if not self._settled(part)]
        marks = itself({merged((indicator(part), UNIT) for part in conditions): UNIT})
        marked = forms.product_of(scope, marks, itself(form.poly))
        return after(lambda: as_filter(scope, conditions, form.why(), known), marked)

    # Sums

    def _sum(self, term: Term) -> Form:
        """A combination of basic sums: those of one monomial, in which every factor depends on an index."""
        start, stop = map(self._whole, term.args[1:3])
        plain = make("sum", term.args[0], start.after, stop.after, *term.args[3:])
        inner, loop, body = self.scope.open(plain)
        summand = normaliser(inner).form(body)
        pieces = [(c, *moving_part(monomial, [inner.index])) for monomial, c in summand.poly.items()]

        def why() -> Equation:
            ends = unchanged(term)
            if plain is not term:
                ends = shown(
                    term, plain, start.why().proof, stop.why().proof, conditional(axiom("equal_terms", term, plain))
                )
            apart = added(*((c, flipped(laws.merging(inner, moving, fixed))) for c, moving, fixed in pieces))
            return through(ends, summed_over([loop], through(summand.why(), apart)))

        # A fixed factor is read again out here, where the range may be empty and so less is known.
        parts = (
            (c, self._product(self.form(monomial_term(fixed)), self._basic(inner, loop, moving)))
            for c, moving, fixed in pieces
        )
        return after(why, sum_of(*parts))

    def _basic(self, inner: SumScope, loop: Loop, monomial: Monomial) -> Form:
        if not monomial:
            return self._via(*summation.number_of_terms(self.scope, loop))
        loops, factors = summation.opened(loop, monomial)
        if simpler := summation.squared_off(inner, loop, monomial) or summation.simpler(self.scope, loops, factors):
            return self._via(*simpler)
        if len(loops) == 1:
            return itself(single(loop.sum(monomial_term(monomial))))
        ranges = sorted((order(loop.start), order(loop.stop)) for loop in loops)
        sorted_by_range = (
            way for way in permutations(loops) if [(order(x.start), order(x.stop)) for x in way] == ranges
        )
        options = [self._arranged(way, mul(*factors)) for way in sorted_by_range]
        # The order of loops that sorts first does not depend on how the sum was written.
        return min(options, key=lambda form: (len(form.poly), [order(monomial[0][0]) for monomial in form.poly]))

    def _arranged(self, loops: Sequence[Loop], body: Term) -> Form:
        inner, renamed = self.scope, []
        for loop in loops:
            inner = inner.inside(loop.start, loop.stop)
            renamed.append(loop._replace(variable=inner.index))
        names = {old.variable: new.variable for old, new in zip(loops, renamed, strict=True)}
        summand = normaliser(inner).form(substitute(body, names))
        poly = plus(*(scaled(single(nested(renamed, monomial_term(m))), c) for m, c in summand.poly.items()))
        return Form(poly, lambda: summed_over(renamed, summand.why()))


def _kept(term: Term) -> Rewriting:
    return Rewriting(term, lambda: unchanged(term))


def _one_branch(condition: Term, x: Term, y: Term) -> Term:
    choice = ite(condition, x, y)
    return and_(implies(or_(condition, eq(x, y)), eq(choice, x)), implies(implies(condition, eq(x, y)), eq(choice, y)))


def _both_branches(condition: Term, x: Term, y: Term) -> Term:
    return eq(ite(condition, x, y), ite(condition, x, 0) + ite(not_(condition), y, 0))
