"""What a crop's pixels say without a model."""

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter1d

PIXEL_PROPERTIES = ("brightness", "contrast", "blur")
BLUR_WINDOW_PX = 9


def measure_pixels(crop: Image.Image) -> np.ndarray:
    """Brightness (mean luma), contrast (its standard deviation) and blur, each from 0 to 1."""
    luma = np.asarray(crop.convert("L"), dtype=np.float32) / 255
    return np.array([luma.mean(), luma.std(), max(_blur(luma, axis) for axis in (0, 1))], dtype=np.float32)


def _blur(luma: np.ndarray, axis: int) -> float:
    """The share of neighbouring pixels' differences that survives smoothing: a blurred crop has little to lose.

    Being a ratio, it does not follow contrast as the variance of the Laplacian does.
    """
    before = np.abs(np.diff(luma, axis=axis))
    after = np.abs(np.diff(uniform_filter1d(luma, BLUR_WINDOW_PX, axis=axis), axis=axis))
    return float(np.minimum(before, after).sum() / before.sum()) if before.any() else 1.0
