"""Every axiom holds, by the exact evaluator, at random arguments and points. A new axiom needs no entry here."""

from fractions import Fraction
from itertools import product

import pytest
import sympy
from random_terms import A, B, C, RandomTerms, TotalEvaluator, k, n, truth_at, v, x, y

from lemmata.spec.language.core.algebra import and_, build
from lemmata.spec.language.core.binders import Fold, open_fold
from lemmata.spec.language.core.sorts import is_well_formed
from lemmata.spec.language.core.terms import BINDERS, FUNCTIONS, TRUE, ZERO, make, num, subterms, var
from lemmata.verify.kernel import axioms
from lemmata.verify.kernel.axioms import AXIOMS, WITNESSES
from lemmata.verify.kernel.axioms.schemas import Pairs, stated
from lemmata.verify.kernel.axioms.spectra import gap
from lemmata.verify.kernel.errors import Rejected

# Each has a test file of its own, since the evaluator cannot range over a whole type.
ELSEWHERE = "functions analysis calculus convexity limits integrals means moments independence laws normal"
ON_FUNCTIONS = {name for module in ELSEWHERE.split() for name in vars(getattr(axioms, module))}
INSTANCES = 60
POINTS = 4
FOLDS = {"sum": "R", "prod": "R", "all": "T", "any": "T", "minimum": "R", "maximum": "R", "array": "R"}


def candidates(terms):
    """Terms of every sort. Small ones come often, so that side conditions are often met."""
    found = [terms.term(sort, depth) for sort in "RRITVM" for depth in (0, 0, 1, 1, 2) for _ in range(6)]
    found += [terms.fold(op, sort, depth) for op, sort in FOLDS.items() for depth in (1, 2) for _ in range(8)]
    found += [make(op, terms.term("M", depth)) for op in ("eigmin", "eigmax", "spectral_norm") for depth in (0, 0, 1)]
    found += [
        make("vstack", v, terms.term("V", 1)),
        make("vstack", make("hstack", A, A), make("hstack", A, terms.term("M", 1))),
    ]
    found += [make("hstack", A, make("outer", v, make("vector", x)))]
    return [*found, C, *(make(op, terms.term("R", 0)) for op in sorted(FUNCTIONS) for _ in range(2))]


def relative(term, terms):
    """A term with the same operator, which may well have the same value."""
    if term.op in BINDERS:
        each = open_fold(term)
        other = terms.term(FOLDS[term.op], 0, (each.index,))
        inside = and_(each.start <= each.index, each.index < each.stop + terms.random.choice([0, 0, -1]))
        return Fold(*each._replace(body=make("ite", inside, each.body, other))).close()
    return make(term.op, *(arg if arg.shape or arg.kind != "real" else y for arg in term.args), data=term.data)


def arguments_for(schema, terms, pool):
    chosen = []
    for name, sort in schema.__annotations__.items():
        if sort is Pairs:
            chosen.append(((x, terms.term("R", 1)), (k, terms.term("I", 0))))
        elif name == "second":
            chosen.append(relative(chosen[0], terms))
        elif name != "return":
            chosen.append(terms.random.choice([term for term in pool if sort.__metadata__[0](term)]))
    return chosen


def instances(schema, seed):
    terms = RandomTerms(seed)
    pool = candidates(terms)
    for _ in range(40 * INSTANCES):
        try:
            yield stated(schema, arguments_for(schema, terms, pool)), terms
        except Rejected:
            continue


@pytest.mark.parametrize("name", [name for name in AXIOMS if name not in ON_FUNCTIONS])
def test_an_axiom_holds_wherever_its_side_conditions_do(name):
    met = 0
    for goal, terms in instances(AXIOMS[name], name):
        assert all(map(is_well_formed, subterms(*goal.terms, into_binders=True)))
        for point in (terms.point() for _ in range(POINTS)):
            if truth_at(and_(*goal.assumptions), point):
                truth = truth_at(goal.conclusion, point)
                assert truth is not False, f"{goal} fails at {point}"
                met += bool(truth)
        if met >= INSTANCES * POINTS // 2:
            break
    assert met >= 20


def test_this_test_finds_a_missing_side_condition():
    def careless(first, second):
        return AXIOMS["log_of_product"](first, second).conclusion

    terms = RandomTerms(0)
    assert any(truth_at(careless(x, y), terms.point()) is False for _ in range(30))


