"""What a dataset, a view or a patches view stands for: some images, and some of their boxes."""

from dataclasses import dataclass

import fiftyone as fo
from fiftyone.core.collections import SampleCollection
from fiftyone.core.video import FramesView

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.store.frames import Frames, VideoFrames, current
from pearl_ops.store.paths import is_video
from pearl_ops.store.transactions import finish_interrupted


@dataclass(frozen=True)
class Scope:
    samples: SampleCollection
    """What the user passed."""
    dataset: fo.Dataset
    frames: Frames
    """The images or the videos' frames, with the labels that the view keeps."""

    @classmethod
    def of(cls, samples: SampleCollection) -> "Scope":
        return cls(
            samples, dataset_of(samples), _frames_of(samples._source_collection if is_patches(samples) else samples)
        )

    @classmethod
    def whole(cls, dataset: fo.Dataset) -> "Scope":
        return cls(dataset, dataset, _frames_of(dataset))

    @property
    def is_video(self) -> bool:
        return isinstance(self.frames, VideoFrames)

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
    def all_frames(self) -> Frames:
        """The whole dataset's images."""
        return _frames_of(self.dataset)

    @property
    def images(self) -> Frames:
        """As ``frames``, but of a patches view only those that it shows a patch of."""
        if not is_patches(self.samples):
            return self.frames
        return self.frames.select(self.samples.distinct("frame_id" if self.is_video else "sample_id"))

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
        if self.samples is not self.dataset and not _is_orphaned(self.samples):
            self.samples.reload()


def _is_orphaned(view: fo.DatasetView) -> bool:
    """FiftyOne drops a frames view's copy when it reloads, though other views were made from it."""
    return (view._source_collection if is_patches(view) else view)._dataset.deleted


def _frames_of(samples: SampleCollection) -> Frames:
    """Of a grouped dataset, those of every camera."""
    dataset = samples._root_dataset
    if isinstance(samples, FramesView):
        return VideoFrames(current(samples))
    if samples._is_dynamic_groups:
        samples = samples.flatten()
    if samples.media_type == "group":
        samples = samples.select_group_slices(media_type="video" if is_video(dataset) else "image")
    if is_video(dataset) and samples.media_type == "video":
        return VideoFrames(samples)
    if samples.media_type not in ("image", None) or samples._is_generated:
        raise PearlOpsError(
            f"This view of {dataset.name!r} holds neither its images nor only videos; choose one that does."
        )
    return samples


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
