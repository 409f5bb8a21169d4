"""Decide what the class ids in a detector's results stand for, so that a car never becomes a person."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import snake_case
from pearl_ops.matching.boxes import closest
from pearl_ops.matching.roles import Kind, Role, role_of
from pearl_ops.readers import known_classes
from pearl_ops.readers.known_images import KnownImage, beside_truth, evenly_spaced
from pearl_ops.readers.predictions import RESULTS_FORMATS
from pearl_ops.readers.records import Box
from pearl_ops.readers.source import Source

Names = dict[int, str]
Tally = Counter[tuple[int, str]]
"""How many confident boxes of each class id lie on a true box of each label."""
LEAST_OVERLAP = 0.5
LEAST_CONFIDENCE = 0.25
# The dataset's own list is doubted only on this many contradictions, and this many for each agreement.
CLEAR_CONTRADICTIONS = 10
CLEAR_RATIO = 4


@dataclass(frozen=True)
class TrueClasses:
    """What a dataset says of its own classes."""

    format: str | None
    names: Names
    """By id, where its files number them."""
    labels: list[str]
    """Those that its boxes have."""


def name_classes(
    boxes: Mapping[int, list[Box]], images: Sequence[KnownImage], format: str, truth: TrueClasses, source: Source
) -> None:
    """Replace ids by names: those of the user or the results, else those that the dataset leaves no doubt about."""
    numbered = [box for same_image in boxes.values() for box in same_image if box.label.isdecimal()]
    ids = {int(box.label) for box in numbered}
    if not ids:
        return
    names = source.class_names
    if not names:
        names = _infer_names(ids, format, truth, _tally(boxes, images), _has_people(images), source)
    elif _first_id(ids, format) == 1 and _is_one_past_a_list(max(ids), names):
        raise PearlOpsError(
            f"{source.path} has the class id {max(ids)} and no 0, but a list of class names counts from 0; "
            "give the names by id, or put a placeholder such as 'background' first."
        )
    for box in numbered:
        box.label = names.get(int(box.label), box.label)
    read_as = some(f"{class_id} = {names.get(class_id, '(no name)')}" for class_id in sorted(ids))
    source.log.notes.append(f"Class ids were read as {read_as} (class_names= changes that).")


def _is_one_past_a_list(class_id: int, names: Names) -> bool:
    return len(names) == class_id and sorted(names) == list(range(class_id))


def _first_id(ids: set[int], format: str) -> int:
    return 0 if RESULTS_FORMATS[format].counts_classes_from_zero or 0 in ids else 1


def _has_people(images: Sequence[KnownImage]) -> bool:
    return any(role_of(label) is Role.COUNTED for image in images for label in image.true_labels)


def _infer_names(
    ids: set[int], format: str, truth: TrueClasses, tally: Tally, has_people: bool, source: Source
) -> Names:
    """The labelled people decide which ids are people, and the other labelled objects what the other ids are."""
    numberings = [names for names in _numberings(ids, format, truth) if ids <= names.keys()]
    if not has_people:
        if _shares_ids(ids, format, truth) and not _is_misnamed(truth.names, tally):
            return truth.names
        if names := _best_fit(numberings, ids, tally):
            return names
        if _shares_ids(ids, format, truth):
            raise _unclear(ids, "under the dataset's class names most boxes lie on objects of another class", source)
        # A label that we do not know may be the people's.
        tally = Counter(
            {key: count for key, count in tally.items() if snake_case(key[1]) in known_classes.STREET_OBJECTS}
        )

    names = _fit_people(ids, format, truth, tally, source)
    if ids <= names.keys() and not _is_misnamed(names, tally):
        return names
    with_same_people = [other for other in numberings if _people(other) & ids == _people(names) & ids]
    return names | _best_fit(with_same_people, ids, tally)


def _numberings(ids: set[int], format: str, truth: TrueClasses) -> list[Names]:
    """Those of a model that was trained on the dataset, on COCO or on MOT."""
    orders = [*_possible_orders(truth), list(known_classes.COCO.values())]
    numberings = [dict(enumerate(order, _first_id(ids, format))) for order in orders]
    if _first_id(ids, format) == 1:
        numberings.append(known_classes.COCO)
    if format == "mot":
        numberings.append(known_classes.MOT)
    return numberings


def _best_fit(numberings: list[Names], ids: set[int], tally: Tally) -> Names:
    """The names on which the best numberings agree. None, unless most boxes confirm them."""
    margins = []
    for names in numberings:
        agreements, contradictions = _votes_on_objects(names, tally)
        margins.append(agreements - contradictions)
    if max(margins, default=0) <= 0:
        return {}
    first, *rest = [names for names, margin in zip(numberings, margins, strict=True) if margin == max(margins)]
    return {class_id: first[class_id] for class_id in ids if all(names[class_id] == first[class_id] for names in rest)}


def _is_misnamed(names: Names, tally: Tally) -> bool:
    agreements, contradictions = _votes_on_objects(names, tally)
    return contradictions >= max(CLEAR_CONTRADICTIONS, CLEAR_RATIO * agreements)


def _votes_on_objects(names: Names, tally: Tally) -> tuple[int, int]:
    """Of the boxes on objects other than people, how many have that object's name, and how many another."""
    agreements = 0
    contradictions = 0
    for (class_id, label), count in tally.items():
        if role_of(label) is Role.COUNTED:
            continue
        is_same = snake_case(names[class_id]) in (snake_case(label), snake_case(label.rpartition(".")[2]))
        if is_same or (snake_case(label) == "vehicle" and Kind("vehicle").role_of(names[class_id]) is Role.COUNTED):
            agreements += count
        elif role_of(label) is Role.OTHER:
            contradictions += count
    return agreements, contradictions


