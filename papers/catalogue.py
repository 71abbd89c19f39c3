"""The experiments by name. None is imported until it is asked for."""

from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec

from ..base.errors import InputError
from .experiment import Outcome, Settings

_PACKAGES = {"regret": ".regret.experiments", "control": ".control.figures"}
_AUTODIFF = ("jax", "optax")

# Each experiment, with the modules it needs from the `experiments` extra.
_OPTIONAL_MODULES: dict[str, tuple[str, ...]] = {
    "regret/table3": (),
    "regret/table4": _AUTODIFF,
    "regret/table5": _AUTODIFF,
    "regret/table6": _AUTODIFF,
    "regret/auxiliary": (*_AUTODIFF, "gymnasium"),
    **{f"control/figure{number}": () for number in range(1, 6)},
}
NAMES = tuple(_OPTIONAL_MODULES)


def select(name: str) -> tuple[str, ...]:
    """List the experiments that `name` stands for, having checked that all of them can run here."""
    if name != "all" and name not in NAMES:
        close = get_close_matches(name.lower(), NAMES, n=1, cutoff=0.5)
        hint = f"\n  = hint: did you mean `{close[0]}`?" if close else ""
        raise InputError(f"no experiment is named `{name}`{hint}\n  = names: {', '.join(NAMES)}, all")
    chosen = NAMES if name == "all" else (name,)
    needed = {module for each in chosen for module in _OPTIONAL_MODULES[each]}
    if missing := sorted(module for module in needed if find_spec(module) is None):
        raise InputError(
            f"`{name}` needs the `experiments` extra (not installed: {', '.join(missing)})\n"
            '  = hint: in a checkout of lemmata, run: pip install ".[experiments]"'
        )
    return chosen


def load(name: str) -> Callable[[Settings], Outcome]:
    """Import the function that runs the experiment `name`, one of `NAMES`."""
    paper, module = name.split("/")
    run: Callable[[Settings], Outcome] = import_module(f"{_PACKAGES[paper]}.{module}", __package__).run
    return run
