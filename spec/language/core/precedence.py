"""How tightly each form of the language binds, weakest first. The parser and every printer share these levels."""

CONDITIONAL, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
