"""Scores, calibration, metrics and diagnostics. Needs neither FiftyOne nor a database."""
