"""The people of a collection as crops: boxes in a field, or whole images."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress
from pearl_ops.objects.footage import video_field
from pearl_ops.store.boxes import crop_sources, read_attributes, read_frames, read_truth
from pearl_ops.store.fields import value_path
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource, Encoded


@dataclass(frozen=True)
class Subjects:
    scope: Scope
    field: str | None
    frames: pd.DataFrame
    table: pd.DataFrame
    """A row for each, by box id or sample id, with its ``sample_id``."""

    @classmethod
    def of(cls, scope: Scope, field: str | None, person_labels: Collection[str] | None = None) -> "Subjects":
        if field is not None:
            boxes = read_truth(scope, field, person_labels)
            return cls(scope, field, read_frames(scope.frames), boxes[boxes["is_subject"]])
        frames = read_frames(scope.images)
        if frames.empty:
            raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")
        return cls(scope, None, frames, pd.DataFrame({"sample_id": frames.index}, index=frames.index))

    @property
    def sample_ids(self) -> list[str]:
        return self.table["sample_id"].tolist()

    def sources(self) -> list[CropSource]:
        if self.field is None:
            return [CropSource(path, WHOLE_IMAGE) for path in self.frames.loc[self.table.index, "path"]]
        return crop_sources(self.table, self.frames)

    def subset(self, keep: np.ndarray) -> "Subjects":
        return replace(self, table=self.table[keep])

    def embed(self, tagger: Tagger, progress: Progress) -> Encoded:
        encoded = tagger.embed_files(self.sources(), progress=progress)
        if not encoded.rows:
            raise PearlOpsError(f"No crop could be made: {encoded.failures[0]}")
        return encoded

    def values(self, name: str) -> pd.Series:
        """One attribute of each: text, a number, a list of text, or ``None``. A label gives its text."""
        return self.attributes([name])[name]

    def attributes(self, names: Sequence[str]) -> pd.DataFrame:
        if self.field is not None:
            return read_attributes(self.scope.frames, self.field, names).reindex(self.table.index)[list(names)]
        return pd.DataFrame({name: self.sample_values(name) for name in names}, self.table.index)

    def sample_values(self, name: str) -> pd.Series:
        frames = self.scope.frames
        if (field := frames.get_field(name)) is None:
            return pd.Series([None] * len(self.table), self.table.index, dtype=object)
        ids, values = frames.values(["id", value_path(name, field)])
        return pd.Series(values, ids, dtype=object).reindex(self.sample_ids).set_axis(self.table.index)

    def visibility(self) -> np.ndarray:
        return pd.to_numeric(self.values("visibility"), errors="coerce").to_numpy(float)

    def groups(self) -> pd.Series:
        """The cluster of each: its track or identity, else its video, else its image."""
        video = self._videos()
        return self.tracks().fillna(video.where(video != "", self.table["sample_id"]))

    def tracks(self) -> pd.Series:
        """The track or identity of each, where it has one."""
        names = "identity", "track_id", "track", "instance._id", "index"  # the last two are FiftyOne's own
        tracks = pd.Series([None] * len(self.table), self.table.index, dtype=object)
        for name, values in self.attributes(names).items():
            if (known := tracks.isna() & values.notna() & ~values.isin([-1, "-1"])).any():
                scoped = ("" if name == "identity" else self._videos()) + f" {name} " + values.map(str)
                tracks = tracks.where(~known, scoped)
        return tracks

    def _videos(self) -> pd.Series:
        names = self.sample_values(video_field(self.scope.frames) or "video")
        return names.map(lambda value: "" if value is None else f"video {value}").astype(object)
