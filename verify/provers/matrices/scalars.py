"""What is known about the numbers in a goal about matrices, and questions to the scalar methods."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from ....spec.language.core.algebra import conjuncts, ne, rebuild, substitute
from ....spec.language.core.terms import BINDERS, FALSE, TRUE, Term, subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.polynomials import Polynomial, Ring, divisors
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import assumed, hence
from ...toolkit.signs import Positive
from ...toolkit.steps import instance
from ...toolkit.unknowns import unknown
from .coefficients import MAX_ATOMS, Ratio, constant, generator
from .laws.equality import Part, combined

Facts = Mapping[Term, Callable[[], Proof]]


def is_opaque(term: Term) -> bool:
    """Whether a scalar method can make nothing of the term's outermost operator."""
    return term.op in BINDERS or any(arg.shape for arg in term.args)


class Scalars:
    """The atoms of the coefficients, and `facts` about them that follow from the goal's assumptions.

    A denominator may enter only through `reciprocal` or `is_nonzero`, which prove that it is not zero.
    """

    def __init__(self, goal: Goal, context: Context) -> None:
        self.context = context
        self._ring = Ring(())
        self.facts: dict[Term, Callable[[], Proof]] = {}
        self._shown: dict[Term, Callable[[], Proof]] = {TRUE: partial(assumed, TRUE)}
        self._scope = Scope((), Setting(context))
        self._divisors: dict[Term, None] = {}
        self._in_progress: set[Term] = set()
        self._hidden: dict[Term, Term] = {}
        self._meanings: dict[Term, Term] = {}
        self._names = {variable.name for variable in goal.variables}

    @property
    def atoms(self) -> list[Term]:
        return self._ring.atoms

    def atom(self, term: Term) -> Ratio:
        if term.op == "num":
            return constant(term.data)
        if term not in self.atoms:
            if len(self.atoms) == MAX_ATOMS:
                raise TooLarge
            self._ring = Ring([*self.atoms, term])
        return generator(self.atoms.index(term))

    def term(self, value: Ratio) -> Term:
        return self._ring.term(value.top) / self._ring.term(value.bottom)

    def learn(self, fact: Term, why: Callable[[], Proof]) -> None:
        whole = Lazy(why)
        for part in conjuncts(fact):
            self.facts.setdefault(part, Lazy(lambda part=part: hence(part, whole())))  # type: ignore[misc]

    # Questions

    def hidden(self, term: Term) -> Term:
        """The term with a variable for each part that involves arrays, which prints as that part."""
        if term not in self._hidden:
            if is_opaque(term):
                text = f"({term})" if term.op in ("matmul", "eq") else repr(term)
                name = text if text not in self._names else f"{text}'n{len(self._names)}"
                self._names.add(name)
                self._hidden[term] = unknown(name, term.kind)
                self._meanings[self._hidden[term]] = term
            else:
                self._hidden[term] = rebuild(term, [self.hidden(arg) for arg in term.args])
        return self._hidden[term]

    def bearing_on(self, conclusion: Term, more: Facts | None = None) -> Facts:
        """The facts that are connected to a conclusion through shared variables."""
        facts, reached, count = {**(more or {}), **self.facts}, set(self.hidden(conclusion).free), -1
        free = {fact: self.hidden(fact).free for fact in (*self.facts, *(more or ()))}
        while count != len(reached):
            count = len(reached)
            reached.update(*(variables for variables in free.values() if variables & reached))
        return {fact: facts[fact] for fact in free if free[fact] <= reached or not reached}

    def goal(self, facts: Iterable[Term], conclusion: Term) -> Goal:
        return Goal(tuple(map(self.hidden, facts)), self.hidden(conclusion))

    def restored(self, facts: Facts, conclusion: Term, proof: Proof) -> Proof:
        """The conclusion, from a proof of `goal(facts, conclusion)`."""
        values = {x: self._meanings[x] for x in proof.goal.variables if x in self._meanings}
        given = [hence(substitute(self.hidden(fact), self._meanings), why()) for fact, why in facts.items()]
        if FALSE in proof.goal.assumptions:  # one fact denies another
            return hence(conclusion, *given)
        return hence(conclusion, *given, instance(proof, values))

    def holds(self, condition: Term) -> bool:
        if condition in self._shown:
            return True
        if condition in self.facts:
            self._shown[condition] = self.facts[condition]
            return True
        if condition.op == "bool":
            return False
        facts = self.bearing_on(condition)
        goal = self.goal(facts, condition)
        if (proof := self._scope.assuming(*goal.assumptions).holds(goal.conclusion)) is None:
            return False
        self._shown[condition] = Lazy(partial(self.restored, facts, condition, proof))
        return True

    def proof(self, condition: Term) -> Proof:
        """For a condition that `holds`."""
        return self._shown[condition]()

    def sign(self, value: Ratio, *, strict: bool = False) -> Positive:
        """For a value of which it `holds` that it is at least 0, or more."""
        term = self.term(value)
        return Positive(term, self.proof(term > 0 if strict else term >= 0))

    # Division

    def is_nonzero(self, polynomial: Polynomial) -> bool:
        return not polynomial.is_zero() and self.doubtful_factor(polynomial) is None

    def doubtful_factor(self, polynomial: Polynomial) -> Term | None:
        """A factor that may be zero."""
        for factor, _ in () if polynomial.is_constant() else polynomial.factor()[1]:
            if not self.holds(condition := ne(term := self._ring.term(factor), 0)):
                return term
            self._divisors[condition] = None
        return None

    def reciprocal(self, value: Ratio) -> Ratio | None:
        return value.unchecked_inverse() if self.is_nonzero(value.top) else None

    def equation(self, before: Term, after: Term, *parts: Part | tuple[Ratio, Equation]) -> Equation:
        """Like `combined`, with every denominator cancelled that is known not to be zero."""
        pairs = [(1, part) if isinstance(part, Equation) else part for part in parts]
        used = [(self.term(x) if isinstance(x, Ratio) else x, part) for x, part in pairs if not part.is_trivial]
        terms = [before, after, *(x for factor, part in used for x in (factor, *part[:2]) if isinstance(x, Term))]
        return combined(before, after, *used, divisors=self._not_zero(terms) if self._divisors else ())

    def _not_zero(self, terms: list[Term]) -> list[Proof]:
        forms, proofs = self.context.forms, []
        quotients = [part for part in subterms(*terms) if part.op in ("div", "pow")]
        needed = forms.nonzero(ne(divisor, 0) for divisor in divisors(*quotients))
        for condition in self._divisors:
            # A fact from which a condition was proved is older, and so cannot need that condition.
            if condition not in self._in_progress and needed & (factors := forms.nonzero([condition])):
                self._in_progress.add(condition)
                proofs.append(self.proof(condition))
                self._in_progress.remove(condition)
                needed -= factors
        return proofs
