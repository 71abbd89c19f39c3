"""Making a worker treat each claim as if it were its first.

Effort is budgeted, so whatever one claim leaves behind changes how far the next one gets.
"""

import gc
import sys
from functools import cache
from importlib import machinery
from types import ModuleType

from flint import ctx

from ..toolkit.budget import off_the_clock

_MEMOISED = type(cache(len))
_COLLECT_AFTER = 100_000  # new objects; at the default of 700, collecting takes much of an import of sympy


def forget() -> None:
    """Empty each `functools` cache at the top level of a module. Other state belongs in a claim's own objects."""
    for name, module in list(sys.modules.items()):
        if name.startswith("lemmata."):
            for value in vars(module).values():
                if type(value) is _MEMOISED:
                    value.cache_clear()
    if sympy_cache := sys.modules.get("sympy.core.cache"):
        sympy_cache.clear_cache()
    ctx.default()  # an attempt may have been interrupted just as it restored the precision


class _UnchargedLoader(machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with off_the_clock():
            super().exec_module(module)


def stop_charging_for_overhead() -> None:
    """Libraries load on first use, which the claim that happens to come first must not pay for."""
    gc.set_threshold(_COLLECT_AFTER)
    hook = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_UnchargedLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()
