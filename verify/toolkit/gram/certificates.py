"""Proving an inequality from the facts at finitely many points, by multipliers that the kernel checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from ....spec.language.core.algebra import eq, not_
from ....spec.language.core.functions import times
from ....spec.language.core.terms import FALSE, ONE
from ...kernel.goals import Goal
from ...kernel.polynomials import atoms_in, combination
from ...kernel.proof import Proof
from ..deferred import Lazy
from ..scheduler import Context
from ..sequents import assumed, hence
from ..steps import follows, told
from .combinations import Squared, Summand, by_cancelling, by_contradiction
from .constants import Constants
from .euclidean import square_sign
from .knowledge import Fact, Knowledge, Reach
from .multipliers import Multipliers, Row, Search
from .programs import Options, Program

_DENIAL = "the denial of the claim"
_MAX_STRICT = 3
_MAX_CANDIDATES = 4


def certify(goal: Goal, context: Context, in_case: Callable[[Goal], Proof | None] = lambda _: None) -> Proof | None:
    """A proof of an inequality between numbers, or of a contradiction.

    The multipliers may divide by what can be zero. `in_case` then gets the goal with that as a further assumption.
    """
    known = Knowledge(goal, context)
    reason, size = "it does not follow from the inequalities at the points that occur", -1
    for reach in Reach:
        known.extend(reach)
        facts = [*_denials(known), *known.facts()]
        if absurd := next((fact for fact in facts if fact.claim is FALSE), None):
            return known.concluded(by_contradiction(goal.conclusion, absurd.proof()))
        facts = [fact for fact in facts if fact.claim.args]
        for program in _programs(facts, known) if len(facts) > size else ():
            attempt = _Attempt(program, known, in_case)
            if found := attempt.proof():
                return found
            if attempt.is_feasible:
                reason = "it holds at sample values of the constants, but no formula for the multipliers was found"
        size = len(facts)
    context.stuck(reason)
    return None


def _denials(known: Knowledge) -> list[Fact]:
    denial = assumed(not_(known.goal.conclusion))
    proofs = filter(None, (known.squared(denial), denial))
    return [known.written_out(Fact(x.goal.conclusion, partial(lambda proof: proof, x), _DENIAL)) for x in proofs]


def _programs(facts: Sequence[Fact], known: Knowledge) -> Iterator[Program]:
    first = Program(facts, known.margins, Options())
    yield first
    if first.has_scalar_points:
        yield Program(facts, known.margins, Options(scalar_points=False))
    if first.has_norms or first.has_scalar_points:
        yield Program(facts, known.margins, Options(products=True))


def constants_of(programs: Sequence[Program], rows: Sequence[Row], known: Sequence[Knowledge]) -> Constants:
    """Those of the programs and of some further rows."""
    forms = known[0].context.forms
    for program in programs:
        rows = [*rows, *(column.row for column in program.columns), *(x for b in program.blocks for x in b.entries)]
    facts = {x.claim: Lazy(x.proof) for program in programs for x in program.about_constants}
    varying = {forms.atoms[atom] for program in programs for atom in program.varying}
    for proof in (proof for part in known for proof in part.conditions()):
        claim = proof.goal.conclusion
        if claim.op == "not" and varying.isdisjoint(
            forms.atoms[atom] for atom in atoms_in(forms.margin(claim.args[0]))
        ):
            facts[claim] = Lazy(partial(lambda x: x, proof))
    used = sorted(set().union(*(atoms_in(coefficient) for row in rows for coefficient in row.values())))
    return Constants([forms.atoms[atom] for atom in used], facts, known[0].context)


class _Attempt:
    """A search for a contradiction: a positive target plus multiples of the facts, plus squares, is zero."""

    def __init__(self, program: Program, known: Knowledge, in_case: Callable[[Goal], Proof | None]) -> None:
        self._program, self._known, self._in_case = program, known, in_case
        self._forms = known.context.forms
        self._targets = list(self._strict_products())
        self._constants = constants_of([program], [program.row(*target) for target in self._targets], [known])
        self.is_feasible = False

    def _strict_products(self) -> Iterator[tuple[Fact, ...]]:
        """The denial if it is strict, and otherwise another strict fact. The empty product is 1."""
        strict = [facts for facts in self._program.products if all(fact.claim.op == "lt" for fact in facts)]
        denials = [facts for facts in strict if all(fact.name == _DENIAL for fact in facts)]
        yield from denials or [(), *strict][:_MAX_STRICT]

    def proof(self) -> Proof | None:
        program, constants, known = self._program, self._constants, self._known
        if not constants.seem_consistent and (absurd := constants.holds(FALSE)):
            proof = by_contradiction(known.goal.conclusion, absurd)
            return known.concluded(told(proof, "convexity", "Compare the constants that the assumptions name."))
        for target in self._targets:
            others = [
                k for k, facts in enumerate(program.products) if facts != target and not _is_other_denial(facts, target)
            ]
            row = {key: combination([(-1, x)]) for key, x in program.row(*target).items()}
            search = Search(row, [program.columns[k] for k in others], program.blocks, constants, known.context.check)
            for found in islice(search.run(), _MAX_CANDIDATES):
                weights = {others[k]: weight for k, weight in found.weights.items()}
                if assembled := self._assembled(target, found._replace(weights=weights)):
                    return assembled
            self.is_feasible |= search.is_feasible
        return None

    def _assembled(self, target: tuple[Fact, ...], found: Multipliers) -> Proof | None:
        program, constants, known, forms = self._program, self._constants, self._known, self._forms
        summands: list[Summand] = [[fact.proof() for fact in target]]
        for k, ratio in found.weights.items():
            weight = constants.as_nonnegative(ratio) if program.columns[k].cost else [constants.term(ratio)]
            if weight is None:
                return None
            summands.append([*weight, *(fact.proof() for fact in program.products[k])])
        for block, ratio, root in found.squares:
            if (weight := constants.as_nonnegative(ratio)) is None:
                return None
            first, *others = (times(constants.term(x), program.bases[block][k]) for k, x in root.items())
            v = sum(others, first)
            summands.append([*weight, square_sign(v) if v.shape else Squared(v)])
        rest, squared_norms = program.margins.reduced(program.margins.total(*summands), program.kept)
        knowing, cases, cleared = [], [], rest
        while reciprocals := forms.reciprocals(cleared):
            divisor = reciprocals[0].args[1]
            cleared = forms.cleared(cleared, reciprocals[0])
            if (nonzero := constants.nonzero(divisor)) is None:
                if (case := self._in_case(known.goal.assuming(eq(divisor, 0)))) is None:
                    return None
                cases.append(case)
            knowing.append(nonzero or assumed(not_(eq(divisor, 0))))
        if cleared:
            squared_norms.append([hence(eq(forms.term(rest), 0), *knowing, *constants.relations())])
        proof = by_cancelling(known.goal.conclusion, *summands, *squared_norms, knowing=knowing)
        proof = told(proof, "convexity", *self._sentences(found))
        if cases:
            kept = [fact for fact in proof.goal.assumptions if all(not_(fact) not in x.goal.assumptions for x in cases)]
            proof = follows(known.goal.assuming(*kept), proof, *cases)
        return known.concluded(proof)

    def _sentences(self, found: Multipliers) -> Iterator[str]:
        parts = []
        for k, ratio in found.weights.items():
            weight, names = self._constants.term(ratio), " and ".join(x.name for x in self._program.products[k])
            names = f"the product of {names}" if self._program.products[k][1:] else names
            parts.append(names if weight is ONE else f"`{weight}` times {names}")
        if parts:
            yield f"Add up {'; '.join(parts)}."
        if found.squares or not parts:
            yield "What remains is a sum of squares."


def _is_other_denial(facts: tuple[Fact, ...], target: tuple[Fact, ...]) -> bool:
    return len(facts) == 1 and facts[0].name == _DENIAL and any(x.name == _DENIAL for x in target)
