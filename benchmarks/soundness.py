"""The long runs of the soundness tests. Each exits with 1 if it finds anything.

python benchmarks/soundness.py random [--count 20000]    random claims against the evaluator
python benchmarks/soundness.py mutants [FILE]            every mutant of every true lemma
python benchmarks/soundness.py repeat [FILE ...]         three runs and one with a single job must agree
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from settled import LEMMAS

import lemmata
from lemmata.verify.engine.pool import Pool
from lemmata.verify.engine.runner import Settings, available_cores, check_all

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from mutants import attack, mutants  # noqa: E402
from random_claims import disagreements  # noqa: E402


def one_random_claim(job, report):
    return disagreements(*job)


def one_mutant(job, report):
    faults = attack(*job)
    return faults or [], "no counterexample found" if faults is None else "false"


def run(function: str, jobs: dict[str, tuple], workers: int) -> bool:
    pool, tally = Pool(), Counter()
    with ThreadPoolExecutor(workers) as threads:
        replies = threads.map(lambda job: pool.call(f"soundness:{function}", job, 20), jobs.values())
        for name, reply in zip(jobs, replies, strict=True):
            found, kind = reply.value or ([] if reply.timed_out else [reply.failure], "killed")
            tally.update([str(kind), *["FAULTS"] * bool(found)])
            for text in found:
                print(f"{name}: {text}", flush=True)
    pool.close()
    print(f"{len(jobs)} claims: {dict(tally)}")
    return "FAULTS" not in tally


def repeat(claims: list[lemmata.Claim]) -> bool:
    runs = [[result.verdict for result in check_all(claims, Settings(), jobs)] for jobs in (None, None, None, 1)]
    unstable = {claim.id: verdicts for claim, *verdicts in zip(claims, *runs, strict=True) if len(set(verdicts)) > 1}
    print(f"{len(claims)} claims; verdicts that differ: {unstable or 'none'}")
    return not unstable


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("test", choices=["random", "mutants", "repeat"])
    parser.add_argument("files", nargs="*", default=[LEMMAS])
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, help="the first random claim's seed")
    parser.add_argument("--timeout", type=float, help="for each claim; by default 0.3 for random and 2 for mutants")
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    if options.test == "random":
        seeds = range(options.first, options.first + options.count)
        return run("one_random_claim", {str(seed): (seed, options.timeout or 0.3) for seed in seeds}, options.jobs)
    claims = [claim for file in options.files for claim in lemmata.load(file)]
    if options.test == "repeat":
        return repeat(claims)
    changed = [mutant for claim in claims if claim.expect == "true" for mutant in mutants(claim)]
    jobs = {f"{one.id}: {one.assume} => {one.show}": (one.statement, options.timeout or 2) for one in changed}
    return run("one_mutant", jobs, options.jobs)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
