"""Where each claim stands in the HTML report, and how claims lead to one another."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from urllib.parse import quote

from ...spec.language.text.claim import Claim
from ...spec.language.text.loader import library
from ...spec.language.text.paper import Paper
from ..engine.runner import Checkable
from ..outcomes.results import Result, Status
from ..toolkit.library import cited_name
from .argument import cited_by, proof_to_show
from .model import erratum_kind, is_erratum, public_location

# The sections of a paper, in order.
HEADINGS = {
    "failure": "Failures",
    "inconclusive": "Inconclusive",
    "result": "Errata that change a result",
    "slip": "Slips and edge cases",
    "erratum": "Errata",
    "none": "Expected to fail, but no errata",
    "holds": "Expected to hold",
}


@dataclass(frozen=True)
class Entry:
    """A result, and those that mend it."""

    result: Result
    mended_by: Sequence[Result]
    part: str  # of the paper


@dataclass(frozen=True)
class Section:
    kind: str  # a key of `HEADINGS`
    entries: Sequence[Entry]

    @property
    def parts(self) -> list[tuple[str, list[Entry]]]:
        return [(part, list(entries)) for part, entries in groupby(self.entries, lambda entry: entry.part)]


@dataclass(frozen=True)
class Chapter:
    """The claims of one paper, or of one file that names none."""

    title: str
    authors: Sequence[str]
    sections: Sequence[Section]

    @property
    def results(self) -> list[Result]:
        entries = (entry for section in self.sections for entry in section.entries)
        return [result for entry in entries for result in (entry.result, *entry.mended_by)]


class Contents:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = {result.claim: result for result in results}
        self.anchors = _anchors(list(self.results))
        self.mended_by, self.used_by = (
            defaultdict[Checkable, list[Result]](list),
            defaultdict[Checkable, list[Result]](list),
        )
        for result in self.results.values():
            if (erratum := mended(result.claim)) in self.results:
                self.mended_by[erratum].append(result)
            for lemma in lemmas_of(result):
                self.used_by[lemma].append(result)

    @property
    def chapters(self) -> list[Chapter]:
        """In the order of the run, but those with a failure first."""
        groups = defaultdict[Paper | tuple[str, str], list[Result]](list)
        for claim, result in self.results.items():
            file = (claim.origin.title, claim.path or "") if isinstance(claim, Claim) else ("", "")
            if self._erratum_beside(result) is None:
                groups[claim.paper or file].append(result)
        chapters = (self._chapter(key, results) for key, results in groups.items())
        return sorted(chapters, key=lambda chapter: min(2, list(HEADINGS).index(chapter.sections[0].kind)))

    def kind(self, result: Result) -> str:
        """The section in which it stands."""
        if erratum := self._erratum_beside(result):
            return self.kind(erratum)
        if not result.ok:
            return "failure" if result.status is Status.CONTRADICTED else "inconclusive"
        return "holds" if result.claim.expect == "true" else erratum_kind(result.claim) or "erratum"

    def _erratum_beside(self, result: Result) -> Result | None:
        """A mended form that holds is shown with its erratum. One that does not must be seen among the failures."""
        erratum = self.results.get(mended(result.claim) or result.claim)
        holds = result.ok and result.claim.expect == "true"
        return erratum if holds and erratum and (is_erratum(erratum) or erratum.witness is not None) else None

    def _chapter(self, key: Paper | tuple[str, str], results: Sequence[Result]) -> Chapter:
        place = public_location(results[0].claim)
        paper = key if isinstance(key, Paper) else Paper(key[0] or (place[0] if place else "Other claims"))
        entries = []
        for result in results:
            beside = [other for other in self.mended_by[result.claim] if self._erratum_beside(other)]
            part = paper.part_of(result.claim.source) or ("Elsewhere" if paper.order else "")
            entries.append(Entry(result, beside, part))
        places = {part: number for number, part in enumerate(paper.order)}
        entries.sort(key=lambda entry: places.get(entry.part, len(places)))
        sections = (Section(kind, [x for x in entries if self.kind(x.result) == kind]) for kind in HEADINGS)
        return Chapter(paper.title, paper.authors, [section for section in sections if section.entries])


def mended(claim: Checkable) -> Claim | None:
    return claim.origin.neighbours.get(claim.mends) if isinstance(claim, Claim) and claim.mends else None


def lemmas_of(result: Result) -> list[Claim]:
    """Those in `uses`, and those of the library that its proofs cite."""
    proofs = (step for proof in map(proof_to_show, (result, *result.steps)) if proof for step in proof.walk())
    listed = result.claim.compiled.cited if isinstance(result.claim, Claim) else ()
    lemmas = dict.fromkeys((*listed, *lemmas_named(cited_by(proofs), result.claim)))
    return [lemma for lemma in lemmas if lemma is not result.claim]


def lemmas_named(names: Sequence[str], user: Checkable) -> Iterator[Claim]:
    """The claims that the kernel knows by these names. The claim's own steps are left out."""
    pairs = zip(user.statement.citations, user.compiled.cited, strict=False) if isinstance(user, Claim) else ()
    own = {cited_name(citation.claim_id): claim for citation, claim in pairs}
    for name in names:
        if found := own.get(name) or library().get(name):
            yield found


def _anchors(claims: Sequence[Checkable]) -> dict[Checkable, str]:
    """The id, or `FILE:ID` where several files have it. None has a `/`, which the page's other anchors have."""
    uses, anchors = Counter(claim.id for claim in claims), dict[str, Checkable]()
    for claim in claims:
        place = public_location(claim)
        name = f"{place[0]}:{claim.id}" if place and uses[claim.id] > 1 else claim.id
        name = quote(name, safe=":", errors="backslashreplace")
        anchors[next(x for number in count(1) if (x := name + f"+{number}" * (number > 1)) not in anchors)] = claim
    return {claim: anchor for anchor, claim in anchors.items()}
