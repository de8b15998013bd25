"""Homes of the users of a social network, from their friends (section 4.1 of the paper)."""
