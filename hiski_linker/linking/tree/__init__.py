"""The records' places as a tree, and what people have said of its nodes."""
