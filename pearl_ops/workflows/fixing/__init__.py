"""Carry a finding on to a verified fix."""
