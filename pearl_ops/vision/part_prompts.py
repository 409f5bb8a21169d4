"""What a patch of a person's box can show. A change here changes the found parts' embeddings, and so their names."""

import numpy as np
from scipy.special import softmax

from pearl_ops.core.regions import FOUND_PARTS

THINGS = {
    "crown": ("a head", "hair", "a face", "a hat"),
    "torso": ("a shirt", "a jacket", "a t-shirt"),
    "legs": ("pants", "shorts", "a skirt", "jeans"),
    "carried": ("a bag", "a backpack"),
    "bare": ("legs", "an arm", "skin", "shoes"),
    "around": ("the ground", "a wall", "a street", "a bicycle"),
}
PROMPTS = [f"a photo of {thing}." for things in THINGS.values() for thing in things]
IS_OF_PART = np.array([[kind == part for part in FOUND_PARTS] for kind, things in THINGS.items() for _ in things])
"""(prompts, parts)."""
SHARPNESS = 0.6
"""Times the model's own scale, which is too sure of itself for a single patch."""


def presence(part: str, embeddings: np.ndarray, prompts: np.ndarray, scale: float) -> np.ndarray:
    """For each crop, the probability that what was pooled as this part is one. It is low where the crop has none."""
    by_prompt = softmax(scale * SHARPNESS * embeddings @ prompts.T, axis=1)
    return by_prompt @ IS_OF_PART[:, list(FOUND_PARTS).index(part)]
