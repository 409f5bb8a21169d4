"""Views that select objects, by their stored values or by their ids."""

import sys
from collections.abc import Collection, Mapping, Sequence
from uuid import uuid4

import fiftyone as fo
import numpy as np
from bson import ObjectId
from fiftyone import ViewField as F
from fiftyone.core.utils import to_slug

from pearl_ops.core.arguments import numbered
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.store.frames import VideoFrames, plain_stages
from pearl_ops.store.locking import locked
from pearl_ops.store.paths import FRAMES, boxes_path, is_on_frames, is_video
from pearl_ops.store.scope import Scope

CLIP_GAP = 30
"""The most frames without any of its objects that one clip spans."""


def slice_view(
    dataset: fo.Dataset,
    field: str | None,
    columns: Mapping[str, StoredColumn],
    terms: Sequence[Condition],
    outcome_name: str,
    outcomes: Sequence[str],
) -> fo.DatasetView:
    """Those who meet the conditions, and whose attribute ``outcome_name`` is one of ``outcomes``."""
    predicates = []
    for term in terms:
        column = columns[term.column]
        predicate = column, _predicate(term, column)
        # As in Condition.holds: a flag that is only ever set to true is false where it is absent.
        is_flag = term.value is False and column.member is None
        if is_flag and not len(_select(dataset, field, F(outcome_name).exists(), [predicate]).limit(1)):
            predicate = column, ~F(column.path).is_in([True])
        predicates.append(predicate)
    return _select(dataset, field, F(outcome_name).is_in(list(outcomes)), predicates)


def crops_view(dataset: fo.Dataset, field: str | None, ids: list[str]) -> fo.DatasetView:
    return _select(dataset, field, F("_id").is_in([ObjectId(crop_id) for crop_id in ids]), [])


def images_view(dataset: fo.Dataset, path: str, value: str) -> fo.DatasetView:
    """The images on which a field has a value."""
    return _select(dataset, None, F("_id").exists(), [(StoredColumn("sample", path), F(path) == F.literal(value))])


def playable(view: fo.DatasetView) -> fo.DatasetView:
    """For the App, which cannot show a frame that is not on disk: the clips that hold a view's objects."""
    frames = view._source_collection if view._is_patches else view
    if not frames._is_frames:
        return view
    videos = frames._source_collection
    if not view._is_patches:
        return _as_clips(videos)
    field = view.patches_field
    if view._stages:
        videos = videos.filter_labels(FRAMES + field, F("_id").is_in(list(map(ObjectId, view.values("id")))))
    clips = _as_clips(videos.match_frames(F(boxes_path(field)).length() > 0))
    for stage in videos._all_stages:
        if isinstance(stage, fo.FilterLabels):  # clips show the dataset's frames, and not the view's
            clips = clips.filter_labels(stage.field, stage.filter)
    return clips


def labelled_patches(scope: Scope, field: str, labels: Collection[str], without: Collection[str]) -> fo.DatasetView:
    """A predicate does what it can, because selecting by id is slow. Ids then remove whatever it lets through."""
    has_label = F("label").is_in([F.literal(label) for label in labels])
    frames = scope.frames
    if isinstance(frames, VideoFrames):
        frames = frames.source if frames.source._is_frames else _as_frames(frames.source)
    view = frames.filter_labels(field, has_label).to_patches(field)
    return view.exclude(list(without)) if len(without) else view


def save_view(dataset: fo.Dataset, view: fo.DatasetView, wanted: str, description: str) -> str:
    """Under a free name, which is returned. No view is replaced, and none is saved twice."""
    view = playable(view)
    with locked(dataset):
        taken = {to_slug(existing): existing for existing in dataset.list_saved_views()}
        names = numbered(wanted, "{} ({})")
        while existing := taken.get(to_slug(name := next(names))):
            if plain_stages(dataset.load_saved_view(existing)) == plain_stages(view):
                return existing
        dataset.save_view(name, view, description=description)
        return name


def mark_view(view: fo.DatasetView, mark: str) -> fo.DatasetView:
    """Start each stage's id with ``mark``. The App sends those ids back with every request."""
    for stage in view._all_stages:
        stage._uuid = f"{mark}{uuid4()}"
    return view


def _select(
    dataset: fo.Dataset,
    field: str | None,
    keep: fo.ViewExpression,
    predicates: Sequence[tuple[StoredColumn, fo.ViewExpression]],
) -> fo.DatasetView:
    frames = Scope.whole(dataset).frames
    view = frames.source if isinstance(frames, VideoFrames) else frames
    for column, predicate in predicates:
        if column.level == "box":
            keep &= predicate
        else:
            view = view.match_frames(predicate) if is_on_frames(dataset, column.path) else view.match(predicate)
    if not is_video(dataset):
        return view.filter_labels(field, keep).to_patches(field) if field else view.match(keep)
    if field is None:
        return _as_frames(view.match_frames(keep))
    has_boxes = F(boxes_path(field)).length() > 0
    return _as_frames(view.filter_labels(FRAMES + field, keep).match_frames(has_boxes)).to_patches(field)


def _as_frames(videos: fo.DatasetView) -> fo.DatasetView:
    """Without writing any to disk."""
    return videos.to_frames(sample_frames="dynamic", sparse=True)


def _as_clips(videos: fo.DatasetView) -> fo.DatasetView:
    """By first and last frames, because an expression in ``to_clips`` selects nothing once the view is saved."""
    spans = []
    for numbers in videos.values(FRAMES + "frame_number"):
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > CLIP_GAP) + 1)
        spans.append([[int(run[0]), int(run[-1])] for run in runs if len(run)])
    # FiftyOne passes the spans through a field of the videos and then erases it, so two calls at once lose theirs.
    with locked(videos._root_dataset):
        return videos.to_clips(spans, other_fields=True)


def _predicate(term: Condition, column: StoredColumn) -> fo.ViewExpression:
    value = F(column.path)
    # As literals, because the database reads text that starts with $ as a field.
    if column.member is not None:
        return (value.filter(F() == F.literal(column.member)).length() > 0) == term.value
    if term.operator == "==":
        return value == F.literal(term.value)
    # The database sorts null and NaN below every number, so each side is bounded.
    if term.operator == "<":
        return (value >= -sys.float_info.max) & (value < term.value)
    return (value >= term.value) & (value < sys.float_info.max)
