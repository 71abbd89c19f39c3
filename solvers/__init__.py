"""The papers' methods as numerical solvers. `regret` and `control` hold the full interfaces."""

from typing import TYPE_CHECKING

from ..base.lazy import lazy_exports

if TYPE_CHECKING:
    from .control import ControlProblem, solve_control
    from .regret import regret_floor

__all__ = ["ControlProblem", "regret_floor", "solve_control"]

__getattr__ = lazy_exports(
    __name__, {"ControlProblem": ".control", "regret_floor": ".regret", "solve_control": ".control"}
)
