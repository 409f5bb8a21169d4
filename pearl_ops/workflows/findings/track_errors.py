"""Turn each box's hit or miss into an outcome for each track: found late, or lost for long."""

from dataclasses import replace

import pandas as pd

from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.question import Question
from pearl_ops.objects.timelines import Tracks
from pearl_ops.objects.track_rows import one_row_each
from pearl_ops.report.tracks import is_late, is_lost, limit_for


def track_outcomes(outcomes: Outcomes, tracks: Tracks, table: pd.DataFrame, question: Question) -> Outcomes:
    tracks.require()
    limit = limit_for(table, question.error_above)
    errors = is_late(table, limit) if question.error == "late" else is_lost(table, limit)
    notes = list(outcomes.notes)
    if stills := len(tracks.objects) - len(tracks.boxes):
        notes.append(f"{stills:,} boxes are not in a video, and were left out.")
    if limit.unit == "frames" and table["longest_gap_seconds"].notna().any():
        notes.append("Time is counted in frames, because some videos have no frame rate (a field frame_rate).")
    return replace(outcomes, objects=one_row_each(tracks), errors=errors.to_numpy(bool), notes=notes)


def describe_criterion(table: pd.DataFrame, question: Question) -> str:
    limit = limit_for(table, question.error_above)
    rule = f"not found within {limit}" if question.error == "late" else f"missed for over {limit} on end"
    return f"{rule} {question.criterion}"
