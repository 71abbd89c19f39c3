import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def _short_collections():
    """Provers give side conditions a fraction of a second, which collecting what earlier tests left can use up."""
    gc.collect()
    gc.freeze()
