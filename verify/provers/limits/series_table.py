"""The library's series, and the form in which another is reduced to them."""

from collections.abc import Sequence
from typing import NamedTuple

from ....spec.language.core.algebra import conjuncts, substitute
from ....spec.language.core.binders import close_function
from ....spec.language.core.functions import apply
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import FALSE, Term
from ...kernel.proof import Proof
from ...toolkit.library import lemma
from ...toolkit.sequents import conditional, hence
from ...toolkit.steps import axiom
from ...toolkit.unknowns import unknown
from .asymptotics.far import Stuck

TABLE: tuple[str, ...] = (
    "exp-series",
    "log-series",
    "atan-series",
    "cosh-series",
    "sinh-series",
    "cos-series",
    "sin-series",
)
TABLE += ("central-binomial-series", "basel-series")
_PARAMETER = "z"


class Known(NamedTuple):
    """A series of the library, at a value of its parameter. The proof assumes its conditions."""

    start: Term
    terms: Term  # a function
    value: Term
    proof: Proof


class Multiple(NamedTuple):
    name: str
    parameter: Term
    shift: int
    weight: Term


class Decomposition(NamedTuple):
    """From `start` on, each term is the rise of `primitive` plus the multiples."""

    start: Term
    primitive: Term
    multiples: Sequence[Multiple]


def known_series(name: str, parameter: Term) -> Known:
    general = lemma(name)
    proof = lemma(name, {_PARAMETER: parameter} if general.goal.variables else {})
    if proof.goal.conclusion.op not in ("and", "eq") or FALSE in proof.goal.assumptions:
        raise Stuck(f"`{name}` does not hold at `{parameter}`")
    total, value = conjuncts(proof.goal.conclusion)[-1].args
    index, start, _, body, _ = apply(total.args[0], unknown("count", "int")).args
    k = unknown("place", "int")
    approach = tends_to(total.args[0], value)
    same = conditional(axiom("equal_arguments", tends_to(total.args[0], total), approach))
    return Known(start, close_function(k, substitute(body, {index: k})), value, hence(approach, proof, same))
