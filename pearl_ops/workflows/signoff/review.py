"""A review under way: its pages, its answers and its result."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

import fiftyone as fo
import numpy as np

from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.report.assurance import describe_review
from pearl_ops.report.data import Report
from pearl_ops.slices.leads import Lead
from pearl_ops.slices.review import Plan, ReviewResult, estimate
from pearl_ops.store import runs
from pearl_ops.store.images import paths_by_id
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource
from pearl_ops.workflows.signoff.review_answers import UNSURE, Asked, check_answer, store_answers, stored_answers
from pearl_ops.workflows.signoff.review_pages import Page, load_pages, save_pages

PAGE_SIZE = 20


@dataclass(frozen=True)
class Item:
    """One person to review. It does not say whether the detector found them."""

    id: str
    sample_id: str
    path: str
    box: list[float]
    tags: dict[str, Any]
    """The model's guesses. Do not show them to a reviewer, who would then tend to agree."""
    given: dict[str, Any] = field(default_factory=dict)
    """The answers that an earlier review gave for this person."""


@dataclass(frozen=True)
class Sample:
    """What a review asks, and of whom."""

    description: str
    asked: list[Asked]
    queue: list[Item]
    plan: Plan
    budget: int
    key: str

    def answers(self, dataset: fo.Dataset) -> list[dict[str, Any] | None]:
        """For each of the queue, with ``None`` for a question that is open, or for someone who has been deleted."""
        frames = Scope.whole(dataset).frames.select(list({item.sample_id for item in self.queue}))
        columns = {}
        for asked in self.asked:
            values = stored_answers(frames, asked)
            columns[asked.name] = [values.get(item.id if asked.field else item.sample_id, False) for item in self.queue]
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return [None if False in row.values() else row for row in rows]

    def answered(self, dataset: fo.Dataset) -> "Answered":
        """The queue up to the first person without an answer, who may have been passed over for being hard to judge.

        A page that someone has not yet returned says nothing of its people, so it is stepped over.
        """
        is_out = {item_id for page in load_pages(dataset, self.key).values() for item_id in page.unreturned}
        places = []
        is_member = []
        for place, (item, known) in enumerate(zip(self.queue, self.answers(dataset), strict=True)):
            if known is None or None not in known.values():
                places.append(place)
                is_member.append(np.nan if known is None else _membership(self.asked, known))
            elif item.id not in is_out:
                break
        ids = [self.queue[place].id for place in places]
        return Answered(ids, self.plan.starting_with(places), np.array(is_member, float))


class Answered(NamedTuple):
    ids: list[str]
    plan: Plan
    """With these people first."""
    is_member: np.ndarray
    """1, 0 or NaN for “can't tell”."""


def load_sample(dataset: fo.Dataset, key: str) -> Sample | None:
    stored = runs.load_results(dataset, key)
    return _as_sample(stored, key) if stored else None


def _as_sample(stored: dict[str, Any], key: str) -> Sample:
    asked = [Asked(**item) for item in stored["asked"]]
    queue = [Item(**item) for item in stored["queue"]]
    plan = Plan(**{item.name: stored["plan"][item.name] for item in fields(Plan)})
    return Sample(stored["description"], asked, queue, plan, stored["budget"], key)


