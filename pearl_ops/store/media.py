"""Which files a dataset shows."""

from collections.abc import Collection

import fiftyone as fo

from pearl_ops.core.video import split_frame


def own_paths(dataset: fo.Dataset, paths: Collection[str]) -> set[str]:
    """Those of these images, or frames of videos, that are the dataset's."""
    files = {path: split_frame(path)[0] for path in paths}
    held = set(dataset._sample_collection.distinct("filepath", {"filepath": {"$in": list(set(files.values()))}}))
    return {path for path, file in files.items() if file in held}
