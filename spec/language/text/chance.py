"""Reading expectations, conditioning, independence and laws. A random expression has `OUTCOME` free in it."""

from collections.abc import Callable, Sequence

from ..core.binders import close_function, fresh
from ..core.chance import (
    OUTCOME,
    SQUARE_INTEGRABLE,
    difference,
    expectation,
    integrable,
    is_indicator,
    is_random_variable,
    of_outcome,
    outer,
)
from ..core.functions import signature
from ..core.laws import LAWS
from ..core.sorts import is_well_formed
from ..core.terms import ONE, ZERO, Term, make
from . import syntax
from .comprehensions import Reader
from .errors import ExpressionError, Span, suggest
from .operations import Operand, alike, check_arity, joined
from .scopes import Scope

_OVER_THE_REALS = {"forall": "all", "infimum": "all", "exists": "any", "supremum": "any"}


def almost_surely(statement: Operand) -> Term:
    """An assumption, step or `show`."""
    return make("surely", _random(statement)) if OUTCOME in statement.truth().free else statement.term


def standing_for(variable: Term, value: Operand) -> Operand:
    """What `uses` gives for a variable of another claim."""
    if is_random_variable(variable) and value.term.kind != "function":
        return Operand(_random(value), value.span)
    if OUTCOME in value.term.free:
        raise ExpressionError(f"`{variable.name}` is not random in that claim", value.span, "give it a fixed value")
    return value


def has_law(reader: Reader, node: syntax.Chain, scope: Scope) -> Term:
    if len(node.operands) > 2:
        raise ExpressionError("`~` cannot be chained with a comparison", node.span, "join them with `and`")
    value, written = reader.operand(node.operands[0], scope), node.operands[1]
    name = written.function.name if isinstance(written, syntax.Call) else ""
    if not isinstance(written, syntax.Call) or name not in LAWS:
        raise ExpressionError("expected a law", written.span, suggest(name, LAWS, f"the laws are {', '.join(LAWS)}"))
    sorts, usage = LAWS[name].parameters, f"write `{name}({', '.join(LAWS[name].parameters)})`"
    if len(written.arguments) != len(sorts):
        raise ExpressionError(
            f"`{name}` takes {len(sorts)}, not {len(written.arguments)}, parameters", written.span, usage
        )
    parameters = reader.operands(written.arguments, scope)
    for parameter in (x for x in parameters if OUTCOME in x.term.free):
        hint = "state a conditional law through `E(..., given=...)` or `Pr(..., given=...)`"
        raise ExpressionError("the parameters of a law are not random", parameter.span, hint)
    if value.term.kind == "bool" and not value.term.shape:
        value = Operand(_indicator(value.term), value.span)
    if not is_well_formed(term := make(name, _random(value), *(x.numeric() for x in parameters))):
        hint = "a vector's `Normal` takes a vector and a matrix" if name == "Normal" else f"{usage}, for one number"
        raise ExpressionError(f"the shapes do not fit `{name}`", node.span, hint)
    return term


def called(reader: Reader, node: syntax.Call, scope: Scope) -> Term:
    name, arguments, given = node.function.name, node.arguments, None
    if name in ("E", "Pr", "Var", "Cov") and arguments and isinstance(last := arguments[-1], syntax.Keyword):
        arguments, given = arguments[:-1], last.value
    if name in ("independent", "iid"):
        return _independence(name, [reader.argument(argument, scope) for argument in arguments], node.span)
    check_arity(name, len(arguments), node.span, 2 if name in ("Cov", "same_law", "mutual_information", "kl") else 1)
    operands = reader.operands(arguments, scope)
    first = operands[0]
    if name in ("same_law", "kl"):
        alike(*operands)
    if name in ("same_law", "kl", "mutual_information", "entropy"):
        is_differential = name == "entropy" and first.term.kind == "real"
        return make("differential_entropy" if is_differential else name, *map(_random, operands))
    for operand in operands:
        _random(operand)
        if name != "Pr" and operand.term.kind == "bool":
            raise operand.wrong("a number", "the probability of a condition is `Pr(...)`")
    if name == "integrable":
        return integrable(first.term)
    mean = expectation if given is None else _conditioned(reader, given, scope)
    if name in ("E", "Pr"):
        return mean(first.term if name == "E" else _indicator(first.truth()))
    x, y = (operand.vector() if operand.term.shape else operand.term for operand in (first, operands[-1]))
    has_moments = joined("and", [integrable(part, SQUARE_INTEGRABLE) for part in dict.fromkeys((x, y))])
    return make("guard", has_moments, difference(mean(outer(x, y)), outer(mean(x), mean(y))))


def _conditioned(reader: Reader, given: syntax.Node, scope: Scope) -> Callable[[Term], Term]:
    """The mean given an event, which is a number, or given values, which is random."""
    values = [reader.argument(x, scope) for x in (given.items if isinstance(given, syntax.List) else (given,))]
    known = [_random(value) for value in values]
    if isinstance(given, syntax.List) or values[0].term.kind != "bool" or values[0].term.shape:
        return lambda body: make("conditional", of_outcome(body), OUTCOME, *known)
    event = values[0].term

    def on_the_event(body: Term) -> Term:
        mass = expectation(_indicator(event))
        if is_indicator(body):
            return make("div", expectation(_indicator(make("and", body.args[0], event))), mass)
        total = expectation(outer(_indicator(event), body))
        mean = make("scale", make("div", ONE, mass), total) if body.shape else make("div", total, mass)
        return make("guard", integrable(body), mean)

    return on_the_event


def _independence(name: str, operands: Sequence[Operand], span: Span) -> Term:
    if name == "iid" or not operands:
        check_arity(name, len(operands), span, 1)
    functions = [_random(operand) for operand in operands]
    if operands[1:] or (name != "iid" and not operands[0].term.shape and operands[0].term.kind != "function"):
        return make("independent", *functions)
    if not is_well_formed(term := make("iid" if name == "iid" else "independent_parts", *functions)):
        raise operands[0].wrong("an array or a sequence", "for two values write `independent(X, Y) and same_law(X, Y)`")
    return term


def _indicator(event: Term) -> Term:
    return make("ite", event, ONE, ZERO)


def _random(operand: Operand) -> Term:
    """As a function of the outcome."""
    term = operand.term
    if term.kind == "function":
        types = [part.op for part in signature(term)[:-1]]
        if types not in (["positions"], ["positions", "outcomes"]) or signature(term)[0].args:
            raise operand.wrong("a random value or sequence", "apply it to an argument")
        place = fresh("t", "int")
        term = close_function(place, make("apply", term, place, *[OUTCOME] * (len(types) - 1)))
    if any(OUTCOME in length.free for length in term.shape):
        raise ExpressionError("the length of this array is random", operand.span, "fold it, or pad it with `if`")
    if _alternates(term, frozenset({OUTCOME}), None):
        message = "this may not be measurable: it has quantifiers of both kinds over the reals, one inside the other"
        raise ExpressionError(message, operand.span, "name the inner part as an unknown function or set")
    return of_outcome(term)


def _alternates(term: Term, moving: frozenset[Term], around: str | None) -> bool:
    """One kind of quantifier over the reals leaves a Borel condition measurable. A second kind inside it may not."""
    if term.free.isdisjoint(moving) or not term.has_functions:
        return False
    if term.op in _OVER_THE_REALS and signature(term.args[0])[0].kind == "real":
        if around not in (None, _OVER_THE_REALS[term.op]):
            return True
        around = _OVER_THE_REALS[term.op]
    inner = moving | {term.args[0]} if term.op == "function" else moving
    return any(_alternates(arg, inner, around) for arg in term.args)
