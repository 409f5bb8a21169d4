"""Which boxes are people to count, and which are neither a hit nor a miss."""

from collections.abc import Collection
from enum import StrEnum
from functools import lru_cache

from pearl_ops.files import snake_case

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
}
IGNORE_FLAGS = ("ignore", "iscrowd", "crowd", "difficult", "IsGroupOf")


class Role(StrEnum):
    PERSON = "person"
    IGNORED = "ignored"
    OTHER = "other"


def role_of(label: str | None, *, is_flagged: bool = False, person_labels: Collection[str] | None = None) -> Role:
    """``person_labels`` replaces the usual names of a person; people under other names are then ignored."""
    name = _normal(label)
    is_usual = name in PERSON_LABELS or name.startswith("human_pedestrian")
    if is_usual if person_labels is None else name in map(_normal, person_labels):
        return Role.IGNORED if is_flagged else Role.PERSON
    return Role.IGNORED if is_usual or name in IGNORED_LABELS else Role.OTHER


def is_set(flag: object) -> bool:
    return str(flag).lower() in ("1", "1.0", "true", "yes")


@lru_cache(maxsize=4096)
def _normal(label: str | None) -> str:
    return snake_case(label or "")
