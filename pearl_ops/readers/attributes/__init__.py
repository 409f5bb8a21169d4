"""Formats in which each image is one person, with attribute labels."""
