"""Operations on one dataset take turns to change its fields and runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import fiftyone as fo
from filelock import FileLock

from pearl_ops.vision.cache import cache_path


@contextmanager
def locked(dataset: fo.Dataset) -> Iterator[None]:
    """FiftyOne saves a dataset's whole list of fields, so a stale copy of it would drop another process's."""
    folder = cache_path().parent / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{dataset._doc.id}.lock", is_singleton=True) as lock:
        if lock.lock_counter == 1:
            dataset.reload()
        yield
