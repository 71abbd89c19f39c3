"""Jobs that observe a worker from the inside."""

import gc
import sys
import time
from collections.abc import MutableMapping, MutableSequence, MutableSet
from importlib import import_module
from pkgutil import walk_packages

from lemmata import verify
from lemmata.verify.toolkit.budget import Deadline


def import_everything(_, report):
    for module in walk_packages(verify.__path__, "lemmata.verify."):
        import_module(module.name)


def module_state(_, report):
    """The size of each cache and container in lemmata's modules."""
    gc.collect()
    sizes = {}
    for module in [name for name in sys.modules if name.startswith("lemmata.")]:
        for name, value in vars(sys.modules[module]).items():
            if hasattr(type(value), "cache_info"):
                sizes[module, name] = value.cache_info().currsize
            elif isinstance(value, MutableMapping | MutableSequence | MutableSet) and not name.startswith("__"):
                sizes[module, name] = len(value)
    del sizes["lemmata.spec.language.core.terms", "_interned"]  # a term is the same whether found there or made anew
    return sizes


def has_time_after_importing(path, report):
    deadline = Deadline(0.5)
    sys.path.append(str(path.parent))
    import_module(path.stem)
    return bool(deadline.left)


def has_time_after_sleeping(seconds, report):
    deadline = Deadline(0.5)
    time.sleep(seconds)
    return bool(deadline.left)


def work_for(seconds, report):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "finished"
