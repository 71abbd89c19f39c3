"""The methods that may leave a gap in a proof. Each use is listed in `trusts`. This list only shrinks."""

UNCHECKED_METHODS = frozenset({"eigenvalues", "exact evaluation", "limits and Taylor models"})
