"""From partial terms to total ones: the bridge between the evaluator's meaning and classical logic.

In a *total* term every undefined operation, such as `1/0`, `log(-1)` or `x[-1]`, has the value 0 (or false).
`Totality` gives total formulas that say exactly when a partial term is defined or true.
"""

from .algebra import and_, conjuncts, fold, implies, not_, or_, rebuild
from .binders import Fold, map_children, open_fold, verbatim
from .calculus import expand_diff
from .entries import entry, lists_entries
from .ranges import Ranges
from .table import OPERATORS
from .terms import BINDERS, TRUE, Term


class Totality:
    """Its formulas hold under `ranges`, which it uses to leave out index checks that cannot fail."""

    def __init__(self, ranges: Ranges, totals: dict[Term, Term] | None = None) -> None:
        self._ranges = ranges
        self._totals = {} if totals is None else totals
        self._defined: dict[Term, Term] = {}

    def total(self, term: Term) -> Term:
        """A total term, free of `guard` and `diff`, that equals `term` wherever that is defined."""
        if term not in self._totals:
            if term.op in ("guard", "diff"):
                self._totals[term] = self.total((term if term.op == "guard" else expand_diff(term)).args[1])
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
        return and_(self.defined(formula), self.total(formula))

    def obligations(self, formula: Term) -> list[tuple[tuple[Term, ...], Term]]:
        """`true(formula)` as independent parts, each with the guards that must be shown before it."""
        if formula.op == "and":
            return [part for arg in formula.args for part in self.obligations(arg)]
        if formula.op == "all":  # if it is true it never stops early, so every index counts
            opened = open_fold(formula)
            each = self._every(opened, self._inside(opened).defined(opened.body))
            return [(conjuncts(and_(*self._bounds_defined(opened), each)), self.total(formula))]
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
        if op in BINDERS:
            return self._fold_defined(term)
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
        return and_(*map(self.defined, args), self._in_domain(verbatim(term, [self.total(arg) for arg in args])))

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
        return and_(*(fold("all", opened.index, start, stop, part) for part in conjuncts(condition)))
