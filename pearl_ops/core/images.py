"""Open image files the way the FiftyOne App shows them: upright, in RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from pearl_ops.core.errors import PearlOpsError, one_line

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"})
MAX_IMAGE_PIXELS = 80_000_000


class UnreadableImageError(PearlOpsError):
    """An image file is missing, damaged or too large."""


class ImageTooLargeError(UnreadableImageError):
    """An image is over the limit of pixels."""


@contextmanager
def open_image(path: str | Path) -> Iterator[Image.Image]:
    """Read the header and check the size. Errors while decoding inside the block also name the file."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise ImageTooLargeError(f"{path} is over the limit of {MAX_IMAGE_PIXELS:,} pixels; scale it down.") from None
    except FileNotFoundError:
        raise UnreadableImageError(f"{path} does not exist; put the image there.") from None
    except (OSError, SyntaxError) as error:  # Pillow reports a broken PNG chunk as a SyntaxError
        raise UnreadableImageError(f"{path} cannot be decoded ({one_line(error)}); replace the file.") from error


def read_header(path: str | Path) -> tuple[tuple[int, int], int]:
    """The upright (width, height) and the EXIF orientation, without decoding the pixels."""
    with open_image(path) as image:
        # A PNG's getexif() decodes the whole picture when the header has no EXIF block.
        has_exif = image.format != "PNG" or "exif" in image.info
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if has_exif else 1
        return (image.height, image.width) if orientation in (5, 6, 7, 8) else image.size, orientation


def to_rgb(image: Image.Image) -> Image.Image:
    """An upright 8-bit RGB copy of a picture in any mode."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        # convert() would clip 16-bit values at 255 instead of scaling them.
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    return image.convert("RGB")


def load_rgb(path: str | Path) -> Image.Image:
    with open_image(path) as image:
        return to_rgb(image)
