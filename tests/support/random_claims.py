"""Random claims, many of them almost true, and the checks that every route must pass on them."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

from four_outcomes import FourOutcomes, some_tables
from small_worlds import SmallWorld

from lemmata import Claim, Verdict
from lemmata.spec.language.core.algebra import eq, not_
from lemmata.spec.language.core.terms import TRUE, num, subterms
from lemmata.spec.language.meaning.evaluate import Evaluator
from lemmata.spec.language.meaning.exact.reals import CannotTell, Undefined
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify.engine.investigation import investigate
from lemmata.verify.engine.jobs import Task
from lemmata.verify.kernel.statements import assumed, evaluation, obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.search.sampler import lengths_at
from lemmata.verify.toolkit.budget import Deadline, OutOfTime, interrupting
from lemmata.verify.toolkit.grounding import ground
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.solvers import ask_z3
from lemmata.verify.toolkit.unknowns import entry_variable

TYPES = {
    "x": "real",
    "y": "real",
    "k": "int",
    "m": "int",
    "b": "bool",
    "n": "size",
    "v": "real[n]",
    "w": "real[n]",
    "A": "real[n,n]",
    "B": "real[n,n]",
    "P": "simplex[n,n]",
    "R": "simplex[n,2,n]",
    "X": "real[n+1,n]",
    "Y": "real[2,n,1,2*n]",
}
# Capitals in braces are holes: R real, I integer, T truth value, M matrix, E a term of a fold.
# Holes with the same letter and digit get the same text.
GRAMMAR = {
    "R": "{R1} + {R2}; {R1} - {R2}; {R1}*{R2}; {R1}/{R2}; -{R1}; {R1}**2; {R1}**3; {R1}**-1; abs({R1}); "
    "min({R1}, {R2}); max({R1}, {R2}, 0); {R1} if {T1} else {R2}; {I1}; floor({R1}); {R1} % {R2}; {R1}**{I1}",
    "I": "{I1} + {I2}; {I1} - {I2}; {I1}*{I2}; {I1}//{I2}; {I1} % {I2}; abs({I1}); ceil({R1}); {I1}**2; {I1} % 3",
    "T": "{R1} <= {R2}; {R1} < {R2}; {R1} == {R2}; {R1} != {R2}; {I1} <= {I2}; {I1} == {I2}; {R1} >= 0; {R1} > 0; "
    "{T1} and {T2}; {T1} or {T2}; not {T1}; implies({T1}, {T2}); {R1} < {R2} <= {R3}",
    "M": "{M1} + {M2}; {M1} - {M2}; {M1} @ {M2}; {M1}.T; inv({M1}); {R1}*{M1}; {M1}.T @ {M1}; outer(v, w); diag(v)",
    "V": "{V1} + {V2}; {V1} - {V2}; {R1}*{V1}; P @ {V1}; {V1} @ P; abs({V1}); exp({V1}); sqrt({V1})",
    "U": "{U1} + {U2}; {U1} - {U2}; {U1}**2; abs({U1}); max({U1}, 0); f({U1}); 1/{U1}",
    "Q": "{Q1} + {Q2}; {Q1} - {Q2}; {Q1}*{Q2}; {Q1}**2; abs({Q1}); max({Q1}, 0); x*{Q1}",
    "E": "{E1} + {E2}; {E1} - {E2}; {E1}*{E2}; {E1}**2; abs({E1}); 1/{E1}; exp({E1}); log({E1}); max({E1}, 0)",
}
LEAVES = {
    "R": "x; x; x; y; y; 0; 1; 1; 2; 0.5; 3",
    "I": "k; k; m; 0; 1; 2; 3; -2",
    "T": "x > 0; x >= 0; y > 0; x < 1; x <= y; x != 0; k >= 1; k >= 0; m > 0; b",
    "M": "A; A; B; eye(n)",
    "V": "v; v; w; w; ones(n); X[0]; X[n]; X[1:, 0]; P[0]; R[0, 1]; R[:, 0, 0]; Y[0, :, 0, 1]; Y[1, 0, 0, n:]",
    "U": "u; u; f(u); f(u); g(u); x; 1",
    "Q": "p; p; p; q; q; r; z[0]; z[1]",
    "E": "v[i]; v[i]; v[i]; w[i]; w[i]; i; x; 1; v[i + 1]; v[0]",
}
# For each family: its further real expressions, assumptions, and laws that hold only under conditions.
FAMILIES = {
    "arithmetic": (
        "",
        "{T1}",
        "{T1}; {R1}*{R2}/{R2} == {R1}; {R1}**2 + {R2}**2 ~ 2*{R1}*{R2}; abs({R1}) + abs({R2}) ~ abs({R1} + {R2}); "
        "{R1} + 1/{R1} ~ 2; {I1}//{I2}*{I2} + {I1} % {I2} == {I1}; {I1} % {I2} ~ 0; {I1}**2 ~ {I1}; 2**{I1} ~ {I1}; "
        "{R1}**{I1}*{R1} == {R1}**({I1} + 1); ({I1}**2 + {I1}) % 2 == 0; {I1}//2//{I2} == {I1}//(2*{I2})",
    ),
    "analysis": (
        "sqrt({R1}); exp({R1}); log({R1}); sin({R1}); cos({R1}); tan({R1}); atan({R1}); asin({R1}); acos({R1}); "
        "tanh({R1}); cosh({R1}); sinh({R1}); {R1}**(1/3); {R1}**1.5; {R1}**{R2}; diff({R1}, x); xlogy({R1}, {R2}); pi",
        "{T1}",
        "{T1}; sqrt({R1}**2) == {R1}; sqrt({R1})*sqrt({R2}) == sqrt({R1}*{R2}); exp({R1}) ~ 1 + {R1}; "
        "log({R1}*{R2}) == log({R1}) + log({R2}); {R1} - 1 ~ log({R1}); log({R1}**2) == 2*log({R1}); "
        "{R1} ~ sin({R1}); asin(sin({R1})) == {R1}; ({R1}**2)**{R2} == {R1}**(2*{R2}); exp(log({R1})) == {R1}; "
        "{R1}*log({R1}) ~ {R1} - 1; tan({R1}) ~ {R1}; {R1} ~ atan({R1}); sqrt({R1}) + sqrt({R2}) ~ sqrt({R1} + {R2})",
    ),
    "sums": (
        "sum({E1} for i in range(n)); sum({E1} for i in range(1, n)); prod({E1} for i in range(n)); sum(v); n; v[0]; "
        "max({E1} for i in range(n)); min({E1} for i in range(n) if {E2} > 0); v @ w; v[n - 1]; v[k]; norm(v)",
        "{T1}; all({E1} >= 0 for i in range(n)); all(v[i] > 0 for i in range(n)); sum(v) == 1; n >= 2; "
        "all(v[i] <= v[i + 1] for i in range(n - 1)); any({E1} > 0 for i in range(n)); "
        "all(w[i] > 0 for i in range(1, n))",
        "{T1}; sum({E1} for i in range(n)) ~ 0; n*max({E1} for i in range(n)) ~ sum({E1} for i in range(n)); "
        "n*sum({E1}**2 for i in range(n)) ~ sum({E1} for i in range(n))**2; sum({E1} for i in range(n)) ~ {R1}; "
        "sum({E1} for i in range(n)) ~ sum({E1} for i in range(1, n)); all({E1} ~ 0 for i in range(n)); "
        "any({E1} ~ {E2} for i in range(n)); prod(1 + {E1} for i in range(n)) ~ 1 + sum({E1} for i in range(n)); "
        "sum(i for i in range(k, m)) ~ (m - k)*(m + k - 1)/2; "
        "sum(v[i + 1] - v[i] for i in range(n - 1)) ~ v[n - 1] - v[0]",
    ),
    "matrices": (
        "trace({M1}); det({M1}); v @ {M1} @ v; {M1}[0, 0]",
        "psd(A); pd(A); psd(B); pd(B); psd({M1}); A == A.T; det(A) != 0; det({M1}) != 0; psd(A - B); x > 0; "
        "A @ B == B @ A",
        "psd({M1}); pd({M1}); {M1} == {M2}; {M1} @ {M2} == {M2} @ {M1}; trace({M1} @ {M2}) ~ 0; det({M1}) ~ 0; "
        "v @ {M1} @ v ~ 0; psd({M1}.T @ {M2} @ {M1}); inv({M1} @ {M2}) == inv({M2}) @ inv({M1}); {M1}.T == {M1}; "
        "det({R1}*{M1}) == {R1}*det({M1}); trace({M1} @ {M2}) == trace({M2}.T @ {M1}); pd({M1}.T @ {M1})",
    ),
    "spectra": (
        "eigmax({M1}); eigmin({M1}); norm({M1}, 2); spectral_radius({M1}); rank({M1}); trace(sqrtm({M1})); "
        "trace({M1}**{I1}); det(block([[{M1}, {M2}], [{M3}, {M1}]])); gamma({R1}); digamma({R1})",
        "psd(A); pd(A); symmetric(A); symmetric(B); psd(B - A); norm(A, 2) < 1; rank(A) == n; k >= 0; "
        "spectral_radius(A) < 1; x > 0",
        "{T1}; eigmax({M1}) + eigmax({M2}) ~ eigmax({M1} + {M2}); v @ {M1} @ v ~ eigmin({M1})*(v @ v); "
        "norm({M1}, 2)*norm({M2}, 2) ~ norm({M1} @ {M2}, 2); norm({R1}*{M1}, 2) == {R1}*norm({M1}, 2); "
        "{M1}**k @ {M1}**m == {M1}**(k + m); sqrtm({M1} @ {M1}) == {M1}; rank({M1}) ~ rank({M1} @ {M2}); "
        "psd(block([[{M1}, {M2}], [{M2}.T, {M3}]])); det(eye(n) - {M1}) != 0; norm({M1}, 2) ~ spectral_radius({M1}); "
        "gamma({R1} + 1) == {R1}*gamma({R1})",
    ),
    "arrays": (
        "norm({V1}, 1); norm({V1}, inf); mean({V1}); max({V1}); P[0] @ {V1}; sum(({V1})[:k]); sum(X[1:, 0]); "
        "sum(Y[1, 0, 0]); Y[k, 0, 0, n]; R[0, 1, k]; X[n, 0]",
        "{T1}; 0 <= x < 1; 0 <= x < 1; {V1} >= 0; {V1} <= {V2}; v == w + x*P @ v; v == v @ P; "
        "all(X[t + 1] == w + x*P @ X[t] for t in range(n)); "
        "all(v[i] == max(w[i] + x*R[i, a] @ v for a in range(2)) for i in range(n))",
        "{T1}; {V1} ~ {V2}; max({V1}) >= P @ {V1}; norm({V1}, inf) ~ norm(P @ {V1}, inf); {V1} > 0; "
        "norm({V1}, 1) ~ norm({V1} @ P, 1); norm({V1}, 1)*norm({V2}, inf) ~ {V1} @ {V2}; "
        "norm(w, inf) ~ (1 - x)*norm(v, inf); inv(eye(n) - x*P) @ abs({V1}) >= 0; "
        "norm({V1} - {V2}, inf) ~ max({V1}) - max({V2})",
    ),
}
# With f, g: functions of a real, C: a set of reals, s: a sequence, and U a term in the bound real u.
ON_FUNCTIONS = (
    "f({R1}); f({R1}); g({R1}); grad(f, {R1}); s[0]; s[1]; s[k]",
    "{T1}; convex(f); convex(f); concave(g); increasing(f); smooth(f, 1); smooth(f, y); lipschitz(f, 1); "
    "strongly_convex(f, y); differentiable(f); continuous(f); subgradient(y, f, x); x in C; y not in C; convex(C); "
    "closed(C); all({U1} ~ 0 for u in real); all({U1} ~ {R1} for u in C); x in argmin({U1} for u in C); "
    "x in argmin({U1} for u in real); all(s[t + 1] == x*s[t] for t in range(inf)); any({U1} == 0 for u in real); "
    "all(s[t] ~ s[t + 1] for t in range(inf)); limit(s[t] for t in range(inf)) == x; sup(u for u in C) == 1",
    "{T1}; f(y) ~ f(x) + grad(f, x)*(y - x); f(x) + f(y) ~ 2*f((x + y)/2); abs(x - y) ~ abs(f(x) - f(y)); "
    "(x + y)/2 in C; all({U1} ~ {U2} for u in real); any({U1} ~ {U2} for u in C); sup({U1} for u in C) ~ {R1}; "
    "{R1} ~ inf({U1} for u in real); max({U1} for u in real if 0 <= u < 1) ~ 0; convex(f); continuous(f); "
    "lipschitz(f, 2); closed(C); all(s[t] ~ 0 for t in range(inf)); limit(s[t] for t in range(inf)) ~ 0; "
    "sum(s[t] for t in range(inf)) ~ s[0]; grad(f, x) == 0",
)
# With p, q, r: random numbers, z: a random vector of two entries, and Q a random expression.
ON_CHANCE = (
    "E({Q1}); E({Q1}); Var({Q1}); Cov({Q1}, {Q2}); Pr({Q1} > {Q2}); Pr({Q1} >= 1); E({Q1}, given={Q2} > 0)",
    "{Q1} ~ 0; {Q1} ~ {Q2}; E({Q1}) ~ 0; independent(p, q); independent(p, q); independent(p, q, r); iid(z); "
    "independent(p, r) and independent(q, r); independent(z); same_law(p, q); E(p, given=q) == {Q1}; x > 0",
    "{T1}; E({Q1}*{Q2}) ~ E({Q1})*E({Q2}); Var({Q1} + {Q2}) ~ Var({Q1}) + Var({Q2}); E({Q1}) ~ E({Q2}); "
    "E({Q1})/x ~ Pr({Q1} >= x); E({Q1}**2) ~ E({Q1})**2; E({Q1}, given={Q2}) ~ E({Q1}); {Q1} ~ E({Q1}); "
    "E({Q1}*{Q2}, given={Q3}) == {Q2}*E({Q1}, given={Q3}); E(E({Q1}, given={Q2})*{Q3}) == E({Q1}*{Q3}); "
    "independent({Q1}, {Q2}); Var({Q1}) ~ Var(E({Q1}, given={Q2})); Pr({Q1} > 0) + Pr({Q2} > 0) ~ Pr({Q1} + {Q2} > 0)",
)
FUNCTION_TYPES = {**dict.fromkeys("pqr", "random real"), "z": "random real[2]"}
FUNCTION_TYPES |= {"f": "real -> real", "g": "real -> real", "C": "set[real]", "s": "real[inf]"}
VALUES = [Fraction(text) for text in ("0", "0", "1", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "1/3", "7/4", "-5", "9")]
POINTS = 24
_UNIVERSAL = ("forall", "all_from", "convex", "concave", "strongly_convex", "lipschitz", "increasing", "convex_set")
_ENDLESS = ("grad", "limit", "supremum", "infimum", "exists")


def random_claim(seed, family=None):
    random = Random(seed)
    reals, assumptions, laws = family or FAMILIES[random.choice(["arithmetic", "analysis", *FAMILIES])]
    grammar = {**GRAMMAR, "R": f"{GRAMMAR['R']}; {reals}; {reals}" if reals else GRAMMAR["R"]}

    def fill(choices, depth):
        text = random.choice(choices.split("; ")).replace("~", random.choice([">=", ">=", ">", "=="]))
        for hole in (letter + digit for letter in "RITMEVUQ" for digit in "123"):
            if f"{{{hole}}}" in text:
                rules = LEAVES if depth == 0 or random.random() < 0.45 else grammar
                text = text.replace(f"{{{hole}}}", f"({fill(rules[hole[0]], max(0, depth - 1))})")
        return text

    assume = [fill(assumptions, 1) for _ in range(random.choice([0, 1, 1, 2, 3]))]
    show = fill(laws, random.choice([1, 2, 2]))
    types = TYPES | (FUNCTION_TYPES if family else {})
    mentioned = {letter for letter in types if _mentions(" ".join([show, *assume]), letter)}
    mentioned |= {"n"} if mentioned & set("vwABPRXY") else set()
    return Claim(
        id=f"random-{seed}", vars={name: types[name] for name in types if name in mentioned}, assume=assume, show=show
    )


def _mentions(text, letter):
    return letter in "".join(char if char.isalnum() else " " for char in text).split()


def random_points(claim, seed):
    random = Random(seed)
    for _ in range(POINTS):
        size = random.randint(1, 3)

        def value(base, lengths, size=size):
            if base == "simplex" and len(lengths) == 1:
                weights = [random.randint(0, 2) + (k == 0) for k in range(lengths[0])]
                return tuple(Fraction(weight, sum(weights)) for weight in random.sample(weights, len(weights)))
            if lengths:
                return tuple(value(base, lengths[1:]) for _ in range(lengths[0]))
            number = random.choice(VALUES)
            return {"size": Fraction(size), "bool": number > 0, "int": Fraction(int(number))}.get(base, number)

        shapes = {x.name: lengths_at(x.term, {"n": Fraction(size)}) for x in claim.statement.variables}
        yield {name: value(type_.partition("[")[0], shapes[name]) for name, type_ in claim.vars.items()}


class _Total(Evaluator):
    """Gives every undefined operation some value, as a solver may."""

    def _compute(self, term):
        try:
            return super()._compute(term)
        except Undefined:
            value = Fraction(7)
            for length in term.shape:
                value = (value,) * int(self.value(length))
            return value


def disagreements(seed, timeout):
    """Every way in which a translation or verdict contradicts the evaluator, and the verdict."""
    claim = random_claim(seed)
    statement, found = claim.statement, []
    outcomes = [(point, replay(statement, point)) for point in random_points(claim, seed)]
    decided = [(point, outcome) for point, outcome in outcomes if outcome not in (Outcome.UNCLEAR, Outcome.UNDECIDED)]
    for point, outcome in decided:
        if not _goals_agree(statement, point, outcome):
            found.append(f"the goals differ from the evaluator at {point}")
    for point, outcome in [pair for pair in decided if pair[1].is_valid][:2]:
        if not _z3_agrees(statement, point, outcome):
            found.append(f"the SMT script differs from the evaluator at {point}")

    evidence = investigate(Task(statement, timeout, seed))
    found += [*filter(None, [evidence.internal_error]), *evidence.faults]
    witnesses = [point for point, outcome in outcomes if outcome.is_witness]
    if evidence.verdict is Verdict.BOUNDED:
        witnesses = [point for point in witnesses if point["n"] <= evidence.size_limit]
    if evidence.verdict in (Verdict.PROVED, Verdict.BOUNDED) and witnesses:
        found.append(f"{evidence.verdict}, yet it fails at {witnesses[0]}")
    if evidence.verdict is Verdict.VACUOUS and any(outcome.is_valid for _, outcome in outcomes):
        found.append("vacuous, yet a point meets the assumptions")
    if evidence.point is not None:
        found += false_proofs(statement, timeout / 4)
    return [f"{claim.id}: {claim.assume} => {claim.show}: {text}" for text in found], evidence.verdict


def disagreements_on_functions(seed, timeout):
    """The same for a claim with functions, sets or sequences, which no evaluator can check alone."""
    claim = random_claim(seed, ON_FUNCTIONS)
    evidence = investigate(Task(claim.statement, timeout, seed))
    found = [*filter(None, [evidence.internal_error]), *evidence.faults]
    if evidence.point is not None:
        found += false_proofs(claim.statement, timeout / 4)
    for proved in evidence.evaluations:
        if _is_contradicted(proved.term, proved.value, timeout / 8):
            found.append(f"`{proved.term}` is proved to be {proved.value}, and is not")
    return [f"{claim.id}: {claim.assume} => {claim.show}: {text}" for text in found], evidence.verdict


def disagreements_on_chance(seed, timeout):
    """The same for a claim about bounded random variables, against some tables of four outcomes."""
    claim, random = random_claim(seed, ON_CHANCE), Random(seed)
    bounds = [f"norm({name}) <= 9" if name == "z" else f"-9 <= {name} <= 9" for name in claim.vars if name in "pqrz"]
    statement = replace(claim, assume=[*bounds, *claim.assume]).statement
    evidence = investigate(Task(statement, timeout, seed))
    found = [*filter(None, [evidence.internal_error]), *evidence.faults]
    if evidence.point is not None:
        found += false_proofs(statement, timeout / 4)
    for _ in range(4 * POINTS) if evidence.verdict in (Verdict.PROVED, Verdict.VACUOUS) else ():
        number = random.choice(VALUES)
        point = {"x": random.choice(VALUES), "y": number, "k": Fraction(int(number)), "m": Fraction(1), "b": number > 0}
        tables = some_tables({x.term for x in statement.variables if x.term.kind == "function"}, random)
        world = FourOutcomes(point | {variable.name: table for variable, table in tables.items()})
        if _holds(world, *statement.premises) and (
            evidence.verdict is Verdict.VACUOUS or not _holds(world, statement.show)
        ):
            found.append(f"{evidence.verdict}, yet it fails at {point} and {tables}")
    return [f"{claim.id}: {claim.assume} => {claim.show}: {text}" for text in found], evidence.verdict


def _holds(world, *formulas):
    with suppress(Undefined):
        return all(map(world.value, formulas))
    return False


def _is_contradicted(term, value, seconds):
    """By one of a few points, if it is universal, or by a proof of another value."""
    inner = [part for part in subterms(term, into_binders=True) if part.op in _ENDLESS and part is not term]
    if value is TRUE and term.op in _UNIVERSAL and not inner and not SmallWorld({}).value(term):
        return True
    some_value = TRUE if term.kind == "bool" else num(0)
    other = some_value if value is None else not_(value) if term.kind == "bool" else None
    with suppress(OutOfTime), interrupting(seconds + 0.3):
        return Context(Session(METHODS), Deadline(seconds)).prove(evaluation(term, other)) is not None
    return False


def _goals_agree(statement, point, outcome):
    total = _Total(point)
    try:
        if not all(map(total.value, assumed(statement))):
            return outcome is Outcome.EXCLUDED
        goals = [part.goal for part in obligations(statement)]
        holds = all(total.value(goal.conclusion) or not all(map(total.value, goal.assumptions)) for goal in goals)
    except CannotTell:
        return True
    return outcome.is_valid and holds == (outcome is Outcome.HOLDS)


def _z3_agrees(statement, point, outcome):
    """The point is pinned by equations, so that the script and not our own arithmetic decides."""
    sizes = {size: point[size.name] for size in statement.sizes}
    pins = [pin for variable in statement.variables if not variable.is_size for pin in _pins(variable.term, point)]
    answers = [ask_z3(ground(part.goal.where(sizes)).assuming(*pins), 0.3) for part in obligations(statement)]
    if outcome is Outcome.HOLDS:
        return not any(answer.status == "sat" and answer.script.is_exact for answer in answers)
    return not all(answer.status == "unsat" for answer in answers)


def _pins(variable, point, places=()):
    value = point[variable.name]
    for place in places:
        value = value[place]
    if isinstance(value, tuple):
        return [pin for place in range(len(value)) for pin in _pins(variable, point, (*places, place))]
    if isinstance(value, bool):
        return [variable if value else eq(variable, num(0) > 0)]
    return [eq(entry_variable(variable, places) if places else variable, value)]


def false_proofs(statement, seconds):
    """Give the provers a claim known to be false, with no search to stop them."""
    session = Session(METHODS)
    context = Context(session, Deadline(seconds))
    try:
        with interrupting(seconds + 0.3):
            if all(context.prove(part.goal) is not None for part in obligations(statement)):
                return ["it has a witness, yet the provers prove it"]
    except OutOfTime:
        pass
    return session.faults
