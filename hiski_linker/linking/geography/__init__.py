"""Where a place is likely to lie, given its wider places, its ties and its file."""
