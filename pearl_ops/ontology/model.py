"""An ontology, checked and with its prompts spelled out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import yaml

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import replacing, snake_case
from pearl_ops.core.nesting import check_content
from pearl_ops.core.saving import check_replaceable
from pearl_ops.core.validation import read_mapping
from pearl_ops.ontology.accuracy import MeasuredAccuracy, measured_for
from pearl_ops.ontology.prompts import choose_region, default_prompts, spell_out
from pearl_ops.ontology.schema import FORMAT_VERSION, WrittenDimension

MAX_PROMPTS_IN_ALL = 100_000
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
    min_clarity: float = 0
    changes: bool = False
    """Whether it can change along a track, as a pose does."""

    @classmethod
    def read(cls, name: str, given: Any, subject: str, place: str) -> "Dimension":
        """From its values, or a mapping of its settings, as in a YAML file."""
        settings = {"values": given} if isinstance(given, list | tuple | str) else given
        written = read_mapping(WrittenDimension, settings, place, skip_blanks=True)
        if len(written.values) < (least := 1 if written.multi_label else 2):
            raise PearlOpsError(f"{place} has {len(written.values)} values; give at least {least}.")
        prompts, value_requires = spell_out(name, written, subject, place)
        absent = (written.absent or default_prompts(name, "no", subject)) if written.multi_label else ()
        as_written = written.model_dump(exclude={"values", "prompts", "absent"})
        as_written["region"] = choose_region(name, written, subject)
        return cls(name, prompts, absent=absent, value_requires=value_requires, **as_written)

    @property
    def values(self) -> list[str]:
        return list(self.prompts)

    @property
    def parents(self) -> set[str]:
        return {name for requirements in (self.requires, *self.value_requires.values()) for name in requirements}

    @property
    def wording(self) -> str:
        """A digest of all that decides its probabilities, under a given model and rule."""
        parts = [self.region, list(self.prompts.items()), self.multi_label, self.absent]
        return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()

    @property
    def measured(self) -> list[MeasuredAccuracy]:
        """Its accuracy under each model that was measured with exactly these prompts and this region."""
        return measured_for(self.wording)

    def accuracy(self, revision: str, scoring: str) -> MeasuredAccuracy | None:
        """Under the weights of this revision and this scoring rule, if that was measured."""
        return next((item for item in self.measured if (item.revision, item.scoring) == (revision, scoring)), None)

    def to_dict(self) -> dict[str, Any]:
        def plain(requirements: Requirements) -> dict[str, list[str]]:
            return {name: list(values) for name, values in requirements.items()}

        values = {
            value: {"phrases": list(prompts), "requires": plain(self.value_requires.get(value, {}))}
            for value, prompts in self.prompts.items()
        }
        settings = ["region", "multi_label", "min_height", "min_brightness", "min_visibility"]
        # These only where they are set, because stored keys hash the result.
        settings += [name for name in ("min_clarity", "changes") if getattr(self, name)]
        return {"values": values, "absent": list(self.absent), "requires": plain(self.requires)} | {
            name: getattr(self, name) for name in settings
        }


@dataclass(frozen=True)
class Ontology:
    name: str
    dimensions: Mapping[str, Dimension]
    """Each one stands after those that it requires."""
    subject: str = "person"
    """``person``, ``vehicle``, or ``frame`` for dimensions of the whole picture, such as weather."""

    def select(self, names: Iterable[str]) -> "Ontology":
        """A copy with only some dimensions, and those that they require.

        Args:
            names: The dimensions to keep.
        """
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
        """A copy with one more dimension.

        Args:
            name: The new dimension's name.
            values: A list of its values, or a mapping from each to its phrases.
            settings: Any other key of a dimension in a YAML file, such as ``prompts``, ``region`` or ``requires``.
        """
        if snake_case(name) in self.dimensions:
            raise PearlOpsError(f"Ontology {self.name!r} already has a dimension {name!r}; choose another name.")
        given = {name: {"values": values, **settings}}
        check_content(given, "The ontology")
        return self.extended(given, "The ontology")

    def extended(self, given: Mapping[Any, Any], place: str) -> "Ontology":
        """A copy with the dimensions written at ``place``, which replace any of the same name."""
        dimensions = dict(self.dimensions)
        counts = Counter(map(snake_case, given))
        prompts = sum(len(texts) for item in dimensions.values() for texts in item.prompts.values())
        for written_name, settings in given.items():
            name = snake_case(written_name)
            at = f"{place}, dimension {written_name!r}"
            if not name or counts[name] > 1 or name.endswith("_confidence"):
                raise PearlOpsError(f"{at}: the name is empty, repeated or ends in 'confidence'; choose another.")
            dimensions[name] = Dimension.read(name, settings, self.subject, at)
            prompts += sum(map(len, dimensions[name].prompts.values()))
            if prompts > MAX_PROMPTS_IN_ALL:
                raise PearlOpsError(f"{place} has more than the limit of {MAX_PROMPTS_IN_ALL:,} prompts; remove some.")
        return replace(self, dimensions=_with_inherited_changes(_in_order(dimensions, place)))

    def to_dict(self) -> dict[str, Any]:
        dimensions = {name: dimension.to_dict() for name, dimension in self.dimensions.items()}
        return {"version": FORMAT_VERSION, "name": self.name, "subject": self.subject, "dimensions": dimensions}

    def save(self, path: str | Path) -> None:
        """Write it with every prompt spelled out, as ``load_ontology`` reads it.

        Args:
            path: The YAML file.
        """
        check_replaceable(Path(path), "ontology")
        with replacing(Path(path)) as scratch:
            scratch.write_text(yaml.safe_dump(self.to_dict(), sort_keys=False, allow_unicode=True), encoding="utf-8")


def _with_inherited_changes(in_order: dict[str, Dimension]) -> dict[str, Dimension]:
    """What requires a dimension that changes must change with it."""
    result: dict[str, Dimension] = {}
    for name, dimension in in_order.items():
        changes = dimension.changes or any(result[parent].changes for parent in dimension.parents)
        result[name] = replace(dimension, changes=changes)
    return result


def _in_order(dimensions: dict[str, Dimension], place: str) -> dict[str, Dimension]:
    for name, dimension in dimensions.items():
        for requirements in (dimension.requires, *dimension.value_requires.values()):
            for parent, values in requirements.items():
                if parent not in dimensions or dimensions[parent].multi_label:
                    raise PearlOpsError(f"{place}, dimension {name!r}: {parent!r} is no single-choice dimension here.")
                if unknown := [value for value in values if value not in dimensions[parent].prompts]:
                    raise PearlOpsError(
                        f"{place}, dimension {name!r}: {parent!r} has no value {unknown[0]!r}; "
                        f"choose from {some(dimensions[parent].values, 20)}."
                    )
    graph = {name: sorted(dimension.parents) for name, dimension in dimensions.items()}
    try:
        return {name: dimensions[name] for name in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        raise PearlOpsError(f"{place}: {' requires '.join(reversed(error.args[1]))}; break the circle.") from None
