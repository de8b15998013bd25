"""Solving a part of the tree again after a decision."""
