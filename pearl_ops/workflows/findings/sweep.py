"""A report's misses at every threshold, so that a slider can move between them at once."""

from typing import Any

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.matching.thresholds import are_probabilities
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.objects.thresholds import match_pairs, on_images, read_pairs
from pearl_ops.report.data import Report
from pearl_ops.report.wording import TRACK_ERRORS
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.jobs import records
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings.reports import report_outcomes

FORMAT_VERSION = 1
CACHE = "pearl_ops_sweeps"
CACHED_SECONDS = 30 * 24 * 3600
STEPS = 100
TRACKS_SHOWN = 50


def load_sweep(dataset: fo.Dataset, report: Report) -> dict[str, Any]:
    """The ``curves`` of a report of misses, or ``None``, and the ``timelines`` of the tracks that it misses longest.

    Matching takes seconds on 100,000 boxes, so the result is kept for as long as the report is.
    """
    nothing: dict[str, Any] = {"curves": None, "timelines": []}
    if report.settings["error"] not in ("missed", *TRACK_ERRORS):
        return nothing
    cache = records(dataset, CACHE)
    origin = {"format_version": FORMAT_VERSION, "made": str(dataset.get_run_info(report.key).timestamp)}
    if (cached := cache.get(report.key)) and cached["origin"] == origin:
        return cached["sweep"]
    if report.tracks.empty and report.out_of_date:
        return nothing

    question = Question.from_settings(report.settings)
    pairs = read_pairs(Scope.whole(dataset), question)
    # Predictions choose in the order of their scores, so one matching answers for every threshold.
    truth, predictions = match_pairs(pairs, question.iou, -np.inf)
    found_at = truth["found_at"]
    sweep = nothing | {"timelines": _timelines(report, pairs, found_at)}
    if not report.out_of_date:
        if report.settings["error"] == "missed":
            sweep["curves"] = _curves(dataset, report, pairs, found_at, predictions["is_false"])
        cache.set(report.key, {"origin": origin, "sweep": sweep}, ttl=CACHED_SECONDS)
    return sweep


def _curves(
    dataset: fo.Dataset, report: Report, pairs: Pairs, found_at: pd.Series, is_false: pd.Series
) -> dict[str, Any] | None:
    outcomes = report_outcomes(dataset, report)
    objects = outcomes.objects
    if len(pairs.images) != report.images:  # a report of a view does not record its images without objects
        pairs = on_images(pairs, objects.table["sample_id"].unique())
    scores = pairs.predictions["confidence"]
    own = report.settings["confidence"]
    found = found_at.reindex(objects.ids).to_numpy()
    is_as_reported = np.array_equal(~(found >= own), outcomes.errors)  # a view may have hidden some predictions
    if scores.nunique() < 2 or not is_as_reported:
        return None

    thresholds = _thresholds(scores.to_numpy(), own)

    def reaching(values: np.ndarray) -> np.ndarray:
        known = np.sort(values[~np.isnan(values)])
        return len(known) - np.searchsorted(known, thresholds)

    in_slices = [found[rows_meeting(objects.attributes, item.terms)] for item in report.findings]
    return {
        "thresholds": thresholds.tolist(),
        "misses": (len(found) - reaching(found)).tolist(),
        "slices": [{"size": len(own), "misses": (len(own) - reaching(own)).tolist()} for own in in_slices],
        "false_positives": reaching(scores[is_false[scores.index]].to_numpy()).tolist(),
        "images": len(pairs.images),
    }


def _thresholds(scores: np.ndarray, own: float) -> np.ndarray:
    """Round numbers from the lowest score up, with the report's own among them."""
    if are_probabilities(scores):
        steps = np.arange(np.floor(STEPS * scores.min()), STEPS) / STEPS
    else:
        digits = 2 - int(np.floor(np.log10(np.ptp(scores))))
        steps = np.linspace(scores.min(), scores.max(), STEPS).round(digits)
    return np.unique([*steps, own])


def _timelines(report: Report, pairs: Pairs, found_at: pd.Series) -> list[dict[str, Any]]:
    """Each has its ``row`` among the report's tracks, and for each of its ``frames`` the score that finds it."""
    missed = report.tracks[report.tracks["missed"] > 0]
    worst = missed.sort_values("longest_gap", ascending=False, kind="stable").head(TRACKS_SHOWN)
    timelines = []
    for track in worst.itertuples():
        boxes = pairs.truth.loc[[box_id for box_id in track.ids if box_id in found_at.index]]
        if boxes.empty:
            continue
        images = pairs.images.loc[boxes["sample_id"]]
        tallest = int(boxes["h"].argmax())
        own_name = str(track.track).removeprefix(f"{track.video}/")
        timelines.append(
            {
                "row": int(track.Index),
                "name": f"{track.video}, track {own_name}",
                "frames": images["frame"].tolist(),
                "scores": [None if np.isnan(score) else score for score in found_at[boxes.index].tolist()],
                "crop": {"path": images["path"].iloc[tallest], "box": boxes[XYWH].iloc[tallest].tolist()},
            }
        )
    return timelines
