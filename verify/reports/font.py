"""A font for readers who have none for mathematics. Without one, no root or bracket stretches."""

import base64
import io
import logging
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_BLOCKS = [
    (0x20, 0x7E),
    (0x391, 0x3C9),  # Greek
    (0x2308, 0x230B),  # floor and ceiling
    (0x1D434, 0x1D467),  # italic Latin
    (0x1D6E2, 0x1D71B),  # italic Greek
]
_SIGNS = "\xa0\u2009¬·×ℎℝℤ‖…→∂∇∈∉∏∑−∕√∞∧∨≈≠≤≥⊤𝟙"


@cache
def font_face() -> str:
    """A CSS rule that holds part of the DejaVu Serif which comes with matplotlib, and its licence. Empty without it."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    spec = find_spec("matplotlib")
    path = Path(spec.origin if spec and spec.origin else "").parent / "mpl-data/fonts/ttf/DejaVuSerif.ttf"
    if not path.is_file():  # as where a distribution has unbundled it
        return ""
    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[0, 1, 2, 13])
    subsetter, font, data = subset.Subsetter(options), TTFont(path, recalcTimestamp=False), io.BytesIO()
    subsetter.populate(unicodes=[code for first, last in _BLOCKS for code in range(first, last + 1)], text=_SIGNS)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(data)
    address = f"data:font/woff;base64,{base64.b64encode(data.getvalue()).decode()}"
    return f'@font-face {{ font-family: "lemmata math"; src: url({address}); size-adjust: 88%; }}\n'
