"""Make a dataset whole, and only then give it its name."""

from collections.abc import Iterator
from contextlib import contextmanager

import fiftyone as fo
from fiftyone.core.odm import get_db_conn
from fiftyone.core.utils import to_slug
from pymongo import UpdateOne

from pearl_ops.core.errors import PearlOpsError


def taken_name(name: str) -> str | None:
    """The name of the dataset that FiftyOne would not tell from this one, as ``My Set`` for ``my-set``."""
    holder = get_db_conn().datasets.find_one({"slug": to_slug(name)}, {"name": True})
    return holder["name"] if holder else None


@contextmanager
def new_dataset(name: str, *, overwrite: bool) -> Iterator[fo.Dataset]:
    """An empty dataset to fill. After the block, load it by its name. A failure leaves everything as it was."""
    replaced = fo.load_dataset(name) if overwrite and fo.dataset_exists(name) else None
    # Until it is whole, the dataset is unnamed and not persistent, so FiftyOne removes it even after a kill.
    dataset = fo.Dataset()
    try:
        yield dataset
        holder = get_db_conn().datasets.find_one({"slug": to_slug(name)}, {"_id": True})
        if holder and (replaced is None or holder["_id"] != replaced._doc.id):
            raise PearlOpsError(f"Another dataset took the name {name!r} meanwhile; import again under another name.")
    except BaseException:
        dataset.delete()
        raise

    # In one command, so that the name always leads to a whole dataset.
    renamings = [_renaming(dataset, name, is_persistent=True)]
    if replaced is not None:
        renamings.insert(0, _renaming(replaced, f"replaced-{replaced._doc.id}", is_persistent=False))
    get_db_conn().datasets.bulk_write(renamings)
    if replaced is not None:
        replaced.delete()
    fo.Dataset._instances.pop(dataset.name, None)  # FiftyOne knows it by its earlier name


def _renaming(dataset: fo.Dataset, name: str, *, is_persistent: bool) -> UpdateOne:
    values = {"name": name, "slug": to_slug(name), "persistent": is_persistent}
    return UpdateOne({"_id": dataset._doc.id}, {"$set": values})
