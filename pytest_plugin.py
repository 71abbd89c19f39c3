"""The pytest plugin: each claim of a `*.claims.toml` file is a test.

pytest loads this in every project, so nothing else of lemmata is imported until such a file is found.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import lemmata


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("lemmata").addoption("--lemmata-timeout", type=float, metavar="SECONDS", help="for each claim")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ClaimFile.from_parent(parent, path=file_path) if file_path.name.endswith(".claims.toml") else None


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from lemmata.base.terminal import one_line

        try:
            claims = lemmata.load(self.path)
        except lemmata.SpecError as error:
            raise self.CollectError(f"error: {error}") from None
        for claim in claims:
            item = ClaimTest.from_parent(self, name=one_line(claim.id), claim=claim)
            item.extra_keyword_matches.update(claim.tags)
            yield item


class ClaimTest(pytest.Item):
    def __init__(self, *, claim: "lemmata.Claim", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        from lemmata.base.terminal import one_line
        from lemmata.verify.reports.model import explanation, verdict_label

        result = lemmata.check(self.claim, self.config.getoption("lemmata_timeout"))
        self.user_properties.append(("verdict", str(result.verdict)))
        if not result.ok:
            headline = f"{verdict_label(result)}, but expected {self.claim.expect}"
            lines = [headline, f"{self.claim.path}:{self.claim.line}: {self.claim.show}", *explanation(result)]
            pytest.fail("\n".join(map(one_line, lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, (self.claim.line or 1) - 1, self.name
