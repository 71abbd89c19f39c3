"""Methods for quantifiers over whole types, and for what follows from the definitions of properties."""

from ...toolkit.scheduler import Method

METHODS = (
    Method(
        "instantiation",
        "quantifiers.instantiation:prove",
        lambda goal: goal.has_functions and goal.conclusion.op != "and",
        order=26,
        weight=2,
        takes_functions=True,
    ),
)
