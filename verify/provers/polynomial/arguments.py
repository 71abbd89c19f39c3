"""What the methods return."""

from typing import NamedTuple

from ...kernel.proof import Proof


class Argument(NamedTuple):
    """Why a problem holds."""

    steps: tuple[str, ...] = ()
    premises: tuple[Proof, ...] = ()

    def then(self, *others: "Argument") -> "Argument":
        return Argument(*(sum((part[k] for part in (self, *others)), ()) for k in range(2)))  # type: ignore[arg-type]
