"""Captions, losses, the head, the fine-tuning loop and its results. Needs neither FiftyOne nor a database."""
