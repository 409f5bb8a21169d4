"""Find and look at what a detector misses."""
