"""Normal forms, by laws that need no side condition. Terms with one normal form are equal for all values.

A number is a polynomial in atoms, with `1/p` an atom for each irreducible p. Sums are linear, and those over
independent ranges commute. An array is a combination of words in letters that do not commute. A formula is in negation
normal form, with `0 <= p` as its only comparison of numbers. The arguments of every atom are in normal form too.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count, groupby, islice, permutations
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq

from ...spec.language.core.algebra import rebuild
from ...spec.language.core.binders import Fold, close_function, replace
from ...spec.language.core.terms import FALSE, NUMERIC, ONE, RANGED, TRUE, ZERO, Term, make, num, var
from .errors import TooLarge, require
from .polynomials import UNIT, Polynomial, atoms_in, by_powers, combination, factorised, product
from .words import Word, Words, collected, flipped, is_column, word_term

_MAX_POWER = 400
_MAX_LOOPS = 4


class _Loop(NamedTuple):
    variable: Term
    start: Term
    stop: Term


class NormalForms:
    """Finds normal forms and remembers them. Parts are ordered by their hashes, which only structure decides."""

    def __init__(self) -> None:
        self.atoms: list[Term] = []
        self._places: dict[Term, int] = {}
        self._numbers: dict[Term, Polynomial] = {}
        self._arrays: dict[Term, Words] = {}
        self._formulas: dict[tuple[Term, bool], Term] = {}
        self._factors: dict[Term, tuple[fmpq, list[Term]]] = {}
        self._sums: dict[tuple[object, ...], Polynomial] = {}  # by the loops and then the factors

    def of(self, term: Term) -> Term:
        """The normal form of a number, array, function or formula, as a term."""
        if term.op in ("var", "num"):
            return term
        if term.kind == "function" or (term.shape and term.kind == "bool"):
            return self._inside(term)
        if term.shape:
            return self._array_term(self.words(term), term)
        return self.formula(term) if term.kind == "bool" else self.term(self.number(term))

    def has_same_shape(self, first: Term, second: Term) -> bool:
        return list(map(self.of, first.shape)) == list(map(self.of, second.shape))

    # Numbers

    def number(self, term: Term) -> Polynomial:
        if term not in self._numbers:
            require(term.kind in NUMERIC and not term.shape, "a number was expected")
            self._numbers[term] = self._number(term)
        return self._numbers[term]

    def margin(self, comparison: Term) -> Polynomial:
        """Its right side less its left."""
        return combination([(1, self.number(comparison.args[1])), (-1, self.number(comparison.args[0]))])

    def term(self, polynomial: Polynomial) -> Term:
        summands = []
        for monomial, value in polynomial.items():
            powers = ((self.atoms[atom], len(list(copies))) for atom, copies in groupby(monomial))
            factors = sorted((atom if k == 1 else make("pow", atom, num(k)) for atom, k in powers), key=hash)
            weight = [] if value == 1 else [num(Fraction(int(value.p), int(value.q)))]
            summands.append(_joined("mul", [*weight, *factors], ONE))
        term = _joined("add", sorted(summands, key=hash), ZERO)
        self._numbers.setdefault(term, polynomial)
        return term

    def is_zero(self, polynomial: Polynomial, facts: Iterable[Term]) -> bool:
        """Whether it is zero once the divisors that the facts say are not zero are cleared."""
        nonzero = self.nonzero(facts) if self.reciprocals(polynomial) else set()
        while atoms := [atom for atom in self.reciprocals(polynomial) if atom.args[1] in nonzero]:
            polynomial = self.cleared(polynomial, atoms[0])
        return not polynomial

    def reciprocals(self, polynomial: Polynomial) -> list[Term]:
        """Its atoms `1/p`, each before those that occur in its p."""
        found = (self.atoms[atom] for atom in sorted(atoms_in(polynomial)))
        return sorted((atom for atom in found if atom.op == "div"), key=lambda atom: -atom.depth)

    def cleared(self, polynomial: Polynomial, reciprocal: Term) -> Polynomial:
        """It times the least power of p that removes `1/p`, by Horner's rule. Right where p is not zero."""
        divisor = self.number(reciprocal.args[1])
        rows = by_powers(polynomial, self._places[reciprocal])
        return reduce(lambda total, row: combination([(1, product(total, divisor)), (1, row)]), rows)

    def nonzero(self, facts: Iterable[Term]) -> set[Term]:
        """The irreducible factors of what the facts say is positive, or is not zero."""
        found: set[Term] = set()
        for fact in facts:
            comparison = fact.args[0] if fact.op == "not" and fact.args[0].op == "eq" else fact
            is_strict = fact.op == "lt" or comparison is not fact
            if is_strict and comparison.args[0].kind in NUMERIC and not comparison.args[0].shape:
                for factor in self._factorised(self.margin(comparison))[1]:
                    found.add(factor.args[1] if factor.op == "div" else factor)
        return found

    def _number(self, term: Term) -> Polynomial:
        args = term.args
        match term.op:
            case "num":
                return combination([(fmpq(term.data.numerator, term.data.denominator), UNIT)])
            case "add":
                return combination((1, self.number(arg)) for arg in args)
            case "mul":
                return product(*map(self.number, args))
            case "div":
                return product(self.number(args[0]), self._reciprocal(args[1]))
            case "pow" if args[1].op == "num" and args[1].kind == "int" and abs(args[1].data) <= _MAX_POWER:
                base = self.number(args[0]) if args[1].data >= 0 else self._reciprocal(args[0])
                return product(*[base] * abs(int(args[1].data)))
            case "pow" if args[1] is num(Fraction(1, 2)):
                return self.number(make("sqrt", args[0]))
            case "sum":
                loop, body = self._opened(term, term.free)
                return self._sum([loop], self.number(body))
            case "matmul":
                return self._times(flipped(self.words(args[0])), self.words(args[1])).get((), {})
            case "trace":
                traces = (product(x, self._trace(word, args[0])) for word, x in self.words(args[0]).items())
                return combination((1, trace) for trace in traces)
        inside = self._inside(term)
        return self._atom(term) if inside is term else self.number(inside)

    def _atom(self, term: Term) -> Polynomial:
        if term not in self._places:
            self.atoms.append(term)  # first, so that an interruption leaves no place without its atom
            self._places[term] = len(self.atoms) - 1
        return {(self._places[term],): fmpq(1)}

    def _inside(self, term: Term) -> Term:
        """The term with its arguments in normal form."""
        if term.op == "var" or not term.args:
            return term
        if term.op == "function":
            bound, body = term.args
            variable = next(_indices(term.free, bound.kind, bound.shape))
            return close_function(variable, self.of(replace(body, {bound: variable})))
        if term.op not in RANGED:
            args = [self.of(arg) for arg in term.args]
            return rebuild(term, sorted(args, key=hash) if term.op in ("min", "max") else args)
        loop, body = self._opened(term, term.free)
        keep = replace(term.args[4], {term.args[0]: loop.variable})
        closed = Fold(term.op, *loop, self.of(body), self.of(keep)).close()
        return rebuild(closed, closed.args)

    def _leading(self, polynomial: Polynomial) -> fmpq:
        """The coefficient of a monomial that is not constant, chosen without regard to how atoms are numbered."""
        return polynomial[max(polynomial, key=lambda m: sorted(hash(self.atoms[atom]) for atom in m))]

    def _factorised(self, polynomial: Polynomial) -> tuple[fmpq, list[Term]]:
        """A rational and monic irreducible factors. Zero has none."""
        if (key := self.term(polynomial)) not in self._factors:
            content, factors = factorised(polynomial) if polynomial else (fmpq(0), [])
            for factor in factors:
                content *= self._leading(factor)
            self._factors[key] = content, [self.term(combination([(1 / self._leading(f), f)])) for f in factors]
        return self._factors[key]

    def _reciprocal(self, term: Term) -> Polynomial:
        """Since `1/0` is 0, `1/(a*b)` is always `(1/a)*(1/b)`, and `1/(1/a)` is a."""
        if term.op == "mul":
            return product(*map(self._reciprocal, term.args))
        content, factors = self._factorised(self.number(term))
        parts = (self.number(f.args[1]) if f.op == "div" else self._atom(make("div", ONE, f)) for f in factors)
        return combination([(1 / content, product(*parts))]) if content else {}

    # Sums

    def _opened(self, term: Term, taken: frozenset[Term]) -> tuple[_Loop, Term]:
        index, start, stop, body, _ = term.args
        variable = next(_indices(taken))
        return _Loop(variable, self.of(start), self.of(stop)), replace(body, {index: variable})

    def _sum(self, loops: list[_Loop], body: Polynomial) -> Polynomial:
        """The sum over loops of which no range depends on an index."""
        parts = []
        for monomial, weight in body.items():
            factors = [self.atoms[atom] for atom in monomial]
            if (key := (*loops, *factors)) not in self._sums:
                self._sums[key] = self._sum_of_product(loops, factors)
            parts.append((weight, self._sums[key]))
        return combination(parts)

    def _sum_of_product(self, loops: list[_Loop], factors: list[Term]) -> Polynomial:
        indices = frozenset(loop.variable for loop in loops)
        for place, factor in enumerate(factors if len(loops) < _MAX_LOOPS else ()):
            if factor.op == "sum" and indices & factor.free and not any(indices & end.free for end in factor.args[1:3]):
                parts = (*factors, *(end for loop in loops for end in loop))
                inner, body = self._opened(factor, indices.union(*(part.free for part in parts)))
                others = map(self.number, factors[:place] + factors[place + 1 :])
                return self._sum([*loops, inner], product(self.number(body), *others))
        groups = [frozenset([index]) for index in sorted(indices, key=hash)]  # of indices that some factor ties
        for tied in filter(None, (indices & factor.free for factor in factors)):
            groups = [g for g in groups if not g & tied] + [tied.union(*(g for g in groups if g & tied))]
        sums = (
            self._basic_sum([loop for loop in loops if loop.variable in group], [f for f in factors if group & f.free])
            for group in groups
        )
        return product(*(self.number(factor) for factor in factors if not indices & factor.free), *sums)

    def _basic_sum(self, loops: list[_Loop], factors: list[Term]) -> Polynomial:
        """An atom: the sum with its loops in the order of least hash."""
        body = _joined("mul", factors, ONE)
        taken = (body.free - {loop.variable for loop in loops}).union(*(x.free for loop in loops for x in loop[1:]))
        names, options = list(islice(_indices(taken), len(loops))), []
        for order in permutations(loops):
            renamed = self.number(replace(body, {loop.variable: x for loop, x in zip(order, names, strict=True)}))
            weight = self._leading(renamed) if renamed else fmpq(1)
            total = self.term(combination([(1 / weight, renamed)]))
            for loop, name in reversed(list(zip(order, names, strict=True))):
                total = Fold("sum", name, loop.start, loop.stop, total).close()
            options.append((total, weight))
        total, weight = min(options, key=lambda option: hash(option[0]))
        return combination([(weight, self._atom(total))])

    # Arrays

    def words(self, term: Term) -> Words:
        """A vector counts as a column."""
        if term not in self._arrays:
            require(term.kind in NUMERIC and term.shape, "an array of numbers was expected")
            self._arrays[term] = self._words(term)
        return self._arrays[term]

    def _words(self, term: Term) -> Words:
        args = term.args
        match term.op:
            case "add":
                return collected(pair for arg in args for pair in self.words(arg).items())
            case "scale":
                return collected((word, product(self.number(args[0]), x)) for word, x in self.words(args[1]).items())
            case "eye":
                return {(): UNIT}
            case "array" if args[3] is ZERO or (args[3].shape and not self.words(args[3])):
                return {}
            case "transpose":
                return flipped(self.words(args[0]))
            case "outer":
                return self._times(self.words(args[0]), flipped(self.words(args[1])))
            case "matmul" if len(args[0].shape) == 1:
                return self._times(flipped(self.words(args[1])), self.words(args[0]))
            case "matmul":
                return self._times(self.words(args[0]), self.words(args[1]))
        inside = self._inside(term)
        return {((term, False),): UNIT} if inside is term else self.words(inside)

    def _times(self, left: Words, right: Words) -> Words:
        return collected(self._reduced(u + v, product(a, b)) for u, a in left.items() for v, b in right.items())

    def _reduced(self, word: Word, coefficient: Polynomial) -> tuple[Word, Polynomial]:
        """Take out each stretch from a row vector to the next column vector, which is a number."""
        vectors = [place for place, (letter, _) in enumerate(word) if len(letter.shape) == 1]
        for first, last in zip(vectors, vectors[1:], strict=False):
            if not is_column(word[first]) and is_column(word[last]):
                form = word[first : last + 1]
                atom = min((word_term(side) for side in (form, *flipped({form: UNIT}))), key=hash)
                return self._reduced(word[:first] + word[last + 1 :], product(coefficient, self._atom(atom)))
        return word, coefficient

    def _trace(self, word: Word, matrix: Term) -> Polynomial:
        """A trace is the same for each rotation of the word and of its transpose."""
        for place in (place for place, letter in enumerate(word) if is_column(letter)):
            return self._reduced(word[place + 1 :] + word[: place + 1], UNIT)[1]
        turns = [word_term(side[k:] + side[:k]) for side in (word, *flipped({word: UNIT})) for k in range(len(word))]
        return self._atom(make("trace", min(turns, key=hash, default=make("eye", self.of(matrix.shape[0])))))

    def _array_term(self, words: Words, like: Term) -> Term:
        lengths = [self.of(length) for length in like.shape]
        parts = []
        for word, coefficient in words.items():
            array = word_term(word) if word else make("eye", lengths[0])
            parts.append(array if coefficient == UNIT else make("scale", self.term(coefficient), array))
        zeros = ZERO
        for length in reversed(lengths if not parts else []):
            zeros = Fold("array", next(_indices(zeros.free)), ZERO, length, zeros).close()
        return _joined("add", sorted(parts, key=hash), zeros)

    # Formulas

    def formula(self, term: Term, truth: bool = True) -> Term:
        """The normal form of the formula or, if not `truth`, of its negation."""
        if (term, truth) not in self._formulas:
            try:
                self._formulas[term, truth] = self._formula(term, truth)
            except TooLarge:
                self._formulas[term, truth] = _literal(term, truth)
        return self._formulas[term, truth]

    def _formula(self, term: Term, truth: bool) -> Term:
        op, args = term.op, term.args
        match op:
            case "bool":
                return TRUE if term.data == truth else FALSE
            case "not":
                return self.formula(args[0], not truth)
            case "and" | "or":
                return _connected((op == "and") == truth, [self.formula(arg, truth) for arg in args])
            case "le":
                return self._at_least_zero(self.margin(term), truth)
            case "lt":
                return self.formula(make("le", args[1], args[0]), not truth)
            case "eq" if args[0].shape or args[0].kind == "function":
                sides = sorted(map(self.of, args), key=hash)
                return self.formula(TRUE, truth) if sides[0] is sides[1] else _literal(make("eq", *sides), truth)
            case "eq" if args[0].kind != "bool":
                return self.formula(make("and", make("le", *args), make("le", *args[::-1])), truth)
            case "eq" if self.formula(args[0]) is self.formula(args[1]):
                return self.formula(TRUE, truth)
            case "eq":
                return self.formula(make("ite", args[0], args[1], make("not", args[1])), truth)
            case "ite":
                cases = [
                    (self.formula(args[0], not side), self.formula(args[2 - side], truth)) for side in (True, False)
                ]
                return _connected(True, [_connected(False, case) for case in cases])
            case "any":
                return self.formula(make("all", *args[:3], make("not", args[3]), TRUE), not truth)
            case "exists" if args[0].op == "function":
                variable, body = args[0].args
                return self.formula(make("forall", make("function", variable, make("not", body))), not truth)
        inside = self._inside(term)
        return _literal(term, truth) if inside is term else self.formula(inside, truth)

    def _at_least_zero(self, polynomial: Polynomial, truth: bool) -> Term:
        constant, moving = polynomial.get((), fmpq(0)), {m: value for m, value in polynomial.items() if m}
        if not moving:
            return TRUE if (constant >= 0) == truth else FALSE
        unit = fmpq(gcd(*(int(x.p) for x in moving.values())), lcm(*(int(x.q) for x in moving.values())))
        parts = [(1 / unit, polynomial)]
        if all(self.atoms[atom].kind == "int" for atom in atoms_in(moving)):  # so `i < n` is `i + 1 <= n`
            parts = [(1 / unit, moving), ((constant / unit).floor(), UNIT)]
            if self._leading(moving) < 0:
                parts, truth = [(-1, combination(parts)), (-1, UNIT)], not truth
        return _literal(make("le", ZERO, self.term(combination(parts))), truth)


def _indices(taken: frozenset[Term], kind: str = "int", shape: tuple[Term, ...] = ()) -> Iterator[Term]:
    """Names for bound indices that depend only on what else is free."""
    return (index for number in count() if (index := var(f"${number}", kind, shape)) not in taken)


def _joined(op: str, parts: Sequence[Term], empty: Term) -> Term:
    return empty if not parts else parts[0] if len(parts) == 1 else make(op, *parts)


def _literal(atom: Term, truth: bool) -> Term:
    return atom if truth else make("not", atom)


def _connected(is_conjunction: bool, parts: Iterable[Term]) -> Term:
    op, neutral, deciding = ("and", TRUE, FALSE) if is_conjunction else ("or", FALSE, TRUE)
    flat = {item for part in parts for item in (part.args if part.op == op else (part,))} - {neutral}
    if deciding in flat or any(part.op == "not" and part.args[0] in flat for part in flat):
        return deciding
    return _joined(op, sorted(flat, key=hash), neutral)
