"""Give every symbol its shape, from the author's declarations and the way formulas use it.

views       `x`, `x_i` and `x_{ij}` are three views of one name, each with a shape of its own
hints       equations that only say that two terms have one shape
ranks       first, which views are scalars, vectors and matrices
sizes       then, which of their sizes are the same
inference   `Shapes` runs these steps, and puts the shapes into terms
waiting     the operators whose meaning the shapes decide
"""
