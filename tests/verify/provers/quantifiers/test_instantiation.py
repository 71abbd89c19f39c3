import pytest
from checking import gives_up, proves

TYPES = {"d": "size", "f": "real[d] -> real", "g": "real -> real", "C": "set[real[d]]", "s": "real[inf]"}
TYPES |= {"x": "real[d]", "y": "real[d]", "a": "real"}


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("f(x + y) == f(y + x)", []),
        ("f(x) + f(y) >= 0", ["all(f(u) >= 0 for u in real[d])"]),
        ("f(x) == f(y)", ["x in argmin(f(u) for u in C)", "y in argmin(f(u) for u in C)"]),
        ("g(a) <= g(a + 1)", ["increasing(g)"]),
        ("all(s[t + 2] > s[t] for t in range(inf))", ["all(s[t + 1] > s[t] for t in range(inf))"]),
        ("grad(f, x) @ y == y @ grad(f, x)", ["smooth(f, a)"]),
        ("exp(g(a)) >= 1 + g(a)", []),
    ],
)
def test_assumptions_are_used_at_the_points_that_occur(show, assume):
    assert proves(show, *assume, **TYPES)


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("f(x) >= 0", ["all(f(u) >= 0 for u in C)"]),
        ("g(a) < g(a + 1)", ["increasing(g)"]),
        ("s[1] > s[0]", ["all(s[t + 1] > s[t] for t in range(1, inf))"]),
        ("grad(g, a) == grad(g, a)", ["continuous(g)"]),
        ("g(a) >= 0", ["all(g(k) >= 0 for k in int)"]),
    ],
)
def test_a_quantifier_says_nothing_outside_its_domain(show, assume):
    assert gives_up(show, *assume, **TYPES)


BOUNDED = ["x in C", "all(abs(f(u)) <= a for u in C)"]


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("sup(2*f(u) + 1 for u in C) == 2*sup(f(u) for u in C) + 1", BOUNDED),
        ("inf(f(u) for u in C) <= f(x)", BOUNDED),
        ("any(f(u) <= a for u in C)", BOUNDED),
        ("sup(u for u in real if 0 < u < 1) == 1", []),
        ("not any(all(u <= b for u in real if u > 0) for b in real)", []),
        ("[1, 0] in argmin(norm(z - [2, 0])**2 for z in real[2] if z @ z <= 1)", []),
        ("inf(u @ u - 2*u @ y for u in real[d]) == -(y @ y)", []),
    ],
)
def test_bounds_and_witnesses_are_found(show, assume):
    assert proves(show, *assume, **TYPES)


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("sup(f(u) for u in C) <= a", BOUNDED[1:]),
        ("sup(f(u) for u in C) >= f(x)", BOUNDED[:1]),
        ("max(u for u in real if 0 < u < 1) == 1", []),
        ("inf(u for u in real if u > 0) > 0", []),
    ],
)
def test_an_extreme_needs_a_point_a_bound_and_to_be_attained(show, assume):
    assert gives_up(show, *assume, **TYPES)
