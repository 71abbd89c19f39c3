"""Each case is `show; assumption; ...`. The false ones fail one side condition of a rule that proves a true one."""

import re

import pytest
from checking import gives_up, proves, trusts_of

from lemmata.verify.kernel.unchecked import UNCHECKED_METHODS
from lemmata.verify.provers.polynomial import METHODS, inequalities, reductions

POSITIVE = "a > 0; b > 0; c > 0"


def reals(case):
    return dict.fromkeys(re.findall(r"\b[a-z]\b", case), "real")


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("signs", f"(a*b + b*c + c*a)*(1/(a + b)**2 + 1/(b + c)**2 + 1/(c + a)**2) >= 9/4; {POSITIVE}"),
        ("signs", f"a**5 + b**5 + c**5 + d**5 + e**5 >= 5*a*b*c*d*e; {POSITIVE}; d >= 0; e >= 0"),
        ("signs", "a/(1 + b*c) + b/(1 + c*a) + c/(1 + a*b) <= 2; 0 <= a <= 1; 0 <= b <= 1; 0 <= c <= 1"),
        ("signs", f"a**2*b + b**2*c + c**2*a + a*b*c <= 4; {POSITIVE}; a + b + c == 3"),
        ("signs", "a**2*b*(a - b) + b**2*c*(b - c) + c**2*a*(c - a) >= 0; a + b > c; b + c > a; c + a > b"),
        ("signs", f"sqrt(a) + sqrt(b) + sqrt(c) >= a*b + b*c + c*a; {POSITIVE}; a + b + c == 3"),
        ("signs", f"(a**3 + b**3)**(1/3) + (c**3 + 1)**(1/3) >= ((a + c)**3 + (b + 1)**3)**(1/3); {POSITIVE}"),
        ("signs", "sqrt(p)*sqrt(q) + sqrt(1 - p)*sqrt(1 - q) <= 1; 0 <= p <= 1; 0 <= q <= 1"),
        ("signs", "sqrt(1 + x**2) > x"),
        ("signs", "a**2 + b**2 > a*b; a > 0; b >= 0"),
        ("signs", "1/(x - 2) < 1/(x - 3) + 1; 0 <= x <= 1"),
        ("orderings", "x**4 - 3*x**2*y + 3*y**2 + 1/100 > x*y/10; 0 <= x <= 1; 0 <= y <= 1"),
        ("squares", "(a**2 + b**2 + c**2)**2 >= 3*(a**3*b + b**3*c + c**3*a)"),
        ("squares", "(a*b*(a**2 - b**2) + b*c*(b**2 - c**2) + c*a*(c**2 - a**2))**2 <= 81*(a**2 + b**2 + c**2)**4/512"),
        ("squares", "a*x + b*y + c*z <= 1; a**2 + b**2 + c**2 <= 1; x**2 + y**2 + z**2 == 1"),
        (
            "squares",
            "sqrt(a**2 + b**2 + c**2) + sqrt(x**2 + y**2 + z**2) >= sqrt((a + x)**2 + (b + y)**2 + (c + z)**2)",
        ),
        ("fewer variables", "a**4 + b**4 >= 29*a**3*b/17 + a*b**3/100 - b**4/50; a > 0; b > 0"),
        ("bounding a sum", f"a/sqrt(a**2 + 8*b*c) + b/sqrt(b**2 + 8*c*a) + c/sqrt(c**2 + 8*a*b) >= 1; {POSITIVE}"),
        (
            "bounding a sum",
            f"sqrt(a*x) + sqrt(b*y) + sqrt(c) <= sqrt((a + b + c)*(x + y + 1)); {POSITIVE}; x > 0; y > 0",
        ),
        ("bounding a sum", "sqrt(a**2 + 1) + sqrt(b**2 + 4) + sqrt(c**2 + x**2) >= sqrt((a + b + c)**2 + (3 + x)**2)"),
        (
            "bounding a sum",
            "sqrt(a**2 + a*b + b**2) + sqrt(3*a**2 + b**2) >= sqrt(3)*(a + b)/2 + (3*a + b)/2; a > 0; b > 0",
        ),
        ("signs", "x**(3/2) + x**(-1/2) >= 2*x**(1/2) + x**(1/3) - x**(2/3) - 1/4; x > 0"),
        ("signs", "1/(1 + 1/x) + 1/(1 + 1/(x + y)) < 2; x > 0; y >= 0"),
        ("signs", f"a + b + c >= 3*a*b*c; {POSITIVE}; a + b + c == 1/a + 1/b + 1/c"),
        ("signs", f"a*b + b*c + c*d + d*a >= 8; {POSITIVE}; d > 0; a*b*c*d == 4"),
        ("signs", "x*y <= z**2/4; x >= 0; y >= 0; z >= 0; x + y <= z"),
        ("fewer variables", "a**4 + b**4 >= 29*a**3*b/17 + a*b**3/100 - b**4/50; a >= 0; b >= 0"),
        ("bounding a sum", f"(a**3 + b**3)**(1/3) + (c**3 + 1)**(1/3) >= ((a + c)**3 + (b + 1)**3)**(1/3); {POSITIVE}"),
        ("bounding a sum", "a*sqrt(a**2 + 3*b**2) + b*sqrt(b**2 + 3*a**2) >= (a + b)**2/2; a >= 0; b >= 0"),
        (
            "bounding a sum",
            "sqrt((a + 1)*(b + 1)) + sqrt((a + 1)*(c + 1)) >= 2 + sqrt(a*b) + sqrt(a*c); " + POSITIVE,
        ),
        ("pieces", "abs(x + y)/(1 + abs(x + y)) <= abs(x)/(1 + abs(x)) + max(y, -y)/(1 + (y if y > 0 else -y))"),
        ("disjunct", "implies(0 <= x <= 1, x**2 <= x)"),
    ],
)
def test_true_claims_are_proved(method, case):
    assert method not in UNCHECKED_METHODS  # so a gap in its proof would be a fault
    assert proves(*case.split("; "), only=(method,), **reals(case))


