"""What lemmata costs on easy claims: python benchmarks/overhead.py [FILE]

First, the whole command against one bare z3 process, on the claims that bare z3 settles. z3 is handed
ready-made scripts, so translation is not charged to it. Second, the cost per claim of 100 and of 1,000.
With --replay it measures instead how much faster stored certificates make the whole command's second run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import z3_scripts
from settled import LEMMAS, settled_by

import lemmata

BARE_Z3 = """
import json, sys, z3
for scripts in json.load(open(sys.argv[1])):
    for script in scripts:
        solver = z3.Solver(ctx=z3.Context())
        solver.from_string(script)
        if solver.check() == z3.sat:
            break
"""
CHECK = [sys.executable, "-m", "lemmata", "check", "--json"]
AFRESH = [*CHECK, "--no-cache"]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def against_z3(file: Path, folder: Path, limit: float, repeats: int) -> None:
    claims = lemmata.load(file)
    easy = settled_by("z3", claims, limit)
    scripts = folder / "scripts.json"
    scripts.write_text(json.dumps([z3_scripts(claim.statement) for claim in claims if claim.id in easy]))
    ours = [*AFRESH, str(file), *(f"--only={name}" for name in easy)]
    commands = {
        "bare z3": [sys.executable, "-c", BARE_Z3, str(scripts)],
        "lemmata": ours,
        "--jobs 1": [*ours, "--jobs=1"],
    }
    runs = [[seconds(command) for command in commands.values()] for _ in range(repeats)]
    medians = [statistics.median(column) for column in zip(*runs, strict=True)]
    print(f"{len(easy)} claims that bare z3 settles within {limit:g} s each; median of {repeats} runs")
    for name, median in zip(commands, medians, strict=True):
        print(f"  {name:9} {median:6.2f} s  {median / medians[0]:.2f} times bare z3")


def scaling(folder: Path) -> None:
    forms = ("x**2 + {k} >= 2*sqrt({k})*x", "abs(x + {k}*y) <= abs(x) + {k}*abs(y)", "(x + {k})**2 > x**2 or x < 0")
    for count in (100, 1000):
        tables = (f'[[claim]]\nid = "c{k}"\nshow = "{forms[k % 3].format(k=k + 1)}"\n' for k in range(count))
        (folder / "many.toml").write_text('[vars]\nx = "real"\ny = "real"\n' + "".join(tables))
        print(f"{count:5} claims: {1000 * seconds([*AFRESH, str(folder / 'many.toml')]) / count:.1f} ms each")


def timed_check(arguments: list[str]) -> tuple[float, float, list[dict]]:
    """Seconds on the wall clock, seconds of processor time with those of the workers, and the results."""
    start, work = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.run([*CHECK, *arguments], stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, sum(os.times()[2:4]) - work, json.loads(output)["results"]


def second_run(file: Path, folder: Path, repeats: int) -> None:
    pairs = []
    for number in range(repeats):
        arguments = [str(file), f"--certificates={folder / str(number)}"]
        first, second = timed_check(arguments), timed_check(arguments)
        if changed := [a["id"] for a, b in zip(first[2], second[2], strict=True) if a["verdict"] != b["verdict"]]:
            sys.exit(f"the second run changed the verdict of {', '.join(changed)}")
        pairs.append((first, second))
    results = pairs[-1][1][2]
    print(f"{sum(row['replayed'] for row in results)} of {len(results)} claims replayed; median of {repeats} runs")
    for column, clock in enumerate(("wall clock", "processor")):
        first, second = (statistics.median(run[column] for run in runs) for runs in zip(*pairs, strict=True))
        print(f"  {clock:10} {first:6.2f} s, then {second:5.2f} s: {first / second:.1f} times as fast")
    slowest = sorted(results, key=lambda row: -row["seconds"])[:5]
    print("  slowest in the second run:", ", ".join(f"{row['id']} {row['seconds']:.2f} s" for row in slowest))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=LEMMAS)
    parser.add_argument("--limit", type=float, default=5, help="z3's time for one claim")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--replay", action="store_true", help="compare a second run with the first")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.replay:
            second_run(options.file, Path(scratch), options.repeats)
        else:
            against_z3(options.file, Path(scratch), options.limit, options.repeats)
            scaling(Path(scratch))
