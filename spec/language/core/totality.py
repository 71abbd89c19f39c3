"""From partial terms to total ones: the bridge between the evaluator's meaning and classical logic.

In a *total* term every undefined operation, such as `1/0`, `log(-1)` or `x[-1]`, has the value 0 (or false).
`Totality` gives total formulas that say exactly when a partial term is defined or true.
"""

from collections.abc import Callable

from .algebra import and_, build, clauses, conjuncts, eq, fold, implies, not_, or_, rebuild
from .binders import Fold, close_function, map_children, open_fold, open_function, verbatim
from .calculus import expand_diff
from .chance import open_outcome, surely
from .entries import entry, lists_entries
from .functions import apply, exists, forall, parameter, signature
from .intervals import eventually
from .operators.chance import OVER_OUTCOMES
from .ranges import Ranges
from .table import OPERATORS
from .terms import RANGED, TRUE, Term, make

_GUARDS = ("guard", "exactly_if", "restricted")
_IN_ORDER = ("all_from", "any_from")


class Totality:
    """Its formulas hold under `ranges`, which it uses to leave out index checks that cannot fail."""

    def __init__(self, ranges: Ranges, totals: dict[Term, Term] | None = None) -> None:
        self._ranges = ranges
        self._totals = {} if totals is None else totals
        self._defined: dict[Term, Term] = {}

    def total(self, term: Term) -> Term:
        """A total term, free of guards and `diff`, that equals `term` wherever that is defined."""
        if term not in self._totals:
            if term.op in (*_GUARDS, "diff"):
                self._totals[term] = self.total((expand_diff(term) if term.op == "diff" else term).args[1])
            elif term.op == "attained":
                self._totals[term] = self.total(term.args[0])
            elif term.op == "surely":
                outcome, body = open_outcome(term.args[0])
                self._totals[term] = surely(self.total(body), outcome)
            elif term.op in _IN_ORDER:
                index, body = open_function(term.args[0], "t")
                inside, holds = self.total(term.args[1]) <= index, self.total(body)
                is_all = term.op == "all_from"
                whole = forall(index, implies(inside, holds)) if is_all else exists(index, and_(inside, holds))
                self._totals[term] = whole
            else:
                total = map_children(term, self.total, rebuild)
                is_listed = total.op == "index" and lists_entries(total.args[0])
                self._totals[term] = entry(*total.args) if is_listed else total
        return self._totals[term]

    def true(self, formula: Term) -> Term:
        """When `formula` is defined and true."""
        match formula.op:
            case "and":
                return and_(*map(self.true, formula.args))
            case "or":
                rest = self.true(formula.args[-1])
                for part in formula.args[-2::-1]:
                    rest = and_(self.defined(part), or_(self.total(part), rest))
                return rest
            case "all":
                opened = open_fold(formula)
                return and_(*self._bounds_defined(opened), self._every(opened, self._inside(opened).true(opened.body)))
            case "forall" | "all_from":
                return self._throughout(formula, Totality.true)
            case "surely":
                outcome, body = open_outcome(formula.args[0])
                return surely(self.true(body), outcome)
            case "guard" if len(formula.args) == 2:
                return and_(*map(self.true, formula.args))
        return and_(self.defined(formula), self.total(formula))

    def obligations(self, formula: Term) -> list[tuple[tuple[Term, ...], Term]]:
        """`true(formula)` as independent parts, each with the guards that must be shown before it."""
        if formula.op == "and":
            return [part for arg in formula.args for part in self.obligations(arg)]
        if formula.op == "all":  # if it is true it never stops early, so every index counts
            opened = open_fold(formula)
            each = self._every(opened, self._inside(opened).defined(opened.body))
            return [(conjuncts(and_(*self._bounds_defined(opened), each)), self.total(formula))]
        if formula.op == "surely":
            outcome, body = open_outcome(formula.args[0])
            parts = ((surely(and_(*guards), outcome), surely(x, outcome)) for guards, x in self.obligations(body))
            return [(conjuncts(guards), part) for guards, part in parts]
        if formula.op in ("forall", "all_from"):
            return [(conjuncts(self._throughout(formula, Totality.defined)), self.total(formula))]
        return [(conjuncts(self.defined(formula)), self.total(formula))]

    def defined(self, term: Term) -> Term:
        """When `term` is defined. Each conjunct makes sense given those before it."""
        if term.op in ("num", "var"):
            return TRUE
        if term not in self._defined:
            self._defined[term] = self._when_defined(term)
        return self._defined[term]

    def _when_defined(self, term: Term) -> Term:
        op, args = term.op, term.args
        if op == "diff" or (op == "guard" and len(args) == 3):  # a derivative exists wherever it is smooth
            return self.true((expand_diff(term) if op == "diff" else term).args[0])
        if op == "guard":
            return and_(self.true(args[0]), self.defined(args[1]))
        if op == "exactly_if":
            return self.true(args[0])
        if op == "restricted":
            cases = conjuncts(self.defined(args[1]))
            return and_(self.defined(args[0]), *(implies(self.total(args[0]), case) for case in cases))
        if op in RANGED:
            return self._fold_defined(term)
        if op == "function":
            variable, body = open_function(term)
            return and_(*(forall(variable, part) for part in clauses(self.defined(body))))
        if op in _IN_ORDER:
            return self._defined_until_decided(term)
        if op == "attained":
            (values, members), x = (extreme := self.total(term)).args, parameter(args[0].args[0])
            return and_(self.defined(args[0]), exists(x, and_(apply(members, x), eq(apply(values, x), extreme))))
        if op == "grad":
            return and_(self.defined(args[1]), self._defined_near(*args), self._in_domain(self.total(term)))
        if op in ("and", "or"):
            rest = TRUE
            for part in reversed(args):
                stops = self.total(part) if op == "or" else not_(self.total(part))
                rest = and_(self.defined(part), or_(stops, rest))
            return rest
        if op == "ite":
            condition = self.total(args[0])
            branches = implies(condition, self.defined(args[1])), or_(condition, self.defined(args[2]))
            return and_(self.defined(args[0]), *branches)
        total = verbatim(term, [self.total(arg) for arg in args])
        parts = (self._defined_in(total, arg) if arg.op == "function" else self.defined(arg) for arg in args)
        return and_(*parts, self._in_domain(total))

    def _defined_in(self, total: Term, function: Term) -> Term:
        """That a function is defined wherever the operator that takes it asks for its values."""
        variable, body = open_function(function)
        if total.op in OVER_OUTCOMES:
            return surely(self.defined(body), variable)
        if total.op == "integral":
            parts = conjuncts(self.defined(body))
            return and_(*(make("nearly_everywhere", close_function(variable, x), *total.args[1:]) for x in parts))
        if total.op in ("limit", "tends_to_infinity") and signature(function)[0].kind == "real":
            return eventually(variable, self.defined(body))
        return self.defined(function)

    def _in_domain(self, total: Term) -> Term:
        return OPERATORS[total.op].domain(total, self._ranges.nonnegative)

    def _fold_defined(self, term: Term) -> Term:
        opened = open_fold(term)
        inside = self._inside(opened)
        keep = self.total(opened.keep)
        each = and_(inside.defined(opened.keep), implies(keep, inside.defined(opened.body)))
        if term.op in ("all", "any") and each is not TRUE:
            stopped = self.total(open_fold(term)._replace(stop=opened.index).close())
            each = or_(stopped if term.op == "any" else not_(stopped), each)
        own = self._in_domain(self.total(term))  # only a fold that is defined everywhere simplifies to a constant
        return and_(*self._bounds_defined(opened), self._every(opened, each), own)

    def _bounds_defined(self, opened: Fold) -> tuple[Term, Term]:
        return self.defined(opened.start), self.defined(opened.stop)

    def _inside(self, opened: Fold) -> "Totality":
        ranges = self._ranges.with_index(opened.index, self.total(opened.start), self.total(opened.stop))
        return Totality(ranges, self._totals)

    def _every(self, opened: Fold, condition: Term) -> Term:
        """`condition` at every index, as one `all` for each of its conjuncts."""
        start, stop = self.total(opened.start), self.total(opened.stop)
        is_occupied = self._ranges.nonnegative(stop - start - 1)
        return and_(
            *(
                part if is_occupied and opened.index not in part.free else fold("all", opened.index, start, stop, part)
                for part in conjuncts(condition)
            )
        )

    def _throughout(self, quantifier: Term, condition: Callable[["Totality", Term], Term]) -> Term:
        """A condition on the body of a quantifier over a type or an endless range, at every value."""
        variable, body = open_function(quantifier.args[0])
        if quantifier.op not in _IN_ORDER:
            return and_(*(forall(variable, part) for part in clauses(condition(self, body))))
        start = self.total(quantifier.args[1])
        inside = Totality(self._ranges.with_index(variable, start, None), self._totals)
        parts = (forall(variable, implies(start <= variable, part)) for part in clauses(condition(inside, body)))
        return and_(self.defined(quantifier.args[1]), *parts)

    def _defined_until_decided(self, quantifier: Term) -> Term:
        """Over an endless range, `all` and `any` stop at the first index that decides them."""
        index, body = open_function(quantifier.args[0], "t")
        earlier, before = open_function(quantifier.args[0], "s")
        start, is_all = self.total(quantifier.args[1]), quantifier.op == "all_from"
        decided = fold("any", earlier, start, index, not_(self.total(before)) if is_all else self.total(before))
        each = Totality(self._ranges.with_index(index, start, None), self._totals).defined(body)
        return and_(self.defined(quantifier.args[1]), forall(index, or_(index < start, decided, each)))

    def _defined_near(self, function: Term, point: Term) -> Term:
        """A gradient asks only that its function be defined around the point."""
        if function.op == "guard":
            return and_(self.true(function.args[0]), self._defined_near(function.args[1], point))
        if function.op != "function":
            return self.defined(function)
        variable, body = open_function(function)
        parts = conjuncts(self.defined(body))
        return and_(*(build("nearby", close_function(variable, part), self.total(point)) for part in parts))
