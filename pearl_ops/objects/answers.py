"""What a reviewer is asked, and how the answers are checked, stored and read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.fields import as_label, values_field
from pearl_ops.store.images import values_of
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.schema import holds_lists
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import Transaction

REVIEW_STEP = "review"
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
    by_track: bool = False
    """Whether an answer holds for the box's whole track."""

    @property
    def choices(self) -> list[str]:
        none = [NONE_OF_THESE] if self.multi_label else []
        return [*self.values, *none, CANNOT_TELL, defaults.NOT_APPLICABLE]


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


def stored_answers(frames: SampleCollection, asked: Asked) -> dict[str, Any]:
    """By the id of each box or image. Several values do not answer a question that has become single-choice."""
    answers = {}
    for owner, (_, value) in _read(frames, asked).items():
        values = _as_list(value)
        if values is None or asked.multi_label:
            answers[owner] = values
        else:
            answers[owner] = values[0] if len(values) == 1 else None
    return answers


def store_answers(pending: Transaction, asked: Asked, answers: Mapping[str, tuple[str, Any]]) -> None:
    """``answers`` has a sample id and a value, by box or image. The field widens to lists, and never narrows."""
    name = defaults.REVIEW_PREFIX + asked.name
    path = attribute_path(asked.field, name)
    is_list = asked.multi_label or holds_lists(pending.dataset, path)
    if is_list and pending.dataset.has_field(path) and not holds_lists(pending.dataset, path):
        earlier = _read(Scope.whole(pending.dataset).frames, asked)
        answers = {owner: row for owner, row in earlier.items() if row[1] is not None} | dict(answers)

    values = [_as_list(value) if is_list else value for _, value in answers.values()]
    column = values if asked.field else list(map(as_label, values))
    sample_ids = [sample_id for sample_id, _ in answers.values()]
    pending.declare(values_field(asked.field, name, is_list, "A reviewer's value", {"step": REVIEW_STEP}))
    pending.set_attributes(asked.field, sample_ids, list(answers), {name: column})


def _read(frames: SampleCollection, asked: Asked) -> dict[str, tuple[str, Any]]:
    name = defaults.REVIEW_PREFIX + asked.name
    if asked.field:
        boxes = read_attributes(frames, asked.field, [name])
        return {box_id: (sample_id, value) for box_id, sample_id, value in boxes.itertuples()}
    values = values_of(frames, name, frames.values("id"))
    return {sample_id: (sample_id, value) for sample_id, value in values.items()}


def _as_list(value: Any) -> list | None:
    return value if value is None or isinstance(value, list) else [value]
