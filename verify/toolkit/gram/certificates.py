"""Proving an inequality from the facts at finitely many points, by multipliers that the kernel checks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ....spec.language.core.algebra import eq, ne, not_
from ....spec.language.core.functions import times
from ....spec.language.core.terms import FALSE, ONE, Term
from ...kernel.goals import Goal
from ...kernel.polynomials import atoms_in, combination
from ...kernel.proof import Proof
from ..deferred import Lazy
from ..scheduler import Context
from ..sequents import assumed, hence
from ..steps import follows, told
from .facts.knowledge import DENIAL, Fact, Knowledge
from .laws.combinations import Squared, Summand, by_cancelling, by_contradiction
from .laws.euclidean import square_sign
from .search.constants import Constants
from .search.multipliers import Multipliers, Row, Search
from .search.programs import Options, Program

InCase = Callable[[Goal], Proof | None]

_MAX_STRICT = 3
_MAX_CANDIDATES = 4


def certify(goal: Goal, context: Context, in_case: InCase = lambda _: None) -> Proof | None:
    """A proof of an inequality between numbers, or of a contradiction.

    The multipliers may divide by what can be zero. `in_case` then gets the goal with that as a further assumption.
    """
    known = Knowledge(goal, context)
    reason, size = "it does not follow from the inequalities at the points that occur", -1
    for reach in known.points.reaches():
        known.extend(reach)
        facts = [*known.denials(), *known.facts()]
        if absurd := next((fact for fact in facts if fact.claim is FALSE), None):
            return known.concluded(by_contradiction(goal.conclusion, absurd.proof()))
        facts = [fact for fact in facts if fact.claim.args]
        for program in _programs(facts, known) if len(facts) > size else ():
            attempt = _Attempt(program, known, in_case)
            if proof := attempt.proof():
                return known.concluded(proof)
            if attempt.is_feasible:
                reason = "it holds at sample values of the constants, but no formula for the multipliers was found"
        size = len(facts)
    context.stuck(reason)
    return None


def _programs(facts: Sequence[Fact], known: Knowledge) -> Iterator[Program]:
    first = Program(facts, known, Options())
    yield first
    if first.roles.has_scalar_points:
        yield Program(facts, known, Options(scalar_points=False))
    elif values := [x for x in first.bases[0] if x.op == "apply"]:
        yield Program(facts, known, Options(), values)  # where they are squared, the multipliers may depend on them
    if first.norms or len(first.bases[0]) > 1:
        yield Program(facts, known, Options(products=True))


def constants_of(programs: Sequence[tuple[Program, Knowledge]], rows: Sequence[Row], context: Context) -> Constants:
    """Those of the programs and of some further rows."""
    facts: dict[Term, Callable[[], Proof]] = {}
    for program, known in programs:
        rows = [*rows, *(column.row for column in program.columns), *(x for b in program.blocks for x in b.entries)]
        facts.update({fact.claim: Lazy(fact.proof) for fact in program.about_constants})
        for fact in (known.written_out(Fact.of(proof, "")) for proof in known.literals.of_kind("not")):
            equation = not_(fact.claim)
            is_between_numbers = equation.op == "eq" and equation.args[0].kind != "bool" and not equation.args[0].shape
            if is_between_numbers and atoms_in(context.forms.margin(equation)) <= program.roles.constants:
                facts[fact.claim] = fact.proof
    used = sorted(set().union(*(atoms_in(coefficient) for row in rows for coefficient in row.values())))
    return Constants([context.forms.atoms[atom] for atom in used], facts, context)


class _Attempt:
    """A search for a contradiction: a positive target, plus multiples of the facts, plus squares, is zero."""

    def __init__(self, program: Program, known: Knowledge, in_case: InCase) -> None:
        self._program, self._goal, self._context, self._in_case = program, known.goal, known.context, in_case
        strict = [facts for facts in program.products if all(fact.claim.op == "lt" for fact in facts)]
        denials = [facts for facts in strict if all(fact.name == DENIAL for fact in facts)]
        self._targets = denials or [(), *strict][:_MAX_STRICT]  # the empty product is 1
        self._constants = constants_of([(program, known)], [], known.context)
        self.is_feasible = False  # at the samples

    def proof(self) -> Proof | None:
        program, constants, claim = self._program, self._constants, self._goal.conclusion
        if not constants.are_sampled and (absurd := constants.holds(FALSE)):
            return told(by_contradiction(claim, absurd), "convexity", "What remains is about the constants alone.")
        if tight := constants.hidden_equation():
            case = self._in_case(self._goal.assuming(tight.goal.conclusion))
            return case and self._in_all_cases(tight, [case], [not_(claim)])
        for target in self._targets:
            is_denial = any(fact.name == DENIAL for fact in target)
            taken = [facts for facts in self._targets if facts == target or (is_denial and len(target) == 1)]
            others = [k for k, facts in enumerate(program.products) if facts not in taken]
            row = {key: combination([(-1, x)]) for key, x in program.row(*target).items()}
            search = Search(row, [program.columns[k] for k in others], program.blocks, constants, self._context.check)
            for found in islice(search.run(), _MAX_CANDIDATES):
                weights = {others[k]: weight for k, weight in found.weights.items()}
                if proof := self._assembled(target, found._replace(weights=weights)):
                    return proof
            self.is_feasible |= search.is_feasible
        return None

    def _summands(self, found: Multipliers) -> Iterator[Summand | None]:
        """None for one whose sign is not proved."""
        program, constants = self._program, self._constants
        for k, ratio in found.weights.items():
            weight = constants.as_nonnegative(ratio) if program.columns[k].cost else [constants.term(ratio)]
            yield weight and [*weight, *(fact.proof() for fact in program.products[k])]
        for block, ratio, root in found.squares:
            first, *others = (times(constants.term(x), program.bases[block][k]) for k, x in root.items())
            v, weight = sum(others, first), constants.as_nonnegative(ratio)
            yield weight and [*weight, square_sign(v) if v.shape else Squared(v)]

    def _assembled(self, target: tuple[Fact, ...], found: Multipliers) -> Proof | None:
        margins, constants, forms = self._program.margins, self._constants, self._context.forms
        summands: list[Summand] = [[fact.proof() for fact in target]]
        for summand in self._summands(found):
            if summand is None:
                return None
            summands.append(summand)
        rest, corrections = margins.reduced(margins.total(*summands), self._program.constant_norms)
        divisors, cleared = [], rest
        while reciprocals := forms.reciprocals(cleared):
            divisors.append(reciprocals[0].args[1])
            cleared = forms.cleared(cleared, reciprocals[0])
        nonzero = {divisor: constants.nonzero(divisor) for divisor in divisors}
        cases = []
        for divisor in (divisor for divisor, proof in nonzero.items() if proof is None):
            if (case := self._in_case(self._goal.assuming(eq(divisor, 0)))) is None:
                return None
            cases.append(case)
        knowing = [proof or assumed(ne(divisor, 0)) for divisor, proof in nonzero.items()]
        if cleared:
            corrections.append([hence(eq(forms.term(rest), 0), *knowing, *constants.relations())])
        proof = by_cancelling(self._goal.conclusion, *summands, *corrections, knowing=knowing)
        proof = told(proof, "convexity", *self._sentences(found))
        return self._in_all_cases(proof, cases, [ne(x, 0) for x in divisors if not nonzero[x]]) if cases else proof

    def _in_all_cases(self, proof: Proof, cases: Sequence[Proof], provisional: Sequence[Term]) -> Proof:
        """The goal, from the cases and a proof that need no longer assume the `provisional` facts."""
        kept = [fact for fact in proof.goal.assumptions if fact not in provisional]
        return follows(self._goal.assuming(*kept), proof, *cases)

    def _sentences(self, found: Multipliers) -> Iterator[str]:
        weights: dict[str, list[str]] = {}
        for k, ratio in found.weights.items():
            facts, weight = self._program.products[k], self._constants.term(ratio)
            name = "the product of " * (len(facts) > 1) + " and ".join(fact.name for fact in facts)
            weights.setdefault(name, []).append("1" if weight is ONE else f"`{weight}`")
        if weights:
            parts = (name if x == ["1"] else f"{name}, times {' and '.join(x)}" for name, x in weights.items())
            yield f"At the points that occur, add up {'; '.join(parts)}."
        if found.squares or not weights:
            yield "What remains is a sum of squares."
