"""What the kernel gives for a proof that it has checked."""

from dataclasses import InitVar, dataclass

from .goals import Goal
from .seal import SEAL


@dataclass(frozen=True)
class Theorem:
    """`goal` is true if the kernel is right, and so is each solver, method and classical theorem in `trusts`."""

    goal: Goal
    trusts: tuple[str, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("only the kernel makes a theorem")
