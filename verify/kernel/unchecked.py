"""The methods that may leave a gap in a proof. Each use is listed in `trusts`. This list only shrinks."""

UNCHECKED_METHODS = frozenset(
    {
        # basic
        "exact evaluation",
        # integers
        # matrices
        "eigenvalues",
        # transcendental
        "limits and Taylor models",
    }
)
