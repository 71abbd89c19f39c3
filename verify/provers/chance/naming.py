"""From a goal about chance to one about numbers, arrays and sequences, which the other families can take."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from ....spec.language.core.algebra import rebuild, rewrite, substitute
from ....spec.language.core.binders import Fold, close_function, map_children, open_fold
from ....spec.language.core.chance import is_draw
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.operators.chance import INFORMATION, OVER_OUTCOMES
from ....spec.language.core.ranges import Ranges
from ....spec.language.core.sorts import MAX_AXES
from ....spec.language.core.terms import RANGED, ZERO, Term, make, subterms, variables
from ...kernel.dependence import position
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown
from .facts import W, random, value

_VALUED = ("expectation", "conditional", *INFORMATION)


def is_numeric(fact: Term) -> bool:
    """Whether it speaks of chance only through numbers such as expectations."""
    if fact.op in OVER_OUTCOMES:
        return fact.op in _VALUED
    return not fact.has_functions or all(map(is_numeric, fact.args))


class Naming:
    """An unknown stands for each expectation, and for each random variable at the generic outcome.

    Expectations that differ only in their indices are the entries of one unknown array, if they are read only in loops
    that fit one, and otherwise the terms of a sequence. Assumptions that say something else about chance are left out.
    """

    def __init__(self, goal: Goal, forms: NormalForms) -> None:
        self._original, self._forms, self._outer = goal, forms, frozenset(goal.variables)
        self._unknowns: dict[Term, Term] = {}
        self._values: dict[Term, Term] = {}
        self._done: dict[Term, Term] = {}
        self._reads: dict[Term, list[tuple[list[Term], Ranges]]] = defaultdict(list)
        self._terms = [*filter(is_numeric, goal.assumptions), goal.conclusion]
        others = [term for term in self._terms if not _says_symmetric(term)]
        self._has_only_traces = not any(map(_has_matrix_mean, others))
        self._terms = others if self._has_only_traces else self._terms
        for term in self._terms:
            self._look(term, Ranges())
        looped = [
            x for x, reads in self._reads.items() if any(not p.free <= self._outer for own, _ in reads for p in own)
        ]
        self._arrays = {x: _as_array(x, self._reads[x]) for x in looped}
        *facts, conclusion = (self._tidied(self._named(term)) for term in self._terms)
        self.goal = Goal(tuple(facts), conclusion)

    @property
    def is_constrained(self) -> bool:
        """Whether something is known of each unknown in the conclusion, without which no inequality has much hope."""
        mentioned = frozenset().union(*(fact.free for fact in self.goal.assumptions))
        return self.goal.conclusion.free & self._values.keys() <= mentioned

    def restored(self, proof: Proof) -> Proof:
        """The original goal, from a proof of `self.goal`."""
        arrays = {x for x, meaning in self._values.items() if meaning.op == "array"}
        changed = [term for term in self._terms if not arrays.isdisjoint(self._named(term).free)]
        sides = (x for term in changed for x in (term, substitute(self._named(term), self._values)))
        return follows(self._original, *(axiom("entries", x) for x in sides), instance(proof, self._values))

    def _is_named(self, term: Term) -> bool:
        if term.op == "trace":
            return self._has_only_traces and term.args[0].op == "expectation"
        return term.op in OVER_OUTCOMES or is_draw(term) or (term.op == "apply" and term.args[1:] == (W,))

    def _tidied(self, formula: Term) -> Term:
        """Matrices in normal form, in which the means of a covariance cancel."""
        if not any(x.op == "add" and len(x.shape) == 2 for x in self._unknowns):
            return formula
        return rewrite(formula, lambda part: self._forms.of(part) if part.op == "add" and part.shape else None)

    def _look(self, term: Term, ranges: Ranges) -> Term:
        """Note where the named terms in it are read, and return it as it is."""
        if self._is_named(term):
            general, arguments = self._with_parameters(term)
            self._reads[general].append((arguments, ranges))
        elif term.has_functions and term.op in RANGED:
            each = open_fold(term)
            self._look(each.body, ranges.with_index(each.index, each.start, each.stop))
        elif term.has_functions:
            map_children(term, lambda part: self._look(part, ranges))
        return term

    def _named(self, term: Term) -> Term:
        if not term.has_functions and W not in term.free:
            return term
        if term not in self._done:
            if term.op == "apply" and term.args[2:] == (W,):
                place = unknown("place 0", "int")
                named = apply(self._unknown(close_function(place, apply(term.args[0], place, W))), term.args[1])
            else:
                named = self._stand_in(term) if self._is_named(term) else map_children(term, self._named, rebuild)
            self._done[term] = named
        return self._done[term]

    def _stand_in(self, term: Term) -> Term:
        general, arguments = self._with_parameters(term)
        if general not in self._arrays and term.free <= self._outer:
            body = value(term.args[0]) if term.op == "expectation" else term
            means = [make("expectation", random(x)) for x in body.args] if body.op == "outer" else []
            if means and all(self._with_parameters(x)[0] in self._reads for x in means):  # a covariance is the plainer
                return self._unknown(self._forms.of(term - make("outer", *means))) + make(
                    "outer", *map(self._named, means)
                )
            return self._unknown(apply(general, *arguments) if arguments else general)
        if (array := self._arrays.get(general)) is not None and None not in self._arrays.values():
            return make("index", self._unknown(array), *arguments)
        return apply(self._unknown(general), *arguments)

    def _with_parameters(self, term: Term) -> tuple[Term, list[Term]]:
        """A function whose value it is, with a parameter for each index at which it reads, and each bound variable."""
        general, arguments = term, []
        if term.op in ("expectation", "trace"):
            body = self._forms.of(value((term.args[0] if term.op == "trace" else term).args[0]))
            reads = (x for x in subterms(body, into_binders=True) if x.op in ("index", "apply") and position(x, W))
            found = (x for part in reads for x in part.args[1:] if x is not W and x.free <= term.free)
            arguments = list(dict.fromkeys(found))
            general = make("expectation", random(_moved(body, dict(zip(arguments, _parameters(), strict=False)))))
            general = make("trace", general) if term.op == "trace" else general
        parameters = [x for x, _ in zip(_parameters(), arguments, strict=False)]
        bound = [x for x in variables(general) if x not in self._outer and x not in parameters]
        for parameter in reversed([*parameters, *bound]):
            general = close_function(parameter, general)
        form = self._forms.of(general)
        return form if form.op == general.op else general, [*arguments, *bound]

    def _unknown(self, meaning: Term) -> Term:
        if meaning not in self._unknowns:
            is_variable = meaning.op == "apply" and meaning.args[0].op == "var"
            stem, taken = (
                f"{meaning.args[0].name}_ω" if is_variable else "m",
                {x.name for x in (*self._outer, *self._values)},
            )
            name = next(x for k in count() if (x := f"{stem}{k or ''}") not in taken)
            if meaning.kind == "function":
                first, *others = signature(meaning)
                hole = unknown(name, "function", (make("positions") if first.kind == "int" else first, *others))
            else:
                hole = unknown(name, meaning.kind, meaning.shape)
            self._unknowns[meaning], self._values[hole] = hole, meaning
        return self._unknowns[meaning]


def _says_symmetric(fact: Term) -> bool:
    fact = fact.args[3] if fact.op == "all" else fact
    return (
        fact.op == "eq"
        and fact.args[1].op == "transpose"
        and fact.args[1].args[0] is fact.args[0]
        and fact.args[0].op == "expectation"
    )


def _has_matrix_mean(term: Term) -> bool:
    """Other than under a trace."""
    if not term.has_functions or (term.op == "trace" and term.args[0].op == "expectation"):
        return False
    return len(term.shape) == 2 if term.op == "expectation" else any(map(_has_matrix_mean, term.args))


def _parameters() -> Iterator[Term]:
    return (unknown(f"place {k}", "int") for k in count())


def _as_array(function: Term, reads: Sequence[tuple[list[Term], Ranges]]) -> Term | None:
    *parameters, result = signature(function)
    if result.shape or len(parameters) > MAX_AXES or any(x.kind != "int" for x in parameters):
        return None
    ends = (most + 1 for _, ranges in reads for _, most in ranges.bounds.values() if most is not None)
    bound = {x for _, ranges in reads for x in ranges.bounds}
    candidates = [end for end in dict.fromkeys(ends) if end.free.isdisjoint(bound)]
    places = [x for x, _ in zip(_parameters(), parameters, strict=False)]
    array = apply(function, *places)
    for axis, place in reversed(list(enumerate(places))):
        fit = (
            n for n in candidates if all(r.nonnegative(x[axis]) and r.nonnegative(n - 1 - x[axis]) for x, r in reads)
        )
        if (length := next(fit, None)) is None:
            return None
        array = Fold("array", place, ZERO, length, array).close()
    return array


def _moved(body: Term, places: dict[Term, Term]) -> Term:
    """With other indices in its random parts. One that a prover has made changes everywhere."""

    def visit(part: Term) -> Term:
        if W not in part.free:
            return part
        if part.op in ("index", "apply") and position(part, W):
            return rebuild(part, [visit(part.args[0]), *(places.get(x, x) for x in part.args[1:])])
        return map_children(part, visit, rebuild)

    return substitute(visit(body), {x: hole for x, hole in places.items() if x.op == "var" and len(x.data) > 2})
