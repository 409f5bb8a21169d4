"""The Review tab: cards of crops without their tags, and the answers that come back."""

import warnings
from typing import Any

import pearl_ops as po
from pearl_ops.core.errors import PearlOpsWarning
from pearl_ops.report.assurance import describe_review
from pearl_ops.store.locking import locked
from pearl_ops.workflows.signoff.review import Item, Review
from pearl_ops.workflows.signoff.review_changes import Change, apply_changes

from .pictures import as_crop

CARDS_DEALT = 60
"""Enough to go on answering while a slow save is under way."""


def open_review(ctx: Any, key: str, rank: int) -> str:
    return po.review(ctx.dataset, rank, key=key).key


def review_cards(ctx: Any, key: str, review: str, reviewer: str, changes: list[dict[str, Any]]) -> dict[str, Any]:
    """Store the changes, and deal the next cards."""
    with locked(ctx.dataset), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PearlOpsWarning)
        begun = Review.load(po.load_report(ctx.dataset, key), ctx.dataset, review)
        apply_changes(begun, [Change(**change) for change in changes], reviewer)
        page = begun.page(CARDS_DEALT, reviewer=reviewer)
        result = begun.result()
    return {
        "cards": [_card(begun, item) for item in page],
        "done": result.reviewed,
        "goal": result.reviewed + result.more_needed,
        "status": describe_review(result, begun.report.words),
        "verdict": None if result.verdict == "undecided" else result.verdict,
        "warnings": [str(warning.message) for warning in caught if warning.category is PearlOpsWarning],
    }


def _card(review: Review, item: Item) -> dict[str, Any]:
    questions = [
        {
            "name": asked.name,
            "prompt": asked.name.replace("_", " "),
            "choices": asked.choices,
            "is_multiple": asked.multi_label,
        }
        for asked in review.asked
        if asked.name not in item.given
    ]
    return {"id": item.id, "crops": list(map(as_crop, review.sources(item))), "questions": questions}


EVENTS = [open_review, review_cards]
