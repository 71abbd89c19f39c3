"""The axioms: textbook facts, each a function from terms to a goal whose assumptions are its side conditions.

A test evaluates every one at random arguments. The facts about a single operator stand in its record.
"""

from . import analysis as analysis
from . import calculus as calculus
from . import convexity as convexity
from . import elementary as elementary
from . import folds as folds
from . import functions as functions
from . import independence as independence
from . import integers as integers
from . import integrals as integrals
from . import laws as laws
from . import limits as limits
from . import matrices as matrices
from . import means as means
from . import moments as moments
from . import normal as normal
from . import spectra as spectra
from . import terms as terms
from .schemas import AXIOMS as AXIOMS
from .schemas import WITNESSES as WITNESSES
