"""Goals as SMT-LIB scripts, and the solvers that read them."""
