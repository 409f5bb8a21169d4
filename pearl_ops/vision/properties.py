"""What a crop's pixels say without a model."""

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter1d

PIXEL_PROPERTIES = ("brightness", "contrast", "blur")
BLUR_WINDOW_PX = 9
THUMBNAIL_WH = (16, 32)
BODY = np.s_[2:28, 5:11]
"""The thumbnail's rows and columns that a person mostly fills."""


def measure_pixels(crop: Image.Image) -> np.ndarray:
    """Brightness (mean luma), contrast (its standard deviation) and blur, each from 0 to 1."""
    luma = np.asarray(crop.convert("L"), dtype=np.float32) / 255
    return np.array([luma.mean(), luma.std(), max(_blur(luma, axis) for axis in (0, 1))], dtype=np.float32)


def measure_clarity(crop: Image.Image) -> float:
    """From 0, a flat silhouette behind a veil of fog, to 1: detail / (detail + veil).

    Contrast cannot tell, since a silhouette may stand out well from the sky. Fog lifts even the darkest pixels,
    which is the veil, and leaves the body with neither edges from top to bottom nor differences in hue.
    """
    thumbnail = np.asarray(crop.resize(THUMBNAIL_WH, Image.Resampling.BOX), dtype=np.float32) / 255
    veil = np.percentile(thumbnail.min(axis=2), 2)
    body = thumbnail[BODY]
    edges = np.abs(np.diff(body, axis=0)).max(axis=2).mean()
    hues = body - body.mean(axis=2, keepdims=True)
    detail = edges + np.sqrt(hues.var(axis=(0, 1)).sum())
    return float(detail / max(detail + veil, 1e-6))


def _blur(luma: np.ndarray, axis: int) -> float:
    """The share of neighbouring pixels' differences that survives smoothing: a blurred crop has little to lose.

    Being a ratio, it does not follow contrast as the variance of the Laplacian does.
    """
    before = np.abs(np.diff(luma, axis=axis))
    after = np.abs(np.diff(uniform_filter1d(luma, BLUR_WINDOW_PX, axis=axis), axis=axis))
    return float(np.minimum(before, after).sum() / before.sum()) if before.any() else 1.0
