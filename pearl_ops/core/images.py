"""Open image files the way the FiftyOne App shows them: upright, in RGB."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageOps

from pearl_ops.core.errors import UnreadableImageError, one_line
from pearl_ops.core.video import probe, read_frame, split_frame

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"})
MAX_IMAGE_PIXELS = 80_000_000
DECODE_THREADS = 4
Given = TypeVar("Given")
Result = TypeVar("Result")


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
    file, frame = split_frame(path)
    if frame is not None:
        return probe(file).size_wh, 1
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
    file, frame = split_frame(path)
    if frame is not None:
        return read_frame(file, frame)
    with open_image(path) as image:
        return to_rgb(image)


def map_images(
    function: Callable[[Image.Image | str, Given], Result], work: Iterable[tuple[str, Given]]
) -> Iterator[Result]:
    """For each path and its argument, in order and a few ahead: ``function`` of its image, or of why there is none."""

    def load(path: str) -> Image.Image | str:
        try:
            return load_rgb(path)
        except UnreadableImageError as error:
            return str(error)

    def load_and_apply(path: str, given: Given) -> Result:
        return function(load(path), given)

    with ThreadPoolExecutor(DECODE_THREADS) as pool:
        pending: deque[Future[Result]] = deque()
        for path, given in work:
            if split_frame(path)[1] is None:
                pending.append(pool.submit(load_and_apply, path, given))
            else:  # a video's frames depend on each other, so one thread decodes them all
                pending.append(pool.submit(function, load(path), given))
            if len(pending) > 4 * DECODE_THREADS:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
