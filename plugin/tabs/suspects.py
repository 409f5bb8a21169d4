"""The labels that look wrong, and their review."""

from typing import Any

import pandas as pd

import pearl_ops as po
from pearl_ops.workflows.findings.examples import EXAMPLES
from pearl_ops.workflows.findings.suspects import list_suspects

from ..targets import show_view
from ..wording import in_panel
from .review import CARDS_DEALT
from .stored import params_to_repeat

IS_ERROR = {"label error": True, "no error": False}
QUESTION = {"name": "verdict", "prompt": "is this a label error?", "choices": list(IS_ERROR), "is_multiple": False}


def suspects(ctx: Any) -> dict[str, Any] | None:
    if not list_suspects(ctx.dataset):
        return None
    found = po.load_suspects(ctx.dataset)
    kinds = [
        {
            "kind": kind,
            "title": found.titles[kind],
            "likely": likely,
            "size": len(rows),
            "errors": int(rows["is_error"].eq(True).sum()),
            "answered": int(rows["is_error"].notna().sum()),
            "crops": _crops(rows.head(EXAMPLES)),
        }
        for kind, likely in sorted(found.counts.items(), key=lambda pair: -pair[1])
        if len(rows := found.of_kind(kind))
    ]
    return {
        "key": found.key,
        "labels": found.labels,
        "kinds": kinds,
        "has_tracks": bool(found.table["track"].notna().any()),
        "staleness": found.staleness,
        "again": params_to_repeat(ctx.dataset, found.key, po.suspect_labels),
        "method": [found.headline, *map(in_panel, found.notes)],
    }


def show_suspects(ctx: Any, key: str, kind: str) -> None:
    show_view(ctx, po.load_suspects(ctx.dataset, key).view(kind))


def suspect_cards(
    ctx: Any, key: str, kind: str, whole_track: bool, reviewer: str, changes: list[dict[str, Any]]
) -> dict[str, Any]:
    """As ``review_cards``. Every reviewer is dealt the likeliest that are open."""
    found = po.load_suspects(ctx.dataset, key)
    answers = {change["id"]: None if change["is_undo"] else IS_ERROR[change["values"]["verdict"]] for change in changes}
    found.answer_each(answers, whole_track=whole_track)

    rows = found.of_kind(kind)
    still_open = rows[rows["is_error"].isna()]
    dealt = still_open
    if whole_track:
        dealt = dealt[dealt["track"].isna() | ~dealt["track"].duplicated()]
    dealt = dealt.head(CARDS_DEALT)
    errors = int(rows["is_error"].eq(True).sum())
    return {
        "cards": [
            {"id": label_id, "crops": [crop], "questions": [QUESTION], "note": f"The suspicion: {reason}."}
            for label_id, reason, crop in zip(dealt["label_id"], dealt["reason"], _crops(dealt), strict=True)
        ],
        "done": len(rows) - len(still_open),
        "goal": len(rows),
        "status": f"Label errors so far: {errors:,}. A report leaves them out once it is run again.",
        "verdict": None,
        "warnings": [],
    }


def _crops(rows: pd.DataFrame) -> list[dict[str, Any]]:
    return rows[["path", "box", "other_box"]].to_dict("records")


EVENTS = [suspects, show_suspects, suspect_cards]
