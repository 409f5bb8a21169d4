"""What a dataset, a view or a patches view stands for: some images, and some of their boxes."""

from dataclasses import dataclass

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.store.transactions import finish_interrupted


@dataclass(frozen=True)
class Scope:
    samples: SampleCollection
    """What the user passed."""
    dataset: fo.Dataset
    frames: SampleCollection
    """The images, with the labels that the view keeps."""

    @classmethod
    def of(cls, samples: SampleCollection) -> "Scope":
        dataset = dataset_of(samples)
        frames = samples._source_collection if samples._is_patches else samples
        if frames.media_type not in ("image", None) or frames._is_generated:
            raise PearlOpsError(
                f"{dataset.name!r} does not hold plain images; for videos, use "
                "to_frames(sample_frames=True).clone(), and for groups, select_group_slices()."
            )
        return cls(samples, dataset, frames)

    @classmethod
    def whole(cls, dataset: fo.Dataset) -> "Scope":
        return cls(dataset, dataset, cls(dataset, dataset, dataset).all_frames)

    @property
    def is_whole(self) -> bool:
        return is_whole(self.samples)

    @property
    def stages(self) -> list[str]:
        return [str(stage) for stage in self.samples.view()._all_stages]

    @property
    def patches_field(self) -> str | None:
        return getattr(self.samples, "patches_field", None)

    @property
    def all_frames(self) -> SampleCollection:
        """The whole dataset's images."""
        is_grouped = self.dataset.media_type == "group"
        return self.dataset.select_group_slices(media_type="image") if is_grouped else self.dataset

    @property
    def images(self) -> SampleCollection:
        """As ``frames``, but of a patches view only those that it shows a patch of."""
        return self.frames.select(self.samples.distinct("sample_id")) if self.samples._is_patches else self.frames

    def patch_ids(self, field: str) -> set[str] | None:
        """The boxes of ``field`` that a patches view shows, or ``None`` where it sets no such limit."""
        if not self.samples._is_patches or field not in self.samples._label_fields:
            return None
        return set(self.samples.values(self.samples._get_label_field_path(field, "id")[1], unwind=True))

    def box_fields(self) -> list[str]:
        return list(self.frames.get_field_schema(embedded_doc_type=fo.Detections))

    def require_boxes(self, field: str) -> None:
        if field not in (fields := self.box_fields()):
            remedy = f"choose from {some(fields, 10)}" if fields else "it has none, so import or detect some first"
            raise PearlOpsError(f"Dataset {self.dataset.name!r} has no field of boxes named {field!r}; {remedy}.")

    def refresh(self) -> None:
        """Show what was written. A patches view is a copy, and is stale until it is reloaded."""
        self.dataset.reload()
        if self.samples is not self.dataset:
            self.samples.reload()


def dataset_of(samples: SampleCollection) -> fo.Dataset:
    """With any step finished that was killed as it switched its result in."""
    if not isinstance(samples, SampleCollection):
        raise PearlOpsError(f"{samples!r} is not a FiftyOne dataset or view; get one with import_dataset.")
    finish_interrupted(samples._root_dataset)
    return samples._root_dataset


def is_whole(samples: SampleCollection) -> bool:
    return not samples.view()._all_stages


def is_patches(samples: SampleCollection) -> bool:
    return samples._is_patches


def load_samples(name: str, split: str | None = None, view: str | None = None) -> SampleCollection:
    """A dataset by name, narrowed to a saved view and to the images with a tag."""
    if not fo.dataset_exists(name):
        raise PearlOpsError(
            f"There is no dataset {name!r}; import it first, or choose from {some(fo.list_datasets())}."
        )
    samples = dataset = fo.load_dataset(name)
    if view is not None:
        if not dataset.has_saved_view(view):
            raise PearlOpsError(f"{name!r} has no saved view {view!r}; choose from {some(dataset.list_saved_views())}.")
        samples = dataset.load_saved_view(view)
    if split is not None:
        if split not in (tags := samples.distinct("tags")):
            raise PearlOpsError(f"No image of {name!r} is tagged {split!r}; choose from {some(tags)}.")
        samples = samples.match_tags(split)
    return samples
