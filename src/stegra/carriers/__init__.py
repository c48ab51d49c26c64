"""Which numbers of an image carry digits, which of them may change, and how they go back into the file."""
