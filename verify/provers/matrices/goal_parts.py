"""What kinds of parts a goal has, and which of its variables need no letter."""

from collections import Counter

from ....spec.language.core.algebra import linear_parts
from ....spec.language.core.terms import BINDERS, Term, subterms
from ...kernel.goals import Goal
from ...toolkit.equations import Equation
from ...toolkit.sequents import assumed
from .laws.equality import equal


def has_arrays(term: Term) -> bool:
    return any(part.shape or part.op in BINDERS for part in subterms(term))


def is_form(term: Term) -> bool:
    """Whether the term is a number that depends linearly on an array."""
    return term.op in ("matmul", "trace", "index") and not term.shape and term.kind != "bool"


def is_array_equation(term: Term) -> bool:
    return term.op == "eq" and bool(term.args[0].shape) and term.args[0].kind != "bool"


def definitions_in(goal: Goal) -> dict[Term, Equation]:
    """Variables that assumed equations give in terms of the others, with no cycle."""
    found: dict[Term, Equation] = {}

    def depends(term: Term, variable: Term) -> bool:
        return variable in term.free or any(depends(found[x].after, variable) for x in term.free if x in found)

    for fact in goal.assumptions:
        if fact.op != "eq" or fact.args[0].kind == "bool":
            continue
        left, right = fact.args
        options = [(left, right), (right, left)]
        if not left.shape:
            parts = {} if has_arrays(fact) else linear_parts(left - right)
            options = [(x, x - (left - right) / factor) for x, factor in parts.items() if x.kind == "real"]
        for variable, value in options:
            if variable.op == "var" and variable not in found and not depends(value, variable):
                found[variable] = equal(variable, value, assumed(fact))
                break
    return found


def free_sums(goal: Goal, definitions: dict[Term, Equation]) -> set[Term]:
    """Sums such as `x - y` where `x` occurs nowhere else: one letter does as well as two."""
    parts = list(subterms(*goal.terms, into_binders=True))
    uses = Counter(arg for part in parts for arg in part.args)
    return {
        part
        for part in parts
        if part.op == "add"
        and part.shape
        and any(arg.op == "var" and uses[arg] == 1 and arg not in definitions for arg in part.args)
        and all(arg.op == "var" or (arg.op == "scale" and arg.args[1].op == "var") for arg in part.args)
    }
