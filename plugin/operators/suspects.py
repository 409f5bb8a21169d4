"""The operator that looks for wrong labels."""

OPERATORS: list = []
