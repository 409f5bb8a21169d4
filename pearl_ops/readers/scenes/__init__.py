"""Formats that hold boxes on street scenes."""
