"""The value of a term at a point.

`point.py` draws the values, `scope.py` evaluates, and the other modules give it a rule for each
operator. The rules call back into the scope that they are handed, and into its point.
"""
