"""Names: normalising, candidate search and the spelling model."""
