"""Rigorous evaluation of total terms in Arb. A ball that is not finite says nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from flint import arb, ctx

from .table import OPERATORS
from .terms import Term, subterms

Enclosure = Any  # a ball, or for a formula True, False or None (cannot tell)

_NAN = arb.nan()


def enclose(term: Term, values: Mapping[Term, arb], bits: int) -> arb:
    """A ball that holds the value of a scalar wherever each key of `values` lies in its ball.

    It is not finite if it needs the value of a part that may be undefined, or that has no ball rule.
    """
    return _NAN if term.kind == "bool" else _evaluated(term, values, bits)


def decide(formula: Term, values: Mapping[Term, arb], bits: int) -> bool | None:
    """The truth value that a formula has on the whole box, or None if the balls cannot tell."""
    return _evaluated(formula, values, bits) if formula.kind == "bool" else None


def applied(term: Term, args: Sequence[Enclosure]) -> Enclosure:
    """The outermost operation of a term that is no binder, at the current precision."""
    ball = OPERATORS[term.op].ball
    # A branch that is not taken may be undefined.
    if ball is None or term.shape or not (term.op == "ite" or all(map(_is_usable, args))):
        return _unknown(term)
    return ball(*args) if args else ball(term.data)


def _evaluated(term: Term, values: Mapping[Term, arb], bits: int) -> Enclosure:
    done: dict[Term, Enclosure] = dict(values)
    with ctx.workprec(bits):
        for part in subterms(term):
            if part not in done:
                known = OPERATORS[part.op].ball is not None
                done[part] = applied(part, [done[arg] for arg in part.args]) if known else _unknown(part)
    return done[term]


def _is_usable(enclosure: Enclosure) -> bool:
    return not isinstance(enclosure, arb) or bool(enclosure.is_finite())


def _unknown(term: Term) -> Enclosure:
    return None if term.kind == "bool" else _NAN
