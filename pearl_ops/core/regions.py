"""The parts of a picture that a dimension can be judged on.

A region's name is part of its embeddings' cache key, and stored ontologies and checkpoints refer to it. So a region
that is computed differently needs a new name.
"""

# Fixed bands: top and bottom, as fractions of a standing person's height.
BODY_REGIONS = {
    "whole": (0.0, 1.0),
    "head": (0.0, 0.25),
    "upper": (0.15, 0.5),
    "lower": (0.5, 0.9),
    "feet": (0.8, 1.0),
}
# Parts that are looked for in each crop, with the band that stands in where a model cannot look.
FOUND_PARTS = {"crown": "head", "torso": "upper", "legs": "lower"}
REGIONS = (*BODY_REGIONS, *FOUND_PARTS)
