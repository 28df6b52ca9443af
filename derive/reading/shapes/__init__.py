"""Give every symbol its shape, from the author's declarations and the way formulas use it.

`inference.Shapes` runs these steps, and then puts the shapes into terms:

    views       `x`, `x_i` and `x_{ij}` are three views of one name, each with a shape of its own
    hints       equations that only say that two terms have one shape
    ranks       which views are scalars, vectors and matrices
    sizes       which of their sizes are the same
    entries     which numbered symbols are the entries of a short vector
    overloads   what the operators mean that the reader left open
"""
