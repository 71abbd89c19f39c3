"""The long runs of the soundness tests. Each exits with 1 if it finds anything.

python benchmarks/soundness.py random [--count 20000]    random claims against the evaluator
python benchmarks/soundness.py mutants [FILE]            every mutant of every true lemma
python benchmarks/soundness.py repeat [FILE ...]         three runs and one with a single job must agree
python benchmarks/soundness.py busy [FILE ...]           a quiet run and one beside six busy processes must agree

Without a file, `busy` takes the built-in suite and the others take the lemmas.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from settled import LEMMAS

import lemmata
from lemmata.papers.suite import built_in_suite
from lemmata.verify.engine.pool import Pool
from lemmata.verify.engine.runner import Checkable, Settings, available_cores, check_all

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from mutants import attack, mutants  # noqa: E402
from random_analysis import disagreements_on_analysis  # noqa: E402
from random_claims import disagreements, disagreements_on_chance, disagreements_on_functions  # noqa: E402

BUSY_PROCESSES = 6
# It ends by itself if this script is killed outright.
SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"


def one_random_claim(job, report):
    seed, timeout = job
    slower = {5: disagreements_on_analysis, 6: disagreements_on_chance, 7: disagreements_on_functions}
    return slower[seed % 8](seed, 10 * timeout) if seed % 8 in slower else disagreements(seed, timeout)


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


def verdicts(name: str, claims: list[Checkable], jobs: int | None) -> list[str]:
    start = time.monotonic()
    results = list(check_all(claims, Settings(), jobs))
    met = sum(result.ok for result in results)
    print(f"{name}: {met} of {len(claims)} as expected, in {time.monotonic() - start:.1f} s", flush=True)
    return [str(result.verdict) for result in results]


def agree(claims: list[Checkable], runs: list[list[str]]) -> bool:
    unstable = {claim.id: found for claim, *found in zip(claims, *runs, strict=True) if len(set(found)) > 1}
    print(f"{len(claims)} claims; verdicts that differ: {unstable or 'none'}")
    return not unstable


def repeat(claims: list[Checkable]) -> bool:
    runs = [verdicts(f"run {number}", claims, None) for number in (1, 2, 3)]
    return agree(claims, [*runs, verdicts("one job", claims, 1)])


@contextmanager
def busy_processes() -> Iterator[None]:
    """Each calls `setsid`, or Linux would give them one share of the processor between them."""
    with ExitStack() as running:
        for _ in range(BUSY_PROCESSES):
            process = subprocess.Popen([sys.executable, "-c", SPIN, str(os.getpid())], start_new_session=True)
            running.enter_context(process)
            running.callback(process.kill)
        yield


def busy(claims: list[Checkable], jobs: int) -> bool:
    quiet = verdicts("quiet", claims, jobs)
    with busy_processes():
        return agree(claims, [quiet, verdicts("busy", claims, jobs)])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("test", choices=["random", "mutants", "repeat", "busy"])
    parser.add_argument("files", nargs="*")
    parser.add_argument("--only", action="append", metavar="GLOB", help="take the claims whose id matches")
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0, help="the first random claim's seed")
    parser.add_argument("--timeout", type=float, help="for each claim; by default 0.3 for random and 2 for mutants")
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    if options.test == "random":
        seeds = range(options.first, options.first + options.count)
        return run("one_random_claim", {str(seed): (seed, options.timeout or 0.3) for seed in seeds}, options.jobs)
    claims = [claim for file in options.files for claim in lemmata.load(file)]
    claims = claims or (built_in_suite() if options.test == "busy" else lemmata.load(LEMMAS))
    claims = [claim for claim in claims if any(fnmatchcase(claim.id, glob) for glob in options.only or ["*"])]
    if not claims:
        parser.error("no claim matches --only")
    if options.test == "repeat":
        return repeat(claims)
    if options.test == "busy":
        return busy(claims, options.jobs)
    changed = [mutant for claim in claims if claim.expect == "true" for mutant in mutants(claim)]
    jobs = {f"{one.id}: {one.assume} => {one.show}": (one.statement, options.timeout or 2) for one in changed}
    return run("one_mutant", jobs, options.jobs)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
