"""What the text says around its formulas: which are steps, what symbols are, and which facts each step may use."""