@pytest.mark.parametrize(
    ("method", "case"),
    [
        ("signs", "a**3 + b**3 >= a*b*(a + b); a >= 0"),
        ("signs", "a**2 + b**2 > a*b; a >= 0; b >= 0"),
        ("signs", "a**2 + b**2 > 2*a*b; a > 0; b > 0"),
        ("signs", "x*(1 - x) > 0; 0 < x <= 1"),
        ("signs", "1/x >= 0; x != 0"),
        ("signs", "1/(x - 2) >= 0; 0 <= x <= 1"),
        ("signs", "(x - 1)**2*y > 0; x > 0; y > 0"),
        ("signs", "x*y >= 0; x >= 0; x*y**2 >= 0"),
        ("signs", "y >= 0; x >= 0; x*y >= 0"),
        ("signs", "x >= sqrt(x**2 - 1); x**2 >= 1"),
        ("signs", "x*sqrt(y**2 + 2) >= 1; x**2 >= 1"),
        ("signs", "x <= 1; x*y <= y; y >= 0; x >= 0"),
        ("signs", "x + y >= 1; x >= 0; x**2 + y**2 == 1"),
        ("signs", "x > y; x**2 - y**2 == 1"),
        ("signs", "x*y >= x**2/2 - (x - y)**2/2 + y"),
        ("signs", "x + y*x > 0; x >= 0; y > 0"),
        ("orderings", "x**2 - 2*x*y + y**2*999/1000 >= 0; x >= 0; y >= 0"),
        ("squares", "(a**2 + b**2 + c**2)**2 >= (3 + 1e-12)*(a**3*b + b**3*c + c**3*a)"),
        ("squares", "(x**2 - 2)**2 + (y - x)**2 > 0"),
        ("squares", "a*x < 1; a**2 <= 1; x**2 == 1"),
        ("fewer variables", "x**2 + y**2 > x*y; x >= 0"),
        ("fewer variables", "x >= 0; x*y**2 >= 0; y >= 0"),
        ("fewer variables", "x**2 + y**2 >= x; x > 0; y > 0"),
        ("bounding a sum", f"a/sqrt(a**2 + 9*b*c) + b/sqrt(b**2 + 9*c*a) + c/sqrt(c**2 + 9*a*b) >= 1; {POSITIVE}"),
        ("bounding a sum", "a**2/x + b**2/y >= (a + b)**2/(x + y); x > 0; y != 0; x + y > 0"),
        ("bounding a sum", "sqrt(a) + sqrt(b) <= c*sqrt(2*a + 2*b); a > 0; b > 0; c**2 == 1"),
        ("bounding a sum", "t*sqrt(a**2 + 1) + sqrt(b**2 + 1) >= sqrt((t*a + b)**2 + (t + 1)**2)"),
        ("bounding a sum", "sqrt(a) + sqrt(b) >= 1 + (a + b)/2; a > 0; b > 0"),
        ("pieces", "min(x, y, 0) < max(x, y)"),
        ("pieces", "(1 if x > 0 and y > 0 else 0) >= (1 if x > 0 else 0)"),
        ("disjunct", "x > 0 or x < 0"),
    ],
)
def test_false_claims_are_not_proved_even_without_sampling(method, case, monkeypatch):
    for module in (inequalities, reductions):
        monkeypatch.setattr(module, "seems_negative", lambda polynomial, points: False)
    assert gives_up(*case.split("; "), only=(method,), **reals(case))


def test_scaled_integers_are_not_taken_to_be_integers():
    assert gives_up(
        "(2*a - c)**2 + (2*b - c)**2 > 0",
        *POSITIVE.split("; "),
        only=("fewer variables",),
        **dict.fromkeys("abc", "int"),
    )


@pytest.mark.parametrize("method", ["signs", "squares", "fewer variables", "orderings"])
@pytest.mark.parametrize(
    "case",
    [
        "x**2 + y**2 > 0; x > 0; x < 0",
        "x*y > 0; x > 0; y > 0; x + y == 0",
        "x + y > 1; x > y; y >= x; y > 0",
        # A substitution turns an equation into `0 == 0`, and an inequality into `0 > 0`.
        "x + y > 1; x*y == z; x*y > z; x*y >= 1; y > 0; z >= 0",
        "x + y > 1; x*y - z == 0; x*y - z < 0; x*y*z >= 1; x + y < z; x >= 0; y > 0",
    ],
)
def test_a_contradiction_that_comes_to_light_proves_the_claim(method, case):
    assert proves(*case.split("; "), only=(method,), **reals(case))


CONTRADICTIONS = [
    "x > 0; x < 0",
    "x > y; y > x",
    "x**2 < 0",
    "x == 1; x == 2",
    "x > 0; y > 0; x + y == 0",
    "x*x + 1 == 0",
]
CLAIMS = {
    "bounding a sum": "1/(1 + x**2) + 1/(1 + y**2) >= 3",
    "disjunct": "x**3 > y or x*y > 1",
    "pieces": "abs(x)*y >= 1",
}


@pytest.mark.parametrize("assumed", CONTRADICTIONS)
@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_contradictory_assumptions_end_in_a_checked_proof_or_in_giving_up(method, assumed):
    case = f"{CLAIMS.get(method, 'x**3*y >= 1 + y**2')}; {assumed}"
    found = trusts_of(*case.split("; "), only=(method,), **reals(case))  # fails if a method raises or runs on
    assert found is None or found <= {"solver:z3"}
