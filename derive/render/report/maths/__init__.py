"""Typeset formulas, in MathML and in LaTeX that is safe to compile."""
