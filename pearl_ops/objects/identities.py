"""Names for a dataset's people that stay the same when it is cloned or imported again."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pearl_ops.objects.table import Objects
from pearl_ops.ontology.model import Dimension
from pearl_ops.tagging.seen import Crops


def person_names(objects: Objects) -> list[str | None]:
    """Each crop's identity, else its track, else its video, in which the same people recur.

    Checkpoints store digests of these names, so their spelling cannot change.
    """
    ids = objects.read(["identity", "track_id", "index"]).itertuples(index=False)
    names: list[str | None] = []
    for (identity, track_id, index), video in zip(ids, objects.image_values("video"), strict=True):
        identity = _spelled(identity)
        track = _spelled(track_id) or _spelled(index)
        video = _spelled(video)
        if identity:
            names.append(f"identity {identity}")
        elif track:
            # Some readers put the video before the track's number, and some do not.
            names.append(f"video {video} track {track.removeprefix(f'{video}/')}")
        elif video:
            names.append(f"video {video}")
        else:
            names.append(None)
    return names


def crops_of(objects: Objects, labels: Mapping[str, np.ndarray], dimensions: Mapping[str, Dimension]) -> Crops:
    return Crops.labelled(objects.sources(), person_names(objects), labels, dimensions)


def _spelled(value: Any) -> str:
    """7, 7.0 and "0007" are one id, whichever file they came through. −1 is none."""
    text = "" if value is None else str(value).strip()
    number = text.removesuffix(".0")
    if number in ("-1", "nan"):
        return ""
    return str(int(number)) if number.isdecimal() else text
