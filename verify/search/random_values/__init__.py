"""The search for statements with random variables.

Each way of giving them a form, as a table of outcomes or by named laws, leaves a statement without chance. The other
searches look for points of that, which are then put back in the form, and replayed.
"""
