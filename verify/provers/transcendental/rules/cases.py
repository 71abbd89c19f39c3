"""Rules of logic: connectives, and cases for piecewise functions and for signs."""

from collections.abc import Iterator, Sequence
from functools import partial

from .....spec.language.core.algebra import and_, disjuncts, eq, implies, not_, or_, swap
from .....spec.language.core.terms import ONE, ZERO, Term, make, subterms
from ....kernel.proof import Proof
from ....toolkit.elementary import alike, facts_of
from ....toolkit.sequents import law
from ..parts import PIECEWISE, applications
from ..region import Region
from .steps import Step, Subgoal


def by_connective(region: Region, claim: Term) -> Iterator[Step]:
    """Reduce a claim that is not an inequality to some that are."""
    inner = claim.args[0] if claim.op == "not" else claim
    if claim.op == "and":
        yield Step("each part", "Each part is shown on its own.", [(region, part) for part in claim.args])
    elif claim.op == "or":
        for part in sorted(claim.args, key=lambda part: -len(applications(part))):
            others = [_negation(other) for other in claim.args if other is not part]
            yield Step(
                "disjunction",
                f"Suppose that no other case holds, and show `{part}`.",
                [(region.assuming(*others), part)],
            )
    elif claim.op == "not" and inner.op in ("and", "or"):
        yield Step("negation", "Move the negation inwards.", [(region, _negation(inner))])
    elif inner.op == "eq" and inner.args[0].kind == "bool":
        a, b = inner.args[0], inner.args[1] if claim is inner else not_(inner.args[1])
        goals = [(region.assuming(a), b), (region.assuming(_negation(a)), _negation(b))]
        yield Step("equivalence", "Show both directions.", goals)
    elif claim.op == "eq":
        a, b = claim.args
        yield Step("both bounds", "Each side is at most the other.", [(region, a <= b), (region, b <= a)])
    elif inner.op == "eq":
        a, b = inner.args
        for strict in (a < b, b < a):
            yield Step("strict bound", f"Indeed `{strict}`.", [(region, strict)])
        for x in sorted(claim.free, key=lambda x: x.name):
            yield by_sign(region, claim, x)


def _negation(formula: Term) -> Term:
    if formula.op in ("and", "or"):
        return (or_ if formula.op == "and" else and_)(*map(_negation, formula.args))
    return not_(formula)


def by_contraposition(region: Region, claim: Term, fact: Term) -> Step:
    goal = region.without(fact).assuming(_negation(claim)), _negation(fact)
    return Step("contraposition", f"Otherwise the assumption `{fact}` would fail.", [(region, fact), goal])


def by_pieces(region: Region, claim: Term) -> Step | None:
    """Take the innermost `abs`, `min`, `max` or `if` of the claim apart, or a power whose base may be zero."""
    for part in subterms(claim):
        if part.op in PIECEWISE:
            return by_each_piece(region, claim, part)
        is_real_power = part.op == "pow" and (part.args[1].op != "num" or part.args[1].data.denominator > 16)
        if is_real_power and (step := _by_zero_base(region, claim, part)):
            return step
    return None


def by_each_piece(region: Region, claim: Term, part: Term) -> Step:
    goals = []
    for condition, value in _pieces(part):
        piece = swap(claim, {part: value})
        if applications(condition) and not region.samples.refute(piece) and None not in region.samples[piece]:
            goals.append((region, piece))
        else:
            goals.append(_case(region, claim, condition, {part: value}))

    def definition(*args: Term) -> Term:
        pieces = _pieces(whole := make(part.op, *args))
        return and_(or_(*(case for case, _ in pieces)), *(implies(case, eq(whole, value)) for case, value in pieces))

    def derive(*_: Proof) -> list[Proof]:
        return [law(definition, *part.args), *_replacing(region, claim, part, [value for _, value in _pieces(part)])]

    return Step("piecewise", f"Take each case of `{part}`.", goals, derive)


def _by_zero_base(region: Region, claim: Term, part: Term) -> Step | None:
    base, exponent = part.args
    if base is ZERO:
        goals = [_case(region, claim, exponent > 0, {part: ZERO})]
        goals += [_case(region, claim, eq(exponent, 0), {part: ONE}), (region, exponent >= 0)]
        laws = facts_of(part), *_replacing(region, claim, part, [ZERO, ONE])
        return Step("piecewise", f"`{part}` is 0, or 1 where the exponent is 0.", goals, premises=laws)
    if region.holds(base > 0) is not None or region.holds(base >= 0) is None:
        return None
    goals = [(region, base >= 0), _case(region, claim, eq(base, 0), {part: ZERO**exponent})]
    goals.append((region.assuming(base > 0), claim))
    laws = alike(lambda u: u**exponent, base, ZERO), *_replacing(region, claim, part, [ZERO**exponent])
    return Step("piecewise", f"Either `{base}` is zero or it is positive.", goals, premises=laws)


def _replacing(region: Region, claim: Term, part: Term, values: Sequence[Term]) -> list[Proof]:
    """Where the part has one of the values, that may stand for it in the claim and the assumptions."""
    formulas = [formula for formula in (*region.facts, claim) if part in subterms(formula)]
    return [alike(partial(_with, formula, part), part, value) for formula in formulas for value in values]


def _with(formula: Term, part: Term, value: Term) -> Term:
    return swap(formula, {part: value})


def _pieces(part: Term) -> list[tuple[Term, Term]]:
    """Conditions that cover all cases, each with the value of the part."""
    args = part.args
    if part.op == "ite":
        return [(args[0], args[1]), (_negation(args[0]), args[2])]
    if part.op == "abs":
        return [(args[0] >= 0, args[0]), (args[0] < 0, -args[0])]
    return [(and_(*(a <= b if part.op == "min" else b <= a for b in args)), a) for a in args]


def _case(region: Region, claim: Term, condition: Term, values: dict[Term, Term]) -> Subgoal:
    facts = [*(swap(fact, values) for fact in region.facts), condition]
    return region.workspace.region(facts, region.variables), swap(claim, values)


def by_sign(region: Region, claim: Term, term: Term) -> Step:
    return by_cases(region, claim, [term > 0, term < 0, eq(term, 0)])


def by_cases(region: Region, claim: Term, cases: Sequence[Term]) -> Step:
    """That the cases cover the region is a subgoal too."""
    goals = [(region, or_(*cases)), *((region.assuming(case), claim) for case in cases)]
    return Step("cases", f"Take the cases {', '.join(f'`{case}`' for case in cases)}.", goals)


def by_assumed_cases(region: Region, claim: Term, disjunction: Term) -> Step:
    rest = region.without(disjunction)
    goals = [(region, disjunction), *((rest.assuming(case), claim) for case in disjuncts(disjunction))]
    return Step("cases", f"Take each case of `{disjunction}`.", goals)


def by_weakening(region: Region, claim: Term, fact: Term, weaker: Term) -> Step:
    goals = [(region, weaker), (region.without(fact).assuming(weaker), claim)]
    return Step("weaker assumption", f"Not all of `{fact}` is needed.", goals)
