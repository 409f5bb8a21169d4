"""An operator for each step."""
