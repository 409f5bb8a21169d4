"""Tag objects, measure the tags, and train the tagger."""
