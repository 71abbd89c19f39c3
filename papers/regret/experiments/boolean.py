"""The 32-state domain of Table 3, scored exactly by two sides that share no arithmetic.

Side A finds cells by inspecting bits and sums min(A_C, B_C). Side B finds them as truth sets of
statements, and takes the total weight minus the most that a single-valued policy can retain.

The table's K column is not the paper's K_ρ: it weighs a state by ρ(f), where f is the share of label 1
in the state's cell, so the weights move with the representation. A state fixes its label, so by the
paper's definitions p is 0 or 1 and every ρ is 1. Both quantities are computed here.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations

BITS = 5
STATES = range(2**BITS)

Program = tuple[int, int]  # the test "this bit has this value"
Statement = frozenset[Program]
StateSet = frozenset[int]


@dataclass(frozen=True)
class Score:
    """A representation's cells and what they cost."""

    cells: frozenset[StateSet]
    column: Fraction  # what Table 3 prints as K_ρ
    floor: Fraction  # K_ρ as the paper defines it, which here is the raw impurity


def labels_of(relevant_bits: Sequence[int], truth_table: Sequence[int]) -> tuple[int, ...]:
    """Label every state by a function of some bits, the first of which is least significant."""
    return tuple(
        truth_table[sum((state >> bit & 1) << place for place, bit in enumerate(relevant_bits))] for state in STATES
    )


def by_bit_inspection(labels: Sequence[int], observed: Sequence[int]) -> Score:
    """Side A: group the states by their observed bits, and let each cell pay for its cheaper label."""
    mask = sum(1 << bit for bit in observed)
    groups = defaultdict(list)
    for state in STATES:
        groups[state & mask].append(state)
    column, minorities = Fraction(0), 0
    for members in groups.values():
        ones = sum(labels[state] for state in members)
        minority, majority = sorted((ones, len(members) - ones))
        column += Fraction(minority * (majority - minority), majority)  # ρ(f) = 1 - minority / majority
        minorities += minority
    cells = frozenset(frozenset(members) for members in groups.values())
    return Score(cells, column / len(STATES), Fraction(minorities, len(STATES)))


@cache
def language() -> Mapping[Statement, StateSet]:
    """Map each statement, a set of programs that can hold together, to the states in which they do."""
    programs = {
        (bit, value): frozenset(state for state in STATES if state // 2**bit % 2 == value)
        for bit in range(BITS)
        for value in (0, 1)
    }
    truth_sets = {
        frozenset(chosen): frozenset(STATES).intersection(*(programs[program] for program in chosen))
        for size in range(len(programs) + 1)
        for chosen in combinations(programs, size)
    }
    return {statement: states for statement, states in truth_sets.items() if states}


def by_truth_sets(labels: Sequence[int], observed: Sequence[int]) -> Score:
    """Side B: the cells are the truth sets of the statements that speak of exactly the observed bits."""
    cells = frozenset(
        states for statement, states in language().items() if {bit for bit, _ in statement} == set(observed)
    )
    positive = frozenset(state for state in STATES if labels[state])
    mass = Fraction(1, len(STATES))

    def weakness_deficit(chance: Mapping[int, Fraction]) -> Fraction:
        margin = {state: abs(chance[state] - Fraction(1, 2)) for state in STATES}
        weight = {state: mass * 2 * margin[state] / (Fraction(1, 2) + margin[state]) for state in STATES}
        retained = sum(
            max(sum(weight[state] for state in kept) for kept in (cell & positive, cell - positive)) for cell in cells
        )
        return Fraction(sum(weight.values()) - retained)

    cell_share = {state: Fraction(len(cell & positive), len(cell)) for cell in cells for state in cell}
    certainty = {state: Fraction(labels[state]) for state in STATES}
    return Score(cells, weakness_deficit(cell_share), weakness_deficit(certainty))
