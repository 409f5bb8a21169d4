"""A file for each dataset format, giving plain records."""
