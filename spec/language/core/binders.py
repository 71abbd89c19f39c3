"""Bound variables and substitution.

A binder's variable is renamed `#k`, where k says how deeply binders nest in its body. So two sums
that differ only in the name of their index are the same term, and substitution cannot capture.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from .terms import BINDERS, RANGED, TRUE, Term, make, var

Builder = Callable[[Term, Sequence[Term]], Term]

_REMEMBERED = 1 << 14  # large sums recur in many terms, and the same values are put into them

_fresh_numbers = count(1)
_origin = os.urandom(16)  # keeps apart variables of one name from another process, or from before a restart


class Fold(NamedTuple):
    """A fold or array, opened: `index` is a new free variable that runs over `range(start, stop)`."""

    op: str
    index: Term  # type: ignore[assignment]  # hides tuple.index, which nobody needs
    start: Term
    stop: Term
    body: Term
    keep: Term = TRUE

    def close(self) -> Term:
        """The term itself, verbatim. `algebra.fold` also simplifies."""
        bound, (body, keep) = _abstract(self.index, (self.body, self.keep))
        return make(self.op, bound, self.start, self.stop, body, keep)


def fresh(stem: str, kind: str = "real", shape: tuple[Term, ...] = ()) -> Term:
    """A variable that occurs nowhere else. It prints as `stem` where that is not confusing."""
    return make("var", *shape, data=(f"{stem}'{next(_fresh_numbers)}", kind, _origin))


def restart_fresh_names(after: int = 0) -> None:
    """Number fresh variables from `after + 1` again, so that a claim's run does not depend on earlier ones."""
    global _fresh_numbers, _origin
    _fresh_numbers, _origin = count(after + 1), os.urandom(16)


def open_fold(term: Term, stem: str = "i") -> Fold:
    bound, start, stop, body, keep = term.args
    index = fresh(stem, "int")
    return Fold(term.op, index, start, stop, replace(body, {bound: index}), replace(keep, {bound: index}))


def open_diff(term: Term) -> tuple[Term, Term, Term]:
    """The variable, the point and the body of a `diff` term."""
    bound, point, body = term.args
    variable = fresh("z")
    return variable, point, replace(body, {bound: variable})


def close_diff(variable: Term, point: Term, body: Term) -> Term:
    bound, (body,) = _abstract(variable, (body,))
    return make("diff", bound, point, body)


def open_function(term: Term, stem: str = "x") -> tuple[Term, Term]:
    """A new variable for the first parameter of a `function` term, and the body."""
    bound, body = term.args
    variable = fresh(stem, bound.kind, bound.shape)
    return variable, replace(body, {bound: variable})


def close_function(variable: Term, body: Term) -> Term:
    bound, (body,) = _abstract(variable, (body,))
    return make("function", bound, body)


def verbatim(term: Term, args: Sequence[Term]) -> Term:
    """`term` with other arguments, not simplified."""
    return make(term.op, *args, data=term.data)


def map_children(term: Term, change: Callable[[Term], Term], builder: Builder = verbatim) -> Term:
    """Apply `change` to each argument and rebuild. A binder is opened first and closed again."""
    if term.op == "diff":
        variable, point, body = open_diff(term)
        return close_diff(variable, change(point), change(body))
    if term.op == "function":
        variable, body = open_function(term)
        body, changed = change(body), verbatim(variable, [change(length) for length in variable.shape])
        # A variable with its lengths rewritten is another term, and is still this parameter.
        twins = {other: changed for other in body.free if other.data == variable.data and other is not changed}
        return close_function(changed, replace(body, twins))
    if term.op in RANGED:
        fold = open_fold(term)
        closed = Fold(term.op, fold.index, *map(change, fold[2:])).close()
        return builder(closed, closed.args)
    return builder(term, [change(arg) for arg in term.args]) if term.args else term


def replace(term: Term, values: Mapping[Term, Term], builder: Builder = verbatim) -> Term:
    """Put `values` for free variables, all at once. `algebra.substitute` also simplifies."""
    return _replaced(term, values, frozenset(values), builder, {})


def _replaced(
    term: Term, values: Mapping[Term, Term], variables: frozenset[Term], builder: Builder, done: dict[int, Term]
) -> Term:
    if term.free.isdisjoint(variables):
        return term
    if (result := done.get(id(term))) is None:
        if term.op == "var" and term in variables:
            result = values[term]
        elif term.op in BINDERS:
            result = _in_binder(term, tuple(pair for pair in values.items() if pair[0] in term.free), builder)
        else:
            result = builder(term, [_replaced(arg, values, variables, builder, done) for arg in term.args])
        done[id(term)] = result
    return result


@lru_cache(maxsize=_REMEMBERED)
def _in_binder(term: Term, pairs: tuple[tuple[Term, Term], ...], builder: Builder) -> Term:
    values, bound = dict(pairs), term.args[0]
    # Opening it is needed only where its nesting changes or its variable may be captured.
    if not bound.shape and not any(new.height or bound in new.free or bound is old for old, new in pairs):
        args = [replace(arg, values, builder) for arg in term.args]
        if all(new.height == old.height for new, old in zip(args, term.args, strict=True)):
            changed = verbatim(term, args)
            return builder(changed, changed.args) if term.op in RANGED else changed
    return map_children(term, lambda part: replace(part, values, builder), builder)


def _abstract(variable: Term, scope: tuple[Term, ...]) -> tuple[Term, tuple[Term, ...]]:
    level = max(part.height for part in scope) + 1
    taken = {other.data[0] for part in scope for other in part.free if other is not variable}
    while f"#{level}" in taken:
        level += 1
    bound = var(f"#{level}", variable.kind, variable.shape)
    return bound, tuple(replace(part, {variable: bound}) for part in scope)
