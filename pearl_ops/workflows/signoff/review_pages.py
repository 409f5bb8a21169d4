"""Who holds which page of a review, so that reviewers share its queue and keep each other's answers."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

import fiftyone as fo

from pearl_ops.core.files import check_version
from pearl_ops.store.jobs import records

FORMAT_VERSION = 1
HELD_SECONDS = 3600
PAGES = "pearl_ops_review_pages"


@dataclass
class Page:
    """What one reviewer was dealt."""

    seen: dict[str, list[Any]] = field(default_factory=dict)
    """By person, the stored answers as this reviewer last saw them."""
    unreturned: list[str] = field(default_factory=list)
    """The people of the newest page, until any answer comes back from it."""
    dealt_at: float = 0

    @property
    def held(self) -> list[str]:
        """Nobody else is dealt these."""
        return self.unreturned if time.time() - self.dealt_at < HELD_SECONDS else []


def load_pages(dataset: fo.Dataset, review_key: str) -> dict[str, Page]:
    stored = records(dataset, PAGES).get(review_key)
    if stored is None:
        return {}
    check_version(stored["format_version"], FORMAT_VERSION, f"The review {review_key!r}")
    return {reviewer: Page(**page) for reviewer, page in stored["pages"]}


def save_pages(dataset: fo.Dataset, review_key: str, pages: dict[str, Page]) -> None:
    listed = [[reviewer, asdict(page)] for reviewer, page in pages.items()]
    records(dataset, PAGES).set(review_key, {"format_version": FORMAT_VERSION, "pages": listed})
