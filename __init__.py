"""Check the mathematics of research papers.

>>> import lemmata
>>> lemmata.check(lemmata.Claim(vars={"x": "real"}, show="x**2 >= 0")).verdict
<Verdict.PROVED: 'proved'>
"""

from typing import TYPE_CHECKING

# Imports here are absolute, because pytest also imports this file under the checkout's name.
from lemmata.base.lazy import lazy_exports

if TYPE_CHECKING:
    from lemmata.spec.language.claim import Claim
    from lemmata.spec.language.errors import SpecError
    from lemmata.spec.language.loader import load
    from lemmata.verify.crosscheck import CrossCheck, cross_check
    from lemmata.verify.results import Result, Verdict
    from lemmata.verify.running.runner import check

__all__ = ["Claim", "CrossCheck", "Result", "SpecError", "Verdict", "check", "cross_check", "load"]
__version__ = "0.1.0"

__getattr__ = lazy_exports(
    "lemmata",
    {
        "Claim": ".spec.language.claim",
        "CrossCheck": ".verify.crosscheck",
        "Result": ".verify.results",
        "SpecError": ".spec.language.errors",
        "Verdict": ".verify.results",
        "check": ".verify.running.runner",
        "cross_check": ".verify.crosscheck",
        "load": ".spec.language.loader",
    },
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
