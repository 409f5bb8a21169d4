"""Put a detector's saved output on a dataset."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.core.saving import check_exists
from pearl_ops.readers.box_checks import check_not_corners
from pearl_ops.readers.class_ids import name_classes
from pearl_ops.readers.known_images import KnownImage
from pearl_ops.readers.numbering import IMAGE_IDS, Found, check_positions
from pearl_ops.readers.pairing import Pairing, pair_images, shown
from pearl_ops.readers.predictions import FORMATS, RESULTS_FORMATS, read_predictions
from pearl_ops.readers.records import Box, ImageKey, ReadLog
from pearl_ops.readers.source import Source
from pearl_ops.store import prediction_field
from pearl_ops.store.prediction_sources import Changes, plan_changes, read_stored
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import Transaction, transaction
from pearl_ops.workflows.ingest.importing import by_id, import_settings
from pearl_ops.workflows.ingest.prediction_targets import first_frame_of, read_known_images, true_classes
from pearl_ops.workflows.options import ClassNames, NewField, Partial, Samples, SkipBad


@dataclass(frozen=True)
class PredictionsResult:
    field: str
    boxes: int
    images: int
    unmatched: list[str]
    """The file's image names or ids that the dataset does not have, or images that could not be read."""
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([f"Put {self.boxes:,} predictions on {self.images:,} images in {self.field!r}.", *self.notes])


@declared
def import_predictions(
    samples: Samples,
    path: Annotated[
        str | Path,
        Option(
            "The detector's saved output.",
            "File or folder",
            offered=Offered.FORM,
            picks=Picks.FILE_OR_FOLDER,
            check=check_exists,
        ),
    ],
    field: NewField = defaults.PRED_FIELD,
    *,
    format: Annotated[str | None, Option("By default it is recognised.", suggestions=list(FORMATS))] = None,
    class_names: ClassNames = None,
    image_ids: Annotated[
        str | None,
        Option(
            "Whether such numbers are the annotation file's ids, or the stems of file names.",
            "Numbers that name images are",
            choices=IMAGE_IDS,
        ),
    ] = None,
    first_frame: Annotated[
        int | None,
        Option("What the results call a video's first frame.", "The number of a first frame", least=0, most=1),
    ] = None,
    partial: Partial = False,
    skip_bad: SkipBad = False,
    overwrite: Annotated[
        bool,
        Option(
            "Also those that came from somewhere else.", "Replace the predictions in that field", offered=Offered.FORM
        ),
    ] = False,
) -> PredictionsResult:
    """Import a detector's saved output, from a file or a folder, in any format of ``docs/formats.md``.

    The detector is taken to have seen every image of ``samples``: where the results have nothing, it found nobody.
    Files for different videos or splits may be imported into one field, one call after another.
    """
    scope = Scope.of(samples)
    prediction_field.check_field(scope.dataset, field)
    source = Source(absolute(path), ReadLog(skip_bad=skip_bad), class_names=by_id(class_names), first_frame=first_frame)
    format, found = read_predictions(source, format)
    known = read_known_images(scope, import_settings(scope.dataset))
    images = list(known.values())
    if not any(image.is_chosen for image in images):
        raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")

    pairing = _pair(found, images, format, source, import_settings(scope.dataset), image_ids)
    covered, others = _divide(known, pairing)
    origin = {"source": str(source.path), "format": format}
    with transaction(scope.dataset) as pending:
        changes = _store(pending, field, origin, covered, others, partial=partial, overwrite=overwrite)
    scope.refresh()

    if pairing.unmatched:
        source.log.notes.append(
            f"{sum(len(found[key]) for key in pairing.unmatched):,} predictions on {len(pairing.unmatched):,} images "
            f"were left out, because there is no image for {_describe_unmatched(pairing.unmatched)}."
        )
    source.log.notes += _coverage_notes(known, pairing, changes, others)
    result = PredictionsResult(
        field,
        boxes=sum(map(len, covered.values())),
        images=len(covered) + len(changes.missed),
        unmatched=list(map(str, pairing.unmatched)),
        notes=source.log.lines(),
    )
    print(result)
    return result


def _pair(
    found: Found, images: list[KnownImage], format: str, source: Source, imported: dict, image_ids: str | None
) -> Pairing:
    """Each image's boxes, with their classes named."""
    by_id = RESULTS_FORMATS[format].has_numbered_images
    if by_id and image_ids is None and imported.get("format") == "citypersons":
        check_positions(found, images, source.path)
    first_frame = first_frame_of(images, imported)
    pairing = pair_images(found, images, source, by_id=by_id, image_ids=image_ids, dataset_first_frame=first_frame)
    check_not_corners(pairing.boxes, images, source.path)
    name_classes(pairing.boxes, images, format, true_classes(images, pairing.boxes, imported), source)
    return pairing


