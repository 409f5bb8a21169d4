"""Bring in datasets and predictions, run detectors, and patch out objects."""
