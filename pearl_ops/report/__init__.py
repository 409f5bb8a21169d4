"""A weakness report: its data, its words and its files."""
