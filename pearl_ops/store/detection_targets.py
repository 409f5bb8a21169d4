"""Where a running detector's boxes go: into their field as they come, or aside until they can replace others."""

from collections.abc import Collection, Sequence

import fiftyone as fo
from bson import ObjectId
from fiftyone.core.odm import get_db_conn

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.store import prediction_field
from pearl_ops.store.images import paths_by_id
from pearl_ops.store.merging import write_sample
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction


class Filling:
    """For images that have nothing to lose. The field is made with the first image that could be read."""

    def __init__(self, scope: Scope, field: str, origin: dict, sample_ids: Sequence[str]) -> None:
        self._dataset = scope.dataset
        self._field = field
        self._origin = origin
        self._sample_ids = sample_ids
        self._is_recorded = False
        self.done = _filled(scope, field, sample_ids)

    def add(self, sample_id: str, boxes: fo.Detections) -> None:
        self._record()
        write_sample(self._dataset, sample_id, self._field, boxes)

    def finish(self, unread: Collection[str]) -> None:
        if unread:
            self._record()

    def _record(self) -> None:
        if self._is_recorded:
            return
        with transaction(self._dataset) as pending:
            origins = prediction_field.origins_of(self._dataset, self._field)
            asked = prediction_field.asked_of(self._dataset, self._field) | set(self._sample_ids)
            prediction_field.record_origin(pending, self._field, origins, self._origin, asked)
        self._is_recorded = True


class Replacing:
    """The field keeps its boxes until every image is done. What was done outlasts an interruption."""

    def __init__(self, scope: Scope, field: str, origin: dict, sample_ids: Sequence[str]) -> None:
        self._scope = scope
        self._field = field
        self._origin = origin
        self._sample_ids = sample_ids
        self._aside = get_db_conn()[f"pearl_ops.detected.{scope.dataset._doc.id}.{field}"]
        self._own = {"origin": repr(sorted(origin.items()))}
        self.done = {str(row["_id"]) for row in self._aside.find(self._own, {"_id": True})} & set(sample_ids)

    def add(self, sample_id: str, boxes: fo.Detections) -> None:
        self._aside.replace_one({"_id": ObjectId(sample_id)}, self._own | {"boxes": boxes.to_dict()}, upsert=True)

    def finish(self, unread: Collection[str]) -> None:
        dataset = self._scope.dataset
        frames = self._scope.all_frames
        field = self._field
        with transaction(dataset) as pending:
            origins = prediction_field.origins_of(dataset, field)
            if origins != [self._origin] and (stranded := _filled(self._scope, field, unread)):
                example = min(paths_by_id(dataset, stranded).values())
                raise PearlOpsError(
                    f"{len(stranded):,} images cannot be read, such as {example}, so {field!r} "
                    "was left as it is. Restore them and run this again, or choose another field."
                )
            found = {str(row["_id"]): row["boxes"] for row in self._aside.find(self._own)}
            new = {key: fo.Detections.from_dict(found[key]) for key in self._sample_ids if key in found}
            if set(frames.exists(field).values("id")) <= set(self._sample_ids):
                origins = []
            asked = prediction_field.asked_of(dataset, field) | set(self._sample_ids)
            prediction_field.record_origin(pending, field, origins, self._origin, asked)
            prediction_field.replace_boxes(pending, field, new)
        self._aside.drop()


def choose_target(
    scope: Scope, field: str, origin: dict, sample_ids: Sequence[str], overwrite: bool
) -> Filling | Replacing:
    """Another origin's predictions are replaced only when asked."""
    dataset = scope.dataset
    is_filled = bool(_filled(scope, field, sample_ids))
    origins = prediction_field.origins_of(dataset, field)
    was_emptied = bool(origins) and not len(scope.all_frames.exists(field))
    if overwrite and (is_filled or was_emptied):
        return Replacing(scope, field, origin, sample_ids)
    is_others = is_filled and origin not in origins and _people_only(origin) not in origins
    if not overwrite and (is_others or not prediction_field.is_ours(dataset, field)):
        raise prediction_field.already_filled(dataset, field)
    return Filling(scope, field, origin, sample_ids)


def _people_only(origin: dict) -> dict:
    """As earlier versions recorded the same detector. It stays on record for as long as their boxes may."""
    return {name: value for name, value in origin.items() if name != "classes"}


def _filled(scope: Scope, field: str, sample_ids: Collection[str]) -> set[str]:
    if not scope.frames.has_field(field):
        return set()
    return set(scope.all_frames.exists(field).values("id")) & set(sample_ids)
