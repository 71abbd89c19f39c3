"""Each method for integers, on claims that it proves and on false neighbours of them."""

import re

import pytest
from attempts import outcome
from checking import decide

TRUE = [
    ("residues", "(4**n + 15*n - 1) % 9 == 0", "n >= 0"),
    ("residues", "6**n % 4 == 0", "n >= 2"),
    ("residues", "2**(2**n) % 10 == 6", "n >= 2"),
    ("residues", "15*a**2 - 7*b**2 != 9"),
    ("residues", "(-1)**(n*(n + 1)) == 1"),
    ("residues", "n % 4 == 0", "n >= 0", "abs(3**n - 1) % 5 == 0"),
    ("residues", "(4**(n + 1) + 20) % 12 == 0", "n >= 0"),
    ("residues", "2**(4*n) % 20 == 16", "n >= 1"),
    ("residues", "2**(2*n + 2) % 20 != 8", "n >= 2"),
    ("residues", "(a**65537 - a) % 65537 == 0"),
    ("residues", "a**65536 % 65537 == 1", "a % 65537 != 0"),
    ("residues", "((a + 1)**15837 - a) % 7919 == 1"),
    ("residues", "(3**(65536*n + 32768) + 1) % 65537 == 0", "n >= 0"),
    ("residues", "(3**999982 + 999983*n) % 999983 == 1"),
    ("residues", "3**(2**n) % 65537 == 1", "n >= 16"),
    ("bounded cases", "a + b >= 7", "a >= 1", "b >= 1", "(a**2 + 3*b**2) % 97 == 0"),
    ("bounded cases", "a*b == 60", "a >= 1", "b >= 1", "a**2 + b**2 == 169"),
    ("coprime factors", "a*b*(a**60 - b**60) % 56786730 == 0"),
    ("divisibility", "(a*b) % n == ((a % n)*(b % n)) % n", "n != 0"),
    ("divisibility", "n % a == 0", "b % a == 0", "n % b == 0"),
    ("integer solutions", "a**2 != 2*b**2", "b >= 1"),
    ("integer solutions", "a/b != sqrt(3)", "b != 0"),
    ("integer solutions", "n == 0", "a**2 + b**2 == 3*n**2"),
    ("integer solutions", "n**2 + n + 1 != a**2", "n >= 1"),
    ("rounding", "(n//a)//b == n//(a*b)", "a != 0", "b >= 1"),
    ("rounding", "sum(floor(x + i/n) for i in range(n)) == floor(n*x)", "n >= 1"),
    ("rounding", "floor(2*x) + floor(2*y) >= floor(x) + floor(y) + floor(x + y)"),
    ("remainders", "(n//2)*((n + 1)//2) == n**2//4"),
    ("bounded cases", "all((n**2 + n + 41) % i != 0 for i in range(2, n + 2))", "0 <= n < 40"),
    ("bounded cases", "x**n <= 1 + x**4", "0 <= n <= 4"),
]

FALSE = [
    ("residues", "6**n % 4 == 0", "n >= 1"),
    ("residues", "2**n % 8 != 4", "n >= 0"),
    ("residues", "2**n % 3 != 1/2"),
    ("residues", "(4**n - 1) % 3 == 0"),
    ("residues", "2**(2**n) % 10 == 6", "n >= 1"),
    ("residues", "(n//2) % 2 == 0", "n % 2 == 0"),
    ("residues", "x**2 % 4 != 3"),
    ("residues", "a**2 - 61*b**2 != 1", "b >= 1"),
    ("residues", "2**(4*n) % 20 == 16", "n >= 0"),
    ("residues", "a**65536 % 65537 == 1"),
    ("residues", "(a**65535 - a) % 65535 == 0"),
    ("residues", "3**(2**n) % 65537 == 1", "n >= 15"),
    ("residues", "(3**(65536*n + 32768) - 1) % 65537 == 0", "n >= 0"),
    ("coprime factors", "(n**3 - n) % 12 == 0"),
    ("coprime factors", "(6*n) % 6 == 1"),
    ("divisibility", "(a*n/2) % n == 0", "n >= 1"),
    ("divisibility", "a % n == 0", "(2*a) % n == 0"),
    ("divisibility", "(a*n) % (2*n) == 0", "n >= 1"),
    ("integer solutions", "a**2 != 2*b**2"),
    ("integer solutions", "a**2 != 4*b**2", "b >= 1"),
    ("integer solutions", "a/b != sqrt(9/4)", "b != 0"),
    ("integer solutions", "n == 0", "a**2 + b**2 == 2*n**2"),
    ("integer solutions", "n**2 + n + 1 != a**2", "n >= 0"),
    ("rounding", "(n//a)//b == n//(a*b)", "a != 0", "b != 0"),
    ("rounding", "floor(floor(x)/y) == floor(x/y)", "y > 0"),
    ("rounding", "sum(floor(x + i/n) for i in range(n)) == floor(n*x)", "n != 0"),
    ("rounding", "sum(floor(x + i/n) for i in range(n + 1)) == floor(n*x)", "n >= 1"),
    ("rounding", "floor(x + n/2) == floor(x) + n//2"),
    ("remainders", "(n//2)**2 == n**2//4"),
    ("bounded cases", "all((n**2 + n + 41) % i != 0 for i in range(2, n + 2))", "0 <= n <= 40"),
    ("bounded cases", "x**n <= 1 + x**4", "0 <= n <= 5"),
]


def attempt(method, show, *assume):
    names = re.findall(r"\b[abnxy]\b", " ".join((show, *assume)))
    variables = {name: "real" if name in "xy" else "int" for name in names}
    return outcome((method,), show, *assume, **variables)


@pytest.mark.parametrize("case", TRUE, ids=" ".join)
def test_true_claims_are_proved(case):
    assert attempt(*case) == "checked"


@pytest.mark.parametrize("case", FALSE, ids=" ".join)
def test_false_claims_are_not(case):
    assert attempt(*case) == "not proved"


def test_a_huge_solution_of_pells_equation_is_found():
    evidence = decide("a**2 - 109*b**2 != 1", "a >= 1", "b >= 1", a="int", b="int", timeout=60)
    assert evidence.verdict == "refuted"
