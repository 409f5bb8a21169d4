"""Which boxes are the objects to count, and which are neither a hit nor a miss."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case

COUNTED_LABELS = {
    "person": {
        *("person", "persons", "people", "pedestrian", "pedestrians", "ped", "human", "walker"),
        *("man", "woman", "child", "adult", "boy", "girl"),
    },
    "cyclist": {"cyclist", "cyclists", "bicyclist", "biker", "bicycle_rider", "rider", "riders"},
    "vehicle": {
        *("vehicle", "vehicles", "other_vehicle", "car", "cars", "taxi", "suv", "van", "minivan", "pickup"),
        *("truck", "pickup_truck", "lorry", "bus", "trailer", "caravan", "tram", "train", "on_rails"),
        *("motorcycle", "motorbike", "motor", "moped"),
    },
}
# Detectors rightly fire on these, and benchmarks do not ask them to.
IGNORED_LABELS = {
    "person": {
        *("rider", "riders", "cyclist", "cyclists", "bicyclist", "motorcyclist", "person_on_vehicle"),
        *("person_sitting", "sitting_person", "person_other", "other_person", "static_person", "distractor"),
        *("person_group", "people_group", "rider_group", "persongroup", "ridergroup", "crowd", "reflection"),
        *("person_fa", "person_group_far_away", "rider_vehicle_group_far_away"),
        *("human_pedestrian_stroller", "human_pedestrian_wheelchair", "human_pedestrian_personal_mobility"),
    },
    "cyclist": {"motorcyclist", "person_on_vehicle", "rider_vehicle_group_far_away"},
    "vehicle": {"misc", "vehicle_bicycle", "vehicle_ego", "non_motorized_vehicle"},
}
IGNORE_REGIONS = {
    *("dont_care", "dontcare", "ignore", "ignored"),
    *("ignore_region", "ignore_regions", "ignored_region", "ignored_regions"),
}
FAMILIES = {"person": "human_pedestrian", "vehicle": "vehicle_"}
"""How nuScenes and nuImages start their labels."""
OTHER_NAMES = {
    **dict.fromkeys(("people", "persons", "pedestrian", "pedestrians"), "person"),
    **{"cyclists": "cyclist", "vehicles": "vehicle"},
}
IGNORE_FLAGS = ("ignore", "iscrowd", "crowd", "difficult", "IsGroupOf")


class Role(StrEnum):
    COUNTED = "counted"
    IGNORED = "ignored"
    OTHER = "other"


@dataclass(frozen=True)
class Kind:
    """The class of object that a step counts."""

    name: str = "person"
    labels: tuple[str, ...] | None = None
    """In place of the usual ones. Objects under those are then ignored."""

    @classmethod
    def of(cls, objects: str, labels: Collection[str] | None = None) -> "Kind":
        if not isinstance(objects, str) or not snake_case(objects):
            raise PearlOpsError(f"objects is {objects!r}; give person, cyclist, vehicle or one label.")
        name = snake_case(objects).replace("_", " ")
        return cls(OTHER_NAMES.get(name, name), None if labels is None else tuple(as_names(labels) or []))

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Kind":
        return cls.of(settings.get("objects", "person"), settings.get("person_labels"))

    @property
    def settings(self) -> dict[str, Any]:
        """People go unnamed, as in results that were stored before there were other kinds."""
        labels = {"person_labels": None if self.labels is None else list(self.labels)}
        return labels if self.name == "person" else labels | {"objects": self.name}

    @property
    def noun(self) -> str:
        return "people" if self.name == "person" else _plural(self.name)

    @property
    def is_human(self) -> bool:
        return any(self.name == name or self.overlaps(Kind(name)) for name in ("person", "cyclist"))

    @property
    def with_article(self) -> str:
        """As a phrase's prompt names one."""
        return "a person" if self.is_human else f"a {self.name}"

    def overlaps(self, other: "Kind") -> bool:
        """Whether a box can count as both, as a car does for “car” and for “vehicle”."""
        return any(
            first.role_of(label) is Role.COUNTED
            for first, second in ((self, other), (other, self))
            for label in second.labels or [second.name]
        )

    def role_of(self, label: str | None, is_flagged: bool = False) -> Role:
        name = _normal(label)
        is_counted = self._is_usual(name) if self.labels is None else name in map(_normal, self.labels)
        if is_counted:
            return Role.IGNORED if is_flagged else Role.COUNTED
        name = name.removesuffix("?")
        is_ignored = name in IGNORE_REGIONS or name in IGNORED_LABELS.get(self.name, ())
        is_a_group = name.endswith("group") and self._is_usual(name.removesuffix("group").rstrip("_"))
        return Role.IGNORED if is_ignored or is_a_group or self._is_usual(name) else Role.OTHER

    def _is_usual(self, name: str) -> bool:
        if name.endswith("?") or name in IGNORED_LABELS.get(self.name, ()):
            return False
        if self.name in COUNTED_LABELS:
            return name in COUNTED_LABELS[self.name] or name.startswith(FAMILIES.get(self.name, ()))
        own = self.name.replace(" ", "")
        name = name.removeprefix(FAMILIES["vehicle"]).replace("_", "")
        return own in (name, _plural(name)) or name == _plural(own)


def role_of(label: str | None) -> Role:
    """For people, under their usual names."""
    return Kind().role_of(label)


def is_set(flag: object) -> bool:
    return str(flag).lower() in ("1", "1.0", "true", "yes")


def _plural(noun: str) -> str:
    if noun.endswith(("us", "ss", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun if noun.endswith("s") else f"{noun}s"


@lru_cache(maxsize=4096)
def _normal(label: str | None) -> str:
    """A question mark is kept: ``person?`` marks a figure that the labeller was unsure of."""
    name, doubt, _ = (label or "").partition("?")
    return snake_case(name) + doubt
