"""Every proof method. Each family lists its own in its `__init__`, which imports nothing heavy."""

from ..toolkit.scheduler import Method
from . import (
    averages,
    basic,
    calculus,
    chance,
    convex,
    integers,
    iterations,
    limits,
    matrices,
    polynomial,
    quantifiers,
    sums,
    transcendental,
)

METHODS: tuple[Method, ...] = tuple(
    sorted(
        (
            method
            for family in (
                averages,
                basic,
                calculus,
                chance,
                convex,
                integers,
                iterations,
                limits,
                matrices,
                polynomial,
                quantifiers,
                sums,
                transcendental,
            )
            for method in family.METHODS
        ),
        key=lambda method: method.order,
    )
)
