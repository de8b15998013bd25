"""The inputs for locating users, photos and other linked items."""
