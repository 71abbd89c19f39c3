"""LaTeX in double quotes. TOML and Python read `\\nu` there as a line break and `u`, with no complaint."""

import re
from collections.abc import Iterator

from .errors import Span

_CONTROLS = {"\n": "n", "\t": "t", "\r": "r", "\b": "b", "\f": "f", "\a": "a", "\v": "v"}
_COMMANDS = """
nu ne neq neg not notin nabla norm ni nmid nleq ngeq tau theta times to top text textbf textit textrm tfrac tilde tan
tanh tr triangleq rho right rightarrow rangle rceil rfloor rvert rVert rm rank beta bar begin bf big bigl bigr binom
bmod boldsymbol bot bullet frac forall flat alpha approx arg ast varepsilon varphi vartheta vec vert
"""
_LOST = re.compile(
    "|".join(
        re.escape(control + word[1:]) + "(?![A-Za-z])"
        for control, letter in _CONTROLS.items()
        for word in _COMMANDS.split()
        if word[0] == letter
    )
)


def swallowed_commands(text: str) -> Iterator[tuple[Span, str]]:
    """Where a control character and the letters after it would make a LaTeX command, and that command."""
    return ((found.span(), "\\" + _CONTROLS[found[0][0]] + found[0][1:]) for found in _LOST.finditer(text))
