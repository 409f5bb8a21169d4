"""Which boxes are people to count, and which are neither a hit nor a miss."""

from collections.abc import Collection
from enum import StrEnum
from functools import lru_cache

from pearl_ops.core.files import snake_case

PERSON_LABELS = {
    *("person", "persons", "people", "pedestrian", "pedestrians", "ped", "human", "walker"),
    *("man", "woman", "child", "adult", "boy", "girl"),
}
# Detectors rightly fire on these, and benchmarks do not ask them to.
IGNORED_LABELS = {
    *("rider", "cyclist", "bicyclist", "motorcyclist", "person_on_vehicle"),
    *("person_sitting", "sitting_person", "person_other", "other_person", "static_person", "distractor", "reflection"),
    *("person_group", "people_group", "rider_group", "persongroup", "ridergroup", "crowd"),
    *("dont_care", "dontcare", "ignore", "ignored", "ignore_region", "ignored_region", "ignored_regions"),
    *("riders", "cyclists", "ignore_regions", "person_fa", "person_group_far_away", "rider_vehicle_group_far_away"),
    *("human_pedestrian_stroller", "human_pedestrian_wheelchair", "human_pedestrian_personal_mobility"),
}
IGNORE_FLAGS = ("ignore", "iscrowd", "crowd", "difficult", "IsGroupOf")


class Role(StrEnum):
    PERSON = "person"
    IGNORED = "ignored"
    OTHER = "other"


def role_of(label: str | None, *, is_flagged: bool = False, person_labels: Collection[str] | None = None) -> Role:
    """``person_labels`` replaces the usual names of a person; people under other names are then ignored."""
    name = _normal(label)
    is_person = _is_usual_person(name) if person_labels is None else name in map(_normal, person_labels)
    if is_person:
        return Role.IGNORED if is_flagged else Role.PERSON
    certain_name = name.removesuffix("?")
    if _is_usual_person(certain_name) or certain_name in IGNORED_LABELS:
        return Role.IGNORED
    return Role.OTHER


def _is_usual_person(name: str) -> bool:
    if name in IGNORED_LABELS or name.endswith("?"):
        return False
    return name in PERSON_LABELS or name.startswith("human_pedestrian")


def is_set(flag: object) -> bool:
    return str(flag).lower() in ("1", "1.0", "true", "yes")


@lru_cache(maxsize=4096)
def _normal(label: str | None) -> str:
    """A question mark is kept: ``person?`` marks a figure that the labeller was unsure of."""
    name, doubt, _ = (label or "").partition("?")
    return snake_case(name) + doubt
