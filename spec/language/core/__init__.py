"""The term core: typed terms, and the operations on them that the kernel trusts."""
