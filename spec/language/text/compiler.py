"""From a claim's text to its statement."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ..core.binders import replace
from ..core.functions import lengths_of
from ..core.limits import deep_recursion
from ..core.ranges import Ranges
from ..core.statement import Citation, Statement, Variable
from ..core.terms import ONE, Term, var
from .chance import almost_surely, standing_for
from .declarations import Declaration, Scope, check_lengths
from .elaborate import Elaborator
from .errors import ExpressionError, suggest
from .loops import for_citation
from .notation import Notation
from .operations import Operand, alike
from .parser import parse, parse_citation
from .positions import Place
from .scopes import Definition, Elaborated
from .types import conditions_of

if TYPE_CHECKING:
    from .claim import Claim


@dataclass(frozen=True)
class Compiled:
    statement: Statement
    definitions: tuple[Definition, ...]  # those it reaches, each after the ones that it uses
    cited: tuple[Claim, ...]  # one for each entry of `uses`
    scope: Scope
    place: Place  # of its conclusion
    elaborated: tuple[Elaborated, ...] = field(
        repr=False
    )  # the latest first, so the conclusion's before the assumptions'
    steps: tuple[Compiled, ...] = ()  # each as if it were `show`

    @cached_property
    def notation(self) -> Notation:
        """It has the steps' phrases too, since their facts stand in the claim's proof."""
        with deep_recursion():
            items = (item for part in (self, *self.steps) for item in part.elaborated)
            return Notation.of(items, self.scope.definitions)


def cited_id(use: str, known: Collection[str]) -> str:
    """The id at the start of an entry of `uses`. An id may itself hold brackets or spaces."""
    use = use.strip()
    ends = [found.start() for found in re.finditer(r"\(| for ", use)]
    candidates = [use[:end].strip() for end in (*ends, len(use))]
    return next((candidate for candidate in reversed(candidates) if candidate in known), candidates[0])


class Compiler:
    def __init__(self, claim: Claim, scope: Scope) -> None:
        self._claim, self._scope = claim, scope
        self._reporter, self._place = claim.origin.reporter, claim.origin.place
        self._mentioned: dict[str, Variable] = {}
        self._limits: dict[str, list[Term]] = {}  # what each variable's lengths demand of the sizes
        sizes = [var(name, "int") for name, found in scope.variables.items() if found.is_size]
        spellings = {name: found.name for name, found in scope.variables.items()}
        self._elaborator = Elaborator(self._variable, spellings, Ranges(dict.fromkeys(sizes, (ONE, None))))

    def compile(self, step: int | None = None) -> Compiled:
        """The claim, or the claim with one of its steps in place of `show`."""
        claim = self._claim
        conclusion, key = (claim.show, ("show",)) if step is None else (claim.steps[step], ("steps", step))
        assumptions = tuple(self._formula(text, place) for place, text in claim.assumptions.items())
        show = self._formula(conclusion, (*self._place, *key))
        lengths = tuple(self._elaborator.lengths)
        for name, declaration in self._scope.variables.items():
            if declaration.name in claim.vars:
                self._variable(name)
        stated = {*lengths, *(part for variable in self._mentioned.values() for part in variable.conditions)}
        cited = [self._citation(text, number) for number, text in enumerate(claim.uses)]
        for name in self._mentioned:
            if not stated.issuperset(self._limits[name]):
                message = f"only `uses` mentions `{name}`, whose length would leave some sizes out of the claim"
                raise self._reporter.error(message, (*self._place, "uses"), "declare it in the claim's own `vars`")
        variables = [self._mentioned[name] for name in self._scope.variables if name in self._mentioned]
        variables.sort(key=lambda variable: not variable.is_size)
        statement = Statement(tuple(variables), assumptions, show, tuple(citation for citation, _ in cited), lengths)
        others = tuple(other for _, other in cited)
        used, elaborated = tuple(self._elaborator.used), tuple(reversed(self._elaborator.elaborated))
        return Compiled(statement, used, others, self._scope, (*self._place, *key), elaborated)

    def expression(self, text: str) -> Term:
        """Any further expression in the claim's scope. Its errors point into `text`."""
        with type(self._reporter)().reading(text, ("expression",)):
            return self._elaborator.operand(parse(text), self._scope.definitions).term

    def _variable(self, name: str) -> Term | None:
        if name not in self._scope.variables:
            return None
        if name not in self._mentioned:
            self._mentioned[name] = self._declare(name, self._scope.variables[name])
        return self._mentioned[name].term

    def _declare(self, name: str, declaration: Declaration) -> Variable:
        check_lengths(declaration, self._scope.variables, self._reporter)
        with self._reporter.reading(declaration.text, declaration.place):
            declared = declaration.read(self._scope.variables)
            types, needs = self._elaborator.types(declared, {})
        self._limits[name] = needs
        term = var(name, "function", types) if types[1:] else var(name, types[0].kind, types[0].shape)
        return Variable(declaration.name, declaration.type, term, (*needs, *conditions_of(term, declared)))

    def _formula(self, text: str, place: Place) -> Term:
        with self._reporter.reading(text, place):
            return almost_surely(self._elaborator.operand(parse(text), self._scope.definitions))

    def _citation(self, text: str, number: int) -> tuple[Citation, Claim]:
        place, origin = (*self._place, "uses", number), self._claim.origin
        known: Mapping[str, Claim] = origin.neighbours
        if cited_id(text, known) not in known:
            known = {**origin.library(), **known}
        name = cited_id(text, known)
        if name not in known:
            hint = suggest(name, known, "name a claim of this file or of the library")
            raise self._reporter.error(f"`uses` names the unknown claim `{name}`", place, hint, text)
        other = known[name]
        if other.expect != "true":
            message = f'`uses` names `{name}`, which has `expect = "{other.expect}"`'
            raise self._reporter.error(message, place, "only a true claim can be used", text)
        offset = text.index(name) + len(name)
        with self._reporter.reading(text, place, offset=offset):
            bindings, loops = parse_citation(text[offset:])
            folds, scope = self._elaborator.comprehensions.loops(loops, self._scope.definitions)
            given = {key.name: self._elaborator.argument(node, scope) for key, node in bindings.items()}
            names = [variable.term.name for variable in other.statement.variables]
            for key in bindings:
                if key.name not in names:
                    hint = suggest(key.name, names, f"its variables are: {', '.join(names)}")
                    raise ExpressionError(f"`{name}` has no variable `{key.name}`", key.span, hint)
            values = self._instance(other, given)
        return Citation(text, name, other.statement, tuple(values.items()), tuple(map(for_citation, folds))), other

    def _instance(self, other: Claim, given: Mapping[str, Operand]) -> dict[Term, Term]:
        """Values for variables of `other`: as given, or a length of an array, or our variable of that name.

        Where none of these has the right type, the variable is left over.
        """
        whole, terms = (-len(other.id), 0), [variable.term for variable in reversed(other.statement.variables)]
        mentioned, unfit = dict(self._mentioned), set[Term]()
        while True:
            operands: dict[Term, Operand] = {}
            lengths: dict[Term, Term] = {}
            for term in terms:  # arrays come before their sizes
                if term.name in given:
                    operands[term] = standing_for(term, given[term.name])
                elif term in lengths:
                    operands[term] = Operand(lengths[term], whole)
                elif term not in unfit and (namesake := self._variable(term.name)) is not None:
                    operands[term] = Operand(namesake, whole)
                if term in operands:
                    for length, actual in zip(lengths_of(term), lengths_of(operands[term].term), strict=False):
                        lengths.setdefault(length, actual)
            sizes = {size: operands[size].term for size in other.statement.sizes if size in operands}
            guessed = [term for term in operands if term.name not in given and term not in lengths]
            wrong = [term for term in guessed if not _fits(term, operands[term], sizes)]
            if not wrong:
                break
            unfit.add(next((term for term in wrong if term in sizes), wrong[0]))
            self._mentioned = dict(mentioned)
        for term, operand in operands.items():
            _require_fit(term, operand, sizes)
        return {term: operand.term for term, operand in operands.items()}


def _require_fit(variable: Term, operand: Operand, sizes: Mapping[Term, Term]) -> None:
    is_count = all(value.kind == "int" and not value.shape for size, value in sizes.items() if size in variable.free)
    alike(Operand(replace(variable, sizes) if is_count and variable.args else variable, operand.span), operand)
    if variable.kind == "int" and operand.term.kind != "int":
        raise operand.wrong(f"integers for `{variable.name}`", "use `//` or `floor`")


def _fits(variable: Term, operand: Operand, sizes: Mapping[Term, Term]) -> bool:
    try:
        _require_fit(variable, operand, sizes)
    except ExpressionError:
        return False
    return True
