"""The parts of a picture that a dimension can be judged on."""

# Top and bottom, as fractions of a standing person's height.
BODY_REGIONS = {
    "whole": (0.0, 1.0),
    "head": (0.0, 0.25),
    "upper": (0.15, 0.5),
    "lower": (0.5, 0.9),
    "feet": (0.8, 1.0),
}
