"""Check the mathematics of research papers.

>>> import lemmata
>>> lemmata.check(lemmata.Claim(vars={"x": "real"}, show="x**2 >= 0")).verdict
<Verdict.PROVED: 'proved'>
"""

from typing import TYPE_CHECKING

# Imports here are absolute, because pytest also imports this file under the checkout's name.
from lemmata.base.lazy import lazy_exports

if TYPE_CHECKING:
    from lemmata.spec.language.text.claim import Claim
    from lemmata.spec.language.text.errors import SpecError
    from lemmata.spec.language.text.loader import load
    from lemmata.verify.engine.runner import check
    from lemmata.verify.outcomes.crosscheck import CrossCheck, cross_check
    from lemmata.verify.outcomes.evidence import Verdict
    from lemmata.verify.outcomes.results import Result

__all__ = ["Claim", "CrossCheck", "Result", "SpecError", "Verdict", "check", "cross_check", "load"]
__version__ = "0.1.0"

__getattr__ = lazy_exports(
    "lemmata",
    {
        "Claim": ".spec.language.text.claim",
        "CrossCheck": ".verify.outcomes.crosscheck",
        "Result": ".verify.outcomes.results",
        "SpecError": ".spec.language.text.errors",
        "Verdict": ".verify.outcomes.evidence",
        "check": ".verify.engine.runner",
        "cross_check": ".verify.outcomes.crosscheck",
        "load": ".spec.language.text.loader",
    },
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
