"""Regrouping by a label, with an argument of its own in each cell, as the regret theorems need it."""

from attempts import outcome

TYPES = {"n": "size", "m": "size", "w": "real[n]", "y": "bool[n]", "c": "int[n]", "q": "real[m]"}
CELL = "sum(w[i] for i in range(n) if c[i] == k and {})"
FLOOR = f"sum(min({CELL.format('y[i]')}, {CELL.format('not y[i]')}) for k in range(m))"
SHOW = f"sum(w[i]*(1 - q[c[i]] if y[i] else q[c[i]]) for i in range(n)) >= {FLOOR}"
LABELS = "all(0 <= c[i] < m for i in range(n))"


def test_no_policy_beats_the_floor():
    assert outcome(["sums"], SHOW, LABELS, "all(0 <= q[k] <= 1 for k in range(m))", **TYPES) == "checked"


def test_a_bet_outside_the_unit_interval_may():
    assert outcome(["sums"], SHOW, LABELS, "all(0 <= q[k] for k in range(m))", **TYPES) == "not proved"
