"""Check that multi-start BFGS never beats the solver on random problems. Exits 1 if it does.

OMP_NUM_THREADS=1 python benchmarks/control_multistart.py [--problems 200] [--starts 6] [--decades 6] [--plants]

With --plants the problems have any inputs, sensors and noise, and each loss is also checked by simulation.
"""

import argparse
from collections import Counter

import numpy as np
from control_peers import INFEASIBLE, multistart, random_plant, random_problem, simulated_loss, timed

from lemmata.solvers import ControlProblem, solve_control

KINDS = ("plain", "plain", "plain", "rotation", "singular")
TOLERANCE = 1e-6
SAMPLING_ERROR = 0.03


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--starts", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--decades", type=float, default=0, help="spread of each diagonal")
    parser.add_argument("--plants", action="store_true", help="draw plants that are not square")
    options = parser.parse_args()

    tally, seconds, closest = Counter(), np.zeros(4), -np.inf
    errors = []
    for index in range(options.problems):
        rng = np.random.default_rng([options.seed, index])
        if options.plants:
            fields = random_plant(rng, 2 + index % 5)
        else:
            fields = random_problem(rng, 1 + index % 6, KINDS[index % len(KINDS)])
        for name in ("Q", "R", "Cx", "Cu") if options.decades else ():
            stretch = 10 ** (options.decades * rng.uniform(-0.25, 0.25, len(fields[name])))
            fields[name] *= np.outer(stretch, stretch)
        ours, *our_seconds = timed(solve_control, ControlProblem(**fields))
        peer, *peer_seconds = timed(multistart, fields, rng, options.starts, not options.plants)
        seconds += [*our_seconds, *peer_seconds]
        excess = ours.loss / peer - 1
        closest = max(closest, excess)
        tally.update(
            beaten=int(excess > TOLERANCE),
            better=int(excess < -TOLERANCE),
            unconverged=int(not ours.converged),
            switched_off=int(ours.rank < ours.problem.size),
            short_of_noise=int(ours.relaxed_loss is not None),
            baseline_failed=int(peer == INFEASIBLE),
        )
        if options.plants:
            errors.append(abs(simulated_loss(fields, ours.alpha, ours.beta, ours.L, rng) / ours.loss - 1))
        if excess > TOLERANCE or not ours.converged:
            print(f"problem {index}: {ours.loss:.10g} against {peer:.10g}", flush=True)
    print(f"{options.problems} problems, {options.starts} starts each: {dict(tally)}")
    print(f"largest relative excess over the baseline: {closest:.1e}")
    print("lemmata {:.1f} s wall, {:.1f} s CPU; baseline {:.1f} s wall, {:.1f} s CPU".format(*seconds))
    if errors:
        print(f"simulated against predicted loss: median {np.median(errors):.2%}, largest {np.max(errors):.2%}")
    return int(tally["beaten"] > 0 or not np.max(errors, initial=0) < SAMPLING_ERROR)


if __name__ == "__main__":
    raise SystemExit(main())
