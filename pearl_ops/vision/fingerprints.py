"""Short digests by which a crop is recognised in another dataset, or after its file was moved."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pearl_ops.core.video import split_frame
from pearl_ops.vision.cache import VectorCache, file_identity, make_key
from pearl_ops.vision.encoder import CropSource, load_crops

DIGEST_BYTES = 8


class Fingerprint(NamedTuple):
    file: str
    """Of the image file's bytes."""
    pixels: str
    """Of the crop itself, which an export as PNG keeps."""


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=DIGEST_BYTES).hexdigest()


def fingerprints(sources: Sequence[CropSource]) -> list[Fingerprint | None]:
    """``None`` for a crop that cannot be made. They are cached, so an image is decoded for them only once."""
    keys = {}
    for row, (path, box) in enumerate(sources):
        try:
            keys[row] = make_key("fingerprint", file_identity(path), box)
        except OSError:
            continue

    stored = VectorCache()
    vectors = dict(zip(keys, stored.get(list(keys.values())), strict=True))
    missing = [row for row, vector in vectors.items() if vector is None]
    video_digest = cache(_video_digest)

    @cache
    def file_digest(path: str) -> str:
        file, frame = split_frame(path)
        return digest(Path(file).read_bytes() if frame is None else f"{video_digest(file)} {frame}".encode())

    computed = {}
    for row, crop in zip(missing, load_crops([sources[row] for row in missing]), strict=True):
        if not isinstance(crop, str):
            pixels = digest(f"{crop.width}x{crop.height}".encode() + crop.tobytes())
            computed[row] = _as_vector(Fingerprint(file_digest(sources[row].path), pixels))
    stored.put({keys[row]: vector for row, vector in computed.items()})
    vectors.update(computed)
    return [_from_vector(vectors.get(row)) for row in range(len(sources))]


def _as_vector(fingerprint: Fingerprint) -> np.ndarray:
    """A number for each byte, because the cache holds vectors."""
    return np.frombuffer(bytes.fromhex(fingerprint.file + fingerprint.pixels), np.uint8)


def _from_vector(vector: np.ndarray | None) -> Fingerprint | None:
    if vector is None:
        return None
    content = vector.astype(np.uint8).tobytes()
    return Fingerprint(content[:DIGEST_BYTES].hex(), content[DIGEST_BYTES:].hex())


def _video_digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
