"""Records and family trees, reduced to their places."""
