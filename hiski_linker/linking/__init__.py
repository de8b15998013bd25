"""Places as a tree of any depth, linked to a gazetteer. Start at `link`."""
