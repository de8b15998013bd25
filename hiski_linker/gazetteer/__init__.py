"""A gazetteer prepared for linking: its entries, areas, names and index."""
