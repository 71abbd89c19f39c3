"""The output of `lemmata regret`, as JSON and as text."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from rich.cells import cell_len

from ..base.prose import counted
from ..base.terminal import one_line, styled
from ..solvers.regret.columns import Number
from ..solvers.regret.refinement import Compared
from ..solvers.regret.results import CellCosts
from ..solvers.regret.tables.scan import TableResult

_NAME_LENGTH = 48


def as_object(result: TableResult, top: int) -> dict[str, Any]:
    """Put the first representation's figures at the top level, and with --compare list them all."""
    compared = result.representations
    report: dict[str, Any] = {"format": 1, **_figures(compared[0].decomposition, top)}
    if len(compared) > 1:
        report["representations"] = [
            {"name": name, **_figures(split, top), "refines": refines} for name, split, refines in compared
        ]
    report["warnings"] = [f"{name}: {split.warning}" for name, split, _ in compared if split.warning]
    report["notes"] = result.notes
    return report


def _figures(split: CellCosts, top: int) -> dict[str, Any]:
    totals = {
        name: value
        for name in ("floor", "regret", "execution", "total_weight", "weakness")
        if (value := getattr(split, name)) is not None
    }
    figures: dict[str, Any] = {name: float(value) for name, value in totals.items()}
    figures |= {
        "rows": split.rows,
        "cells": split.cells,
        "singletons": split.singletons,
        "generalisation": split.generalisation,
        "held_out": split.held_out and split.held_out._asdict(),
    }
    if isinstance(split.floor, Fraction):
        figures["exact"] = {name: _fraction(value) for name, value in totals.items()}
    if split.informative:
        figures["informative"] = {name: float(value) for name, value in split.informative._asdict().items()}
    figures["costliest"] = [_cell_figures(split, cell) for cell in split.costliest(top).tolist()]
    return figures


def _cell_figures(split: CellCosts, cell: int) -> dict[str, Any]:
    figures = {
        "cell": [str(part) for part in split.names[cell]],
        "rows": int(split.sizes[cell]),
        "mass": float(split.masses[cell]),
        "floor": float(split.costs[cell]),
        "best_bet": int(split.optimal_policy[cell]),
    }
    if split.policy is not None and split.execution_costs is not None:
        figures |= {"policy": float(split.policy[cell]), "execution": float(split.execution_costs[cell])}
    return figures


def _fraction(value: Fraction) -> str:
    # Through `Decimal`, because `str` refuses an integer of more than 4,300 digits.
    numerator, denominator = Decimal(value.numerator), Decimal(value.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def _number(value: Number) -> str:
    if isinstance(value, Fraction) and value.denominator > 1 and math.log10(value.denominator) < 20:
        return f"{value} = {float(value):.6g}"
    return f"{float(value):.6g}"


def cell_label(split: CellCosts, cell: int) -> str:
    label = one_line(", ".join(map(str, split.names[cell])))
    return label if len(label) <= _NAME_LENGTH else label[: _NAME_LENGTH - 3] + "..."


def as_text(result: TableResult, top: int) -> str:
    name, split, _ = result.representations[0]
    counts = f"{counted(split.rows, 'row')} in {counted(split.cells, 'cell')}"
    sections = [f"{styled(one_line(name), 'bold')}: {counts}", _totals(split)]
    if len(split.costliest(top)):
        sections.append(_costliest(split, top))
    if len(result.representations) > 1:
        sections.append(_comparison(result.representations))
    return "\n\n".join(sections)


def _totals(split: CellCosts) -> str:
    rows = [["floor", _number(split.floor), "the regret that the representation forces"]]
    if split.regret is not None and split.execution is not None:
        rows.append(["execution", _number(split.execution), "what the policy adds"])
        rows.append(["regret", _number(split.regret), "the two together"])
    if split.held_out:
        estimate, low, high = split.held_out
        meaning = f"if the rows are a sample, the true floor is in [{low:.3g}, {high:.3g}] (95%)"
        rows.append(["held out", _number(estimate), meaning])
    if split.informative:
        unweighted, floor, lower = map(float, split.informative)
        meaning = f"the floor of those rows, {floor:.6g}, is in [{lower:.6g}, {unweighted:.6g}]"
        rows.append(["K_gamma", _number(split.informative.unweighted), meaning])
    return _aligned(rows)


def _costliest(split: CellCosts, top: int) -> str:
    policy, execution = split.policy, split.execution_costs
    rows = [["costliest cells", "rows", "mass", "floor", "best bet"]]
    rows[0] += [] if policy is None else ["policy", "execution"]
    for cell in split.costliest(top).tolist():
        figures = [split.masses[cell], split.costs[cell], split.optimal_policy[cell]]
        if policy is not None and execution is not None:
            figures += [policy[cell], execution[cell]]
        rows.append([cell_label(split, cell), f"{split.sizes[cell]:,}", *(f"{float(x):.4g}" for x in figures)])
    return _aligned(rows, heading=True)


def _comparison(compared: Sequence[Compared]) -> str:
    sampled = compared[0].decomposition.held_out is not None
    rows = [["representation", "cells", "floor", *["held out", "true floor (95%)"] * sampled, "refines"]]
    for name, split, refines in sorted(compared, key=lambda entry: entry.decomposition.floor):
        row = [one_line(name), f"{split.cells:,}", _number(split.floor)]
        if split.held_out:
            estimate, low, high = split.held_out
            row += [_number(estimate), f"[{low:.3g}, {high:.3g}]"]
        rows.append([*row, one_line(", ".join(refines))])
    return _aligned(rows, heading=True)


def _aligned(rows: list[list[str]], *, heading: bool = False) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
    if heading:
        lines[0] = styled(lines[0], "bold")
    return "\n".join(lines)
