"""How many claims lemmata settles, beside its peers in the same run: python benchmarks/settled.py [FILE]"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lemmata
from lemmata.verify.engine.pool import Pool
from lemmata.verify.engine.runner import Settings, available_cores, check_all
from lemmata.verify.outcomes.results import Status

PEERS = ("z3", "cvc5", "sympy", "hypothesis")
LEMMAS = Path(__file__).parent / "corpus" / "lemmas.toml"


def settled_by(peer: str, claims: list[lemmata.Claim], timeout: float) -> set[str]:
    pool = Pool()
    with ThreadPoolExecutor(available_cores()) as threads:
        replies = list(
            threads.map(lambda claim: pool.call(f"peers:{peer}", (claim.statement, timeout), timeout), claims)
        )
    pool.close()
    return {claim.id for claim, reply in zip(claims, replies, strict=True) if reply.value == claim.expect}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=LEMMAS)
    parser.add_argument("--timeout", type=float, default=20)
    options = parser.parse_args()
    claims = lemmata.load(options.file)
    results = list(check_all(claims, Settings(options.timeout)))
    columns = {peer: settled_by(peer, claims, options.timeout) for peer in PEERS}
    columns["Any peer"] = set().union(*columns.values())
    columns["lemmata"] = {result.id for result in results if result.ok}

    print(f"| Group | Claims | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 2)}")
    for group in (*dict.fromkeys(claim.tags[0] for claim in claims), "all"):
        members = {claim.id for claim in claims if group in ("all", claim.tags[0])}
        print(f"| {group} | {len(members)} | {' | '.join(str(len(ids & members)) for ids in columns.values())} |")
    print(
        "\nNot settled:", ", ".join(f"{result.id} ({result.verdict})" for result in results if not result.ok) or "none"
    )
    wrong = [result.id for result in results if result.status is Status.CONTRADICTED]
    print("Wrong:", ", ".join(wrong) or "none")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
