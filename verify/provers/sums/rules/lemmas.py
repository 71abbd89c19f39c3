"""The rules that turn a fact about every term into a fact about sums.

Each returns a `Lemma`: a statement in normal form that can be tried out at once, and proved if it helps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .....spec.language.core.algebra import and_, build, eq, implies, is_integer, substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import TRUE, ZERO, Term
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.folds import Loop, nested
from ....toolkit.sequents import assumed, conditional, hence, law
from ....toolkit.steps import axiom, instance, told
from ....toolkit.unknowns import unknowns
from .identities import replaced, shown, summed_over
from .ledger import Unproved, required
from .normal import normaliser
from .scalars import with_values
from .scope import SumScope

Range = tuple[Term, Term]
Prover = Callable[[SumScope, Term], Proof | None]
Derive = Callable[[Prover], Proof]  # raises `Unproved` if a claim about the terms is not proved


class Domain:
    """Generic indices over some ranges, none of which depends on another's index."""

    def __init__(self, outer: SumScope, ranges: Sequence[Range]) -> None:
        self.outer = self.scope = outer
        self.ranges, self.loops = tuple(ranges), list[Loop]()
        for start, stop in ranges:
            self.scope = self.scope.inside(start, stop)
            self.loops.append(Loop(self.scope.index, start, stop))
        self.normal = normaliser(self.scope)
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
    """A guess about sums, with the way to prove it from claims about their terms."""

    statement: Term
    method: str
    reason: Callable[[], str]
    derive: Derive

    def prove(self, prover: Prover) -> Proof | None:
        try:
            return told(self.derive(prover), self.method, self.reason())
        except Unproved:
            return None


def lemma(
    domain: Domain, fact: Term, method: str, reason: Callable[[], str], derive: Derive, given: Term = TRUE
) -> Lemma:
    """`fact` where `given` holds, in normal form. `derive` proves it as it is written, and may assume `given`."""
    if domain.moves(fact) or domain.moves(given):
        raise ValueError("an index has left its sum")
    outer, normal = domain.outer, normaliser(domain.outer)
    case = normal.of(given)
    parts = unknowns(fact) if case is not TRUE else ()  # the condition matters only outside the folds
    halfway = with_values(fact, {part: normal.of(part) for part in parts})
    last = normaliser(outer.assuming(case), shallow=case is not TRUE)
    statement = implies(case, last.of(halfway))

    def in_normal_form(prover: Prover) -> Proof:
        proof = outer.implication(given, hence(fact, derive(prover)))
        inside = replaced(fact, [normal.equation(part) for part in parts], with_values)
        outside = outer.implication(case, last.equation(halfway).proof)
        return hence(statement, proof, normal.equation(given).proof, inside.proof, outside)

    return Lemma(statement, method, reason, in_normal_form)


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


def adding_up(loops: Sequence[Loop], claim: Term, proof: Proof) -> Proof:
    """What `added_up` says, from a proof of the comparison at generic indices."""
    if claim.op == "bool":
        return assumed(TRUE)
    left, right = claim.args
    if claim.op == "eq":
        return summed_over(loops, shown(left, right, proof)).proof
    strict = hence(claim, proof)
    weak = folds.weakened(strict)
    for loop in reversed(loops):
        weak = folds.sums_in_order(loop, left, right, weak)
        if claim.op == "lt":
            some = assumed(loop.start < loop.stop)
            strict = hence(
                loop.sum(left) < loop.sum(right), some, folds.sums_in_strict_order(loop, left, right, strict)
            )
        left, right = loop.sum(left), loop.sum(right)
    if claim.op == "le":
        return weak
    strict = conditional(strict, *(start < stop for _, start, stop in loops))
    return hence(and_(weak.goal.conclusion, strict.goal.conclusion), weak, strict)


def summed(domain: Domain, claim: Term, places: Sequence[Term] = ()) -> Lemma:
    """Add up a comparison. If it is an inequality, single sums differ by at least the terms at each of `places`."""
    places = places if claim.op in ("le", "lt") and len(domain.loops) == 1 else ()
    fact, gap = added_up(domain, claim), claim.args[1] - claim.args[0] if places else ZERO
    for inside, there in (domain.at(gap, [place]) for place in places):
        fact = and_(fact, implies(inside, there <= domain.total(gap)))

    def derive(prover: Prover) -> Proof:
        each = required(prover(domain.scope, claim))
        terms = (folds.term_at_most_sum(domain.loops[0], gap, folds.weakened(each), place) for place in places)
        return hence(fact, adding_up(domain.loops, claim, each), *terms)

    return lemma(domain, fact, "termwise", lambda: f"Add up `{claim}` over {domain}.", derive)


