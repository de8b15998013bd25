"""One writer for each export format. `files.exports` chooses among them."""
