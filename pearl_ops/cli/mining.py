"""The command that picks training images for a weak slice."""

COMMANDS: list = []
