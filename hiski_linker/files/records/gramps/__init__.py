"""Gramps' places, from its CSV export or its own XML."""
