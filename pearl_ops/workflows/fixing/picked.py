"""The images that mining picked: their view, their boxes, their sampling weights and their export."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute, as_names
from pearl_ops.core.errors import warn
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.matching.roles import Role
from pearl_ops.report.wording import counted
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.views import crops_view
from pearl_ops.workflows.fixing import exporting
from pearl_ops.workflows.fixing.candidates import COLUMNS, Source, with_detections
from pearl_ops.workflows.fixing.leaks import LEAKS
from pearl_ops.workflows.fixing.pool import Pool
from pearl_ops.workflows.fixing.scoring import score_candidates
from pearl_ops.workflows.fixing.target import Target
from pearl_ops.workflows.fixing.variety import best_of_each_image
from pearl_ops.workflows.options import ShowProgress

LIKELY = 0.5
MOST_WEIGHT = 10

EXPORT_FOLDER = Option(
    "A new or empty folder for the images and their boxes.",
    "Export to",
    "--export",
    Offered.FORM,
    Picks.FOLDER,
    check=check_empty_folder,
)
ExportFormat = Annotated[str, Option("Of the export.", offered=Offered.FORM, choices=tuple(exporting.WRITERS))]
Classes = Annotated[
    list[str] | None,
    Option("Your training set's classes in order, so that the ids agree. Others come after them.", is_joined=True),
]
Share = Annotated[float, Option("The share of the sampler's draws that should hold the slice.", least=0.0, most=1.0)]
Training = Annotated[SampleCollection | None, Option("The training set that they will join.", offered=Offered.PYTHON)]


@dataclass
class Picked:
    description: str
    table: pd.DataFrame
    """By image id, as chosen: ``path``, and its best candidate's ``score``, ``source``, ``confidence`` and box."""
    searched: int
    """How many images were scored."""
    notes: list[str]
    _pool: Pool = field(repr=False)
    _target: Target = field(repr=False)
    _proposed: pd.DataFrame = field(repr=False)
    _share_of_pool: float = field(repr=False)

    @classmethod
    def of(cls, pool: Pool, target: Target, boxes: pd.DataFrame, best: pd.DataFrame, rows: np.ndarray) -> "Picked":
        """``rows`` are positions in the pool, and ``best`` has a row for each of its images."""
        table = best[["score", "source", "confidence", *XYWH]].assign(path=pool.images["path"]).iloc[rows]
        is_own = boxes["source"].isin([Source.LOCATOR.value, Source.CROP.value])
        proposed = boxes.loc[is_own & boxes["sample_id"].isin(table.index), COLUMNS]
        notes = [f"Left out: {pool.why_left_out}."] if pool.left_out else []
        share = float((best["score"] >= LIKELY).mean())
        return cls(target.description, table, len(best), notes, pool.subset(rows), target, proposed, share)

    def __len__(self) -> int:
        return len(self.table)

    def __str__(self) -> str:
        lines = [f"Picked {counted(len(self), 'image')} of {self.searched:,} for {self.description}."]
        if unlabelled := int((~self._pool.images["is_labelled"]).sum()):
            lines.append(f"{unlabelled:,} of them have no labels, so any boxes of theirs are a model's; check those.")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    @property
    def left_out(self) -> dict[str, str]:
        """The pool's images that could not be picked, with the reason, by id."""
        return self._pool.left_out

    def view(self) -> fo.DatasetView:
        """The images as a view of the pool's dataset. Of videos, it is a view of frames."""
        return crops_view(self._pool.scope.dataset, None, list(self.table.index))

    def boxes(self) -> pd.DataFrame:
        """What an export holds: ``sample_id``, ``label``, relative ``x, y, w, h``, ``is_proposed`` and ``source``.

        Labels and predictions are read now, so a detector that has run on ``view()`` meanwhile adds its boxes.
        """
        pool = self._pool.with_fresh_labels()
        labelled = pool.labelled_boxes()
        labelled = labelled.assign(source=Source.LABEL.value, is_ignored=labelled["role"] == Role.IGNORED.value)
        unlabelled = pool.images.index[~pool.images["is_labelled"]]
        proposed = with_detections(self._proposed[self._proposed["sample_id"].isin(unlabelled)], pool)
        # The box that an image was picked for stays however faint it is, or training would take it for background.
        least = self.table["confidence"].clip(upper=defaults.CONFIDENCE).fillna(defaults.CONFIDENCE)
        proposed = proposed[proposed["confidence"].to_numpy() >= least[proposed["sample_id"]].to_numpy()]

        own_labels = labelled.loc[labelled["role"] == Role.COUNTED.value, "label"]
        label = own_labels.mode().iloc[0] if len(own_labels) else pool.kind.name
        columns = [*COLUMNS, "label", "is_ignored"]
        boxes = pd.concat([labelled[columns], proposed.assign(label=label, is_ignored=False)], ignore_index=True)
        return boxes.assign(is_proposed=boxes["source"] != Source.LABEL)

    @declared
    def weights(self, training: Training = None, *, share: Share = 0.3, progress: ShowProgress = True) -> pd.DataFrame:
        """By image id: ``path``, ``is_mined``, ``score`` and a sampling ``weight``, of these and of ``training``.

        An image that probably holds the slice gets the weight, from 1 to 10, that gives all such ``share`` of the
        draws. One that the report was measured on gets 0, and any other 1. Without ``training``, the slice is taken
        to be as rare there as in the pool.
        """
        table = self.table[["path", "score"]].assign(is_mined=True, is_leak=False)
        rate = self._share_of_pool
        if training is not None:
            existing = self._score(training, progress)
            table = pd.concat([table, existing[~existing["path"].isin(table["path"])]])
            rate = float((table.loc[~table["is_leak"], "score"] >= LIKELY).mean())
        boost = np.clip(share * (1 - rate) / max(rate * (1 - share), 1e-9), 1, MOST_WEIGHT)
        weight = np.select([table["is_leak"], table["score"] >= LIKELY], [0, round(boost, 3)], 1.0)
        return table[["path", "is_mined", "score"]].assign(weight=weight)

    def _score(self, training: SampleCollection, progress: ShowProgress) -> pd.DataFrame:
        target = replace(self._target, notes=[])
        existing = Pool.of(training, None, target, progress)
        scores = pd.Series(0.0, existing.images.index)
        if len(scores):
            scores = best_of_each_image(existing, score_candidates(existing, target, 0, progress)[0])["score"]
        paths = pd.Series(existing.all_paths)
        is_leak = [existing.left_out.get(image_id) in LEAKS for image_id in paths.index]
        scores = scores.reindex(paths.index, fill_value=0)
        return pd.DataFrame({"path": paths, "score": scores, "is_mined": False, "is_leak": is_leak})

    @declared
    def export(
        self,
        out_dir: Annotated[str | Path, EXPORT_FOLDER],
        format: ExportFormat = "yolo",
        *,
        training: Training = None,
        share: Share = 0.3,
        classes: Classes = None,
        progress: ShowProgress = True,
    ) -> Path:
        """Write the images, their boxes and ``weights.csv``, all or nothing. Returns the folder."""
        folder = absolute(out_dir)
        check_empty_folder(folder)
        weights = self.weights(training, share=share, progress=progress)
        boxes = self.boxes()
        if format == "yolo" and (ignored := int(boxes["is_ignored"].sum())):
            caveat = f"YOLO has no ignore regions, so its export lacks {ignored:,} boxes of crowds and the like."
            self.notes = list(dict.fromkeys([*self.notes, caveat]))
            warn(caveat)
        report = self._target.report
        about = {"slice": self.description, "dataset": report.dataset, "report": report.key, "notes": self.notes}
        images = self._pool.with_fresh_labels().images
        exporting.export(folder, format, images, boxes, weights, as_names(classes) or [], about, progress)
        return folder
