"""Answers and undos that a reviewer made one at a time, and that arrive together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pearl_ops.workflows.signoff.review import Review


@dataclass(frozen=True)
class Change:
    id: str
    values: dict[str, Any]
    """By dimension, for the questions that the reviewer was asked."""
    is_undo: bool = False


def apply_changes(review: Review, changes: Sequence[Change], reviewer: str) -> None:
    """In order. Each names its person, so sending them again after a lost reply changes nothing."""
    for is_undo, group in groupby(changes, key=lambda change: change.is_undo):
        given = {change.id: change.values for change in group}
        if is_undo:
            review.withdraw(given)
        elif answers := _completed(review, given):
            review.answer(answers, reviewer=reviewer)


def _completed(review: Review, given: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """With what is known of each person already. One whose other answers were undone meanwhile is asked again."""
    stored = dict(zip((item.id for item in review.queue), review.answers(review.dataset), strict=True))
    answers = {item_id: known | values for item_id, values in given.items() if (known := stored.get(item_id))}
    return {item_id: values for item_id, values in answers.items() if None not in values.values()}