def test_some_index_decides_each_search():
    terms, place = RandomTerms(1), var("place", "int")
    for op in ["all", "any", "minimum", "maximum"] * 25:
        fact, point = stated(WITNESSES["deciding_index"], (place, terms.fold(op, FOLDS[op]))), terms.point()
        assert any(truth_at(fact, {**point, "place": Fraction(i)}) is not False for i in range(-3, 5)), (fact, point)


@pytest.mark.parametrize("name", ["null_vector", "negative_direction"])
def test_some_vector_shows_what_a_matrix_lacks(name):
    fact = stated(WITNESSES[name], (v, A))
    directions = list(product(map(Fraction, range(-3, 4)), repeat=2))
    for p, q, r, s in product(map(Fraction, (-1, 0, 1, 2)), repeat=4):
        point = {n.name: Fraction(2), "A": ((p, q), (r, s))}
        assert any(truth_at(fact, {**point, "v": direction}) for direction in directions), point


@pytest.mark.parametrize(
    "function",
    [
        x**2 - 3 * x,
        build("abs", x),
        build("floor", x),
        build("sign", x),
        1 / x,
        build("sqrt", x),
        build("log", x),
        build("max", x, 0),
        build("mod", x, 1),
        make("ite", x < 0, num(1), ZERO),
        make("ite", x <= 0, x, x + 5),
        x ** num(-2),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("low", "high"), [(-1, 2), (-1, 0), (0, 4), (2, 2), (1, -1)])
def test_the_mean_value_theorem_has_its_point_also_where_the_function_breaks(function, low, high):
    fact = stated(WITNESSES["mean_value"], (y, x, function, num(low), num(high)))
    assert (fact is TRUE) == (low >= high)
    assert any(truth_at(fact, {"y": Fraction(place, 2)}) for place in range(-2, 9))


SMALL_MATRICES = [((p, q), (r, s)) for p, q, r, s in product(map(Fraction, (-1, 0, 2)), repeat=4)]


def exactly(matrix):
    return tuple(tuple(Fraction(int(entry.p), int(entry.q)) for entry in row) for row in matrix.tolist())


@pytest.mark.parametrize("op", ["eigmin", "eigmax", "spectral_norm"])
def test_some_unit_vector_attains_each_extreme(op):
    term, two = make(op, A), {n.name: Fraction(2)}
    fact = stated(WITNESSES["extreme_vector"], (v, term))
    for matrix in SMALL_MATRICES:
        values = TotalEvaluator({**two, "A": matrix})
        rows = values.value(gap(term, term**2 if op == "spectral_norm" else term))
        across = next(((-q, p) for p, q in rows if values.sign(p) or values.sign(q)), (Fraction(1), Fraction(0)))
        length = values.power(values.dot(across, across), Fraction(1, 2))
        assert truth_at(fact, {**two, "A": matrix, "v": tuple(values.quotient(p, length) for p in across)}), matrix


@pytest.mark.parametrize("rate", [Fraction(k, 2) for k in (-1, 0, 1, 2, 3, 5)])
def test_lyapunovs_equation_has_a_definite_solution_at_each_rate_above_the_radius(rate):
    fact = stated(WITNESSES["lyapunov_solution"], (B, A, x))
    for matrix in SMALL_MATRICES:
        turned = sympy.Matrix(matrix).T
        system = sympy.Rational(rate) ** 2 * sympy.eye(4) - sympy.kronecker_product(turned, turned)
        solution = system.solve(sympy.Matrix([1, 0, 0, 1])).reshape(2, 2) if system.det() else sympy.eye(2)
        assert truth_at(fact, {n.name: Fraction(2), "A": matrix, "B": exactly(solution), "x": rate}), matrix


def test_the_pseudoinverse_gives_the_rank():
    fact = stated(WITNESSES["pseudoinverse"], (B, A))
    for matrix in SMALL_MATRICES:
        assert truth_at(fact, {n.name: Fraction(2), "A": matrix, "B": exactly(sympy.Matrix(matrix).pinv())}), matrix


def test_every_axiom_of_existence_is_tested():
    here = {"deciding_index", "null_vector", "negative_direction", "mean_value"}
    assert set(WITNESSES) - ON_FUNCTIONS == here | {"extreme_vector", "lyapunov_solution", "pseudoinverse"}