@dataclass(frozen=True)
class Review(Sample):
    dataset: fo.Dataset
    report: Report
    lead: Lead
    _own_page: Page = field(default_factory=Page, repr=False, compare=False)

    @classmethod
    def load(cls, report: Report, dataset: fo.Dataset, key: str) -> "Review":
        if not dataset.has_run(key) or (stored := runs.load_results(dataset, key)) is None:
            raise PearlOpsError("This review is no longer stored; start it again, which keeps the reviewed values.")
        sample = _as_sample(stored, key)
        # The images may have moved since, as they do when a dataset is exported.
        paths = paths_by_id(dataset, [item.sample_id for item in sample.queue])
        sample = replace(
            sample, queue=[replace(item, path=paths.get(item.sample_id, item.path)) for item in sample.queue]
        )
        return cls(**vars(sample), dataset=dataset, report=report, lead=Lead(**stored["lead"]))

    def page(self, size: int = PAGE_SIZE, *, reviewer: str | None = None) -> list[Item]:
        """The next people with an open question.

        Args:
            reviewer: any name. Its page is kept from other reviewers for an hour, while there are others to deal.
        """
        with locked(self.dataset):
            pages = load_pages(self.dataset, self.key)
            held = {item_id for name, page in pages.items() if name != reviewer for item_id in page.held}
            stored = dict(zip((item.id for item in self.queue), self.answers(self.dataset), strict=True))
            pending = []
            for item in self.queue:
                if (known := stored[item.id]) is not None and None in known.values():
                    given = {name: value for name, value in known.items() if value is not None}
                    pending.append(replace(item, tags=item.tags | given, given=given))
            dealt = ([item for item in pending if item.id not in held] or pending)[:size]

            own = self._own_page if reviewer is None else pages.setdefault(reviewer, Page())
            own.seen |= {item.id: [item.given.get(asked.name) for asked in self.asked] for item in dealt}
            own.unreturned = [item.id for item in dealt]
            own.dealt_at = time.time()
            if reviewer is not None:
                save_pages(self.dataset, self.key, pages)
        return dealt

    def sources(self, item: Item) -> list[CropSource]:
        """What to look at: the crop, the whole image, or both."""
        boxes = dict.fromkeys(tuple(item.box) if asked.field else WHOLE_IMAGE for asked in self.asked)
        return [CropSource(item.path, box) for box in boxes]

    def answer(self, answers: Mapping[str, Mapping[str, Any]], *, reviewer: str | None = None) -> ReviewResult:
        """Store the true values, as ``{item.id: {dimension: value}}``. “can't tell” is an answer too.

        An answer that someone else gave after your page was dealt is kept, with a warning where yours differs.
        """
        items = {item.id: item for item in self.queue}
        checked = self._checked(answers, items)
        with locked(self.dataset):
            pages = load_pages(self.dataset, self.key)
            own = self._own_page if reviewer is None else pages.setdefault(reviewer, Page())
            final = self._keeping_newer(checked, own)
            with transaction(self.dataset) as pending:
                for position, asked in enumerate(self.asked):
                    rows = {
                        item_id if asked.field else items[item_id].sample_id: (items[item_id].sample_id, row[position])
                        for item_id, row in final.items()
                    }
                    store_answers(pending, asked, rows)
            own.seen |= final
            own.unreturned = []
            if reviewer is not None:
                save_pages(self.dataset, self.key, pages)
            result = self.result()
            runs.update_settings(self.dataset, self.key, result=asdict(result))
        self.dataset.reload()
        if overruled := sum(final[item_id] != row for item_id, row in checked.items()):
            message = f"Someone else has answered for {overruled:,} of these people meanwhile; their answers were kept."
            warn(message)
        return result

    def result(self) -> ReviewResult:
        answered = self.answered(self.dataset)
        return estimate(answered.plan, self.lead, answered.is_member, self.budget)

    def __str__(self) -> str:
        return f"{self.description}\n{describe_review(self.result(), self.report.words)}"

    def _checked(self, answers: Mapping[str, Mapping[str, Any]], items: Mapping[str, Item]) -> dict[str, list]:
        """By person, a value for each question."""
        names = [asked.name for asked in self.asked]
        checked = {}
        for item_id, given in answers.items():
            if item_id not in items or set(given) != set(names):
                raise PearlOpsError(
                    f"Give {some(names)} for each id from this review's pages; {item_id!r} has {some(given)}."
                )
            checked[item_id] = [check_answer(asked, given[asked.name]) for asked in self.asked]
        return checked

    def _keeping_newer(self, checked: Mapping[str, list], page: Page) -> dict[str, list]:
        final = dict(checked)
        for item, known in zip(self.queue, self.answers(self.dataset), strict=True):
            if known is not None and item.id in checked and item.id in page.seen:
                sides = zip(checked[item.id], page.seen[item.id], known.values(), strict=True)
                final[item.id] = [given if now in (None, seen) else now for given, seen, now in sides]
        return final


def _membership(questions: list[Asked], known: Mapping[str, Any]) -> float:
    is_member = 1.0
    for asked in questions:
        held = known[asked.name] if asked.multi_label else [known[asked.name]]
        if UNSURE in held:
            is_member = np.nan
        elif not set(asked.wanted) <= set(held):
            return 0.0
    return is_member
