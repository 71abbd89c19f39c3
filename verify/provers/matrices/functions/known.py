"""A goal together with facts that follow from its assumptions, and new variables for some of its parts."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial

from .....spec.language.core.algebra import conjuncts, not_, swap
from .....spec.language.core.precedence import ATOM
from .....spec.language.core.printer import Printer
from .....spec.language.core.ranges import same_length
from .....spec.language.core.terms import Operand, Term, as_term, make, subterms
from .....spec.language.text.loader import library
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.budget import off_the_clock
from ....toolkit.library import is_available, lemma
from ....toolkit.scheduler import Context
from ....toolkit.scope import Scope
from ....toolkit.sequents import assumed, hence
from ....toolkit.steps import follows, instance, with_witness, witness_fact
from ....toolkit.unknowns import unknown
from .. import FUNCTIONS
from ..assumptions import Setting
from ..goal_parts import is_array_equation
from ..laws.equality import transposed

Solve = Callable[[Goal], Proof | None]

ALGEBRA = ("matrices",)
_SIDE_SHARE = 0.3  # of the time left
_MAX_SIDE_SECONDS = 2.0


class Unproved(Exception):
    """A lemma has no stored proof, because the library is being proved and its turn has not come."""


def parts_with(operators: Collection[str], *terms: Term) -> list[Term]:
    return [part for part in subterms(*terms) if part.op in operators]


def cited(name: str, **values: Operand) -> Proof:
    """What a lemma of the library says, without its guards. Its sizes are those of the arrays."""
    if not is_available(name):
        raise Unproved
    with off_the_clock():
        claim = library()[name]
    sizes = {
        size.name: length
        for variable in claim.statement.variables
        if variable.name in values
        for size, length in zip(variable.term.shape, as_term(values[variable.name]).shape, strict=True)
    }
    return lemma(name, {**sizes, **values})


def last_part(proof: Proof) -> Proof:
    """A lemma's statement, after its guards."""
    return hence(conjuncts(proof.goal.conclusion)[-1], proof) if conjuncts(proof.goal.conclusion) else proof


def new_variable(name: str, like: Term, taken: Iterable[Term], shape: tuple[Term, ...] | None = None) -> Term:
    """It prints as `name`, and is the same in each attempt."""
    names = {variable.name for variable in taken}
    name = name if name not in names else next(x for k in range(len(names) + 1) if (x := f"{name}'{k}") not in names)
    return unknown(name, "real" if shape else like.kind, like.shape if shape is None else shape)


def by_naming(goal: Goal, terms: Iterable[Term], solve: Solve) -> Proof | None:
    """The goal, from the same with a variable for each of the terms, which prints as that term."""
    names: dict[Term, Term] = {}
    for term in dict.fromkeys(terms):
        names[term] = new_variable(Printer(term).text(term, ATOM), term, [*goal.variables, *names.values()])
    *assumptions, conclusion = (swap(term, names) for term in goal.terms)
    proof = solve(Goal(tuple(assumptions), conclusion))
    return proof and follows(goal, instance(proof, {name: term for term, name in names.items()}))


def by_witnesses(goal: Goal, witnesses: Sequence[tuple[str, Term, tuple[Term, ...]]], solve: Solve) -> Proof | None:
    """The goal, from the same with what axioms of existence say of new variables, as far as their conditions hold."""
    if not witnesses:
        return solve(goal)
    (name, variable, arguments), *others = witnesses
    inner = goal.assuming(witness_fact(name, variable, *arguments))
    proof = by_witnesses(inner, others, solve)
    return proof and with_witness(goal, name, variable, arguments, proof)


def onward(goal: Goal, context: Context, share: float = 1.0) -> Proof | None:
    """While functions of matrices are left, other methods would only take time from the one that removes them."""
    only = ("matrix functions",) if parts_with(FUNCTIONS, *goal.terms) and goal.conclusion.op != "and" else ()
    return context.prove(goal, share * context.left, only=only)


class Known:
    """`goal` assumes all that has been added, and `closing` leads from it back to the goal at the start."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self._start = goal
        self._proofs: list[Proof] = []

    def shows(self, claim: Term) -> Proof | None:
        """A side condition."""
        if is_array_equation(claim) and claim.args[0] is transposed(claim.args[1]):
            return self.equality(*claim.args)
        if claim.op in ("psd", "pd") or is_array_equation(claim) or parts_with(("det",), claim):
            seconds = min(_SIDE_SHARE * self.context.left, _MAX_SIDE_SECONDS)
            return self.context.prove(self.goal.showing(claim), seconds, only=ALGEBRA)
        return Scope.of(self.goal, self.context).holds(claim)

    def equality(self, left: Term, right: Term) -> Proof | None:
        """That two arrays have one normal form, under the assumptions at the start."""
        if len(left.shape) != len(right.shape) or not all(map(same_length, left.shape, right.shape)):
            return None
        if make("eq", left, right) in self.goal.assumptions:
            return assumed(make("eq", left, right))
        same = self._setting.equality(left, right)
        return same and same().proof

    @cached_property
    def _setting(self) -> Setting:
        return Setting(self._start, self.context)

    def add(self, proof: Proof | None) -> bool:
        """Take in what a proof shows, if its side conditions hold."""
        needs = []
        for need in () if proof is None else proof.goal.assumptions:
            if need not in self.goal.assumptions:
                if (shown := self.shows(need)) is None:
                    return False
                needs.append(shown)
        if proof is not None:
            self._proofs += [*needs, proof]
            self.goal = self.goal.assuming(proof.goal.conclusion)
        return proof is not None

    def cite(self, name: str, **values: Operand) -> bool:
        try:
            return self.add(last_part(cited(name, **values)))
        except Unproved:
            return False

    def detach(self) -> None:
        """Take in the conclusion of each assumed implication between matrices whose condition is assumed."""
        for fact in self.goal.assumptions:
            if fact.op == "or" and fact.args[-1].op == "and" and any(map(is_array_equation, fact.args[-1].args)):
                conditions = [self.shows(not_(part)) for part in fact.args[:-1]]
                if None not in conditions:
                    self.add(follows(self.goal.showing(fact.args[-1]), *filter(None, conditions)))

    def closing(self, proof: Proof | None) -> Proof | None:
        return proof and follows(self._start, *self._proofs, proof)

    def by_naming(self, terms: Iterable[Term], solve: Solve | None = None) -> Proof | None:
        return self.closing(by_naming(self.goal, terms, solve or partial(onward, context=self.context)))
