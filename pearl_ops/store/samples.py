"""Turn the readers' records into FiftyOne samples with a declared schema."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import fiftyone as fo

from pearl_ops.core.defaults import GT_FIELD, LABEL_PREFIX, ORIGINAL_PREFIX, UNLABELLED_TAG
from pearl_ops.readers.dataset import Reading
from pearl_ops.readers.records import Box, Frame, Scalar

FIELD_TYPES = {bool: fo.BooleanField, int: fo.IntField, float: fo.FloatField, str: fo.StringField}
RESERVED_ON_BOXES = frozenset(dir(fo.Detection))
RESERVED_ON_SAMPLES = frozenset(
    [*dir(fo.Sample), "id", "filepath", "tags", "metadata", "created_at", "last_modified_at", "source_id", GT_FIELD]
)


class _Attributes:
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

    def declare(self, dataset: fo.Dataset, parent: str = "") -> None:
        for name, kind in self.types.items():
            dataset.add_sample_field(parent + self.names[name], FIELD_TYPES[kind])

    def convert(self, record: Mapping[str, Scalar]) -> dict[str, Any]:
        return {self.names[name]: self.types[name](value) for name, value in record.items()}


class SampleBuilder:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        boxes = (box for frame in reading.frames for box in frame.boxes or [])
        self._of_boxes = _Attributes((box.attributes for box in boxes), RESERVED_ON_BOXES)
        self._of_frames = _Attributes((frame.attributes for frame in reading.frames), RESERVED_ON_SAMPLES)

    def declare(self, dataset: fo.Dataset) -> None:
        frames = self._reading.frames
        dataset.media_type = "image"
        if self._reading.has_boxes:
            dataset.add_sample_field(GT_FIELD, fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
            self._of_boxes.declare(dataset, f"{GT_FIELD}.detections.")
        if any(frame.source_id is not None for frame in frames):
            dataset.add_sample_field("source_id", fo.StringField, description="The image's id in its annotation file")
        self._of_frames.declare(dataset)
        for name in dict.fromkeys(name for frame in frames for name in frame.labels):
            dataset.add_sample_field(LABEL_PREFIX + name, fo.EmbeddedDocumentField, embedded_doc_type=fo.Classification)
        originals = {name: isinstance(value, list) for frame in frames for name, value in frame.original_labels.items()}
        for name, is_list in originals.items():
            kind, subfield = (fo.ListField, fo.StringField) if is_list else (fo.StringField, None)
            dataset.add_sample_field(ORIGINAL_PREFIX + name, kind, subfield=subfield)

    def build(self, frame: Frame) -> fo.Sample:
        fields = self._of_frames.convert(frame.attributes)
        fields |= {ORIGINAL_PREFIX + name: value for name, value in frame.original_labels.items()}
        fields |= {LABEL_PREFIX + name: fo.Classification(label=label) for name, label in frame.labels.items()}
        if frame.source_id is not None:
            fields["source_id"] = frame.source_id
        if frame.boxes is not None:
            fields[GT_FIELD] = fo.Detections(detections=[self._detection(box) for box in frame.boxes])
        if frame.size_wh:
            fields["metadata"] = fo.ImageMetadata(width=frame.size_wh[0], height=frame.size_wh[1])
        tags = [tag for tag in (frame.split, None if frame.is_labelled else UNLABELLED_TAG) if tag]
        return fo.Sample(filepath=str(frame.path), tags=tags, **fields)

    def _detection(self, box: Box) -> fo.Detection:
        attributes = self._of_boxes.convert(box.attributes)
        return fo.Detection(label=box.label, bounding_box=list(box.xywh), confidence=box.confidence, **attributes)
