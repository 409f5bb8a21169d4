"""The Findings tab, and the report that the Explore, Review and Fix tabs share with it."""

from typing import Any

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.question import Question
from pearl_ops.report import causes
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import ERROR_WORDS
from pearl_ops.store.changes import change_stamp
from pearl_ops.workflows.findings import reports
from pearl_ops.workflows.findings.readiness import Readiness
from pearl_ops.workflows.findings.sweep import load_sweep
from pearl_ops.workflows.signoff.review_queue import is_reviewable

from ..targets import show_view
from ..wording import in_panel
from .start import describe_start
from .stored import chosen_key, list_results, params_to_repeat


def home(ctx: Any, key: str | None = None) -> dict[str, Any]:
    """All that the panel needs to open. It reads no boxes."""
    stamp = change_stamp(ctx.dataset)  # first, so that an edit made meanwhile is noticed
    listed = list_results(ctx.dataset, reports.STEP, _title)
    if (key := chosen_key(listed, key)) is None:
        return {"stamp": stamp, "reports": [], "report": None, "start": describe_start(Readiness.of(ctx.dataset))}
    report = _describe_report(po.load_report(ctx.dataset, key))
    report["again"] = params_to_repeat(ctx.dataset, key, po.find_weaknesses)
    return {"stamp": stamp, "reports": listed, "report": report, "start": None}


def staleness(ctx: Any, key: str) -> str:
    return po.load_report(ctx.dataset, key).staleness


def sweep(ctx: Any, key: str) -> dict[str, Any]:
    return load_sweep(ctx.dataset, po.load_report(ctx.dataset, key))


def show_slice(ctx: Any, key: str, rank: int, outcome: str) -> None:
    """Rank 0 is everyone."""
    report = po.load_report(ctx.dataset, key)
    terms = report.findings[rank - 1].terms if rank else ()
    show_view(ctx, reports.report_view(ctx.dataset, report, terms, outcome))


def show_track(ctx: Any, key: str, row: int) -> None:
    show_view(ctx, po.load_report(ctx.dataset, key).track_view(row))


def save_slice(ctx: Any, key: str, rank: int, outcome: str) -> None:
    name = po.save_slice_view(ctx.dataset, po.load_report(ctx.dataset, key).findings[rank - 1], outcome)
    ctx.ops.notify(f"Saved the view “{name}”.", "success")
    ctx.ops.reload_dataset()


def _title(settings: dict[str, Any]) -> str:
    question = Question.from_settings(settings)
    if question.error not in ERROR_WORDS:
        return f"Errors {question.criterion}"
    title = f"{question.pred_field}: {question.words.noun} {question.words.bad} at confidence {question.threshold:g}"
    return title if question.iou == defaults.IOU else f"{title} and IoU {question.iou:g}"


def _describe_report(report: Report) -> dict[str, Any]:
    tracks = report.track_summary
    places = [] if report.tracks.empty else ["video", "track"]
    has_false_positives = report.settings["error"] in ("missed", "localization") or report.is_by_track
    return {
        "key": report.key,
        "words": report.words._asdict(),
        "who": {"field": report.settings["field"], "objects": Kind.from_settings(report.settings).name},
        "counted": "boxes" if tracks and not report.is_by_track else report.words.noun,
        "size": report.people,
        "misses": report.misses,
        "interval": report.interval,
        "false_positives_an_image": report.false_positives / report.images if has_false_positives else None,
        "confidence": report.settings["confidence"],
        "iou": report.settings["iou"],
        "is_of_misses": report.settings["error"] == "missed",
        "causes": _causes(report.causes),
        "verdict": report.verdict,
        "tracks": tracks and tracks.describe(report.words.noun),
        "slices": [_describe_slice(report, item, rank) for rank, item in enumerate(report.findings, 1)],
        "columns": list(dict.fromkeys([*report.columns, *places])),
        "breakdown": list(report.breakdown.items()),
        "method": [report.headline, report.sensitivity, *map(in_panel, report.caveats), report.about],
    }


def _describe_slice(report: Report, item: ReportSlice, rank: int) -> dict[str, Any]:
    return {
        "rank": rank,
        "description": item.description,
        "state": item.state,
        "verified": item.verified,
        "terms": item.terms,
        "size": item.size,
        "misses": item.misses,
        "interval": item.interval,
        "expected_rate": item.expected_rate,
        "cause": min(_causes(item.causes), key=lambda own: own["cause"] != item.cause, default=None),
        "crops": item.examples,
        "sentences": list(filter(None, [item.why, item.reviewed, item.details])),
        "doubts": item.doubts,
        "discovered": {"phrase": item.phrase, "about": item.about} if item.phrase else None,
        "is_reviewable": is_reviewable(report, item),
    }


def _causes(counts: dict[str, int]) -> list[dict[str, Any]]:
    """The commonest first."""
    ranked = sorted(counts.items(), key=lambda pair: -pair[1])
    return [{"cause": cause, "words": causes.WORDS[cause], "count": count} for cause, count in ranked if count]


EVENTS = [home, staleness, sweep, show_slice, show_track, save_slice]
