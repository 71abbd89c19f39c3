"""From a goal about chance to one about numbers, arrays and sequences, which the other families can take."""

from ....spec.language.core.algebra import rebuild, substitute
from ....spec.language.core.binders import close_function, map_children
from ....spec.language.core.chance import is_draw
from ....spec.language.core.functions import apply, type_of
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.terms import Term, make, subterms, variables
from ...kernel.dependence import position
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.steps import follows, instance
from ...toolkit.unknowns import unknown
from .facts import W, random, value

_VALUED = ("expectation", "conditional", "entropy", "differential_entropy", "mutual_information", "kl")


def is_numeric(fact: Term) -> bool:
    """Whether it speaks of chance only through numbers such as expectations."""
    if fact.op in OVER_OUTCOMES:
        return fact.op in _VALUED
    return not fact.has_functions or all(map(is_numeric, fact.args))


class Naming:
    """An unknown stands for each expectation, and for each random variable at the generic outcome.

    Expectations that differ only in an index are the terms of one unknown sequence, if a loop runs over them.
    Assumptions that say something else about chance are left out.
    """

    def __init__(self, goal: Goal, forms: NormalForms) -> None:
        self._original, self._forms = goal, forms
        self._outer = frozenset(goal.variables)
        self._taken = {x.name for x in self._outer}
        self._values: dict[Term, Term] = {}
        self._unknowns: dict[Term, Term] = {}
        self._in_loops: set[Term] = set()
        terms = [*filter(is_numeric, goal.assumptions), goal.conclusion]
        self._is_looking = True
        for term in terms:
            self._named(term, {})
        self._is_looking, done = False, dict[Term, Term]()
        *facts, conclusion = (self._named(term, done) for term in terms)
        self.goal = Goal(tuple(facts), conclusion)

    def restored(self, proof: Proof) -> Proof:
        """The original goal, from a proof of `self.goal`."""
        return follows(self._original, instance(proof, self._values))

    def _named(self, term: Term, done: dict[Term, Term]) -> Term:
        if not term.has_functions and W not in term.free:
            return term
        if term not in done:
            if term.op == "apply" and term.args[2:] == (W,):
                place = unknown("place 0", "int")
                done[term] = apply(self._unknown(close_function(place, apply(term.args[0], place, W))), term.args[1])
            elif term.op in OVER_OUTCOMES or is_draw(term) or (term.op == "apply" and term.args[1:] == (W,)):
                done[term] = self._stand_in(term)
            else:
                done[term] = map_children(term, lambda part: self._named(part, done), rebuild)
        return done[term]

    def _stand_in(self, term: Term) -> Term:
        form = self._forms.of(term) if term.kind != "bool" else term
        term = form if form.op == term.op else term
        general, arguments = self._with_parameters(term)
        if self._is_looking:
            self._in_loops.update([general] * (not term.free <= self._outer))
            return term
        return apply(self._unknown(general), *arguments) if general in self._in_loops else self._unknown(term)

    def _with_parameters(self, term: Term) -> tuple[Term, list[Term]]:
        """A function whose value it is, with a parameter for each index at which it reads, and each bound variable."""
        general, arguments = term, []
        if term.op == "expectation":
            body = value(term.args[0])
            reads = [x for x in subterms(body, into_binders=True) if x.op in ("index", "apply") and position(x, W)]
            arguments = list(
                dict.fromkeys(x for part in reads for x in part.args[1:] if x is not W and x.free <= term.free)
            )
            holes = {x: unknown(f"place {k}", "int") for k, x in enumerate(arguments)}
            general = make("expectation", random(_moved(body, holes)))
        parameters = [unknown(f"place {k}", "int") for k in range(len(arguments))]
        bound = [x for x in variables(general) if x not in self._outer and x not in parameters]
        for parameter in reversed([*parameters, *bound]):
            general = close_function(parameter, general)
        return (self._forms.of(general) if general.kind == "function" else general), [*arguments, *bound]

    def _unknown(self, meaning: Term) -> Term:
        if meaning not in self._unknowns:
            name = next(
                x for k in range(len(self._taken) + 1) if (x := f"{_stem(meaning)}{k or ''}") not in self._taken
            )
            self._taken.add(name)
            if meaning.kind == "function":
                types, inner = [], meaning
                while inner.op == "function":
                    types.append(type_of(inner.args[0]))
                    inner = inner.args[1]
                types[0] = make("positions") if types[0].kind == "int" else types[0]
                hole = unknown(name, "function", (*types, type_of(inner)))
            else:
                hole = unknown(name, meaning.kind, meaning.shape)
            self._unknowns[meaning], self._values[hole] = hole, meaning
        return self._unknowns[meaning]


def _stem(meaning: Term) -> str:
    """A random variable keeps its name, with a mark for the outcome."""
    return f"{meaning.args[0].name}_ω" if meaning.op == "apply" and meaning.args[0].op == "var" else "m"


def _moved(body: Term, places: dict[Term, Term]) -> Term:
    """With other indices in its random parts. An index that is a variable changes everywhere."""

    def visit(part: Term) -> Term:
        if W not in part.free:
            return part
        if part.op in ("index", "apply") and position(part, W):
            return rebuild(part, [visit(part.args[0]), *(places.get(x, x) for x in part.args[1:])])
        return map_children(part, visit, rebuild)

    return substitute(
        visit(body),
        {
            x: hole
            for x, hole in places.items()
            if x.op == "var" and not any(x in y.free - {y} for y in body.free) and _is_index(x)
        },
    )


def _is_index(variable: Term) -> bool:
    """A declared one may be a size, on which a shape depends."""
    return len(variable.data) > 2
