"""The rules that turn similarities between images and prompts into a dimension's probabilities."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax


def class_means(prompts: Sequence[np.ndarray]) -> np.ndarray:
    means = np.stack([embeddings.mean(axis=0) for embeddings in prompts])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def class_probabilities(images: np.ndarray, prompts: Sequence[np.ndarray], scale: float, rule: str) -> np.ndarray:
    """(images, classes) probabilities from unit-length embeddings. ``prompts`` holds an array for each class.

    - ``naive``: a softmax over each class's first prompt.
    - ``linear``: a softmax over each class's mean prompt. ``region`` does the same on a body region's embedding.
    - ``nonlinear``: a softmax over all prompts, averaged within each class and scaled to sum to 1.
    """
    images = images.astype(np.float64)
    if rule != "nonlinear":
        classes = np.stack([embeddings[0] for embeddings in prompts]) if rule == "naive" else class_means(prompts)
        return softmax(scale * images @ classes.T, axis=1)
    by_prompt = softmax(scale * images @ np.concatenate(prompts).T, axis=1)
    starts = np.cumsum([len(embeddings) for embeddings in prompts])[:-1]
    by_class = np.column_stack([block.mean(axis=1) for block in np.split(by_prompt, starts, axis=1)])
    return by_class / by_class.sum(axis=1, keepdims=True)
