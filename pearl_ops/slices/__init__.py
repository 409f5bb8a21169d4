"""The weakness search and its statistics. Tables and arrays in, slices out."""
