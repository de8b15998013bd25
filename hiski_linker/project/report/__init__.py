"""The report: one HTML file with no script, which needs nothing from the network."""