def symmetrised(domain: Domain, op: str, body: Term) -> Lemma:
    """A double sum over a square is half the sum of each term and its mirror image."""
    (first, second), (i, j) = domain.ranges, domain.indices
    if first != second or op not in ("le", "eq"):
        raise ValueError("only a square can be mirrored")
    claim = build(op, 0, body + substitute(body, {i: j, j: i}))

    def reason() -> str:
        return f"Write it as a double sum over {domain}, and pair each term with its mirror image: `{claim}`."

    def derive(prover: Prover) -> Proof:
        return adding_up(domain.loops, claim, required(prover(domain.scope, claim)))

    return lemma(domain, build(op, 0, domain.total(body)), "double sum", reason, derive)


def vanishing(domain: Domain, size: Term, other: Term) -> Lemma:
    """If terms that are not negative add up to 0 then each is 0, and so is whatever vanishes with it."""
    is_zero = domain.total(size) <= 0

    def derive(prover: Prover) -> Proof:
        signed, part = required(prover(domain.scope, size >= 0)), size
        follows = required(prover(domain.scope.assuming(eq(size, 0)), eq(other, 0)))
        steps = [assumed(is_zero), domain.scope.implication(eq(size, 0), follows)]
        for loop in reversed(domain.loops):
            steps += [assumed(loop.contains(loop.variable)), folds.vanishing_term(loop, part, signed, loop.variable)]
            signed, part = folds.sums_in_order(loop, ZERO, part, signed), loop.sum(part)
        return conditional(summed_over(domain.loops, shown(other, ZERO, *steps)).proof, is_zero)

    fact = implies(is_zero, eq(domain.total(other), 0))
    return lemma(domain, fact, "zero sum", lambda: f"A sum of `{size} >= 0` is 0 only if every term is.", derive)


def negative_term(domain: Domain, body: Term) -> Lemma:
    """A negative sum has a negative term. The statement names its indices, with new variables."""
    places = [fresh("k", "int") for _ in domain.indices]
    inside, there = domain.at(body, places)
    fact = implies(domain.total(body) < 0, and_(inside, there < 0))

    def derive(_: Prover) -> Proof:
        steps, term = [], body
        for number, (loop, place) in enumerate(zip(domain.loops, places, strict=True), 1):
            rule = axiom("nonnegative_terms", loop.verbatim("sum", part := nested(domain.loops[number:], term)))
            steps += [conditional(rule), domain.outer.ledger.add_witness(place, loop.verbatim("all", part >= 0))]
            term = substitute(term, {loop.variable: place})
        return hence(fact, *steps)

    return lemma(domain, fact, "negative term", lambda: "A negative sum has a negative term.", derive)


def cauchy_schwarz(domain: Domain, first: Term, second: Term, mixed: Term) -> Lemma:
    """From `mixed**2 <= first*second` for terms, the same for their sums."""

    def needs(f: Term, g: Term, h: Term) -> tuple[Term, ...]:
        return f >= 0, g >= 0, h**2 <= f * g

    def pair(f: Term, g: Term, h: Term, u: Term, v: Term, w: Term) -> Term:
        return 2 * h * w <= f * v + u * g

    def derive(prover: Prover) -> Proof:
        here = [required(prover(domain.scope, need)) for need in needs(first, second, mixed)]
        copies = {index: fresh("j", "int") for index in domain.indices}
        terms = first, second, mixed, *(substitute(term, copies) for term in (first, second, mixed))
        rule = law(lambda *x: implies(and_(*needs(*x[:3]), *needs(*x[3:])), pair(*x)), *terms, as_reals=True)
        each = hence(pair(*terms), *here, *(instance(proof, copies) for proof in here), rule)
        loops = [*domain.loops, *(loop._replace(variable=copies[loop.variable]) for loop in domain.loops)]
        return adding_up(loops, pair(*terms), each)

    def reason() -> str:
        names = f"With `f = {first}`, `g = {second}` and `h = {mixed}`"
        return f"{names}, add up `2*h_i*h_j <= f_i*g_j + f_j*g_i` over all pairs of indices. This is Cauchy-Schwarz."

    fact = domain.total(mixed) ** 2 <= domain.total(first) * domain.total(second)
    return lemma(domain, fact, "pairs of terms", reason, derive)
