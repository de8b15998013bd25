"""Users, photos and any other linked items, located by the general solver."""
