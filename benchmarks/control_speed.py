"""Time a whole solve against one start of scipy's BFGS, then time and memory against N.

OMP_NUM_THREADS=1 python benchmarks/control_speed.py [--sizes 2 4 8 16 32 64]
"""

import argparse
import json
import tracemalloc
from pathlib import Path

import numpy as np
from control_peers import plain_bfgs, random_problem, timed

from lemmata.solvers import ControlProblem, solve_control

BEST_KNOWN = Path(__file__).parents[1] / "tests" / "solvers" / "control" / "best_known.json"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2, 4, 8, 16, 32, 64])
    sizes = parser.parse_args().sizes

    (entry,) = (entry for entry in json.loads(BEST_KNOWN.read_text()) if entry["name"] == "8d-coupled-lossy")
    fields = {name: np.array(value) for name, value in entry["problem"].items()}
    runs = sorted((timed(solve_control, ControlProblem(**fields)) for _ in range(5)), key=lambda run: run[1])
    ours, wall, cpu = runs[2]  # the median, since one short run is at the scheduler's mercy
    peer, peer_wall, peer_cpu = timed(plain_bfgs, fields)
    print(f"lemmata: loss {ours.loss:.10f}, {wall:.3f} s wall, {cpu:.3f} s CPU")
    print(f"BFGS:    loss {peer:.10f}, {peer_wall:.1f} s wall, {peer_cpu:.1f} s CPU")
    print(f"ratio:   {peer_wall / wall:.0f} by wall, {peer_cpu / cpu:.0f} by CPU\n")

    print("  N  rank  converged  wall s   CPU s  share of the BFGS start  peak MiB")
    for n in sizes:
        problem = ControlProblem(**random_problem(np.random.default_rng(n), n) | {"cn": 5})
        solution, wall, cpu = timed(solve_control, problem)
        tracemalloc.start()  # in a second run, because tracing slows it
        solve_control(problem)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"{n:3}  {solution.rank:4}  {solution.converged!s:9}  {wall:6.2f}  {cpu:6.2f}"
            f"  {cpu / peer_cpu:23.4f}  {peak:8.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
