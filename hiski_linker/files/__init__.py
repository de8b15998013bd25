"""Tables and gazetteers in, and exports out."""
