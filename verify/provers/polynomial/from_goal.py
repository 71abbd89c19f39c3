"""From a goal to a polynomial problem: denominators are cleared, and each root becomes a variable."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm

from ....spec.language.core.algebra import build, eq, ne, rewrite
from ....spec.language.core.terms import Term, make, var
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Ring, atoms, divisors
from ...toolkit.scheduler import Context
from ...toolkit.sign_problems import MAX_MONOMIALS, Problem, Sign
from .arguments import Argument

_MAX_VARIABLES = 24
_MAX_ROOT = 12


def _is_comparison(term: Term) -> bool:
    return term.op in ("lt", "le", "eq") and term.args[0].kind != "bool" and not term.args[0].shape


def _root_degree(atom: Term) -> int:
    """k, where the atom is the k-th root of its first argument; otherwise 0."""
    if atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].data.numerator == 1:
        return int(atom.args[1].data.denominator) if atom.args[1].data.denominator <= _MAX_ROOT else 0
    return 2 if atom.op == "sqrt" else 0


def read(goal: Goal, context: Context) -> tuple[Problem, Argument] | None:
    """A problem that implies the goal. Raises `TooLarge`."""
    return _Reader(goal, context).read()


class _Reader:
    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.premises: dict[Term, Proof | None] = {}

    def holds(self, condition: Term) -> bool:
        if condition not in self.premises:
            self.premises[condition] = self.context.quickly(self.goal.showing(condition))
        return self.premises[condition] is not None

    def read(self) -> tuple[Problem, Argument] | None:
        claim, *facts = self._with_plain_roots([self.goal.conclusion, *self._connected()])
        roots = self._roots([claim, *facts])
        facts += [fact for root in roots for fact in (root >= 0, eq(root ** _root_degree(root), root.args[0]))]
        found = atoms(*(side for fact in (claim, *facts) for side in _sides(fact)))
        if len(found) > _MAX_VARIABLES:
            raise TooLarge
        found.sort(key=lambda atom: (atom.depth, atom.name if atom.op == "var" else ""))
        taken = {x.name for x in self.goal.variables}
        names = (name for k in range(1, 500) if (name := f"s{k}") not in taken)
        ring = Ring([*found, *(var(next(names)) for _ in range(3 * len(found) + 2))], "degrevlex")
        problem = Problem(ring, Sign(ring.one, ">"), (), len(found), len(found))
        for fact in sorted(facts, key=lambda fact: len(divisors(*_sides(fact)))):
            if (sign := self._cleared(problem, fact)) is not None:
                problem = problem.assuming(sign)
        sign = self._cleared(problem, claim)
        if sign is None:
            return None
        steps = ("Clear the denominators, whose signs are known.",) * bool(divisors(*claim.args))
        proofs = (p for p in self.premises.values() if p is not None and p.method not in ("assumption", "arithmetic"))
        return problem.showing(*sign), Argument(steps, tuple(proofs))

    def _connected(self) -> list[Term]:
        """The comparisons that share atoms with the conclusion, directly or through one another."""
        facts = [x for x in self.goal.assumptions if _is_comparison(x) or (x.op == "not" and _is_comparison(x.args[0]))]
        leaves = {fact: set(_leaves(_sides(fact))) for fact in facts}
        reached, count = set(_leaves(self.goal.conclusion.args)), -1
        while count != len(reached):
            count = len(reached)
            reached.update(*(own for fact, own in leaves.items() if own & reached and fact.op != "not"))
        # A disequation matters only where it is about one variable: the others are guards of divisions.
        return [x for x in facts if leaves[x] <= reached and (x.op != "not" or x.size <= 4)]

    def _with_plain_roots(self, facts: Sequence[Term]) -> list[Term]:
        """Write `x**(3/2)` and `x**(1/3)` as powers of one root of `x`."""
        degrees: dict[Term, int] = {}

        def exponent(term: Term) -> Fraction | None:
            if term.op == "pow" and term.args[1].op == "num" and term.args[1].kind == "real":
                return Fraction(term.args[1].data)
            return Fraction(1, 2) if term.op == "sqrt" else None

        def plain(term: Term) -> Term | None:
            power = exponent(term)
            if power is None or not 0 < (degree := degrees.get(term.args[0], 0)) <= _MAX_ROOT:
                return None
            base = term.args[0]
            root = make("sqrt", base) if degree == 2 else make("pow", base, build("div", 1, degree))
            is_defined = root is term or self.holds(base >= 0 if power > 0 else base > 0)
            return root ** (power * degree) if is_defined else None

        for atom in _parts([side for fact in facts for side in _sides(fact)]):
            if (power := exponent(atom)) is not None:
                degrees[atom.args[0]] = lcm(degrees.get(atom.args[0], 1), power.denominator)
        changed = [rewrite(fact, plain) if degrees else fact for fact in facts]
        return [new if new.op == old.op else old for new, old in zip(changed, facts, strict=True)]

    def _roots(self, facts: Sequence[Term]) -> list[Term]:
        found = _parts([side for fact in facts for side in _sides(fact)])
        return [atom for atom in found if _root_degree(atom) and self.holds(atom.args[0] >= 0)]

    def _cleared(self, problem: Problem, fact: Term) -> Sign | None:
        """An equivalent sign condition on a polynomial, if no divisor can be zero."""
        low, high = _sides(fact)
        ring = problem.ring
        for divisor in divisors(low, high):
            guard = ne(divisor, 0)
            is_plain = not divisors(divisor) and problem.is_evident(ring.fraction(divisor)[0], ">")
            if guard not in self.goal.assumptions and not is_plain and not self.holds(guard):
                return None
        top, bottom = ring.fraction(make("add", high, -low))
        if len(top) > MAX_MONOMIALS:
            raise TooLarge
        if fact.op in ("eq", "not"):
            return Sign(top, "==") if fact.op == "eq" else Sign(top * top, ">")
        content, factors = bottom.factor()
        top /= content
        for factor in (factor for factor, power in factors if power % 2 and not problem.is_evident(factor)):
            if problem.is_evident(-factor) or self.holds(ring.term(factor) <= 0):
                top = -top
            elif not self.holds(ring.term(factor) >= 0):
                top *= factor
        return Sign(top, ">" if fact.op == "lt" else ">=")


def _sides(fact: Term) -> tuple[Term, ...]:
    return (fact.args[0] if fact.op == "not" else fact).args


def _parts(terms: Sequence[Term]) -> list[Term]:
    """The atoms, and those under their radical signs, inner ones first."""
    found: dict[Term, None] = {}
    for atom in atoms(*terms):
        if atom.op == "sqrt" or (atom.op == "pow" and atom.args[1].op == "num"):
            found |= dict.fromkeys(_parts(atom.args[:1]))
        found[atom] = None
    return list(found)


def _leaves(terms: Sequence[Term]) -> Iterator[Term]:
    return (atom for atom in _parts(terms) if atom.op != "sqrt" and not (atom.op == "pow" and atom.args[1].op == "num"))
