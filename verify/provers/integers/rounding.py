"""Floors, ceilings, `//` and `%`: one normal form for them all, and cases by remainder."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from math import lcm, prod

from ....spec.language.core.algebra import add, and_, build, eq, implies, linear_parts, mul, ne, or_, swap
from ....spec.language.core.terms import Operand, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import atoms
from ...toolkit.scheduler import Context
from ...toolkit.scope import by_solver
from ...toolkit.sequents import law, reworded
from ...toolkit.steps import by_substitution, follows, instance, told
from ...toolkit.unknowns import unknown, unused
from .floors import with_floors
from .parts import parts_of
from .pruning import needed, pruned
from .reals import apart, from_the_reals, over_the_reals
from .unfolding.powers import expanded

_MAX_CLASSES = 64
_MAX_PAIRED = 5


def _facts(floors: list[Term]) -> Iterator[Term]:
    """What is used of floors being integers."""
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
    normal, back = with_floors(introduced(goal), context)
    proof = _over_the_reals(normal, context) or _by_fractional_parts(normal, context) or by_solver(normal, context, 0.5)
    if proof is None:
        context.stuck(f"with every rounding written as a floor, `{normal.conclusion}` is left")
        return None
    step = f"Write every rounding as a floor, take whole parts out and merge nested floors: `{normal.conclusion}`."
    return restated(goal, told(back(proof), "rounding", step))


def _over_the_reals(goal: Goal, context: Context) -> Proof | None:
    """Keep of the floors only their bounds, and that different integers are at least 1 apart."""
    floors = parts_of(goal.terms, "floor")
    names = {term: unknown(f"{term}#{k}" if term.size > 30 else repr(term), "int") for k, term in enumerate(floors)}
    if len({*names.values(), *goal.variables}) < len(names) + len(goal.variables):
        return None
    facts = list(_facts(floors))
    informed = goal.assuming(*facts)
    named = Goal(tuple(swap(fact, names) for fact in informed.assumptions), swap(informed.conclusion, names))
    if (proof := by_solver(over_the_reals(named), context, 0.3)) is None:
        return None
    proof = from_the_reals(named, pruned(proof, context.session.oracle))
    proof = instance(proof, {name: term for term, name in names.items()})
    used = needed(proof, [*goal.assumptions, *facts], lambda fact: fact, context.forms)
    return reworded(goal, proof, *(follows(Goal((), fact)) for fact in used if fact in facts))


def _by_fractional_parts(goal: Goal, context: Context) -> Proof | None:
    """Write each real under a floor as an integer plus a part in [0, 1), so that few values of the floors remain."""
    rounded = {x for term in parts_of(goal.terms, "floor") for x in term.free}
    wholes: dict[Term, Term] = {}
    for x in (x for x in goal.variables if x in rounded and x.kind == "real" and not x.shape):
        wholes[x] = unused([*goal.terms, *wholes.values()], "qrst")
    if not wholes:
        return None
    moved = goal.where({x: x + whole for x, whole in wholes.items()})
    case, back = with_floors(moved.assuming(*(and_(x >= 0, x < 1) for x in wholes)), context)
    if (proof := by_solver(case, context, 0.3)) is None:
        return None
    values = {x: x - build("floor", x) for x in wholes} | {whole: build("floor", x) for x, whole in wholes.items()}
    parts = (law(lambda y: and_(build("floor", y) <= y, y < build("floor", y) + 1), x) for x in wholes)
    step = "Write each real number as its floor plus its fractional part, and take the floor out."
    return told(reworded(goal, instance(back(proof), values), *parts), "fractional parts", step)


def by_remainders(goal: Goal, context: Context) -> Proof | None:
    """Write each variable under a rounding as `m*q + r`, one case for each r. The roundings then vanish."""
    plain = introduced(goal)
    normal, back = with_floors(plain, context)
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
        case, undo = with_floors(normal.where(values), context)
        proof = context.prove(case, without=("remainders",))
        if proof is None:
            context.stuck(f"the case `{and_(*(eq(x, value) for x, value in values.items()))}` is left")
            return None
        divided = {q: build("floordiv", x, moduli[x]) for x, q in zip(moduli, quotients, strict=True)}
        proofs.append(instance(by_substitution(normal, values, undo(proof)), divided))
    for x, m in moduli.items():
        proofs.append(follows(Goal((), or_(*(eq(x, m * build("floordiv", x, m) + r) for r in range(m))))))
    step = "Take each remainder of " + " and of ".join(f"`{x}` modulo {m}" for x, m in moduli.items()) + " in turn."
    return restated(goal, told(back(follows(normal, *proofs)), "cases by remainder", step))
