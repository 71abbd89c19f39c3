"""The methods that may leave a gap in a proof. Each use is listed in `trusts`. This list only shrinks."""

UNCHECKED_METHODS = frozenset(
    {
        # basic
        "exact evaluation",
        # integers
        "binomial sum",
        # matrices
        "eigenvalues",
        # polynomial
        "signs",
        "bounding a sum",
        "squares",
        "fewer variables",
        "orderings",
        # sums
        "generic index",
        "instances",
        "sums",
        "zero factor",
        # transcendental
        "elementary identity",
        "known bounds",
        "calculus",
        "subdivision",
    }
)
