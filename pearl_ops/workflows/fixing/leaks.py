"""Which images must not be trained on, because a report was measured on them, on a copy, or on their video."""

from contextlib import suppress
from pathlib import Path

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core.errors import UnreadableImageError
from pearl_ops.core.progress import Progress
from pearl_ops.core.video import frame_path, probe, split_frame
from pearl_ops.objects.outcome_storage import outcome_attribute
from pearl_ops.objects.table import Objects
from pearl_ops.report.data import Report
from pearl_ops.store import runs
from pearl_ops.store.images import read_images
from pearl_ops.store.scope import Scope
from pearl_ops.vision.copies import Pictures, is_blank, thumbnails
from pearl_ops.workflows.fixing.target import Target

MEASURED = "the report was measured on it"
COPY = "it is a copy of one of the report's images"
SAME_VIDEO = "the report was measured on its video"
LEAKS = (MEASURED, COPY, SAME_VIDEO)


def find_leaks(images: pd.DataFrame, pixels: np.ndarray, target: Target, progress: Progress) -> pd.Series:
    """One of ``LEAKS`` for each image, or "". ``pixels`` holds their thumbnails."""
    everything = read_images(Scope.whole(target.dataset).frames)
    measured = everything[everything.index.isin(_measured_ids(target, everything))]
    filmed = everything[everything["video"].isin(measured["video"].dropna())]
    paths = list(dict.fromkeys([*_all_frames(filmed["path"]), *filmed["path"], *measured["path"]]))

    is_measured = images.index.isin(measured.index) | images["path"].isin(measured["path"]).to_numpy()
    is_filmed = images.index.isin(filmed.index) | images["path"].isin(paths).to_numpy()
    is_filmed |= _continues_sequence(images, filmed, everything)

    known, failures = thumbnails(paths, "Reading the report's images", progress)
    pictures = Pictures(np.concatenate([pixels, known]))
    readable = len(pixels) + np.setdiff1d(np.arange(len(paths)), list(failures))
    is_copy = np.zeros(len(images), bool)
    open_rows = np.flatnonzero(~is_measured & ~is_filmed)
    is_copy[open_rows] = pictures.are_copies(open_rows, readable)
    if failures:
        lost = {_file(paths[row]).name for row in failures}
        is_copy |= np.array([_file(path).name in lost for path in images["path"]], bool)
        target.notes.append(
            f"{len(failures):,} of the report's images cannot be read, so a copy of one is known only by its file's "
            f"name. For one, {next(iter(failures.values()))}"
        )

    # One frame gives its whole video away, unless it is a blank one such as any video may have.
    is_telling = is_measured | is_filmed | (is_copy & ~is_blank(pixels))
    is_filmed |= images["video"].isin(images["video"][is_telling].dropna()).to_numpy()
    return pd.Series(np.select([is_measured, is_filmed, is_copy], [MEASURED, SAME_VIDEO, COPY], ""), images.index)


def recorded_images(dataset: fo.Dataset, report: Report) -> list[str] | None:
    """The ids of those that a report was measured on. Earlier releases did not record them."""
    return (runs.load_results(dataset, report.key) or {}).get("image_ids")


def _measured_ids(target: Target, everything: pd.DataFrame) -> list[str]:
    report = target.report
    if (recorded := recorded_images(target.dataset, report)) is not None:
        return recorded

    # An older report marks only its objects, so any image without objects may have been among its own.
    everyone = Objects.of(Scope.whole(target.dataset), report.settings["field"], target.kind)
    owners = everyone.table["sample_id"]
    marked = owners[everyone.values(outcome_attribute(target.dataset, report.key)).notna()].unique().tolist()
    return marked if len(marked) >= report.images else [*marked, *everything.index.difference(owners)]


def _all_frames(paths: pd.Series) -> list[str]:
    """Of the video files among these, labelled or not."""
    frames: list[str] = []
    for file in sorted({file for file, frame in map(split_frame, paths) if frame}):
        with suppress(UnreadableImageError):  # its labelled frames are then reported as unreadable
            frames += [frame_path(file, number) for number in range(1, probe(file).frames + 1)]
    return frames


def _continues_sequence(images: pd.DataFrame, filmed: pd.DataFrame, everything: pd.DataFrame) -> np.ndarray:
    """Stills in the folder of a measured video: under its name or, where the folder holds only that one, under none."""
    if filmed.empty:
        return np.zeros(len(images), bool)
    sequences = set(zip(map(_place, filmed["path"]), filmed["video"], strict=True))
    videos_in = everything["video"].groupby(everything["path"].map(_place)).nunique(dropna=False)
    whole = {place for place, _ in sequences if videos_in[place] == 1}
    places = zip(map(_place, images["path"]), images["video"], strict=True)
    return np.array(
        [place in whole if pd.isna(video) else (place, video) in sequences for place, video in places], bool
    )


def _place(path: str) -> str:
    """A frame's video file, or a still's folder."""
    file, frame = split_frame(path)
    return file if frame else str(Path(file).parent)


def _file(path: str) -> Path:
    return Path(split_frame(path)[0])
