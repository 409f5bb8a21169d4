"""The one table that every step works on: a row for each box or, where the image is the object, for each image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.progress import Progress
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.ontology.model import Dimension
from pearl_ops.report.data import StoredColumn
from pearl_ops.store.boxes import XYWH, names_in_use, read_attributes, read_boxes
from pearl_ops.store.images import FOOTAGE, read_images, values_of
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource, Encoded

TRACK_NAMES = ("identity", "track_id", "track", "instance._id", "index")  # the last two are FiftyOne's own
PEOPLE = Kind()


@dataclass(frozen=True)
class Objects:
    scope: Scope
    box_field: str | None
    kind: Kind
    images: pd.DataFrame
    """As ``read_images`` gives them, with objects in them or without."""
    table: pd.DataFrame
    """By box id or image id: ``sample_id``, its image's ``FOOTAGE``, ``track``, ``x, y, w, h`` and a ``label``."""
    attributes: pd.DataFrame
    """What slices are made of, for the same rows. It has no columns until ``objects.attributes`` adds them."""
    stored: Mapping[str, StoredColumn] = field(default_factory=dict)
    """Where each of those columns lives."""
    dimensions: Mapping[str, Dimension] = field(default_factory=dict)
    """The ontology's entry for each column of tags."""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, scope: Scope, box_field: str | None, kind: Kind = PEOPLE) -> "Objects":
        if box_field is not None:
            boxes = read_truth(scope, box_field, kind)
            return cls.from_boxes(scope, box_field, kind, read_images(scope.frames), boxes[boxes["is_chosen"]])
        images = read_images(scope.images)
        if images.empty:
            raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")
        return cls.from_boxes(scope, None, kind, images, _whole(images))

    @classmethod
    def from_boxes(
        cls, scope: Scope, box_field: str | None, kind: Kind, images: pd.DataFrame, boxes: pd.DataFrame
    ) -> "Objects":
        table = boxes.join(images[FOOTAGE], on="sample_id")
        located = cls(scope, box_field, kind, images, table, table[[]])
        return replace(located, table=table.assign(track=_read_tracks(located)))

    def subset(self, rows: np.ndarray) -> "Objects":
        """By a mask, or by positions."""
        return replace(self, table=self.table.iloc[rows], attributes=self.attributes.iloc[rows])

    def each_image(self) -> "Objects":
        return Objects.from_boxes(self.scope, None, self.kind, self.images, _whole(self.images))

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ids(self) -> pd.Index:
        return self.table.index

    @property
    def sample_ids(self) -> list[str]:
        return self.table["sample_id"].tolist()

    @property
    def groups(self) -> pd.Series:
        """The cluster of each: its track or identity, else its video, else its image."""
        videos = self.table["video"].map("video {}".format, na_action="ignore").astype(object)
        return self.table["track"].fillna(videos).fillna(self.table["sample_id"])

    @property
    def tagged(self) -> list[str]:
        return [name for name, column in self.stored.items() if column.is_tag]

    @property
    def choices(self) -> dict[str, list[str]]:
        """The only values that each single-choice tag can take."""
        return {name: item.values for name, item in self.dimensions.items() if not item.multi_label}

    def sources(self) -> list[CropSource]:
        return sources_of(self.table, self.images, whole=not self.box_field)

    def embed(self, tagger: Tagger, progress: Progress) -> Encoded:
        encoded = tagger.embed_files(self.sources(), progress=progress)
        if not encoded.rows:
            raise PearlOpsError(f"No crop could be made: {encoded.failures[0]}")
        return encoded

    def read(self, names: Sequence[str]) -> pd.DataFrame:
        """Their own attributes, from the database: text, numbers, lists of text or ``None``. Labels give their text."""
        if self.box_field is None or not names:
            return pd.DataFrame({name: self.image_values(name) for name in names}, self.ids)
        return read_attributes(self.scope.frames, self.box_field, names).reindex(self.ids)[list(names)]

    def values(self, name: str) -> pd.Series:
        return self.read([name])[name]

    def image_values(self, name: str) -> pd.Series:
        return values_of(self.scope.frames, name, self.sample_ids).set_axis(self.ids)


def with_roles(boxes: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    labels = list(zip(boxes["label"].tolist(), boxes["is_flagged"].tolist(), strict=True))
    roles = {pair: kind.role_of(*pair).value for pair in set(labels)}
    return boxes.assign(role=pd.Series([roles[pair] for pair in labels], boxes.index, object))


def read_truth(scope: Scope, box_field: str, kind: Kind) -> pd.DataFrame:
    """Every box with its ``role``, and whether it ``is_chosen``: an object that the scope asks about. Some must be."""
    scope.require_boxes(box_field)
    boxes = with_roles(read_boxes(scope.frames, box_field), kind)
    boxes["is_chosen"] = boxes["role"] == Role.COUNTED.value
    if (patch_ids := scope.patch_ids(box_field)) is not None:
        boxes["is_chosen"] &= boxes.index.isin(patch_ids)
    if not boxes["is_chosen"].any():
        found = f"its labels are {some(boxes['label'].unique())}" if len(boxes) else "it has no boxes here"
        raise PearlOpsError(
            f"There are no {kind.noun} in {box_field!r} of {scope.dataset.name!r} ({found}); widen the view, "
            f"count other objects (objects=), or name the labels that mean {kind.noun} (person_labels=)."
        )
    return boxes


def sources_of(boxes: pd.DataFrame, images: pd.DataFrame, *, whole: bool = False) -> list[CropSource]:
    """Where each box is to be cropped from or, with ``whole``, its whole image."""
    paths = images.loc[boxes["sample_id"], "path"]
    xywh = [WHOLE_IMAGE] * len(boxes) if whole else boxes[XYWH].to_numpy(float).tolist()
    return [CropSource(path, tuple(box)) for path, box in zip(paths, xywh, strict=True)]


def in_pixels(boxes: pd.DataFrame, images: pd.DataFrame) -> np.ndarray:
    """Rounded, so that a box of 50 px is not 49.999… after its trip through relative coordinates."""
    sizes = images.loc[boxes["sample_id"], ["width", "height"]].to_numpy()
    return (boxes[XYWH].to_numpy() * np.tile(sizes, 2)).round(6)


def shows_nothing(boxes: pd.DataFrame) -> np.ndarray:
    """Which boxes are empty, or outside their image."""
    corners, sizes = np.hsplit(boxes[XYWH].to_numpy(), 2)
    return (np.minimum(corners + sizes, 1) <= np.maximum(corners, 0)).any(axis=1)


def _whole(images: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"sample_id": images.index, **dict(zip(XYWH, WHOLE_IMAGE, strict=True))}, images.index)


def _read_tracks(objects: Objects) -> pd.Series:
    """The track or identity of each, where it has one. Only an identity holds across videos."""
    videos = objects.table["video"].map("video {}".format, na_action="ignore").astype(object).fillna("")
    tracks = pd.Series([None] * len(objects), objects.ids, dtype=object)
    names = names_in_use(objects.scope.frames, objects.box_field, TRACK_NAMES)
    for name, values in objects.read(names).items():
        if (is_known := tracks.isna() & values.notna() & ~values.isin([-1, "-1"])).any():
            scoped = ("" if name == "identity" else videos) + f" {name} " + values.map(str)
            tracks = tracks.where(~is_known, scoped)
    return tracks
