"""Time `regret_floor` beside polars' streaming group-by on the same rows, in the same run.

    python benchmarks/regret_speed.py [--rows N] [--cells N] [--repeats N]

Each side starts from its own kind of columns in memory. Only lemmata checks its input. The best of the
repeats is shown, and the two sides take turns so that a busy machine slows both. The two use different
numbers of threads, so CPU time is shown beside wall time.
"""

import argparse
import math
import time
from functools import partial

import numpy as np
import polars as pl

from lemmata.solvers import regret_floor


def polars_floor(frame: pl.DataFrame, keys: list[str]) -> float:
    """Take two sums per cell, A + B and A - B, since min(A, B) is half of A + B - |A - B|."""
    p, signed = pl.col("p"), pl.col("signed")
    rows = frame.lazy().select(*keys, signed=pl.col("weight") * (2 * p - 1) / pl.max_horizontal(p, 1 - p))
    cells = rows.group_by(keys).agg(signed.sum(), absolute=signed.abs().sum())
    twice = cells.select((pl.col("absolute") - signed.abs()).sum()).collect(engine="streaming").item()
    return twice / 2 / frame["weight"].sum()


def key_kinds(codes: np.ndarray, cells: int, random: np.random.Generator):
    """Yield a name, the speed-up to reach, and the `cell` and `test` columns."""
    names = np.char.add("s", np.arange(cells).astype(f"U{len(str(cells))}"))
    yield "integer codes", 2, codes, None
    yield "integer codes and a test", 2, codes // 4, codes % 4
    yield "64-bit identifiers", 1.5, random.integers(-(2**62), 2**62, cells)[codes], None
    yield "floats", 1, random.random(cells)[codes], None
    yield "short strings (polars)", 1, pl.Series(names).gather(codes), None
    yield (
        "long strings (polars)",
        1,
        pl.select(pl.format("hidden-state-{}", pl.Series(codes))).to_series(),
        None,
    )
    yield (
        "strings and a test (polars)",
        1,
        pl.Series(names).gather(codes // 4),
        pl.Series(names).gather(codes % 4),
    )
    yield "strings (numpy)", 1, names[codes], None
    yield "strings (Python objects)", 1, names.astype(object)[codes], None


def timed(function) -> tuple[float, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    value = function()
    return time.perf_counter() - wall, time.process_time() - cpu, value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--cells", type=int, default=10**5)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    codes = random.integers(0, options.cells, options.rows)
    p, weight = random.random(options.rows), random.random(options.rows)

    print(f"{options.rows:,} rows, {options.cells:,} cells; polars has {pl.thread_pool_size()} threads")
    print(f"{'keys':28} {'lemmata wall (CPU)':>20} {'polars wall (CPU)':>20} {'speed-up (CPU)':>16}  target")
    for name, target, cell, test in key_kinds(codes, options.cells, random):
        keys = {"cell": cell} if test is None else {"cell": cell, "test": test}
        frame = pl.DataFrame({**keys, "p": p, "weight": weight})
        sides = partial(regret_floor, cell, p, test, weight), partial(polars_floor, frame, list(keys))
        runs = np.array([[timed(side) for side in sides] for _ in range(options.repeats)])
        (wall, cpu, floor), (peer_wall, peer_cpu, peer_floor) = runs.min(axis=0)
        if not math.isclose(floor, peer_floor, rel_tol=1e-9):
            raise SystemExit(f"{name}: lemmata gives {floor}, polars {peer_floor}")
        print(
            f"{name:28} {wall:10.3f} s ({cpu:.3f}) {peer_wall:10.3f} s ({peer_cpu:.3f})"
            f" {peer_wall / wall:8.1f}x ({peer_cpu / cpu:4.1f}x)"
            f"  {target}x {'met' if peer_wall >= target * wall else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
