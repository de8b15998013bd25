"""Villages, with their farms, parishes and regions, linked to a gazetteer."""
