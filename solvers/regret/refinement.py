"""Refinement, and several representations side by side (Proposition 2)."""

from collections.abc import Mapping
from typing import NamedTuple

from ...base.errors import InputError
from .cells import Cells, key_columns
from .codebook import Codes
from .columns import Column, sized
from .decomposition import decompose_quietly
from .results import CellCosts
from .tally import Tally


class Compared(NamedTuple):
    name: str
    decomposition: CellCosts
    refines: tuple[str, ...]  # the others whose floor this one cannot exceed, whatever `p` is


def common_refinement(first: Column, *others: Column) -> Codes:
    """Return the coarsest representation that keeps apart whatever any of the given ones does.

    >>> common_refinement([0, 0, 1, 1], ["x", "y", "y", "y"]).tolist()
    [0, 1, 2, 2]
    """
    keys = key_columns(first, "cell")
    rows = len(keys[0].values)
    if not rows:
        raise InputError("`cell` has no rows")
    for other in others:
        keys += key_columns(other, "cell", rows)
    return Cells.of_keys(keys).codes


def refines(fine: Column, coarse: Column, test: Column | None = None) -> bool:
    """Say whether every cell of `fine` lies inside a cell of `coarse`. Its floor is then no higher."""
    cells = Cells.of(fine, test)
    parents = Cells.of(coarse, rows=len(cells.codes)).codes
    return bool((parents[cells.first_rows][cells.codes] == parents).all())


def compare_representations(
    representations: Mapping[str, Column],
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    *,
    exact: bool = False,
    seed: int = 0,
) -> list[Compared]:
    """Decompose each named representation of the same rows, and return them from the lowest floor up."""
    if not isinstance(representations, Mapping):
        raise InputError("`representations` must map each name to its `cell` column")
    # An iterator can be read only once.
    p, test, weight = (
        None if column is None else sized(column, name)
        for name, column in (("p", p), ("test", test), ("weight", weight))
    )
    splits = {
        name: decompose_quietly(cell, p, test, weight, None, Tally(exact=exact, seed=seed))
        for name, cell in representations.items()
    }

    def coarser_than(name: str) -> tuple[str, ...]:
        others = (other for other in splits if other != name)
        return tuple(other for other in others if refines(splits[name].row_cells, splits[other].row_cells))

    compared = [Compared(name, split, coarser_than(name)) for name, split in splits.items()]
    return sorted(compared, key=lambda entry: (entry.decomposition.floor, entry.decomposition.cells))
