"""Dimensions, their values and their prompts."""
