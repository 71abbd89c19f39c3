"""The rules that turn a fact about every term into a fact about sums.

Each returns a `Lemma`: a statement in normal form that can be tried out at once, and proved if it helps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .....spec.language.core.algebra import and_, build, eq, implies, is_integer, substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import TRUE, Term, var
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.samples import unknowns
from ....toolkit.steps import gap
from .scalars import as_proof, ask, with_values
from .scope import Scope
from .summation import Loop, nested

Range = tuple[Term, Term]
Prover = Callable[[Scope, Term], Proof | None]


class Domain:
    """Generic indices over some ranges, none of which depends on another's index."""

    def __init__(self, outer: Scope, ranges: Sequence[Range]) -> None:
        self.outer = self.scope = outer
        self.ranges, self.loops = tuple(ranges), list[Loop]()
        for start, stop in ranges:
            self.scope = self.scope.inside(start, stop)
            self.loops.append(Loop(self.scope.index, start, stop))
        self.indices = [loop.variable for loop in self.loops]
        self.has_terms = and_(*(start < stop for start, stop in ranges))

    def total(self, body: Term) -> Term:
        return nested(self.loops, body)

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.indices)

    def at(self, body: Term, places: Sequence[Term]) -> tuple[Term, Term]:
        """When the places are in range, and the body there."""
        inside = and_(
            *(and_(a <= place, place < b, is_integer(place)) for place, (a, b) in zip(places, self.ranges, strict=True))
        )
        return inside, substitute(body, dict(zip(self.indices, places, strict=True)))

    def __str__(self) -> str:
        return " and ".join(f"`{index}` in `range({start}, {stop})`" for index, start, stop in self.loops)


@dataclass(frozen=True, eq=False)
class Lemma:
    scope: Scope
    statement: Term
    method: str
    reason: Callable[[], str]
    premises: Callable[[Prover], Sequence[Proof | None]]  # None for one that could not be proved
    conditions: tuple[Proof, ...]  # what the normal form rests on

    def prove(self, prover: Prover) -> Proof | None:
        premises = self.premises(prover)
        proved = [proof for proof in premises if proof is not None]
        if len(proved) < len(premises):
            return None
        return gap(self.scope.goal(self.statement), self.method, (self.reason(),), (*proved, *self.conditions))


def lemma(
    domain: Domain,
    fact: Term,
    method: str,
    reason: Callable[[], str],
    premises: Callable[[Prover], Sequence[Proof | None]],
    given: Term = TRUE,
) -> Lemma:
    """`fact`, which follows from the premises wherever `given` holds."""
    if domain.moves(fact) or domain.moves(given):
        raise ValueError("an index has left its sum")
    outer = domain.outer
    with outer.recording() as used:
        given = outer.normal.of(given)
        if given is not TRUE:  # the condition matters only outside the folds
            fact = with_values(fact, {part: outer.normal.of(part) for part in unknowns(fact)})
        statement = outer.normal.of(fact) if given is TRUE else implies(given, outer.assuming(given).shallow.of(fact))
    return Lemma(outer, statement, method, reason, premises, tuple(used))


def each(scope: Scope, *claims: Term) -> Callable[[Prover], list[Proof | None]]:
    def premises(prover: Prover) -> list[Proof | None]:
        proofs: list[Proof | None] = []
        for claim in claims:
            proofs.append(prover(scope, claim))
            if proofs[-1] is None:
                break
        return proofs

    return premises


def added_up(domain: Domain, claim: Term) -> Term:
    """What follows for the sums if a comparison holds at every index."""
    if claim.op == "bool":
        return TRUE
    left, right = map(domain.total, claim.args)
    if claim.op == "lt":
        return and_(left <= right, implies(domain.has_terms, left < right))
    if claim.op not in ("le", "eq"):
        raise ValueError("only comparisons add up")
    return build(claim.op, left, right)


def summed(domain: Domain, claim: Term, places: Sequence[Sequence[Term]] = ()) -> Lemma:
    """Add up a comparison. If it is an inequality, the sums differ by at least the terms at each of `places`."""
    fact = added_up(domain, claim)
    for place in places if claim.op in ("le", "lt") else ():
        gap = claim.args[1] - claim.args[0]
        inside, there = domain.at(gap, place)
        fact = and_(fact, implies(inside, there <= domain.total(gap)))
    return lemma(domain, fact, "termwise", lambda: f"Add up `{claim}` over {domain}.", each(domain.scope, claim))


def symmetrised(domain: Domain, op: str, body: Term) -> Lemma:
    """A double sum over a square is half the sum of each term and its mirror image."""
    (first, second), (i, j) = domain.ranges, domain.indices
    if first != second or op not in ("le", "eq"):
        raise ValueError("only a square can be mirrored")
    claim = build(op, 0, body + substitute(body, {i: j, j: i}))

    def reason() -> str:
        return f"Write it as a double sum over {domain}, and pair each term with its mirror image: `{claim}`."

    return lemma(domain, build(op, 0, domain.total(body)), "double sum", reason, each(domain.scope, claim))


def vanishing(domain: Domain, size: Term, other: Term) -> Lemma:
    """If terms that are not negative add up to 0 then each is 0, and so is whatever vanishes with it."""

    def premises(prover: Prover) -> list[Proof | None]:
        return [prover(domain.scope, size >= 0), prover(domain.scope.assuming(eq(size, 0)), eq(other, 0))]

    fact = implies(domain.total(size) <= 0, eq(domain.total(other), 0))
    return lemma(domain, fact, "zero sum", lambda: f"A sum of `{size} >= 0` is 0 only if every term is.", premises)


def negative_term(domain: Domain, body: Term) -> Lemma:
    """A negative sum has a negative term. The statement names its indices, with new variables."""
    inside, there = domain.at(body, [fresh("k", "int") for _ in domain.indices])
    fact = implies(domain.total(body) < 0, and_(inside, there < 0))
    return lemma(domain, fact, "negative term", lambda: "A negative sum has a negative term.", lambda _: ())


def cauchy_schwarz(domain: Domain, first: Term, second: Term, mixed: Term) -> Lemma:
    """From `mixed**2 <= first*second` for terms, the same for their sums."""
    f, g, h, u, v, w = (var(f"{letter}_{place}") for place in "ij" for letter in "fgh")
    pair = Goal((f >= 0, g >= 0, h**2 <= f * g, u >= 0, v >= 0, w**2 <= u * v), 2 * h * w <= f * v + u * g)

    def premises(prover: Prover) -> list[Proof | None]:
        proofs = each(domain.scope, first >= 0, second >= 0, mixed**2 <= first * second)(prover)
        return [*proofs, as_proof(pair, ask(pair, domain.scope.context, domain.scope.context.left))]

    def reason() -> str:
        names = f"With `f = {first}`, `g = {second}` and `h = {mixed}`"
        return f"{names}, add up `{pair.conclusion}` over all pairs of indices. This is Cauchy-Schwarz."

    fact = domain.total(mixed) ** 2 <= domain.total(first) * domain.total(second)
    return lemma(domain, fact, "pairs of terms", reason, premises)
