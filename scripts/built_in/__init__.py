"""Builds the gazetteer that comes with the program. See docs/gazetteers.md."""
