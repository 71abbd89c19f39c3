"""Comparisons that would settle the claim and may be linear in its sums: without `abs`, roots, logs or quotients."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from .....spec.language.core.algebra import build, not_, swap
from .....spec.language.core.terms import Term, subterms
from ..rules.monomials import UNIT, Poly, merged, monomial_term, parted, plus, product, raised, scaled, sides, term_of
from ..rules.normal import Normaliser, normaliser
from ..rules.preparation import PreparedGoal
from ..rules.scope import sums_in
from .survey import comparisons_in

_MAX_PIECES = 16
_MAX_ROOT = 6


class Target(NamedTuple):
    """`0 op gap`."""

    op: str
    gap: Poly


def targets(prepared: PreparedGoal, *, shallow: bool) -> list[Target]:
    normal = normaliser(prepared.scope, shallow=shallow)
    claim, facts = (
        (prepared.written_claim, prepared.written_facts) if shallow else (prepared.claim, prepared.scope.facts)
    )
    wanted = [part for part in comparisons_in(claim) if sums_in(part)]
    if not wanted:  # then an assumption about sums may be contradicted, or an extreme be a sum at its witness
        wanted = [part for fact in facts if fact.op != "or" for part in comparisons_in(not_(fact)) if sums_in(part)]
    if not shallow:
        wanted += [part for part in comparisons_in(_at_witnesses(prepared)) if sums_in(part)]
    found: list[Target] = []
    for comparison in dict.fromkeys(wanted):
        for piece in _pieces(comparison):
            for gap in _forms(normal, normal.gap(piece)) if piece.op != "bool" else ():
                if (target := Target(piece.op, gap)) not in found and any(is_sum(a) for m in gap for a, _ in m):
                    found.append(target)
    return found


def is_sum(atom: Term) -> bool:
    return atom.op == "sum"


def _at_witnesses(prepared: PreparedGoal) -> Term:
    """The claim, with the value at its witness for each extreme of sums."""
    attained = {
        extreme: value
        for part in subterms(*prepared.scope.facts)
        if part.op == "eq"
        for extreme, value in (part.args, part.args[::-1])
        if extreme.op in ("minimum", "maximum") and sums_in(value)
    }
    return swap(prepared.claim, attained)


def _pieces(comparison: Term) -> list[Term]:
    """The comparison with each `abs`, `min`, `max` or choice of sums replaced by one of its values."""
    done, waiting = list[Term](), [comparison]
    while waiting and len(done) + len(waiting) <= _MAX_PIECES:
        piece = waiting.pop(0)
        kinks = [part for part in subterms(piece) if part.op in ("abs", "min", "max", "ite") and sums_in(part)]
        kinks = [part for part in kinks if part.kind != "bool"]
        if not kinks:
            done.append(piece)
            continue
        kink = kinks[-1]
        values = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args[kink.op == "ite" :]
        waiting += [swap(piece, {kink: value}) for value in values]
    return done


def _forms(normal: Normaliser, gap: Poly) -> Iterator[Poly]:
    yield gap
    atoms = list(dict.fromkeys(atom for monomial in gap for atom, _ in monomial))
    curved = [atom for atom in atoms if atom.op in ("log", "exp") and sums_in(atom)]
    for atom in curved:  # `log(s) <= s - 1` and `exp(s) >= 1 + s`
        for part in subterms(whole := term_of(gap)):
            if part.op == atom.op and sums_in(part) and (part is atom or part.op == "exp"):
                yield normal.expand(swap(whole, {part: part.args[0] + (1 if part.op == "exp" else -1)}))
    for monomial, coefficient in gap.items():
        logs, rest = parted(monomial, lambda atom: atom.op == "log" and atom in curved)
        if len(logs) == 1:
            larger, smaller = sides(product(gap, {raised(rest, -1): 1 / abs(coefficient)}))
            grown = normal.expand(build("exp", term_of(plus(larger, scaled(smaller, -1)))))
            yield _cleared(normal, plus(grown, {(): -UNIT}))
            break
    if (cleared := _cleared(normal, gap)) != gap:
        yield cleared
    larger, smaller = sides(cleared)
    degree = lcm(*(power.denominator for monomial in cleared for atom, power in monomial if sums_in(atom)))
    if 1 < degree <= _MAX_ROOT and larger and smaller:
        yield plus(normal.times(*[larger] * degree), scaled(normal.times(*[smaller] * degree), -1))
    if any(atom.op == "exp" for atom in curved) and larger and smaller:
        yield normal.expand(build("log", term_of(larger)) - build("log", term_of(smaller)))


def _cleared(normal: Normaliser, gap: Poly) -> Poly:
    """Multiplied by the sums that it divides by."""
    lowest: dict[Term, Fraction] = {}
    for atom, power in (pair for monomial in gap for pair in monomial if sums_in(pair[0]) and pair[0].op != "exp"):
        lowest[atom] = min(power, lowest.get(atom, UNIT * 0))
    factor = merged((atom, -power) for atom, power in lowest.items())
    return normal.times(gap, {factor: UNIT}) if monomial_term(factor).op != "num" else gap
