"""The operator that picks training images for a weak slice."""

OPERATORS: list = []