def _fit_people(ids: set[int], format: str, truth: TrueClasses, tally: Tally, source: Source) -> Names:
    if _shares_ids(ids, format, truth):
        if not _is_contradicted(_people(truth.names), tally):
            return truth.names
        raise _unclear(ids, "under the dataset's class names most boxes lie on objects of another class", source)

    # Numberings that call the same ids people are one choice, for which the likeliest stands.
    choices: dict[frozenset[int], Names] = {}
    for names in _possible_names(ids, format, truth):
        choices.setdefault(_people(names) & ids, names)
    margins = {}
    for people in choices:
        agreements, contradictions = _votes(people, tally)
        margins[people] = agreements - contradictions
    best, *others = sorted(margins, key=margins.__getitem__, reverse=True)
    if others and margins[best] <= max(0, margins[others[0]]):
        raise _unclear(ids, "more than one numbering of the classes fits", source)
    if margins[best] < 0 and (best or margins[best] <= -CLEAR_CONTRADICTIONS):
        raise _unclear(ids, "under the usual numbering most boxes lie on objects of another class", source)
    return choices[best]


def _is_contradicted(people: frozenset[int], tally: Tally) -> bool:
    """A detector confuses some classes. With nothing that agrees, though, one car that became a person is enough."""
    agreements, contradictions = _votes(people, tally)
    if agreements == 0 and any(class_id in people and role_of(label) is Role.OTHER for class_id, label in tally):
        return True
    return contradictions >= max(CLEAR_CONTRADICTIONS, CLEAR_RATIO * agreements)


def _shares_ids(ids: set[int], format: str, truth: TrueClasses) -> bool:
    if not ids <= truth.names.keys():
        return False
    if format == "csv":
        return True
    if format == "coco":
        return truth.format != "yolo"
    return format == truth.format


def _possible_names(ids: set[int], format: str, truth: TrueClasses) -> list[Names]:
    """A model trained on the dataset numbers its classes in order, and one trained on COCO puts people first."""
    first = _first_id(ids, format)
    possible = []
    for order in _possible_orders(truth):
        names = dict(enumerate(order, first))
        if ids <= names.keys() and _people(names):
            # Without a list, the order is a guess, of which the people can confirm only their own place.
            possible.append(names if truth.names else {class_id: names[class_id] for class_id in _people(names)})
    possible.append({first: "person"})
    if RESULTS_FORMATS[format].has_numbered_images and {0, 1} <= ids and len(possible) == 1:
        possible.append({1: "person"})
    return possible


def _possible_orders(truth: TrueClasses) -> list[list[str]]:
    if not truth.names:
        return [sorted(truth.labels, key=str.casefold)]
    order = [name for _, name in sorted(truth.names.items())]
    if order[0] not in truth.labels:  # a background class, or Roboflow's heading above the real ones
        return [order, order[1:]]
    return [order]


def _people(names: Names) -> frozenset[int]:
    return frozenset(class_id for class_id, name in names.items() if role_of(name) is Role.COUNTED)


def _tally(boxes: Mapping[int, list[Box]], images: Sequence[KnownImage]) -> Tally:
    tally: Tally = Counter()
    for position in evenly_spaced([position for position in boxes if images[position].true_boxes]):
        image = images[position]
        numbered = [box for box in boxes[position] if box.label.isdecimal()]
        confident = [box for box in numbered if box.confidence is None or box.confidence >= LEAST_CONFIDENCE]
        nearest, overlaps = closest(*beside_truth(confident, image))
        for box, true_box, overlap in zip(confident, nearest, overlaps, strict=True):
            if overlap >= LEAST_OVERLAP:
                tally[int(box.label), image.true_labels[true_box] or ""] += 1
    return tally


def _votes(people: frozenset[int], tally: Tally) -> tuple[int, int]:
    """How many boxes agree with these ids being the people, and how many contradict it."""
    agreements = 0
    contradictions = 0
    for (class_id, label), count in tally.items():
        role = role_of(label)
        if role is Role.COUNTED and class_id in people:
            agreements += count
        elif role is Role.COUNTED or (role is Role.OTHER and class_id in people):
            contradictions += count
    return agreements, contradictions


def _unclear(ids: set[int], reason: str, source: Source) -> PearlOpsError:
    return PearlOpsError(
        f"{source.path} has the class ids {some(sorted(ids))}, and it is unclear what they mean: {reason}; "
        "give the detector's class names (class_names=)."
    )
