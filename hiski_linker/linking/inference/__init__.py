"""The tree as a problem for the solver."""
