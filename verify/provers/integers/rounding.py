"""Floors, ceilings, `//` and `%`: one normal form for them all, and cases by remainder."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product
from math import floor, lcm, prod

from ....spec.language.core.algebra import add, and_, build, eq, implies, linear_parts, mul, ne, or_, rewrite, swap
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Operand, Term, var
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Ring, atoms, divisors
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .tools import by_solver, parts_of, put, simplified, unused
from .unfolding.powers import expanded
from .unfolding.quantifiers import introduced, restated
from .unfolding.reduction import over_the_reals

_MAX_CLASSES = 64
_MAX_PAIRED = 5


class _Floors:
    """Writes every rounding as the floor of a reduced fraction, where `holds` proves what that needs."""

    def __init__(self, holds: Callable[[Term], bool]) -> None:
        self._holds = holds

    def rule(self, term: Term) -> Term | None:
        args = term.args
        match term.op:
            case "floor":
                return self.floor(args[0])
            case "ceil":
                return -self.floor(-args[0])
            case "floordiv" | "mod" if self._holds(ne(args[1], 0)):
                quotient = self.floor(args[0] / args[1])
                return quotient if term.op == "floordiv" else args[0] - args[1] * quotient
            case "pow" if args[0] is MINUS_ONE and args[1].kind == "int":
                return 1 - 2 * (args[1] - 2 * self.floor(args[1] / 2))
            case "sum":
                return self._hermite(term)
        return None

    def floor(self, argument: Term) -> Term:
        """floor(y + m) = floor(y) + m, and floor((floor(y) + m)/d) = floor((y + m)/d), for integers m and d > 0."""
        ring = Ring(atoms(argument))
        try:
            top, bottom = ring.fraction(argument)
        except TooLarge:
            return build("floor", argument)
        if not all(self._holds(ne(divisor, 0)) for divisor in divisors(argument)):
            return build("floor", argument)
        whole = ZERO
        for part, coefficient in linear_parts(ring.term(top // bottom)).items():
            whole += (
                floor(coefficient) * part if part.kind == "int" and (part is ONE or coefficient.denominator == 1) else 0
            )
        top -= ring.fraction(whole)[0] * bottom
        scale = lcm(*(int(c.q) for c in (*top.coeffs(), *bottom.coeffs())))
        above, below = ring.term(top * scale), ring.term(bottom * scale)
        if above.kind == below.kind == "int":
            for part, coefficient in linear_parts(above).items():
                if part.op == "floor" and coefficient == 1 and self._holds(below > 0):
                    return whole + self.floor((above - part + part.args[0]) / below)
        return whole + (ZERO if above is ZERO else build("floor", above / below))

    def _hermite(self, term: Term) -> Term | None:
        """Hermite's identity: the floors of y, y + 1/n, ..., y + (n - 1)/n add up to the floor of n*y."""
        _, index, start, stop, body, _ = open_fold(term)
        if body.op == "floordiv" and index not in body.args[1].free and self._holds(ne(body.args[1], 0)):
            argument = body.args[0] / body.args[1]
        elif body.op == "floor":
            argument = body.args[0]
        else:
            return None
        count, first = stop - start, put(argument, {index: start})
        gap = count * (argument - first) - (index - start)
        if any(index in divisor.free for divisor in divisors(gap)) or not self._holds(count > 0):
            return None
        if not all(self._holds(ne(divisor, 0)) for divisor in divisors(gap)):
            return None
        return self.floor(count * first) if simplified(gap) is ZERO else None


def _normalised(goal: Goal, context: Context) -> tuple[Goal, list[Proof]]:
    proofs: list[Proof] = []

    def holds(fact: Term) -> bool:
        if fact.op == "bool":
            return bool(fact.data)
        proof = by_solver(goal.showing(fact), context, 0.05) if fact.free <= set(goal.variables) else None
        proofs.extend([proof] if proof and proof not in proofs else [])
        return proof is not None

    *assumptions, conclusion = (rewrite(term, _Floors(holds).rule) for term in goal.terms)
    return Goal((*assumptions, *(proof.goal.conclusion for proof in proofs)), conclusion), proofs


