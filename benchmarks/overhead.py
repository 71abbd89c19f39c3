"""What lemmata costs on easy claims: python benchmarks/overhead.py [FILE]

First, the whole command against one bare z3 process, on the claims that bare z3 settles. z3 is handed
ready-made scripts, so translation is not charged to it. Second, the cost per claim of 100 and of 1,000.
"""

import argparse
import json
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
CHECK = [sys.executable, "-m", "lemmata", "check", "--json", "--no-cache"]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def against_z3(file: Path, folder: Path, limit: float, repeats: int) -> None:
    claims = lemmata.load(file)
    easy = settled_by("z3", claims, limit)
    scripts = folder / "scripts.json"
    scripts.write_text(json.dumps([z3_scripts(claim.statement) for claim in claims if claim.id in easy]))
    ours = [*CHECK, str(file), *(f"--only={name}" for name in easy)]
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
        print(f"{count:5} claims: {1000 * seconds([*CHECK, str(folder / 'many.toml')]) / count:.1f} ms each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=LEMMAS)
    parser.add_argument("--limit", type=float, default=5, help="z3's time for one claim")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        against_z3(options.file, Path(scratch), options.limit, options.repeats)
        scaling(Path(scratch))
