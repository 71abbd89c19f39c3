"""Annotations for GitHub Actions, which pin a message to a file and line."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...base.terminal import printable
from ..outcomes.results import Status
from .model import Run, explanation, headline, location


def is_active() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotations(run: Run) -> Iterator[str]:
    for result in run.results:
        if not result.ok:
            message = "\n".join([f"{result.id}: {headline(result)}", *explanation(result)])
            yield annotation(message, location(result.claim), is_error=result.status is Status.CONTRADICTED)
            for step in (result.steps[number - 1] for number in result.failing_steps):
                message = "\n".join([f"{step.id}: {headline(step)}", *explanation(step)])
                yield annotation(message, location(step.claim), is_error=result.claim.expect != "false")
    for item in run.regressions:
        message = "\n".join([f"{item.id} {item.message}", *item.details])
        yield annotation(message, location(item.claim), is_error=item.status is Status.CONTRADICTED)


def annotation(message: str, place: tuple[str, int] | None, *, is_error: bool = True) -> str:
    properties = "title=lemmata"
    if place:
        path, workspace = Path(os.path.abspath(place[0])), os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
        file = path.relative_to(workspace).as_posix() if path.is_relative_to(workspace) else place[0]
        properties = f"file={_escaped(file).replace(':', '%3A').replace(',', '%2C')},line={place[1]},{properties}"
    return f"::{'error' if is_error else 'warning'} {properties}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
