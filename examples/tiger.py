"""The Tiger problem, exactly: the regret floor falls as the memory window grows.

A tiger is behind the left or the right door with equal chance. Each listen reports its side correctly with
probability 17/20 (Kaelbling, Littman and Cassandra, "Planning and Acting in Partially Observable Stochastic
Domains"). After listening, the agent bets on the side, but remembers only the last few reports.

    python examples/tiger.py [--listens N] [--table FILE]
"""

import argparse
import csv
from fractions import Fraction
from itertools import product

from lemmata.solvers.regret import decompose, minimal_representation

ACCURACY = Fraction(17, 20)


def tiger_support(listens: int) -> tuple[list[str], list[Fraction], list[Fraction]]:
    """Return every history, its probability, and the probability that the tiger is then on the left."""
    histories = ["".join(reports) for reports in product("LR", repeat=listens)]
    masses, posteriors = [], []
    for history in histories:
        if_left = ACCURACY ** history.count("L") * (1 - ACCURACY) ** history.count("R")
        if_right = ACCURACY ** history.count("R") * (1 - ACCURACY) ** history.count("L")
        masses.append((if_left + if_right) / 2)
        posteriors.append(if_left / (if_left + if_right))
    return histories, masses, posteriors


def remembered(history: str, window: int) -> str:
    return history[len(history) - window :]


def write_table(path: str, listens: int) -> None:
    """Save the support for `lemmata regret`, with a policy that mostly trusts the last report."""
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["history", "last", "last3", "p", "mass", "bet"])
        for history, mass, p in zip(*tiger_support(listens), strict=True):
            bet = 0.9 if history.endswith("L") else 0.1
            writer.writerow([history, history[-1], history[-3:], f"{float(p):.6f}", float(mass), bet])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--listens", type=int, default=7, choices=range(1, 14), metavar="N")
    parser.add_argument("--table", metavar="FILE", help="also save the histories as CSV")
    options = parser.parse_args()
    histories, masses, posteriors = tiger_support(options.listens)

    print(f"{options.listens} listens, {len(histories)} histories\n\nwindow  cells  floor     exactly")
    for window in range(options.listens + 1):
        memory = [remembered(history, window) for history in histories]
        split = decompose(memory, posteriors, weight=masses, exact=True)
        print(f"{window:6}  {split.cells:5}  {float(split.floor):.6f}  {split.floor}")
    smallest = minimal_representation(histories, posteriors, weight=masses)
    print("\nAn even window is no better than the odd one below it: one more report can only tie the vote.")
    print(f"A memory that keeps just the majority has no regret, with {smallest.size} states.")
    if options.table:
        write_table(options.table, options.listens)


if __name__ == "__main__":
    main()
