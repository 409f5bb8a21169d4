"""What the import of predictions needs to know of a dataset: its images, their videos, and its classes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pearl_ops.core.defaults import GT_FIELD
from pearl_ops.readers.class_ids import TrueClasses
from pearl_ops.readers.known_images import KnownImage
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.store.frames import Frames
from pearl_ops.store.images import every_frame, read_images
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.ingest.importing import by_id


def read_known_images(scope: Scope, imported: Mapping[str, Any]) -> dict[str, KnownImage]:
    """Every image of the dataset, by sample id."""
    chosen = every_frame(scope)
    everything = scope.all_frames
    table = read_images(everything)
    source_ids = _column(everything, "source_id", "coco_id")
    if scope.is_video:
        videos = table["video"].tolist()
        frame_numbers = [_as_labelled(int(number), imported) for number in table["frame"]]
    else:
        videos = _column(everything, "video")
        frame_numbers = _column(everything, "frame")
    labels = _column(everything, attribute_path(GT_FIELD, "label"))
    boxes = _column(everything, attribute_path(GT_FIELD, "bounding_box"))

    images = {}
    for row, (sample_id, path, tags, width, height) in enumerate(
        table[["path", "tags", "width", "height"]].itertuples()
    ):
        if scope.is_video and frame_numbers[row] is None:
            continue
        pairs = zip(labels[row] or [], boxes[row] or [], strict=True)
        truth = [(label or "", box) for label, box in pairs if box and len(box) == 4]
        images[sample_id] = KnownImage(
            path,
            source_id=None if source_ids[row] is None else str(source_ids[row]),
            split=next((SPLIT_WORDS[tag] for tag in tags or [] if tag in SPLIT_WORDS), None),
            video=None if videos[row] is None else str(videos[row]),
            frame=int(number) if isinstance(number := frame_numbers[row], int | float) else None,
            size_wh=(int(width), int(height)) if width > 0 else None,
            true_labels=[label for label, _ in truth],
            true_boxes=[box for _, box in truth],
            is_chosen=sample_id in chosen,
        )
    return images


def _as_labelled(frame_number: int, imported: Mapping[str, Any]) -> int | None:
    """A video's frame as its label files count it, which may be from 0, and only every n-th."""
    steps, between = divmod(frame_number - 1, imported.get("frame_step") or 1)
    return None if between else steps + (0 if imported.get("first_frame") == 0 else 1)


def _column(frames: Frames, *names: str) -> list:
    """The values of the first of these fields that exists."""
    for name in names:
        if frames.has_field(name):
            return frames.values(name)
    return [None] * len(frames)


def first_frame_of(images: Sequence[KnownImage], imported: Mapping[str, Any]) -> int:
    """Whether the dataset counts frames from 0 or from 1. A random choice of images may lack every frame 0."""
    return 0 if imported.get("first_frame") == 0 or any(image.frame == 0 for image in images) else 1


def true_classes(images: Sequence[KnownImage], paired: Collection[int], imported: Mapping[str, Any]) -> TrueClasses:
    """Where splits number their classes differently, only the list of the predictions' own split applies."""
    labels = sorted({label for image in images for label in image.true_labels})
    lists = imported.get("class_names_by_split") or {}
    splits = {images[position].split or "" for position in paired}
    own_lists = [lists[split] for split in sorted(splits) if split in lists] or [imported.get("class_names")]
    are_alike = all(names == own_lists[0] for names in own_lists)
    return TrueClasses(imported.get("format"), by_id(own_lists[0]) if are_alike else {}, labels)
