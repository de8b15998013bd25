"""The entries that each name may be, and what its spelling says of them."""
