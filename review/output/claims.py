"""The steps that were read, as a claim file. Those that the text only puts forward are no claims, and are left out."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

from ...base.terminal import one_line
from ...spec.language.text.claim import Claim
from ..checking.findings import Finding, Review, Status

MARK = "# Written by `lemmata review`"


def claim_file(review: Review) -> str:
    lines = [f"{MARK}. Edit it, check it and lock it.", "format = 1", f"title = {_string(review.paper.name)}"]
    seen: Counter[str] = Counter()
    for finding in review.findings:
        if finding.claim and finding.status is not Status.GIVEN:
            name = f"{finding.file.rpartition('.')[0].replace(':', '-')}-{finding.line}"
            seen[name] += 1
            lines += _claim(review, finding, finding.claim, name + f"-{seen[name]}" * (seen[name] > 1))
    return "\n".join(lines) + "\n"


def _claim(review: Review, finding: Finding, claim: Claim, name: str) -> Iterator[str]:
    yield ""
    yield from (f"# {one_line(line.strip())}" for line in review.source_of(finding))
    legend = [f"{unknown} stands for {tex}." for unknown, tex in finding.unknowns.items()]
    keys = {
        "id": _string(name),
        "source": _string(f"{finding.file}:{finding.line}"),
        "tags": f"[{_string(finding.status)}]",
        "note": _string(" ".join([f"{finding.reason}."] * bool(finding.reason) + legend)),
        "vars": _table(claim.vars),
        "let": _table(claim.let),
        "assume": f"[{', '.join(map(_string, claim.assume))}]",
        "show": _string(claim.show),
    }
    yield "[[claim]]"
    yield from (f"{key} = {value}" for key, value in keys.items() if value not in ('""', "[]", "{  }"))


def _table(entries: Mapping[str, str]) -> str:
    return f"{{ {', '.join(f'{_key(key)} = {_string(value)}' for key, value in entries.items())} }}"


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _string(key)


def _string(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)
