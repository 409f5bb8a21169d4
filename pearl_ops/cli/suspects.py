"""The command that looks for wrong labels."""

COMMANDS: list = []
