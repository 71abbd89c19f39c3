"""From a goal to a polynomial problem: denominators are cleared, and each root becomes a variable."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import lcm

from ....spec.language.core.algebra import and_, build, eq, ne, substitute
from ....spec.language.core.terms import Term, make
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, equal, rewritten, unchanged
from ...toolkit.polynomials import Polynomial, Ring, atoms, divisors
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sign_problems import MAX_MONOMIALS, Problem, Sign
from ...toolkit.signs import positive_reciprocal, rescaled
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown
from .arguments import Change
from .certificates import derived

_MAX_VARIABLES = 24
_MAX_ROOT = 12


def _is_comparison(term: Term) -> bool:
    return term.op in ("lt", "le", "eq") and term.args[0].kind != "bool" and not term.args[0].shape


def _root_degree(atom: Term) -> int:
    """k, where the atom is the k-th root of its first argument; otherwise 0."""
    if atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].data.numerator == 1:
        return int(atom.args[1].data.denominator) if atom.args[1].data.denominator <= _MAX_ROOT else 0
    return 2 if atom.op == "sqrt" else 0


def read(goal: Goal, context: Context) -> Change | None:
    """A problem that implies the goal. Raises `TooLarge`."""
    return _Reader(goal, context).read()


def exponent_of(term: Term) -> Fraction | None:
    if term.op == "pow" and term.args[1].op == "num":
        return Fraction(term.args[1].data)
    return Fraction(1, 2) if term.op == "sqrt" else None


class _Reader:
    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.scope = Scope.of(goal, context)
        self.premises: list[Proof] = []
        self.links: list[Callable[[], list[Proof]]] = []  # between facts and signs; written only on success
        self.ring = Ring(())  # in the goal's atoms, where the problem's is in real variables
        self.values: dict[Term, Term] = {}

    def holds(self, condition: Term) -> bool:
        if (proof := self.scope.holds(condition)) is not None:
            self.premises.append(proof)
        return proof is not None

    def read(self) -> Change | None:
        claim, *facts = self._with_plain_roots([self.goal.conclusion, *self._connected()])
        for root in self._roots([claim, *facts]):
            facts += [root >= 0, eq(root ** _root_degree(root), root.args[0])]
            self.premises.append(follows(Goal((root.args[0] >= 0,), and_(*facts[-2:])), axiom("operator_facts", root)))
        problem = self._empty_problem(atoms(*(side for fact in (claim, *facts) for side in _sides(fact))))
        for fact in sorted(facts, key=lambda fact: len(divisors(*_sides(fact)))):
            if (sign := self._cleared(problem, fact, is_claim=False)) is not None:
                problem = problem.assuming(sign)
        if (sign := self._cleared(problem, claim, is_claim=True)) is None:
            return None

        def back(proof: Proof) -> Proof:
            links = (link for write in self.links for link in write())
            shown = follows(self.goal.showing(claim), *self.premises, *links, instance(proof, self.values))
            return shown if claim is self.goal.conclusion else follows(self.goal, shown, *self.premises)

        steps = ("Clear the denominators, whose signs are known.",) * bool(divisors(*claim.args))
        return Change(problem.showing(*sign), steps, back)

    def _empty_problem(self, found: list[Term]) -> Problem:
        if len(found) > _MAX_VARIABLES:
            raise TooLarge
        found.sort(key=lambda atom: (atom.depth, atom.name if atom.op == "var" else ""))
        taken = {x.name for x in self.goal.variables}
        names = (name for k in range(1, 500) if (name := f"s{k}") not in taken)
        spare = [unknown(next(names)) for _ in range(3 * len(found) + 2)]
        self.ring = Ring([*found, *spare], "degrevlex")
        self.values = {_variable_for(atom, place): atom for place, atom in enumerate(found)}
        ring = Ring([*self.values, *spare], "degrevlex")
        return Problem(ring, Sign(ring.one, ">"), (), len(found), len(found))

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
        radicals = [x for x in _parts([side for fact in facts for side in _sides(fact)]) if exponent_of(x)]
        for atom in radicals:
            degrees[atom.args[0]] = lcm(degrees.get(atom.args[0], 1), (exponent_of(atom) or 1).denominator)

        def plain(scope: Scope, term: Term) -> Equation | None:
            power = exponent_of(term)
            if power is None or power.denominator == 1 or not 0 < degrees.get(term.args[0], 0) <= _MAX_ROOT:
                return None
            base, x = term.args[0], unknown("x")
            if term is _root(base, degrees[base]) or not self.holds(base >= 0 if power > 0 else base > 0):
                return None
            general = eq(make(term.op, x, *term.args[1:]), _root(x, degrees[base]) ** (power * degrees[base]))
            if (law := Scope([x >= 0 if power > 0 else x > 0], scope.setting).holds(general)) is None:
                return None
            after = substitute(general.args[1], {x: base})
            return equal(scope, term, after, *self.premises, instance(law, {x: base}))

        if all(atom is _root(atom.args[0], degrees[atom.args[0]]) for atom in radicals):
            return list(facts)
        changed = list[Term]()
        for fact in facts:
            equation = rewritten(self.scope, fact, plain)
            equation = equation if equation.after.op == fact.op else unchanged(fact)
            self.premises.append(self.scope.deduce(equation.after, equation.proof) if changed else equation.proof)
            changed.append(equation.after)
        return changed

    def _roots(self, facts: Sequence[Term]) -> list[Term]:
        found = _parts([side for fact in facts for side in _sides(fact)])
        return [atom for atom in found if _root_degree(atom) and self.holds(atom.args[0] >= 0)]

    def _cleared(self, problem: Problem, fact: Term, *, is_claim: bool) -> Sign | None:
        """An equivalent sign condition on a polynomial, if no divisor can be zero."""
        low, high = _sides(fact)
        ring, guards, evident = self.ring, list[Term](), list[Sign]()
        for divisor in divisors(low, high):
            top, guard = ring.fraction(divisor)[0], ne(divisor, 0)
            if guard not in self.goal.assumptions and not divisors(divisor) and problem.is_evident(top, ">"):
                evident.append(Sign(top, ">"))
                guard = self._formula(problem, evident[-1])
            elif not self.holds(guard):
                return None
            guards.append(guard)
            if divisors(divisor):  # the kernel does not see that its numerator is not zero either
                self.premises.append(follows(Goal(tuple(guards), ne(ring.term(top), 0))))
                guards.append(ne(ring.term(top), 0))
        top, bottom = ring.fraction(make("add", high, -low))
        if len(top) > MAX_MONOMIALS:
            raise TooLarge
        if fact.op == "not":
            sign = Sign(top * top, ">")
            self.premises.append(follows(Goal((fact, *guards), self._formula(problem, sign))))
            self.links.append(lambda: self._derived(problem, evident))
            return sign
        content, factors = bottom.factor()
        top /= content
        below: list[tuple[Term, Term | None]] = []  # positive, and the margin is `top` over their product
        for factor, power in factors:
            below += [(ring.term(factor) ** 2, None)] * (power // 2)
            if power % 2 and (found := self._oriented(problem, factor, evident)):
                top *= found[0]
                below.append((ring.term(found[0] * factor), found[1]))
            elif power % 2:
                top *= factor
                below.append((ring.term(factor) ** 2, None))
        sign = Sign(top, {"lt": ">", "le": ">=", "eq": "=="}[fact.op])

        def link() -> list[Proof]:
            reciprocals = [positive_reciprocal(term, known, guards) for term, known in below]
            cleared, scale = self._formula(problem, sign), [proof.goal.conclusion for proof in reciprocals]
            sides = (cleared, fact, scale, []) if is_claim else (fact, cleared, [], scale)
            return [*self._derived(problem, evident), *reciprocals, rescaled(*sides, guards)]

        self.links.append(link)
        return sign

    def _oriented(self, problem: Problem, factor: Polynomial, evident: list[Sign]) -> tuple[int, Term] | None:
        """1 or -1, and the fact that the factor times this is not negative."""
        for flip in (1, -1):
            if problem.is_evident(flip * factor):
                evident.append(Sign(flip * factor, ">="))
                return flip, self._formula(problem, evident[-1])
        return next(((flip, x) for flip in (-1, 1) if self.holds(x := self.ring.term(flip * factor) >= 0)), None)

    def _formula(self, problem: Problem, sign: Sign) -> Term:
        return substitute(problem.formula(sign), {x: atom for x, atom in self.values.items() if x is not atom})

    def _derived(self, problem: Problem, signs: Sequence[Sign]) -> list[Proof]:
        return [instance(derived(problem, sign), self.values) for sign in signs]


def _variable_for(atom: Term, place: int) -> Term:
    """A real variable that prints as the atom does. After a substitution it is no longer an integer or a root."""
    if atom.op == "var" and atom.kind == "real":
        return atom
    return unknown(f"({atom})'p{place}" if atom.op in ("pow", "ite") else f"{atom}'p{place}")


def _root(base: Term, degree: int) -> Term:
    return make("sqrt", base) if degree == 2 else make("pow", base, build("div", 1, degree))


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
