"""The normal form as data: polynomials, their atoms, and the workspace that holds them."""
