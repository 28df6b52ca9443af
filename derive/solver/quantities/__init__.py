"""What `find` works out: moments, densities, derivatives, integrals and recurrences."""
