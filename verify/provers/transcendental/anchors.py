"""Choosing what to differentiate, and the point to start from. Nothing here is trusted."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, TypeGuard

from ....spec.language.algebra import add, mul, substitute
from ....spec.language.calculus import derivative
from ....spec.language.terms import FALSE, ONE, ZERO, Term
from ...polynomials import atoms
from . import cases
from .algebraic import divided
from .derivatives import concave_between, rising_from
from .quotients import Quotient, as_quotient, plain
from .region import Region
from .roots import roots
from .sections import Section
from .smoothness import conditions
from .steps import Step
from .vocabulary import applications, is_transcendental, margin, root_degree

_REMOVED_BY_DIFFERENTIATING = ("log", "atan", "asin")
_MAX_SLOPE_SIZE = 2_500
_MAX_ANCHORS = 2


class Form(NamedTuple):
    """The claim's margin over `divisors`, to be differentiated in x."""

    difficulty: float
    x: Term
    divisors: tuple[Term, ...]
    slope: Quotient
    quotient: Quotient


def forms(region: Region, claim: Term, quotient: Quotient, variables: list[Term]) -> list[Form]:
    """Easiest derivative first. Dividing by the coefficient of a logarithm lets the derivative lose it."""
    found, f = [], margin(claim)
    for x in variables:
        if FALSE in conditions(f, [x], smooth=True):
            continue
        options: dict[tuple[Term, ...], None] = {(): None}
        for atom in quotient.atoms:
            if x in atom.free:
                coefficients = quotient.coefficients(atom)
                factors = as_quotient(coefficients[max(coefficients)]).factors[1]
                divisors = tuple(factor for factor, power in factors for _ in range(power) if x in factor.free)
                options[divisors] = None
                if atom.op == "exp":
                    options[(*divisors, *[atom] * max(coefficients))] = None
                    options[(atom,) * max(coefficients)] = None
        for divisors in options:
            region.workspace.context.check()
            slope = as_quotient(derivative(f / mul(*divisors), x), lambda _: True)
            if slope.term.size <= _MAX_SLOPE_SIZE:
                changing = sum(len(region.samples.signs(divisor)) == 2 for divisor in set(divisors))
                found.append(Form(_difficulty(slope, region) + changing, x, divisors, slope, quotient))
    return sorted(found, key=lambda form: form.difficulty)


def _difficulty(slope: Quotient, region: Region) -> float:
    total = 0.0
    for factor, power in slope.factors[1]:
        if power > 0 and not region.is_evident(factor >= 0) and not region.is_evident(factor <= 0):
            parts = [atom for atom in atoms(factor) if atom.free]
            functions = [atom for atom in parts if is_transcendental(atom)]
            tied = [f for f in functions if any(f.free & other.free and f.args != other.args for other in parts)]
            total += sum(3 if f.op in _REMOVED_BY_DIFFERENTIATING else 2 for f in tied) + math.log2(factor.size)
    return total


def landmarks(section: Section, quotient: Quotient) -> list[Term]:
    """Values of x at which the functions in a term take simple values, or agree with each other."""
    x, region = section.x, section.region
    parts = [atom for atom in quotient.atoms if is_transcendental(atom) or root_degree(atom)]
    equations = [part.args[0] - int(part.op not in ("exp", "sin", "cos", "atan", "asin")) for part in parts]
    equations += [a.args[0] - b.args[0] for a, b in combinations(parts[:6], 2) if a.op == b.op]
    others = [y for y in region.variables if y is not x]
    found = [root for equation in equations for root in roots(equation, x, region)]
    return list(dict.fromkeys([ZERO, *others, *found, ONE]))


def steps_for(form: Form, section: Section, claim: Term) -> Iterator[Step]:
    """The derivative rules that the samples allow for this form, or a case split after which they may."""
    region, x, samples = section.region, form.x, section.region.samples
    signed = []
    for divisor in form.divisors:
        found = region.sign(divisor)
        if found is None:
            if not applications(divisor):
                yield cases.by_sign(region, claim, divisor)
            return
        signed.append(add(found[0] * divisor))
    divisor = mul(*signed)
    f, strict = margin(claim) / divisor, claim.op == "lt"
    slope = derivative(f, x)
    turning = roots(form.slope.ring.term(form.slope.top), x, region)
    edges = [edge.point for edge in section.edges]
    edges += [plain((a + b) / 2) for a, b in combinations(edges[:3], 2)]
    anchors = [
        a for a in dict.fromkeys([*turning, *landmarks(section, form.quotient), *edges]) if _suits(a, f, section)
    ]
    anchors.sort(key=lambda a: not all(v.contains(0) and v.is_finite() for v in samples[substitute(f, {x: a})]))
    options: list[tuple[Term | None, tuple[int, ...]]] = [(a, tuple(samples.signs(x - a))) for a in anchors]
    if len(direction := samples.signs(slope)) == 1 and section.nearest(side := direction.pop()) is None:
        options.append((None, (side,)))
    found_any = 0
    for anchor, sides in options:
        step = rising_from(section, f, strict, anchor, sides) if sides and found_any < _MAX_ANCHORS else None
        if _survives(step):
            found_any += 1
            yield step if divisor is ONE else divided(region, divisor, step)
    if found_any:
        return
    if 1 not in samples.signs(derivative(slope, x)):
        step = concave_between(section, f, strict, section.nearest(1), section.nearest(-1))
        if _survives(step):
            yield step if divisor is ONE else divided(region, divisor, step)
    for point in turning:
        if len(samples.signs(x - point)) == 2 and all(value.is_finite() for value in samples[point]):
            yield cases.by_cases(region, claim, [x >= point, x < point])
            break


def _survives(step: Step | None) -> TypeGuard[Step]:
    return step is not None and not any(where.looks_false(goal) for where, goal in step.subgoals)


def _suits(anchor: Term, f: Term, section: Section) -> bool:
    x, samples = section.x, section.region.samples
    return (
        all(value.is_finite() for value in samples[anchor])
        and -1 not in samples.signs((x - anchor) * derivative(f, x))
        and -1 not in samples.signs(substitute(f, {x: anchor}))
    )
