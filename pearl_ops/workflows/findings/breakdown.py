"""Part a report's people by size, occlusion and video, and say what too few videos cannot show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pearl_ops.core.errors import some
from pearl_ops.matching.visibility import ATTRIBUTES
from pearl_ops.objects.covariates import cuts_for
from pearl_ops.report.breakdown import Group
from pearl_ops.slices.bins import bins_of
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.results import Slice

COARSE_CUTS = {"height": (30, 50, 100, 200), "visibility": (0.35, 0.65, 0.9)}
TITLES = {"height": "height in pixels", "crowding": "share covered by others", "visibility": "visible share"}
VIDEOS_SHOWN = 6
ENOUGH_VIDEOS = 30


def break_down(
    table: pd.DataFrame, errors: np.ndarray, videos: pd.Series, slices: Sequence[Slice]
) -> dict[str, list[Group]]:
    """Also along each number that makes a slice by itself, since the slice shows only one step of that trend."""
    labelled = [name for name in ATTRIBUTES if name in table and table[name].nunique(dropna=False) > 1]
    occlusion = labelled or ["crowding"]
    trends = [item.terms[0].column for item in slices if len(item.terms) == 1 and item.terms[0].operator != "=="]
    cuts = cuts_for(table) | COARSE_CUTS
    breakdown = {}
    for name in dict.fromkeys(["height", *occlusion, *trends]):
        if name in table and table[name].notna().any():
            bins = bins_of(name, table[name], cuts.get(name) if table[name].dtype == float else None)
            parts = {label: rows_meeting(table, terms) for label, terms in bins.items()}
            groups = [_group(label, errors[rows]) for label, rows in parts.items() if rows.any()]
            breakdown[TITLES.get(name, name.replace("_", " "))] = groups
    if videos.nunique() > 1:
        groups = [_group(name, errors[rows]) for name, rows in videos.groupby(videos).indices.items()]
        groups.sort(key=lambda group: -group.miss_rate)
        title = "video" if len(groups) <= VIDEOS_SHOWN else f"video, the hardest of {len(groups):,}"
        breakdown[title] = groups[:VIDEOS_SHOWN]
    return breakdown


def too_few_videos(table: pd.DataFrame, videos: pd.Series) -> list[str]:
    """A note on the attributes that belong to whole videos, where there are too few of those to judge them by."""
    if not 1 < (count := videos.nunique()) < ENOUGH_VIDEOS or videos.isna().any():
        return []
    by_video = table.groupby(videos.to_numpy()).nunique(dropna=False).max()
    names = [name for name in table if by_video[name] == 1 and table[name].nunique(dropna=False) > 1]
    if not names:
        return []
    return [
        f"With too few videos ({count}), a hard video cannot be told from an effect of what stays the same throughout "
        f"it: {some(names)}. A weakness there may go unreported; it takes at least {ENOUGH_VIDEOS} videos to judge."
    ]


def _group(label: str, errors: np.ndarray) -> Group:
    return Group(label, len(errors), int(errors.sum()))
