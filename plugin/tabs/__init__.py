"""The Python side of the panel: for each of its pages, the events that its script may send."""