def _part_of(image: KnownImage) -> tuple[str | None, str | None]:
    """The split and the video. Images without frame numbers are not one video's frames, whatever drive they share."""
    return image.split, image.video if image.frame is not None else None


def _divide(known: dict[str, KnownImage], pairing: Pairing) -> tuple[dict[str, list[Box]], list[str]]:
    """Relative boxes for each image of the splits and videos that the results mention, and the other images' ids."""
    images = list(known.values())
    mentioned = {_part_of(images[position]) for position in pairing.boxes}
    covered = {}
    others = []
    for position, (sample_id, image) in enumerate(known.items()):
        if not image.is_chosen or pairing.only_split not in (None, image.split):
            continue
        if _part_of(image) in mentioned or image.video in pairing.empty_videos:
            covered[sample_id] = [_relative(box, image) for box in pairing.boxes.get(position, [])]
        else:
            others.append(sample_id)
    return covered, others


def _relative(box: Box, image: KnownImage) -> Box:
    if box.is_relative:
        return box
    if image.size_wh is None:
        raise PearlOpsError(f"The size of {image.path} is unknown, so pixels cannot be placed on it; restore it.")
    return replace(box, xywh=tuple(box.relative_xywh(image.size_wh)), is_relative=True)


def _store(
    pending: Transaction,
    field: str,
    origin: dict[str, str],
    covered: dict[str, list[Box]],
    others: list[str],
    *,
    partial: bool,
    overwrite: bool,
) -> Changes:
    dataset = pending.dataset
    origins = prediction_field.origins_of(dataset, field)
    stored = read_stored(Scope.whole(dataset).frames, field)
    # Empty results that name no video may be those of one that is still to come. Otherwise they are of everything.
    is_a_video_to_come = any(sample_id not in stored or stored[sample_id].is_unmentioned for sample_id in others)
    if not covered and (overwrite or not is_a_video_to_come):
        covered.update({sample_id: [] for sample_id in others})
        others.clear()

    has_one_origin = len(origins) <= 1
    changes = plan_changes(stored, covered, others, origin["source"], partial=partial, has_one_origin=has_one_origin)
    in_the_way = changes.in_the_way - {None} if origin in origins else changes.in_the_way
    if not overwrite and (in_the_way or not prediction_field.is_ours(dataset, field)):
        raise prediction_field.already_filled(dataset, field)
    if overwrite and stored.keys() <= {*covered, *others} and not changes.kept:
        origins = []
    asked = prediction_field.asked_of(dataset, field) - {*covered, *others}
    prediction_field.record_origin(pending, field, origins, origin, asked)
    prediction_field.replace_boxes(pending, field, changes.new)
    return changes


def _coverage_notes(known: dict[str, KnownImage], pairing: Pairing, changes: Changes, others: list[str]) -> list[str]:
    notes = []
    if pairing.only_split is not None:
        notes.append(
            f"The ids occur in several splits, and were read as those of {pairing.only_split!r}. "
            "The other splits were left as they are."
        )
    if changes.missed:
        notes.append(
            f"The results have nothing for {_describe(known[sample_id] for sample_id in changes.missed)}, so everyone "
            "there counts as missed. If the detector never saw them, import again with partial=True."
        )
        warn(notes[-1])
    elif others == [] and not any(pairing.boxes.values()):
        notes.append("The results hold no boxes, so everyone on these images counts as missed.")
    if changes.kept:
        notes.append(f"Earlier predictions were kept on {_describe(known[sample_id] for sample_id in changes.kept)}.")
    if unseen := set(others) - {*changes.missed, *changes.kept}:
        left_out = _describe(known[sample_id] for sample_id in others if sample_id in unseen)
        notes.append(f"The detector never saw {left_out}, which are left out of the rates.")
    return notes


def _describe_unmatched(keys: list[ImageKey]) -> str:
    """Frames are counted by video, because a whole video is usually what the dataset lacks."""
    frames = Counter(key[0] for key in keys if isinstance(key, tuple))
    videos = [f"{count:,} frames of {video!r}" for video, count in frames.items() if count > 1]
    single = [shown(key) for key in keys if not (isinstance(key, tuple) and frames[key[0]] > 1)]
    return some(videos + single)


def _describe(images: Iterable[KnownImage]) -> str:
    """``30 images (video night, split train)``"""
    parts: Counter[str] = Counter()
    for image in images:
        split, video = _part_of(image)
        if video is not None:
            parts[f"video {video}"] += 1
        else:
            parts[f"split {split}" if split else "no split or video"] += 1
    return f"{parts.total():,} images ({some(parts)})"
