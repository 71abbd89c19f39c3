"""The search for statements with functions, sets, sequences or endless quantifiers.

It looks in floats among closed forms (`forms`), which fill the cells of a `plans.Plan`. What seems to serve is made
exact, and the provers are asked for each value that the evaluator cannot compute (`settling`).
"""
