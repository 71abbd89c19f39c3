"""Substitution takes short cuts past binders, and must give the very term that opening each of them gives."""

import pytest
from random_terms import RandomTerms, k, n, x, y

from lemmata.spec.language.core.algebra import rebuild
from lemmata.spec.language.core.binders import map_children, replace, verbatim
from lemmata.spec.language.core.terms import ZERO


def by_opening(term, values, builder):
    if term.free.isdisjoint(values):
        return term
    return values[term] if term in values else map_children(term, lambda z: by_opening(z, values, builder), builder)


@pytest.mark.parametrize("builder", [verbatim, rebuild])
def test_substitution_is_as_if_every_binder_were_opened(builder):
    nested = 0
    for seed in range(600):
        draw = RandomTerms(seed)
        term = draw.term("RT"[seed % 2], 4)
        values = {x: draw.term("R", seed % 3), y: ZERO, k: draw.term("I", seed % 2), n: n + seed % 2}
        nested += term.height > 1
        assert replace(term, values, builder) is by_opening(term, values, builder), seed
    assert nested > 50
