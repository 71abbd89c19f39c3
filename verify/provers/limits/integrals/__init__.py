"""The values of integrals, and whether they exist. sympy proposes, and the kernel's laws of integration check."""
