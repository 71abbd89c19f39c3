"""Rewriting inside functions and quantifiers, where each part may assume the conditions that lead to it."""

from collections.abc import Callable

from ...spec.language.core.algebra import eq, not_, rebuild
from ...spec.language.core.binders import close_function, open_function, verbatim
from ...spec.language.core.terms import RANGED, Term, subterms
from .equations import Equation, Rule, chained, congruent, equal, unchanged, under_binder
from .scope import Scope
from .steps import axiom, for_all

Visit = Callable[[Scope, Term], Equation]


def rewritten_where(scope: Scope, term: Term, is_wanted: Callable[[Term], bool], rule: Rule) -> Equation:
    """Offer the wanted parts to `rule`, from the leaves up."""
    done: dict[tuple[Scope, Term], Equation] = {}

    def visit(scope: Scope, part: Term) -> Equation:
        if (scope, part) not in done:
            scope.context.check()
            result = unchanged(part)
            if any(map(is_wanted, subterms(part, into_binders=True))):
                result = in_arguments(scope, part, visit)
                if is_wanted(result.after) and (step := rule(scope, result.after)):
                    result = chained(scope, result, step)
            done[scope, part] = result
        return done[scope, part]

    return visit(scope, term)


def in_arguments(scope: Scope, term: Term, visit: Visit) -> Equation:
    if term.op in RANGED:
        return under_binder(scope, term, visit)
    if term.op == "function":
        return _in_body(scope, term, visit)
    if term.op in ("and", "or", "ite") and not term.shape:
        parts = [visit(scope.assuming(*_leading_to(term, place)), arg) for place, arg in enumerate(term.args)]
        return equal(scope, term, rebuild(term, [part.after for part in parts]), *(part.proof for part in parts))
    parts = [] if term.op == "var" else [visit(scope, arg) for arg in term.args]
    if all(part.is_trivial or part.before.kind != "function" for part in parts):
        return congruent(scope, term, parts)
    after = verbatim(term, [part.after for part in parts])
    return equal(scope, term, after, *(part.proof for part in parts), axiom("equal_arguments", term, after))


def _leading_to(term: Term, place: int) -> list[Term]:
    if term.op == "ite":
        return [[], [term.args[0]], [not_(term.args[0])]][place]
    return [arg if term.op == "and" else not_(arg) for arg in term.args[:place]]


def _in_body(scope: Scope, function: Term, visit: Visit) -> Equation:
    variable, body = open_function(function, "u")
    inside = unchanged(body) if body.kind == "function" else visit(scope, body)
    if inside.is_trivial:
        return unchanged(function)
    after = close_function(variable, inside.after)
    everywhere = for_all(scope.facts, variable, eq(body, inside.after), inside.proof)
    return equal(scope, function, after, everywhere, axiom("extensionality", function, after))
