"""From beliefs to each place's status, point, radius and candidates."""
