"""Many tests run provers in their own process, which must then keep time as a worker does."""

import gc

import pytest

from lemmata.verify.engine.independence import stop_charging_for_overhead

stop_charging_for_overhead()


@pytest.fixture(autouse=True, scope="module")
def _short_collections():
    """Provers give side conditions a fraction of a second, which collecting what earlier tests left can use up."""
    gc.collect()
    gc.freeze()
