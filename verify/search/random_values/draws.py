"""Random variables as expressions in independent named laws. The provers work out what is left of the statement."""

from fractions import Fraction

from ....spec.language.core.algebra import and_, build, conjuncts, eq, rebuild, rewrite, substitute
from ....spec.language.core.binders import close_function, fresh, map_children
from ....spec.language.core.chance import OUTCOME, at_outcome, draw, is_indicator, is_random_variable, of_outcome
from ....spec.language.core.functions import filled
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.statement import Statement, Variable
from ....spec.language.core.table import CannotTell
from ....spec.language.core.terms import ONE, ZERO, Term, make, num, operators, subterms, var
from ....spec.language.meaning.evaluate import Evaluator, Point
from ...kernel.statements import truth
from ...kernel.written_out import written_out
from ...toolkit.scheduler import Context
from .structure import Part, Reduction, Structure, part_of

_BY_CONSTRUCTION = (*LAWS, "iid", "independent_parts", "independent")


class Draws:
    """A variable with no law and no equation is a constant or, with a `tail`, has moments only below `1/tail`.

    With `is_shared`, values with one law are one value unless they are said to be independent. Raises `CannotTell`.
    """

    def __init__(self, structure: Structure, *, is_shared: bool = False, tail: Fraction | None = None) -> None:
        self._structure, self._is_shared, self._tail = structure, is_shared, tail
        self._sources: dict[object, int] = {}
        self._constants: list[Term] = []
        self._equations = {
            part: other
            for fact in reversed(structure.facts)
            if fact.op == "surely" and (formula := at_outcome(fact.args[0])).op == "eq"
            for side, other in (formula.args[::-1], formula.args)
            if (part := part_of(side)) and side not in subterms(other)
        }
        self._values: dict[Part, Term | None] = {}
        self._forms = {x: self._form(x) for x in structure.variables}

    def _form(self, variable: Term) -> Term:
        if variable.args[0].op != "positions":
            return of_outcome(self._whole(variable))
        t, law = fresh("t", "int"), self._structure.laws.get(Part(variable, ZERO))
        return close_function(t, of_outcome(self._free(variable.args[-1]) if law is None else self._drawn(law, t)))

    def _whole(self, variable: Term) -> Term:
        structure, values = self._structure, variable.args[-1]
        described = [part for part in (*structure.laws, *self._equations) if part.variable is variable]
        if Part(variable, None) in described or not described:
            return self._part(Part(variable, None), values)
        each = make(values.op, *values.shape[1:])
        return make("vector", *(self._part(Part(variable, num(k)), each) for k in range(int(values.shape[0].data))))

    def _part(self, part: Part, values: Term) -> Term:
        if part not in self._values:
            structure, self._values[part] = self._structure, None
            law = structure.laws.get(
                Part(part.variable, ZERO) if structure.split.get(part.variable) and part.place is not None else part
            )
            if law is not None:
                is_apart = part.variable in structure.split or any(part.variable in x for x in structure.groups)
                key = law.args[1:] if self._is_shared and not is_apart else part
                self._values[part] = self._drawn(law, self._source(key))
            elif part in self._equations:
                self._values[part] = self._with_parts(self._equations[part])
            else:
                self._values[part] = self._free(values)
        if (found := self._values[part]) is None:
            raise CannotTell("the equations go in a circle")
        return found

    def _source(self, key: object) -> Term:
        return num(
            -self._sources.setdefault(key, len(self._sources) + 1)
            if self._structure.has_sequences
            else self._sources.setdefault(key, len(self._sources))
        )

    def _drawn(self, law: Term, source: Term) -> Term:
        if any(map(is_random_variable, frozenset().union(*(x.free for x in law.args[1:])))):
            raise CannotTell("a parameter depends on another law")
        value = draw(law.op, OUTCOME, source, *law.args[1:])
        return eq(value, 1) if is_indicator(at_outcome(law.args[0])) else value

    def _free(self, values: Term) -> Term:
        if self._tail is not None and values.kind == "real":
            return written_out(
                filled(values.shape, build("exp", self._tail * draw("Exponential", OUTCOME, self._source("tail"), ONE)))
            )[0]
        self._constants.append(var(f"constant {len(self._constants)}", values.kind, values.shape))
        return self._constants[-1]

    def _with_parts(self, term: Term) -> Term:
        """With the values of the random parts that it reads."""

        def value(piece: Term) -> Term | None:
            part = part_of(piece) if OUTCOME in piece.free else None
            if part is None or part.variable.args[0].op == "positions":
                return None
            if part.place is None:
                return self._whole(part.variable)
            if Part(part.variable, None) in (*self._structure.laws, *self._equations) or part.place.op != "num":
                return None
            return self._part(part, make(part.variable.args[-1].op, *piece.shape))

        def visit(piece: Term) -> Term:
            known = value(piece)
            return (
                known if known is not None else map_children(piece, visit, rebuild) if OUTCOME in piece.free else piece
            )

        return visit(term)

    def reduction(self, context: Context) -> Reduction:
        """What the provers cannot work out is left out."""
        statement = self._structure.statement
        plain = tuple(x for x in statement.variables if x.term not in self._forms)
        *facts, claim = written_out(*(substitute(x, self._forms) for x in truth(statement).terms))
        facts = [part for fact in facts for part in conjuncts(fact)]
        known = list(filter(_has_no_chance, facts))
        for fact in (x for x in facts if x.op not in _BY_CONSTRUCTION and not _has_no_chance(x)):
            known += filter(_has_no_chance, conjuncts(context.worked_out(fact, known)))
        parts = [context.worked_out(x, known) if self._tail is None else x for x in conjuncts(claim)]
        show, added = and_(*filter(_has_no_chance, parts)), (Variable(x.name, x.kind, x) for x in self._constants)
        return Reduction(
            Statement((*plain, *added), tuple(known), show), self._original, not all(map(_has_no_chance, parts))
        )

    def _original(self, point: Point) -> Point:
        names = [x.term.name for x in self._structure.statement.variables if x.term not in self._forms]
        evaluator = Evaluator(point)
        forms = {x.name: rewrite(evaluator.closed(form)) for x, form in self._forms.items()}
        return {name: point[name] for name in names} | forms


def _has_no_chance(formula: Term) -> bool:
    return operators(formula).isdisjoint(OVER_OUTCOMES)
