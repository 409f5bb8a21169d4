"""Store the readers' records as samples, under a declared schema.

``add_samples`` spends nearly all its time making Python objects of each label, twice. So the documents that it
would store are built here directly, and a test holds the two equal.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import fiftyone as fo
from bson import ObjectId
from fiftyone.core.odm.dataset import ActiveFields
from fiftyone.core.odm.sample import _generate_rand
from fiftyone.core.storage import normalize_path

from pearl_ops.core.defaults import GT_FIELD, LABEL_PREFIX, ORIGINAL_PREFIX, PRED_FIELD, UNLABELLED_TAG
from pearl_ops.core.progress import Progress, track
from pearl_ops.readers.dataset import Reading
from pearl_ops.readers.records import Box, Frame, Scalar

FIELD_TYPES = {bool: fo.BooleanField, int: fo.IntField, float: fo.FloatField, str: fo.StringField}
RESERVED_ON_BOXES = frozenset(dir(fo.Detection))
RESERVED_ON_SAMPLES = frozenset(
    [*dir(fo.Sample), "id", "filepath", "tags", "metadata", "created_at", "last_modified_at", "source_id", GT_FIELD]
)
BATCH_SIZE = 10_000
"""In images, boxes and labels together. Only one batch of documents is in memory at a time."""
Document = dict[str, Any]


class Attributes:
    """One field name and one type for each attribute, although files mix ``1``, ``0.5`` and ``"half"``."""

    def __init__(self, records: Iterable[Mapping[str, Scalar]], reserved: Collection[str]) -> None:
        seen: dict[str, set[type]] = defaultdict(set)
        for record in records:
            for name, value in record.items():
                seen[name].add(float if isinstance(value, int) and abs(value) >= 2**63 else type(value))
        self.types = {
            name: next(kind for kind in (str, float, int, bool) if kind in kinds) for name, kinds in seen.items()
        }
        self.names = {name: ORIGINAL_PREFIX + name if name in reserved else name for name in seen}

    def schema(self, parent: str = "") -> dict[str, fo.Field]:
        return {parent + self.names[name]: FIELD_TYPES[kind]() for name, kind in self.types.items()}

    def convert(self, record: Mapping[str, Scalar]) -> Document:
        return {self.names[name]: self.types[name](value) for name, value in record.items()}


def add_frames(dataset: fo.Dataset, reading: Reading, progress: Progress = False) -> None:
    """Fill an empty dataset."""
    frames = reading.frames
    of_frames = Attributes(map(sample_attributes, frames), RESERVED_ON_SAMPLES)
    of_boxes = Attributes((box.attributes for frame in frames for box in frame.boxes or []), RESERVED_ON_BOXES)
    dataset.media_type = "image"
    if reading.has_boxes:
        dataset.add_sample_field(GT_FIELD, fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
    # All at once, because each change of the schema saves and reloads the whole of it.
    schema = of_boxes.schema(f"{GT_FIELD}.detections.") | _sample_schema(frames, of_frames)
    dataset._sample_doc_cls.merge_field_schema(schema)
    dataset._reload()
    _hide_labels(dataset)
    for batch in batches(track(frames, "Importing images", len(frames), progress)):
        now = datetime.now(UTC)
        shared = {"_dataset_id": dataset._doc.id, "created_at": now, "last_modified_at": now}
        dataset._sample_collection.insert_many([_sample(frame, of_frames, of_boxes) | shared for frame in batch])


def _hide_labels(dataset: fo.Dataset) -> None:
    """The App would draw a dozen labels over each small crop. They stay in its sidebar, unticked."""
    if dataset.get_field_schema(embedded_doc_type=fo.Classification):
        # Excluding the labels would tick every other field, and an empty list means the App's own choice.
        dataset.app_config.active_fields = ActiveFields(paths=[GT_FIELD, PRED_FIELD], exclude=False)
        dataset.save()


def sample_attributes(frame: Frame) -> dict[str, Scalar]:
    """The rate is no attribute of the record, because the digests of earlier imports were made without it."""
    if frame.clip is None or frame.clip.rate is None:
        return frame.attributes
    return {"frame_rate": float(frame.clip.rate)} | frame.attributes


def _sample_schema(frames: list[Frame], of_frames: Attributes) -> dict[str, fo.Field]:
    schema = {}
    if any(frame.source_id is not None for frame in frames):
        schema["source_id"] = fo.StringField(description="The image's id in its annotation file")
    schema |= of_frames.schema()
    for name in dict.fromkeys(name for frame in frames for name in frame.labels):
        schema[LABEL_PREFIX + name] = fo.EmbeddedDocumentField(fo.Classification)
    originals = {name: isinstance(value, list) for frame in frames for name, value in frame.original_labels.items()}
    for name, is_list in originals.items():
        schema[ORIGINAL_PREFIX + name] = fo.ListField(fo.StringField()) if is_list else fo.StringField()
    return schema


def batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    batch = []
    size = 0
    for frame in frames:
        batch.append(frame)
        size += 1 + len(frame.boxes or []) + len(frame.labels)
        if size >= BATCH_SIZE:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _sample(frame: Frame, of_frames: Attributes, of_boxes: Attributes) -> Document:
    tags = [frame.split] if frame.split else []
    if not frame.is_labelled:
        tags.append(UNLABELLED_TAG)
    sample = {"filepath": normalize_path(frame.path), "tags": tags, "_media_type": "image", "_rand": _generate_rand()}
    if frame.size_wh:
        sample["metadata"] = {"_cls": "ImageMetadata", "width": int(frame.size_wh[0]), "height": int(frame.size_wh[1])}
    sample |= of_frames.convert(sample_attributes(frame))
    for name, value in frame.original_labels.items():
        sample[ORIGINAL_PREFIX + name] = value
    for name, label in frame.labels.items():
        sample[LABEL_PREFIX + name] = {"_id": ObjectId(), "_cls": "Classification", "tags": [], "label": label}
    if frame.source_id is not None:
        sample["source_id"] = frame.source_id
    if frame.boxes is not None:
        sample[GT_FIELD] = {
            "_cls": "Detections",
            "detections": [detection_document(box, of_boxes) for box in frame.boxes],
        }
    return sample


def detection_document(box: Box, of_boxes: Attributes) -> Document:
    detection: Document = {"_id": ObjectId(), "_cls": "Detection", "attributes": {}, "tags": [], "label": box.label}
    detection["bounding_box"] = list(map(float, box.xywh))
    if box.confidence is not None:
        detection["confidence"] = float(box.confidence)
    return detection | of_boxes.convert(box.attributes)
