"""A review under way: its pages, its answers and its result."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import fiftyone as fo
import numpy as np
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.errors import PearlOpsError, some
from pearl_ops.report.assurance import describe_review
from pearl_ops.report.data import Report
from pearl_ops.slices.leads import Lead
from pearl_ops.slices.review import Plan, ReviewResult, estimate
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource
from pearl_ops.workflows import runs
from pearl_ops.workflows.boxes import read_attributes
from pearl_ops.workflows.fields import as_label, declare_values, value_path
from pearl_ops.workflows.locking import locked
from pearl_ops.workflows.reports import REVIEW_STEP
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.storage import write_attributes

PAGE_SIZE = 20
UNSURE = defaults.NOT_OBSERVABLE
CANNOT_TELL = "can't tell"
WAYS_TO_BE_UNSURE = (CANNOT_TELL, "can’t tell", "cant tell", "cannot tell", "unsure", "?")
NONE_OF_THESE = "none of these"


@dataclass(frozen=True)
class Asked:
    """A dimension that the reviewer is asked about."""

    name: str
    values: list[str]
    multi_label: bool
    field: str | None
    """The boxes that hold it, or ``None`` for the images."""
    wanted: list[str]
    """The values that put a person in the slice."""

    @property
    def choices(self) -> list[str]:
        none = [NONE_OF_THESE] if self.multi_label else []
        return [*self.values, *none, CANNOT_TELL, defaults.NOT_APPLICABLE]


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

    def answers(self, dataset: fo.Dataset) -> list[dict[str, Any] | None]:
        """For each of the queue, with ``None`` for a question that is open, or for someone who has been deleted."""
        frames = Scope.whole(dataset).frames.select(list({item.sample_id for item in self.queue}))
        columns = {}
        for asked in self.asked:
            values = _stored_answers(frames, asked)
            columns[asked.name] = [values.get(item.id if asked.field else item.sample_id, False) for item in self.queue]
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return [None if False in row.values() else row for row in rows]

    def memberships(self, dataset: fo.Dataset) -> np.ndarray:
        """1, 0 or NaN for “can't tell”, from the start of the queue up to the first person without an answer."""
        is_member = []
        for known in self.answers(dataset):
            if known is not None and None in known.values():
                break
            is_member.append(np.nan if known is None else _membership(self.asked, known))
        return np.array(is_member, float)


def load_sample(dataset: fo.Dataset, key: str) -> Sample | None:
    stored = runs.load_results(dataset, key)
    return _as_sample(stored) if stored else None


def _as_sample(stored: dict[str, Any]) -> Sample:
    asked = [Asked(**item) for item in stored["asked"]]
    queue = [Item(**item) for item in stored["queue"]]
    plan = Plan(**{item.name: stored["plan"][item.name] for item in fields(Plan)})
    return Sample(stored["description"], asked, queue, plan, stored["budget"])


@dataclass(frozen=True)
class Review(Sample):
    dataset: fo.Dataset
    report: Report
    key: str
    lead: Lead

    @classmethod
    def load(cls, report: Report, dataset: fo.Dataset, key: str) -> "Review":
        if not dataset.has_run(key) or (stored := runs.load_results(dataset, key)) is None:
            raise PearlOpsError("This review is no longer stored; start it again, which keeps the reviewed values.")
        return cls(**vars(_as_sample(stored)), dataset=dataset, report=report, key=key, lead=Lead(**stored["lead"]))

    def page(self, size: int = PAGE_SIZE) -> list[Item]:
        """The next people with an open question."""
        pending = []
        for item, known in zip(self.queue, self.answers(self.dataset), strict=True):
            if known is not None and None in known.values():
                given = {name: value for name, value in known.items() if value is not None}
                pending.append(replace(item, tags=item.tags | given, given=given))
        return pending[:size]

    def sources(self, item: Item) -> list[CropSource]:
        """What to look at: the crop, the whole image, or both."""
        boxes = dict.fromkeys(tuple(item.box) if asked.field else WHOLE_IMAGE for asked in self.asked)
        return [CropSource(item.path, box) for box in boxes]

    def answer(self, answers: Mapping[str, Mapping[str, Any]]) -> ReviewResult:
        """Store the true values, as ``{item.id: {dimension: value}}``. “can't tell” is an answer too."""
        items, names = {item.id: item for item in self.queue}, [asked.name for asked in self.asked]
        for item_id, given in answers.items():
            if item_id not in items or set(given) != set(names):
                raise PearlOpsError(
                    f"Give {some(names)} for each id from this review's pages; {item_id!r} has {some(given)}."
                )
        values = {
            asked.name: [check_answer(asked, given[asked.name]) for given in answers.values()] for asked in self.asked
        }
        with locked(self.dataset):
            for asked in self.asked:
                _store(self.dataset, asked, [items[item_id] for item_id in answers], values[asked.name])
            result = self.result()
            runs.update_settings(self.dataset, self.key, result=asdict(result))
        self.dataset.reload()
        return result

    def result(self) -> ReviewResult:
        return estimate(self.plan, self.lead, self.memberships(self.dataset), self.budget)

    def __str__(self) -> str:
        return f"{self.description}\n{describe_review(self.result(), self.report.words)}"


def _stored_answers(frames: SampleCollection, asked: Asked) -> dict[str, Any]:
    """By the id of each box or image."""
    name = defaults.REVIEW_PREFIX + asked.name
    if asked.field:
        return read_attributes(frames, asked.field, [name])[name].to_dict()
    if (kind := frames.get_field(name)) is None:
        return dict.fromkeys(frames.values("id"))
    return dict(zip(*frames.values(["id", value_path(name, kind)]), strict=True))


def check_answer(asked: Asked, given: Any) -> Any:
    """The value as the ontology spells it, or for a multi-label dimension a list of them."""
    spellings = dict.fromkeys(WAYS_TO_BE_UNSURE, UNSURE)
    spellings |= {value.casefold(): value for value in (UNSURE, defaults.NOT_APPLICABLE, *asked.values)}
    values = list(given) if asked.multi_label and isinstance(given, list | tuple) else [given]
    if asked.multi_label and [str(value).strip().casefold() for value in values] == [NONE_OF_THESE]:
        return []
    if None in values:
        raise PearlOpsError(f"{asked.name!r} has no answer; choose from {some(asked.choices, 20)}.")
    if wrong := [value for value in values if str(value).strip().casefold() not in spellings]:
        raise PearlOpsError(f"{wrong[0]!r} is no value of {asked.name!r}; choose from {some(asked.choices, 20)}.")
    values = [spellings[str(value).strip().casefold()] for value in values]
    return values if asked.multi_label else values[0]


def _membership(questions: list[Asked], known: Mapping[str, Any]) -> float:
    is_member = 1.0
    for asked in questions:
        held = known[asked.name] if asked.multi_label else [known[asked.name]]
        if UNSURE in held:
            is_member = np.nan
        elif not set(asked.wanted) <= set(held):
            return 0.0
    return is_member


def _store(dataset: fo.Dataset, asked: Asked, items: list[Item], values: list) -> None:
    name = defaults.REVIEW_PREFIX + asked.name
    declare_values(dataset, asked.field, name, asked.multi_label, "A reviewer's value", {"step": REVIEW_STEP})
    column = values if asked.field else [as_label(value) for value in values]
    write_attributes(
        dataset, asked.field, [item.sample_id for item in items], [item.id for item in items], {name: column}
    )
