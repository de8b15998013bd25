"""Where photos were taken, from their tags and from each other (section 4.3 of the paper)."""
