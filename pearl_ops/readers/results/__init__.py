"""Readers of a detector's output. A module here declares each of its formats as a ``ResultsFormat``."""
