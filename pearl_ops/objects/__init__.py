"""A table with a row for each object, and the outcome of each row."""
