"""Expectations and densities, of unknown distributions and of named ones."""
