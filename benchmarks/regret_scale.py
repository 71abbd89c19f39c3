"""Show that `lemmata regret` reads Parquet in linear time and bounded memory.

    python benchmarks/regret_scale.py [--rows N ...] [--cells N]

Each file is written to a temporary folder (about 1.8 GB at 10^8 rows) and read by the real command in its own
process. Peak memory is that process's resident set, start-up included. Needs a Unix system.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor


def write_table(path: str, rows: int, cells: int) -> None:
    import polars as pl

    row = pl.int_range(pl.len(), dtype=pl.Int64) + pl.col("start")
    block = 10**6
    parts = [
        pl.LazyFrame({"start": [start]})
        .select(pl.col("start").repeat_by(min(block, rows - start)).explode())
        .select(cell=row.hash(1) % cells, p=row.hash(2) / 2.0**64, weight=row.hash(3) / 2.0**64)
        for start in range(0, rows, block)
    ]
    pl.concat(parts).sink_parquet(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**7, 3 * 10**7, 10**8])
    parser.add_argument("--cells", type=int, default=10**5)
    options = parser.parse_args()
    print(f"{'rows':>12} {'wall s':>7} {'CPU s':>7} {'CPU ns/row':>11} {'peak MB':>8}  floor")
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "table.parquet")
            # Written elsewhere, because a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_table, path, rows, options.cells).result()
            columns = ["--cell", "cell", "--p", "p", "--weight", "weight", "--json"]
            start = time.perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", "lemmata", "regret", path, *columns], stdout=subprocess.PIPE
            )
            report = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
            wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        times = f"{wall:7.1f} {cpu:7.1f} {cpu / rows * 1e9:11.0f}"
        print(f"{report['rows']:12,} {times} {megabytes:8.0f}  {report['floor']:.6f}")


if __name__ == "__main__":
    main()
