"""An ontology, checked and with its prompts spelled out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import replacing
from pearl_ops.core.saving import check_replaceable

FORMAT_VERSION = 1
Requirements = Mapping[str, tuple[str, ...]]
"""The values that other dimensions must have."""


@dataclass(frozen=True)
class Dimension:
    name: str
    prompts: Mapping[str, tuple[str, ...]]
    """Each value's prompts. The naive rule uses only the first."""
    region: str = "whole"
    multi_label: bool = False
    absent: tuple[str, ...] = ()
    """The prompts that each value of a multi-label dimension is set against."""
    requires: Requirements = field(default_factory=dict)
    value_requires: Mapping[str, Requirements] = field(default_factory=dict)
    min_height: float = 0
    min_brightness: float = 0
    min_visibility: float = 0

    @property
    def values(self) -> list[str]:
        return list(self.prompts)

    @property
    def parents(self) -> set[str]:
        return {name for requirements in (self.requires, *self.value_requires.values()) for name in requirements}

    def to_dict(self) -> dict[str, Any]:
        def plain(requirements: Requirements) -> dict[str, list[str]]:
            return {name: list(values) for name, values in requirements.items()}

        values = {
            value: {"phrases": list(prompts), "requires": plain(self.value_requires.get(value, {}))}
            for value, prompts in self.prompts.items()
        }
        settings = ("region", "multi_label", "min_height", "min_brightness", "min_visibility")
        return {"values": values, "absent": list(self.absent), "requires": plain(self.requires)} | {
            name: getattr(self, name) for name in settings
        }


@dataclass(frozen=True)
class Ontology:
    name: str
    dimensions: Mapping[str, Dimension]
    """Each one stands after those that it requires."""
    subject: str = "person"
    """``frame`` for dimensions of the whole picture, such as weather."""

    def select(self, names: Iterable[str]) -> "Ontology":
        """Only these dimensions, and those that they require."""
        wanted = set(as_names(names) or [])
        if unknown := sorted(wanted - self.dimensions.keys()):
            raise PearlOpsError(
                f"Ontology {self.name!r} has no dimension {unknown[0]!r}; choose from {some(self.dimensions, 30)}."
            )
        for name in reversed(list(self.dimensions)):
            if name in wanted:
                wanted |= self.dimensions[name].parents
        return replace(self, dimensions={name: item for name, item in self.dimensions.items() if name in wanted})

    def add(self, name: str, values: Any, **settings: Any) -> "Ontology":
        """A copy with one more dimension. ``values`` and ``settings`` are as in a YAML file."""
        from pearl_ops.ontology.loading import load_ontology

        content = self.to_dict()
        if name in content["dimensions"]:
            raise PearlOpsError(f"Ontology {self.name!r} already has a dimension {name!r}; choose another name.")
        content["dimensions"][name] = {"values": values, **settings}
        return load_ontology(content)

    def to_dict(self) -> dict[str, Any]:
        dimensions = {name: dimension.to_dict() for name, dimension in self.dimensions.items()}
        return {"version": FORMAT_VERSION, "name": self.name, "subject": self.subject, "dimensions": dimensions}

    def save(self, path: str | Path) -> None:
        check_replaceable(Path(path), "ontology")
        with replacing(Path(path)) as scratch:
            scratch.write_text(yaml.safe_dump(self.to_dict(), sort_keys=False, allow_unicode=True), encoding="utf-8")