def _facts(floors: list[Term]) -> Iterator[Term]:
    """What is used of floors being integers."""

    def apart(difference: Term) -> Term:
        return or_(difference <= -1, eq(difference, 0), difference >= 1)

    for term in floors:
        argument = term.args[0]
        yield from (term <= argument, argument < term + 1, apart(term), apart(term + 1), apart(term - 1))
        if argument.op == "div" and argument.args[0].kind == argument.args[1].kind == "int":
            top, bottom = argument.args
            yield implies(bottom > 0, top + 1 <= bottom * (term + 1))
            yield implies(bottom < 0, top - 1 >= bottom * (term + 1))
            yield implies(ne(bottom, 0), apart(top - bottom * term))
        else:
            scale = lcm(*(coefficient.denominator for coefficient in linear_parts(argument).values()))
            if add(mul(scale, argument)).kind == "int":
                yield argument + Fraction(1, scale) <= term + 1
            if argument.op == "sqrt" and argument.args[0].kind == "int":
                yield implies(argument.args[0] >= 0, argument.args[0] + 1 <= (term + 1) ** 2)
    for first, second in combinations(floors[:_MAX_PAIRED], 2):
        yield from (apart(first - second + shift) for shift in (-1, 0, 1))
        yield from (apart(first + second + shift) for shift in (0, 1))


def prove(goal: Goal, context: Context) -> Proof | None:
    """Normalise; then reason over the reals, keeping only that different integers are at least 1 apart."""
    plain = introduced(goal)
    normal, sides = _normalised(plain, context)
    floors = parts_of(normal.terms, "floor")
    names = {
        term: var(f"{term}#{number}" if term.size > 30 else repr(term), "int") for number, term in enumerate(floors)
    }
    if len({*names.values(), *normal.variables}) < len(names) + len(normal.variables):
        return None
    informed = normal.assuming(*_facts(floors))
    named = Goal(tuple(swap(fact, names) for fact in informed.assumptions), swap(informed.conclusion, names))
    proof = by_solver(over_the_reals(named), context, 0.3) or _by_fractional_parts(normal, context)
    proof = proof or by_solver(normal, context, 0.5)
    if proof is None:
        context.stuck(f"with every rounding written as a floor, `{normal.conclusion}` is left")
        return None
    step = f"Write every rounding as a floor, take whole parts out and merge nested floors: `{normal.conclusion}`."
    return restated(goal, gap(plain, "rounding", (step,), (*sides, proof)))


def _by_fractional_parts(goal: Goal, context: Context) -> Proof | None:
    """Write each real under a floor as an integer plus a part in [0, 1), so that few values of the floors remain."""
    rounded = {x for term in parts_of(goal.terms, "floor") for x in term.free}
    reals = [x for x in goal.variables if x in rounded and x.kind == "real" and not x.shape]
    wholes: list[Term] = []
    for _ in reals:
        wholes.append(unused([*goal.terms, *wholes], "qrst"))
    moved = goal.where({x: x + whole for x, whole in zip(reals, wholes, strict=True)})
    case, sides = _normalised(moved.assuming(*(and_(x >= 0, x < 1) for x in reals)), context)
    proof = by_solver(case, context, 0.3) if reals else None
    step = "Write each real number as its floor plus its fractional part, and take the floor out."
    return None if proof is None else gap(goal, "fractional parts", (step,), (*sides, proof))


def by_remainders(goal: Goal, context: Context) -> Proof | None:
    """Write each variable under a rounding as `m*q + r`, one case for each r. The roundings then vanish."""
    plain = introduced(goal)
    normal, sides = _normalised(plain, context)
    moduli: dict[Term, int] = {}
    for term in parts_of(normal.terms, "floor"):
        argument = expanded(term.args[0])
        modulus = lcm(*(coefficient.denominator for coefficient in linear_parts(argument).values()))
        for atom in atoms(argument):
            if atom.op == "var" and atom.kind == "int" and not any(atom in x.free for x in plain.variables if x.shape):
                moduli[atom] = lcm(moduli.get(atom, 1), modulus)
    moduli = {x: modulus for x, modulus in sorted(moduli.items(), key=lambda item: item[0].name) if modulus > 1}
    if not moduli or prod(moduli.values()) > _MAX_CLASSES:
        return None
    quotients: list[Term] = []
    for _ in moduli:
        quotients.append(unused([*plain.terms, *quotients], "qrst"))
    proofs = []
    for remainders in product(*map(range, moduli.values())):
        values: dict[Term, Operand] = {
            x: moduli[x] * q + r for x, q, r in zip(moduli, quotients, remainders, strict=True)
        }
        case, more = _normalised(normal.where(values), context)
        proof = context.prove(case, without=("remainders",))
        if proof is None:
            context.stuck(f"the case `{and_(*(eq(x, value) for x, value in values.items()))}` is left")
            return None
        proofs += [*more, proof]
    step = "Take each remainder of " + " and of ".join(f"`{x}` modulo {m}" for x, m in moduli.items()) + " in turn."
    return restated(goal, gap(plain, "cases by remainder", (step,), (*sides, *proofs)))
