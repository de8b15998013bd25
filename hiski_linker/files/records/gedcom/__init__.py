"""Family trees in GEDCOM: read as a table of events, and written back with their points."""
