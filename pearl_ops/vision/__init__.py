"""Crops, backbones, the detector and the embedding cache. Needs neither FiftyOne nor a database."""
