"""Products, inverses, determinants and layouts of matrices of any size."""
