"""The pytest plugin: each claim of a `*.claims.toml` file is a test.

pytest loads this in every project, so nothing else of lemmata is imported until such a file is found.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import lemmata

if TYPE_CHECKING:
    from lemmata.spec.language.text.loader import Loader
    from lemmata.verify.engine.runner import Checker

_CHECKER = pytest.StashKey["Checker"]()
_LOADER: "pytest.StashKey[Loader]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmata")
    group.addoption("--lemmata-timeout", type=float, metavar="SECONDS", help="a wall-clock limit for each claim")
    group.addoption("--lemmata-certificates", metavar="DIR", help="store proofs and witnesses there, and recheck them")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("lemmata_timeout") is not None:
        _checker(config)  # rejects a bad value before any test runs


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ClaimFile.from_parent(parent, path=file_path) if file_path.name.endswith(".claims.toml") else None


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if _CHECKER in config.stash and (store := config.stash[_CHECKER].settings.certificates):
        for note in store.notes:
            terminalreporter.write_line(f"lemmata: {note}")


def _checker(config: pytest.Config) -> "Checker":
    """One for the whole run, so that a claim is checked once however many others cite it."""
    from lemmata.base.errors import InputError
    from lemmata.verify.engine.certificates.store import Store
    from lemmata.verify.engine.pool import Pool
    from lemmata.verify.engine.runner import Checker, Settings

    if _CHECKER not in config.stash:
        folder = config.getoption("lemmata_certificates")
        store = None if folder is None else Store(config.invocation_params.dir / folder)
        try:
            config.stash[_CHECKER] = Checker(Pool(), Settings(config.getoption("lemmata_timeout"), certificates=store))
        except InputError as error:
            raise pytest.UsageError(f"--lemmata-timeout: {error}") from None
        config.add_cleanup(config.stash[_CHECKER].pool.close)
    return config.stash[_CHECKER]


def _claims_in(path: Path, config: pytest.Config) -> list["lemmata.Claim"]:
    """The very claims that other files cite, and not copies of them, so that none is checked twice."""
    from lemmata.spec.language.text.loader import Loader, library

    loader = config.stash.setdefault(_LOADER, Loader())
    return [claim for claim in library().values() if path.samefile(str(claim.path))] or loader.load(path)


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from lemmata.base.terminal import one_line

        try:
            claims = _claims_in(self.path, self.config)
        except lemmata.SpecError as error:
            raise self.CollectError(f"error: {error}") from None
        for claim in claims:
            item = ClaimTest.from_parent(self, name=one_line(claim.id).replace("::", ":"), claim=claim)
            item.extra_keyword_matches.update(claim.tags)
            yield item


class ClaimTest(pytest.Item):
    def __init__(self, *, claim: "lemmata.Claim", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        from lemmata.base.terminal import one_line
        from lemmata.verify.reports.model import explanation, headline

        result = _checker(self.config).check(self.claim)
        self.user_properties.append(("verdict", str(result.verdict)))
        if not result.ok:
            first = f"{headline(result)}, but expected {self.claim.expect}"
            lines = [first, f"{self.claim.path}:{self.claim.line}: {self.claim.show}", *explanation(result)]
            pytest.fail("\n".join(map(one_line, lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, (self.claim.line or 1) - 1, self.name
