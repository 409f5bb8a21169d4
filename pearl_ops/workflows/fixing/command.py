"""``mine`` by names and ranks, with its export, for the command and the operator."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pearl_ops.core.arguments import absolute
from pearl_ops.core.options import Offered, Option, declared_with
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.store.scope import dataset_of, load_samples
from pearl_ops.store.views import save_view
from pearl_ops.workflows.findings.reports import load_report
from pearl_ops.workflows.fixing.mining import WHICH, mine
from pearl_ops.workflows.fixing.picked import EXPORT_FOLDER, Classes, ExportFormat, Picked, Share
from pearl_ops.workflows.options import ReportKey, Samples, ShowProgress


@dataclass(frozen=True)
class Mined:
    picked: Picked
    dataset: str
    view_name: str
    folder: Path | None

    def __str__(self) -> str:
        lines = [str(self.picked), f"Saved them as the view {self.view_name!r} of {self.dataset!r}."]
        if self.folder:
            lines.append(f"Exported them to {self.folder}.")
        return "\n".join(lines)


@declared_with(mine)
def mine_stored(
    samples: Samples,
    *,
    which: Annotated[str, WHICH] = "1",
    pool: Annotated[
        str | None, Option("Another dataset to pick from. By default this one.", offered=Offered.FORM)
    ] = None,
    report_dataset: Annotated[
        str | None, Option("The dataset that has the report. By default this one.", offered=Offered.FORM)
    ] = None,
    key: ReportKey = None,
    out_dir: Annotated[str | None, EXPORT_FOLDER] = None,
    format: ExportFormat = "yolo",
    training_set: Annotated[str | None, Option("A dataset whose images also get sampling weights.")] = None,
    share: Share = 0.3,
    classes: Classes = None,
    progress: ShowProgress = True,
    **options: Any,
) -> Mined:
    """Pick training images for a slice of a stored report, save them as a view, and export them if asked."""
    if out_dir:
        check_empty_folder(absolute(out_dir))
    training = load_samples(training_set) if training_set else None
    report = options.pop("report", None) or load_report(
        load_samples(report_dataset) if report_dataset else samples, key
    )
    images = load_samples(pool) if pool else samples
    picked = mine(images, _slice_named(which, report), report=report, progress=progress, **options)

    dataset = dataset_of(images)
    name = save_view(dataset, picked.view(), f"Mined: {picked.description[:70]}", str(picked).splitlines()[0])
    folder = None
    if out_dir:
        folder = picked.export(out_dir, format, training=training, share=share, classes=classes, progress=progress)
    return Mined(picked, dataset.name, name, folder)


def _slice_named(which: str, report: Report) -> ReportSlice | int | str:
    """A discovered slice's phrase stands for that slice, which knows whether it is about the scene."""
    if str(which).isdecimal():
        return int(which)
    return next((item for item in report.discovered if item.phrase == which), which)
