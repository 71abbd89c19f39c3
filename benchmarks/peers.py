"""z3, cvc5, sympy and hypothesis called directly on a claim, as a careful user would call them.

Each gets the claim's formula with its guards, and fixed sizes written out. A symbolic size is tried
at 1 to 3, so a peer can refute such a claim but not prove it. Each answers true, false or None.
"""

from fractions import Fraction
from functools import cache, reduce
from itertools import count

from lemmata.spec.language.core.algebra import and_
from lemmata.spec.language.core.totality import Totality
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify.engine.sizes import choices_at
from lemmata.verify.kernel.errors import TooLarge
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.statements import assumed
from lemmata.verify.search.hypothesis_runner import smallest_failure
from lemmata.verify.toolkit.grounding import ground

SMT_NAMES = {"add": "+", "mul": "*", "div": "/", "lt": "<", "le": "<=", "eq": "="}
CVC5_FUNCTIONS = ("exp", "sin", "cos", "tan")


def instances(statement):
    goal = Goal(assumed(statement), Totality(statement.ranges).true(statement.show))
    choices = [choice for size in (1, 2, 3) for choice in choices_at(statement.sizes, size)] or [{}]
    return [ground(goal.where(choice)) for choice in choices]


def smtlib(goal, functions=()):
    """A plain translation. Raises NotImplementedError for what the solver has no symbol for."""
    lines, numbers = [], count()

    def declared(sort):
        lines.append(f"(declare-const v{(number := next(numbers))} {sort})")
        return f"v{number}"

    def real(term):
        return f"(to_real {code(term)})" if term.kind == "int" and term.op != "num" else code(term, "real")

    @cache
    def code(term, kind=None):
        op, args = term.op, term.args
        if op == "num":
            top, bottom = abs(term.data).as_integer_ratio()
            text = str(top) if (kind or term.kind) == "int" else f"(/ {top}.0 {bottom}.0)"
            return f"(- {text})" if term.data < 0 else text
        if op in ("var", "bool") and not term.shape:
            return declared(term.kind.capitalize()) if op == "var" else str(term.data).lower()
        mixed = "real" in (term.kind, *(arg.kind for arg in args))
        parts = [real(arg) if mixed and arg.kind != "bool" else code(arg) for arg in args]
        if op in (*SMT_NAMES, "not", "and", "or", "ite", "abs", *functions):
            return f"({SMT_NAMES.get(op, op)} {' '.join(parts)})"
        if op in ("min", "max"):
            return reduce(lambda a, b: f"(ite ({'<' if op == 'min' else '>'} {a} {b}) {a} {b})", parts)
        if op in ("floor", "ceil"):
            return f"(to_int {parts[0]})" if op == "floor" else f"(- (to_int (- {parts[0]})))"
        if op in ("floordiv", "mod") and not mixed:
            floor = f"(ite (> {parts[1]} 0) (div {parts[0]} {parts[1]}) (div (- {parts[0]}) (- {parts[1]})))"
            return floor if op == "floordiv" else f"(- {parts[0]} (* {parts[1]} {floor}))"
        if op == "sqrt" or (op == "pow" and args[1].op == "num" and args[1].data > 0):
            power, degree = (1, 2) if op == "sqrt" else args[1].data.as_integer_ratio()
            base = parts[0] if degree == 1 else declared("Real")
            if degree > 1:
                root = f"(and (>= {base} 0.0) (= (* {' '.join([base] * degree)}) {parts[0]}))"
                lines.append(f"(assert (=> (>= {parts[0]} 0.0) {root}))")
            return base if power == 1 else f"(* {' '.join([base] * power)})"
        raise NotImplementedError(op)

    assertions = f"(assert {code(and_(*goal.assumptions))})(assert (not {code(goal.conclusion)}))"
    return "\n".join([*lines, assertions, "(check-sat)"])


def z3_scripts(statement):
    return [smtlib(goal) for goal in instances(statement)]


def _by_solver(statement, answers):
    try:
        for answer in answers():
            if answer != "unsat":
                return "false" if answer == "sat" else None
    except (NotImplementedError, TooLarge):
        return None
    return None if statement.sizes else "true"


def z3(job, report):
    import z3

    def answers():
        for script in z3_scripts(job[0]):
            solver = z3.Solver(ctx=z3.Context())
            solver.from_string(script)
            yield str(solver.check())

    return _by_solver(job[0], answers)


def cvc5(job, report):
    from lemmata.verify.toolkit.solvers import ask_cvc5

    def answers():
        for goal in instances(job[0]):
            text = smtlib(goal, CVC5_FUNCTIONS)
            real = "QF_NRAT" if goal.operators & set(CVC5_FUNCTIONS) else "QF_NRA"
            logic = "ALL" if any(word in text for word in ("Int", "to_int", "to_real")) else real
            yield ask_cvc5(f"(set-logic {logic})\n{text}", job[1])

    return _by_solver(job[0], answers)


def sympy(job, report):
    """`simplify` on the conclusion, with the signs that the assumptions give single variables."""
    import sympy

    statement = job[0]
    if statement.sizes:
        return None
    (goal,) = instances(statement)
    names = {"add": "Add", "mul": "Mul", "pow": "Pow", "abs": "Abs", "min": "Min", "max": "Max", "mod": "Mod"}
    names |= {"and": "And", "or": "Or", "not": "Not", "ceil": "ceiling"}

    @cache
    def convert(term):
        if term.op in ("num", "bool"):
            return sympy.sympify(term.data)
        if term.op == "var":
            signs = {"positive": (term > 0), "nonnegative": (term >= 0)}
            known = {sign: True for sign, fact in signs.items() if fact in goal.assumptions}
            return sympy.Symbol(term.name, **known, **{"integer" if term.kind == "int" else "real": True})
        args = [convert(arg) for arg in term.args]
        if term.op in ("lt", "le", "eq"):
            return getattr(sympy, term.op.capitalize())(sympy.simplify(args[0] - args[1]), 0)
        if term.op in ("div", "floordiv"):
            return args[0] / args[1] if term.op == "div" else sympy.floor(args[0] / args[1])
        if term.op == "ite":
            return sympy.Piecewise((args[1], args[0]), (args[2], True))
        return sympy.pi if term.op == "pi" else getattr(sympy, names.get(term.op, term.op))(*args)

    conclusion = ground(goal.showing(Totality(statement.ranges).total(statement.show))).conclusion
    return "true" if sympy.simplify(convert(conclusion)) is sympy.true else None


def hypothesis(job, report):
    """1,000 examples from the stock strategies, filtered by the assumptions and judged exactly."""
    from hypothesis import strategies

    statement = job[0]
    scalars = {
        "real": strategies.floats(-1e3, 1e3, width=32).map(Fraction),
        "int": strategies.integers(-1000, 1000).map(Fraction),
        "bool": strategies.booleans(),
    }

    @strategies.composite
    def points(draw):
        point = {size.name: Fraction(draw(strategies.integers(1, 3))) for size in statement.sizes}
        for term in (variable.term for variable in statement.variables if not variable.is_size):
            strategy = scalars[term.kind]
            for length in reversed(term.shape):
                strategy = strategies.tuples(
                    *[strategy] * int(length.data if length.op == "num" else point[length.name])
                )
            point[term.name] = draw(strategy)
        return point

    found = smallest_failure(
        points(), lambda point: replay(statement, point) is Outcome.FALSE, 1000, shrink=False, stock=True
    )
    return "false" if found else None
