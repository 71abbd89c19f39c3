"""The long run of the random-claim test: python benchmarks/soundness.py [--count 20000] [--first 0]"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lemmata.verify.running.pool import Pool
from lemmata.verify.running.runner import available_cores

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))


def one_claim(job, report):
    from random_claims import disagreements

    return disagreements(*job)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=0.5)
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    seeds, pool, tally = range(options.first, options.first + options.count), Pool(), Counter()
    with ThreadPoolExecutor(options.jobs) as threads:
        replies = threads.map(lambda seed: pool.call("soundness:one_claim", (seed, options.timeout), 20), seeds)
        for seed, reply in zip(seeds, replies, strict=True):
            found, verdict = reply.value or ([] if reply.timed_out else [f"random-{seed}: {reply.failure}"], "killed")
            tally.update([str(verdict), *["disagreements"] * bool(found)])
            for text in found:
                print(text, flush=True)
    pool.close()
    print(f"{options.count} claims: {dict(tally)}")
    return int("disagreements" in tally)


if __name__ == "__main__":
    sys.exit(main())
