"""Variables that the assumptions define as roots."""

import pytest
from checking import proves

REALS = dict.fromkeys("stx", "real")


@pytest.mark.parametrize(
    "case",
    [
        "exp(s) < 5.66; s > 0; s**2 == 3",
        "exp(s) < 3.53; s >= 1; 2*s**3 - 4 == 0",
        "abs(s*t) <= 1; 0 <= s; s**2 == 1 + x; 0 <= t; 1 - x == t**2",
        "exp(t) < 3.29; s > 0; s**2 == 2; t > 0; t**2 == s",
    ],
)
def test_a_root_is_substituted(case):
    assert proves(*case.split("; "), only=("defined roots",), **REALS)


def test_a_variable_of_unknown_sign_is_not_the_root():
    assert not proves("exp(s) > 1", "s**2 == 3", only=("defined roots",), **REALS)
