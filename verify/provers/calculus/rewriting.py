"""Writing a formula in the form that the rules of differentiation read."""

from ....spec.language.core.functions import squared_norm
from ....spec.language.core.terms import Term, num
from ...kernel.differentials import measured
from ...toolkit.equations import Equation, equal
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scope import Scope
from ...toolkit.steps import axiom
from .conditions import shown


def without_squared_norms(scope: Scope, term: Term) -> Equation:
    """With `norm(r)**2` as `r @ r`."""

    def is_even_power(part: Term) -> bool:
        is_even = part.op == "pow" and part.args[1].op == "num" and part.args[1].data > 0 == part.args[1].data % 2
        return is_even and measured(part.args[0]) is not None

    def lowered(scope: Scope, power: Term) -> Equation | None:
        length, exponent = power.args
        array = measured(length)
        assert array is not None
        sign = shown(scope, squared_norm(array) >= 0) if len(array.shape) == 2 else axiom("squared_length", array)
        after = length.args[0] ** num(exponent.data / 2)
        return equal(scope, power, after, sign, axiom("operator_facts", length)) if sign else None

    return rewritten_where(scope, term, is_even_power, lowered)
