"""A review under way: its pages, its answers and its result."""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple

import fiftyone as fo
import numpy as np

from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.objects.answers import UNSURE, Asked, check_answer, store_answers, stored_answers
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
from pearl_ops.workflows.signoff.review_pages import Page, load_pages, save_pages
from pearl_ops.workflows.signoff.review_tracks import Track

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
    track: int | None = None
    """Its place among the review's tracks, where an answer holds for a whole track."""


@dataclass(frozen=True)
class Sample:
    """What a review asks, and of whom."""

    description: str
    asked: list[Asked]
    queue: list[Item]
    plan: Plan
    budget: int
    key: str
    tracks: list[Track]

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
        unreturned = {item_id for page in load_pages(dataset, self.key).values() for item_id in page.unreturned}
        is_out = self._with_their_tracks(unreturned)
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

    def _with_their_tracks(self, ids: Collection[str]) -> set[str]:
        tracks = {item.track for item in self.queue if item.id in ids} - {None}
        return {*ids, *(item.id for item in self.queue if item.track in tracks)}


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
    plan = Plan(**{item.name: stored["plan"][item.name] for item in fields(Plan) if item.name in stored["plan"]})
    tracks = [Track(**item) for item in stored.get("tracks", [])]
    return Sample(stored["description"], asked, queue, plan, stored["budget"], key, tracks)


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
        paths = paths_by_id(dataset, [item.sample_id for items in (sample.queue, sample.tracks) for item in items])
        queue = [replace(item, path=paths.get(item.sample_id, item.path)) for item in sample.queue]
        tracks = [replace(track, path=paths.get(track.sample_id, track.path)) for track in sample.tracks]
        sample = replace(sample, queue=queue, tracks=tracks)
        return cls(**vars(sample), dataset=dataset, report=report, lead=Lead(**stored["lead"]))

    def page(self, size: int = PAGE_SIZE, *, reviewer: str | None = None) -> list[Item]:
        """The next people with an open question. A track comes once, with the path and box of its best view.

        Args:
            reviewer: any name. Its page is kept from other reviewers for an hour, while there are others to deal.
        """
        with locked(self.dataset):
            pages = load_pages(self.dataset, self.key)
            held = {item_id for name, page in pages.items() if name != reviewer for item_id in page.held}
            held = self._with_their_tracks(held)
            stored = dict(zip((item.id for item in self.queue), self.answers(self.dataset), strict=True))
            pending = []
            for item in self.queue:
                if (known := stored[item.id]) is not None and None in known.values():
                    given = {name: value for name, value in known.items() if value is not None}
                    pending.append(replace(item, tags=item.tags | given, given=given))
            pending = self._one_of_each_track(pending)
            dealt = ([item for item in pending if item.id not in held] or pending)[:size]

            own = self._own_page if reviewer is None else pages.setdefault(reviewer, Page())
            own.seen |= {item.id: [item.given.get(asked.name) for asked in self.asked] for item in dealt}
            own.unreturned = [item.id for item in dealt]
            own.dealt_at = time.time()
            if reviewer is not None:
                save_pages(self.dataset, self.key, pages)
        return dealt

    def sources(self, item: Item) -> list[CropSource]:
        """What to look at: the crop, its track's best view, the whole image, or several of these."""
        sources = []
        for asked in self.asked:
            shown = self.tracks[item.track] if asked.by_track and item.track is not None else item
            sources.append(CropSource(shown.path, tuple(shown.box) if asked.field else WHOLE_IMAGE))
        return list(dict.fromkeys(sources))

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
                    given = [(items[item_id], row[position]) for item_id, row in final.items()]
                    store_answers(pending, asked, self._by_holder(asked, given))
            own.seen |= final
            own.unreturned = []
            if reviewer is not None:
                save_pages(self.dataset, self.key, pages)
            result = self._store_result()
        self.dataset.reload()
        if overruled := sum(final[item_id] != row for item_id, row in checked.items()):
            message = f"Someone else has answered for {overruled:,} of these people meanwhile; their answers were kept."
            warn(message)
        return result

    def withdraw(self, answers: Mapping[str, Mapping[str, Any]]) -> ReviewResult:
        """Take back answers, as they were given, so that they are asked for again. Another's newer answer stays."""
        with locked(self.dataset):
            stored = zip(self.queue, self.answers(self.dataset), strict=True)
            known = [(item, values) for item, values in stored if values is not None and item.id in answers]
            with transaction(self.dataset) as pending:
                for asked in self.asked:
                    cleared = [
                        (item, None)
                        for item, values in known
                        if asked.name in answers[item.id]
                        and values[asked.name] == check_answer(asked, answers[item.id][asked.name])
                    ]
                    if cleared:
                        store_answers(pending, asked, self._by_holder(asked, cleared))
            return self._store_result()

    def result(self) -> ReviewResult:
        answered = self.answered(self.dataset)
        return estimate(answered.plan, self.lead, answered.is_member, self.budget)

    def __str__(self) -> str:
        return f"{self.description}\n{describe_review(self.result(), self.report.words)}"

    def _store_result(self) -> ReviewResult:
        result = self.result()
        runs.update_settings(self.dataset, self.key, result=asdict(result))
        return result

    def _one_of_each_track(self, pending: list[Item]) -> list[Item]:
        """The others wait for its answer, and are then asked only about what changes."""
        by_track = {asked.name for asked in self.asked if asked.by_track}
        items = []
        seen = set()
        for item in pending:
            if item.track is None or by_track <= item.given.keys():
                items.append(item)
            elif item.track not in seen:
                seen.add(item.track)
                shown = self.tracks[item.track] if self.plan.is_asked_once else item
                items.append(replace(item, path=shown.path, box=shown.box))
        return items

    def _by_holder(self, asked: Asked, given: list[tuple[Item, Any]]) -> dict[str, tuple[str, Any]]:
        """The sample id and the value for each box or image that the answers are stored on."""
        rows: dict[str, tuple[str, Any]] = {}
        for item, value in given:
            if asked.by_track and item.track is not None:
                rows |= {box_id: (sample_id, value) for box_id, sample_id in self.tracks[item.track].boxes.items()}
        return rows | {item.id if asked.field else item.sample_id: (item.sample_id, value) for item, value in given}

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
