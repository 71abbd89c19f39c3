"""An experiment's outcome as files, as JSON and as text."""

import io
import json
import math
import tempfile
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.terminal import one_line, styled
from .experiment import Comparison, Outcome, Settings

_DOTS_PER_INCH = 110
_TEXT_WIDTH = 100


def prepare_folder(folder: Path) -> None:
    """Create `folder` and try it out, so that a long run does not end with nowhere to write."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {folder}: {cause}\n  = hint: choose a folder with --out") from None


def save(name: str, settings: Settings, outcome: Outcome, folder: Path) -> dict[str, Any]:
    """Write the data file and the plot, and return the summary that `--json` prints."""
    # A quick run has files of its own, so that it never replaces the results of a long one.
    stem = name.replace("/", "-") + ("-quick" if settings.quick else "")
    data_file, plot_file = folder / f"{stem}.json", folder / f"{stem}.png"
    summary = {
        "name": name,
        "title": outcome.title,
        "quick": settings.quick,
        "seed": settings.seed,
        "comparisons": _plain(outcome.comparisons),
        "findings": list(outcome.findings),
    }
    record = {**summary, "data": _plain(outcome.data)}
    write_atomically(data_file, json.dumps(record, indent=1, allow_nan=False) + "\n")
    image = io.BytesIO()
    outcome.figure.savefig(image, format="png", dpi=_DOTS_PER_INCH)
    write_atomically(plot_file, image.getvalue())
    return {**summary, "files": {"data": str(data_file), "plot": str(plot_file)}}


def as_text(name: str, outcome: Outcome, files: Mapping[str, str]) -> str:
    """Lay out our figures beside the printed ones, then the findings and the files written."""
    lines = [styled(f"{name}: {outcome.title}", "bold"), ""]
    if outcome.comparisons:
        has_notes = any(row.note for row in outcome.comparisons)
        rows = [("quantity", "ours", "printed", "note" if has_notes else "")]
        rows += [_cells(row) for row in outcome.comparisons]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        header, *body = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += [styled(header, "dim"), *body, ""]
    for finding in outcome.findings:
        lines += textwrap.wrap(finding, _TEXT_WIDTH, initial_indent="  - ", subsequent_indent="    ")
    if outcome.findings:
        lines.append("")
    lines += [f"  {kind}: {one_line(path)}" for kind, path in files.items()]
    return "\n".join(lines)


def _cells(row: Comparison) -> tuple[str, str, str, str]:
    error = "" if row.standard_error is None else f" ± {row.standard_error:.2g}"
    return row.quantity, _cell(row.ours) + error, _cell(row.printed), row.note


def _cell(value: float | str | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, str | int) else f"{float(value):.4g}"


def _plain(value: Any) -> Any:
    """Convert to what strict JSON holds: fractions become text, and NaN and infinities null."""
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Fraction):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
