"""From a cell to its readings, by the gazetteer's whole names in it and which hold one another."""
