"""Match people to predictions, search for weak slices, and store the report."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from importlib.metadata import version
from itertools import count
from typing import Any

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

import pearl_ops
from pearl_ops import defaults
from pearl_ops.errors import PearlOpsError, check_fraction, some
from pearl_ops.matching.boxes import match
from pearl_ops.progress import Progress
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import SIDEWAYS, describe
from pearl_ops.slices.results import Findings
from pearl_ops.slices.search import find_slices
from pearl_ops.vision.encoder import encode_sources
from pearl_ops.workflows import measuring, reports, runs
from pearl_ops.workflows.boxes import XYWH
from pearl_ops.workflows.columns import Columns, gather_columns
from pearl_ops.workflows.fields import attribute_path, check_free, declare
from pearl_ops.workflows.pairs import Pairs
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.storage import write_boxes
from pearl_ops.workflows.subjects import Subjects

IS_SIDEWAYS = "aspect_ratio >= 1"
# A sideways box is low however large its person, so height alone would pass those people off as small.
COVARIATES = ("height", IS_SIDEWAYS, "visibility", "occlusion", "occluded", "brightness")
CUTS = {
    "height": (20, 30, 50, 75, 100, 150, 200, 300),
    "aspect_ratio": (0.25, 0.33, 0.5, 0.75, 1),
    "position_x": (0.1, 0.33, 0.67, 0.9),
    "position_y": (0.25, 0.5, 0.75),
    "crowding": (0.05, 0.25, 0.5),
    "visibility": (0.2, 0.35, 0.5, 0.65, 0.9),
}


def find_weaknesses(
    samples: SampleCollection,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    iou: float = defaults.IOU,
    confidence: float = defaults.CONFIDENCE,
    person_labels: Collection[str] | None = None,
    exclude: Collection[str] = (),
    adjust_for: Collection[str] | None = None,
    group_by: str | None = None,
    depth: int = 3,
    min_size: int = 30,
    alpha: float = 0.05,
    key: str | None = None,
    progress: Progress = True,
) -> Report:
    """Find the kinds of people that the detector misses more than chance, size and occlusion explain.

    Args:
        iou, confidence: a person is found by a prediction with at least this overlap and this confidence.
        exclude: columns to leave out of the search.
        adjust_for: the covariates, in place of height, occlusion and brightness.
        group_by: a box or sample attribute whose people are not independent, in place of tracks, videos or images.
        depth, min_size, alpha: as in ``find_slices``.
        key: the report's name. By default it replaces only a report on the same people with the same settings.
    """
    check_fraction("iou", iou)
    check_fraction("confidence", confidence)
    scope = Scope.of(samples)
    pairs = Pairs.of(scope, pred_field, gt_field, person_labels)
    people, false_positives, notes = _match(pairs, iou, confidence)
    settings = {"pred_field": pred_field, "gt_field": gt_field, "iou": iou, "confidence": confidence}
    settings |= {"depth": depth, "min_size": min_size, "alpha": alpha, "group_by": group_by}
    lists = {"person_labels": person_labels, "exclude": exclude, "adjust_for": adjust_for}
    settings |= {name: None if given is None else _names(given) for name, given in lists.items()}
    identity = hashlib.sha256(repr((settings, sorted(people.index))).encode()).hexdigest()
    key = _choose_key(scope, key, settings, identity)
    measuring.check_measurements_free(scope, gt_field)

    subjects = Subjects(scope, gt_field, pairs.frames, people)
    encoded = encode_sources(subjects.sources(), progress=progress)
    if encoded.failures:
        reason = next(iter(encoded.failures.values()))
        notes.append(f"{len(encoded.failures):,} people have no brightness, contrast or blur. For one, {reason}")
    measured = measuring.measure_geometry(scope, gt_field, people, pairs.frames, person_labels)
    measured = measured.join(measuring.pixel_properties(encoded, people.index))
    columns = gather_columns(subjects, measured)
    table, covariates = _choose_columns(columns, _names(exclude), adjust_for)
    found = find_slices(
        table,
        people["is_missed"],
        _groups(subjects, group_by),
        covariates,
        depth=depth,
        min_size=min_size,
        alpha=alpha,
        cuts={name: cuts for name, cuts in CUTS.items() if name in table and table[name].dtype == float},
    )
    report = Report(
        dataset=scope.dataset.name,
        key=key,
        slices=_report_slices(found, columns),
        people=found.size,
        misses=found.misses,
        interval=found.interval,
        images=len(pairs.frames),
        false_positives=false_positives,
        slices_tested=found.slices_tested,
        settings=settings | {"adjust_for": covariates, "clusters": found.clusters},
        columns={name: columns.stored[name] for name in table if name != IS_SIDEWAYS},
        notes=[*pairs.notes, *notes, *columns.notes, *_tagging_notes(scope.dataset, gt_field, columns)],
        provenance=_provenance(scope.dataset, pred_field, gt_field),
    )
    measuring.store_measurements(scope.dataset, gt_field, subjects.sample_ids, measured)
    _store(scope, report, people, identity)
    return reports.load_report(scope.dataset, key)


def _names(given: Collection[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _match(pairs: Pairs, iou: float, confidence: float) -> tuple[pd.DataFrame, int, list[str]]:
    """The people to count with ``is_missed``, the number of false positives, and notes on who was left out."""
    truth, predictions = (table[XYWH].to_numpy() for table in (pairs.truth, pairs.predictions))
    scores = pairs.predictions["confidence"].to_numpy()
    is_found, false_positives = np.zeros(len(truth), bool), 0
    for people, ignored, predicted in pairs.by_image():
        predicted = predicted[scores[predicted] >= confidence]
        matches = match(truth[people], truth[ignored], predictions[predicted], scores[predicted], iou)
        is_found[people] = matches.person_found
        false_positives += int(matches.is_false_positive.sum())
    subjects = pairs.truth.assign(is_missed=~is_found)[pairs.truth["is_subject"]]
    corners, sizes = subjects[["x", "y"]].to_numpy(), subjects[["w", "h"]].to_numpy()
    is_in_image = (np.minimum(corners + sizes, 1) > np.maximum(corners, 0)).all(axis=1)
    notes = []
    if ignored_count := int((pairs.truth["role"] == "ignored").sum()):
        notes.append(f"{ignored_count:,} boxes of riders, crowds and ignore regions are neither hits nor misses.")
    if not is_in_image.all():
        paths = some(pairs.frames.loc[subjects["sample_id"][~is_in_image].unique(), "path"])
        notes.append(f"{(~is_in_image).sum():,} boxes that are empty or outside their image were left out, in {paths}.")
        if not is_in_image.any():
            raise PearlOpsError(
                "Every person's box is empty or outside its image; give boxes as fractions of the image."
            )
    return subjects[is_in_image], false_positives, notes


def _choose_key(scope: Scope, key: str | None, settings: dict[str, Any], identity: str) -> str:
    if key is None:
        stored = runs.list_runs(scope.dataset, reports.STEP)
        base = runs.run_key("report", settings["pred_field"])
        numbered = (base if number == 1 else f"{base}_{number}" for number in count(1))
        same = (name for name, run in stored.items() if run.settings["identity"] == identity)
        key = next(same, None) or next(name for name in numbered if not scope.dataset.has_run(name))
    if not key.isidentifier() or key.startswith("_"):
        raise PearlOpsError(f"{key!r} cannot name a report; use letters, digits and underscores.")
    path = attribute_path(settings["gt_field"], reports.outcome_attribute(key))
    check_free(scope.all_frames, reports.STEP, [path], "give the report another name (key=, --key)")
    return key


def _choose_columns(
    columns: Columns, exclude: list[str], adjust_for: Collection[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    if unknown := [name for name in [*exclude, *_names(adjust_for or [])] if name not in columns.table]:
        raise PearlOpsError(f"There is no column {unknown[0]!r}; choose from {some(columns.table, 40)}.")
    table = columns.table.drop(columns=exclude).dropna(axis=1, how="all")
    if adjust_for is not None:
        return table, [name for name in _names(adjust_for) if name in table]
    if "aspect_ratio" in table and (is_sideways := table["aspect_ratio"] >= SIDEWAYS.value).any():
        table[IS_SIDEWAYS] = is_sideways.astype(object).where(is_sideways, None)
    tags = [name for name, column in columns.stored.items() if column.is_tag]
    return table, [name for name in COVARIATES if name in table and name not in tags]


def _groups(subjects: Subjects, group_by: str | None) -> pd.Series:
    if group_by is None:
        return subjects.groups()
    values = (
        subjects.sample_values(group_by) if subjects.scope.frames.has_field(group_by) else subjects.values(group_by)
    )
    if values.isna().all():
        raise PearlOpsError(f"No person or image has an attribute {group_by!r} to group by; check its name.")
    return values.map(str).where(values.notna(), subjects.table["sample_id"])


def _report_slices(found: Findings, columns: Columns) -> list[ReportSlice]:
    tagged = [name for name, column in columns.stored.items() if column.is_tag]
    slices = []
    for position, item in enumerate(found.covariate_slices + found.slices):
        terms = tuple(SIDEWAYS if term.column == IS_SIDEWAYS else term for term in item.terms)
        is_covariate = position < len(found.covariate_slices)
        figures = vars(replace(item, terms=terms))
        slices.append(ReportSlice(**figures, description=describe(terms, tagged), is_covariate=is_covariate))
    return slices


def _tagging_notes(dataset: fo.Dataset, gt_field: str, columns: Columns) -> list[str]:
    tags = [
        name for name, column in columns.stored.items() if column.is_tag and column.level == "box" and not column.member
    ]
    if not tags:
        return ["The people are not tagged, so their looks were not searched."]
    notes = []
    if untagged := int(columns.table[tags].isna().any(axis=1).sum()):
        notes.append(f"{untagged:,} people lack some or all tags, and cannot be in a slice of those tags.")
    for key, run in runs.list_runs(dataset, "tags").items():
        if run.settings["field"] == gt_field and run.settings["status"] == "unfinished":
            notes.append(f"Tagging {key!r} was interrupted, so its tags may be a mix of old and new; run it again.")
    return notes


def _provenance(dataset: fo.Dataset, pred_field: str, gt_field: str) -> dict[str, Any]:
    predictions = runs.list_runs(dataset, "predictions").get(runs.run_key("predictions", pred_field))
    taggings = {
        key: {name: run.settings[name] for name in ("model", "revision", "scoring", "status")}
        for key, run in runs.list_runs(dataset, "tags").items()
        if run.settings["field"] in (gt_field, None)
    }
    versions = {"pearl_ops": pearl_ops.__version__, "fiftyone": version("fiftyone")}
    return versions | {"predictions": predictions and predictions.settings["origins"], "tags": taggings}


def _store(scope: Scope, report: Report, people: pd.DataFrame, identity: str) -> None:
    dataset, field, attribute = scope.dataset, report.settings["gt_field"], reports.outcome_attribute(report.key)
    path = attribute_path(field, attribute)
    settings = report.settings | {"identity": identity, "is_complete": False}
    runs.save_run(dataset, report.key, reports.STEP, [path], settings)
    if dataset.has_field(path):
        dataset.delete_sample_field(path)  # its outcomes may be of other people
    description = f"Whether {report.settings['pred_field']} missed or found this person"
    declare(dataset, path, fo.StringField, description, {"step": reports.STEP})
    outcomes = np.where(people["is_missed"], "missed", "found").tolist()
    write_boxes(dataset, field, people["sample_id"].tolist(), list(people.index), {attribute: outcomes})
    runs.save_run(dataset, report.key, reports.STEP, [path], settings | {"is_complete": True}, report.to_dict())
    scope.refresh()
