"""How axioms are declared. The annotation of each parameter says which terms it takes, and is enforced."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from ....spec.language.core.algebra import substitute
from ....spec.language.core.binders import verbatim
from ....spec.language.core.ranges import same_length
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import FOLDS, NUMERIC, Term
from ..errors import Rejected
from ..goals import Goal

Schema = TypeVar("Schema", bound=Callable[..., Any])

AXIOMS: dict[str, Callable[..., Goal]] = {}
WITNESSES: dict[str, Callable[..., Term]] = {}

Anything = Annotated[Term, lambda x: True]
Number = Annotated[Term, lambda x: x.kind in NUMERIC and not x.shape]
Integer = Annotated[Term, lambda x: x.kind == "int" and not x.shape]
RealVariable = Annotated[Term, lambda x: x.op == "var" and x.kind == "real" and not x.shape]
Vector = Annotated[Term, lambda x: x.kind in NUMERIC and len(x.shape) == 1]
RealVector = Annotated[Term, lambda x: x.kind == "real" and len(x.shape) == 1]
Matrix = Annotated[Term, lambda x: x.kind in NUMERIC and len(x.shape) == 2]
Square = Annotated[Term, lambda x: x.kind in NUMERIC and len(x.shape) == 2 and same_length(*x.shape)]
Sum = Annotated[Term, lambda x: x.op == "sum"]
Product = Annotated[Term, lambda x: x.op == "prod"]
Universal = Annotated[Term, lambda x: x.op == "all"]
Total = Annotated[Term, lambda x: x.op in ("sum", "prod", "all", "any")]  # the folds that have a value when empty
Search = Annotated[Term, lambda x: x.op in ("all", "any", "minimum", "maximum")]  # those that one index decides
AnyFold = Annotated[Term, lambda x: x.op in FOLDS]
Binder = Annotated[Term, lambda x: x.op in FOLDS or x.op == "array"]
Function = Annotated[Term, lambda x: x.kind == "function"]
Quantifier = Annotated[Term, lambda x: x.op in ("forall", "exists")]
Extreme = Annotated[Term, lambda x: x.op in ("supremum", "infimum")]
Pairs = Annotated[tuple[tuple[Term, Term], ...], lambda pairs: all(len(pair) == 2 for pair in pairs)]
Terms = Annotated[tuple[Term, ...], lambda items: all(isinstance(item, Term) for item in items)]
End = Annotated[Term, lambda x: x.op == "bool" or (x.kind in NUMERIC and not x.shape)]  # of an interval
Count = Annotated[Term, lambda x: x.op == "num" and x.kind == "int" and 0 <= x.data <= 64]


def axiom(schema: Schema) -> Schema:
    AXIOMS[schema.__name__] = schema
    return schema


def witness(schema: Schema) -> Schema:
    """Declare that, for all values of the other parameters, some value of the first makes the formula true."""
    WITNESSES[schema.__name__] = schema
    return schema


def stated(schema: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    sorts = [sort for name, sort in schema.__annotations__.items() if name != "return"]
    for sort, argument in zip(sorts, arguments, strict=True):
        if not sort.__metadata__[0](argument):  # printing a term is slow, so `require` will not do
            raise Rejected(f"`{schema.__name__}` does not take `{argument}`")
    return schema(*arguments)


def require_fit(values: Mapping[Term, Term]) -> None:
    """Require that each key is a variable that may take its value."""
    for variable, value in values.items():
        if variable.op != "var":
            raise Rejected(f"`{variable}` is not a variable")
        wanted = verbatim(variable, [substitute(part, values) for part in variable.args])
        if not can_stand_for(value, wanted):
            raise Rejected(f"`{value}` cannot stand for `{variable}`")
