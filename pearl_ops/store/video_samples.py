"""Store the readers' records as a video dataset: a sample for each video, and a document for each labelled frame.

As in ``samples``, the documents are built directly, and a test holds them equal to those of ``add_samples``.
"""

import mimetypes
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime

import fiftyone as fo
from bson import ObjectId
from fiftyone.core.odm.sample import _generate_rand
from fiftyone.core.storage import normalize_path

from pearl_ops.core.defaults import GT_FIELD, UNLABELLED_TAG
from pearl_ops.core.progress import Progress, track
from pearl_ops.readers.dataset import Reading
from pearl_ops.readers.records import Frame, Scalar, VideoFile
from pearl_ops.store.samples import (
    RESERVED_ON_BOXES,
    RESERVED_ON_SAMPLES,
    Attributes,
    Document,
    batches,
    detection_document,
)

RESERVED_ON_VIDEOS = RESERVED_ON_SAMPLES | {"frames"}
RESERVED_ON_FRAMES = frozenset(
    [*dir(fo.Frame), "id", "frame_number", "sample_id", "created_at", "last_modified_at", GT_FIELD]
)
Videos = dict[VideoFile, list[Frame]]


def add_videos(dataset: fo.Dataset, reading: Reading, progress: Progress = False) -> None:
    """Fill an empty dataset."""
    videos: Videos = defaultdict(list)
    for frame in reading.frames:
        assert frame.video_file is not None
        videos[frame.video_file].append(frame)
    labelled = [frame for frame in reading.frames if frame.is_labelled]
    changing = _changing_attributes(videos)
    lasting = {name for frame in reading.frames for name in frame.attributes} - changing - {"frame"}
    of_videos = Attributes((_only(frames[0], lasting) for frames in videos.values()), RESERVED_ON_VIDEOS)
    of_frames = Attributes((_only(frame, changing) for frame in labelled), RESERVED_ON_FRAMES)
    of_boxes = Attributes((box.attributes for frame in labelled for box in frame.boxes or []), RESERVED_ON_BOXES)

    dataset.media_type = "video"
    if reading.has_boxes:
        dataset.add_frame_field(GT_FIELD, fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
    dataset._sample_doc_cls.merge_field_schema(of_videos.schema())
    dataset._frame_doc_cls.merge_field_schema(of_boxes.schema(f"{GT_FIELD}.detections.") | of_frames.schema())
    dataset._reload()

    now = datetime.now(UTC)
    shared = {"_dataset_id": dataset._doc.id, "created_at": now, "last_modified_at": now}
    for file, frames in track(videos.items(), "Importing videos", len(videos), progress):
        sample = _sample(file, frames) | of_videos.convert(_only(frames[0], lasting))
        dataset._sample_collection.insert_one(sample | shared)
        indexes = _track_indexes(frames)
        of_sample = shared | {"_sample_id": sample["_id"]}
        for batch in batches(frame for frame in frames if frame.is_labelled):
            dataset._frame_collection.insert_many(
                _frame(frame, of_boxes, indexes) | of_frames.convert(_only(frame, changing)) | of_sample
                for frame in batch
            )


def stored_boxes(dataset: fo.Dataset) -> Iterator[tuple[str, list[float] | None]]:
    """The label and the place of each true box."""
    if not dataset.has_frame_field(GT_FIELD):
        return
    paths = [f"frames.{GT_FIELD}.detections.{name}" for name in ("label", "bounding_box")]
    for sample_id in dataset.values("id"):  # a video at a time, to bound the memory
        (labels,), (places,) = dataset.select(sample_id).values(paths)
        for frame_labels, frame_places in zip(labels or [], places or [], strict=True):
            yield from zip(frame_labels or [], frame_places or [], strict=True)


def _changing_attributes(videos: Videos) -> set[str]:
    """Those that differ between the frames of some video."""
    changing = set()
    for first, *others in videos.values():
        for frame in others:
            changing |= {name for name, _ in frame.attributes.items() ^ first.attributes.items()}
    return changing - {"frame"}


def _only(frame: Frame, names: Collection[str]) -> dict[str, Scalar]:
    return {name: value for name, value in frame.attributes.items() if name in names}


def _sample(file: VideoFile, frames: list[Frame]) -> Document:
    tags = [frames[0].split] if frames[0].split else []
    if not any(frame.is_labelled for frame in frames):
        tags.append(UNLABELLED_TAG)
    metadata = {
        "_cls": "VideoMetadata",
        "size_bytes": file.size_bytes,
        "mime_type": mimetypes.guess_type(file.path)[0],
        "frame_width": file.size_wh[0],
        "frame_height": file.size_wh[1],
        "frame_rate": file.frame_rate,
        "total_frame_count": file.frames,
        "duration": file.frames / file.frame_rate if file.frame_rate else None,
    }
    return {
        "_id": ObjectId(),
        "filepath": normalize_path(file.path),
        "tags": tags,
        "metadata": {name: value for name, value in metadata.items() if value is not None},
        "_media_type": "video",
        "_rand": _generate_rand(),
    }


def _track_indexes(frames: list[Frame]) -> dict[Scalar, int]:
    """The App colours tracks by a number: the files' own, or else one in the order of appearance."""
    boxes = (box for frame in frames for box in frame.boxes or [])
    tracks = dict.fromkeys(box.attributes["track_id"] for box in boxes if "track_id" in box.attributes)
    endings = {track_id: str(track_id).rpartition("/")[2] for track_id in tracks}
    own = {track_id: int(ending) for track_id, ending in endings.items() if ending.isdecimal() and len(ending) < 16}
    if len(set(own.values())) == len(tracks):
        return own
    return {track_id: index for index, track_id in enumerate(tracks, 1)}


def _frame(frame: Frame, of_boxes: Attributes, indexes: dict[Scalar, int]) -> Document:
    detections = []
    for box in frame.boxes or []:
        detection = detection_document(box, of_boxes)
        if "track_id" in box.attributes:
            detection["index"] = indexes[box.attributes["track_id"]]
        detections.append(detection)
    return {"frame_number": frame.attributes["frame"], GT_FIELD: {"_cls": "Detections", "detections": detections}}
