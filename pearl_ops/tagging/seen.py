"""The crops and people that a tagger learned from. Its accuracy is never measured on them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pearl_ops.core.files import check_version
from pearl_ops.matching.boxes import areas, intersections
from pearl_ops.ontology.model import Dimension
from pearl_ops.vision.encoder import CropSource
from pearl_ops.vision.fingerprints import Fingerprint, digest, fingerprints

FORMAT_VERSION = 1
SAME_BOX_IOU = 0.5
"""A box that was redrawn, or rounded by another file format, still shows the same person."""
MIN_CONTRADICTIONS = 3

TRAINED = "trained the tagger"
CALIBRATED = "calibrated the tagger"
UNRECORDED = "may have trained or calibrated the tagger"
REASONS = (TRAINED, CALIBRATED, UNRECORDED)
Excluded = Mapping[str, Mapping[str, int]]
"""For each dimension, the number of labelled crops that were left out, by reason."""


@dataclass(frozen=True)
class Crops:
    """Crops, with what is known of who is in them."""

    sources: Sequence[CropSource]
    people: Sequence[str | None]
    """The name of each crop's identity or track, or failing those of its video."""
    labels: Mapping[str, Sequence[str | None]]
    """For each dimension, each crop's label."""

    @classmethod
    def labelled(
        cls,
        sources: Sequence[CropSource],
        people: Sequence[str | None],
        positions: Mapping[str, np.ndarray],
        dimensions: Mapping[str, Dimension],
    ) -> "Crops":
        """From labels that are positions among their dimension's values, or −1."""
        labels = {}
        for name, own_positions in positions.items():
            values = dimensions[name].values
            labels[name] = [values[at] if at >= 0 else None for at in own_positions]
        return cls(sources, people, labels)

    @cached_property
    def fingerprints(self) -> list[Fingerprint | None]:
        return fingerprints(self.sources)

    @cached_property
    def person_digests(self) -> list[str | None]:
        return [None if name is None else _text_digest(name) for name in self.people]

    def labels_by_person(self) -> dict[str, dict[str, list[str]]]:
        result: dict[str, dict[str, list[str]]] = {person: {} for person in self.person_digests if person}
        for dimension, labels in self.labels.items():
            for person, label in zip(self.person_digests, labels, strict=True):
                if person is None or label is None:
                    continue
                known = result[person].setdefault(dimension, [])
                if label not in known:
                    known.append(label)
        return result


@dataclass(frozen=True)
class SeenCrops:
    """A record that recognises some crops, and their people, in any dataset. It holds no path and no pixel."""

    boxes: dict[str, list[list[float]]]
    """Relative x, y, w, h, under the digest of the image's bytes and again under that of its path."""
    pixels: list[str]
    folders: list[str]
    people: dict[str, dict[str, list[str]]]
    """Each person's labels by dimension, under the digest of their name."""

    @classmethod
    def of(cls, crops: Crops) -> "SeenCrops":
        boxes: dict[str, list[list[float]]] = {}
        for source, fingerprint in zip(crops.sources, crops.fingerprints, strict=True):
            for image in _image_digests(source, fingerprint):
                boxes.setdefault(image, []).append([round(float(value), 5) for value in source.relative_xywh])
        return cls(
            boxes=boxes,
            pixels=sorted({fingerprint.pixels for fingerprint in crops.fingerprints if fingerprint}),
            folders=sorted({_folder_digest(source) for source in crops.sources}),
            people=crops.labels_by_person(),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **vars(self)}

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> "SeenCrops":
        check_version(content["format_version"], FORMAT_VERSION, "The record of a tagger's crops")
        return cls(dict(content["boxes"]), list(content["pixels"]), list(content["folders"]), dict(content["people"]))

    def contains(self, crops: Crops) -> np.ndarray:
        """Whether each crop is a recorded one, or shows the same person as a recorded one."""
        is_same_crop = self._has_crops(crops)
        # Through a recognised crop, a person is known even under a new name.
        people = {crops.person_digests[row] for row in np.flatnonzero(is_same_crop)}
        if self._names_mean_the_same_people(crops, is_same_crop):
            people.update(self.people)
        people.discard(None)
        return is_same_crop | np.array([person in people for person in crops.person_digests], bool)

    def _has_crops(self, crops: Crops) -> np.ndarray:
        pixels = set(self.pixels)
        found = np.zeros(len(crops.sources), bool)
        for row, (source, fingerprint) in enumerate(zip(crops.sources, crops.fingerprints, strict=True)):
            boxes = [box for image in _image_digests(source, fingerprint) for box in self.boxes.get(image, [])]
            has_box = bool(boxes) and _best_iou(source.relative_xywh, boxes) >= SAME_BOX_IOU
            found[row] = has_box or (fingerprint is not None and fingerprint.pixels in pixels)
        return found

    def _names_mean_the_same_people(self, crops: Crops, is_same_crop: np.ndarray) -> bool:
        """Unrelated datasets both have an identity 7. A name is trusted unless the labels show that to be the case."""
        folders = set(self.folders)
        for row, person in enumerate(crops.person_digests):
            if person in self.people and (is_same_crop[row] or _folder_digest(crops.sources[row]) in folders):
                return True

        # Namesakes' labels differ about as often as those of any two people. One person's labels hardly ever do.
        labelled_now = crops.labels_by_person()
        contradictions = 0
        expected_by_chance = 0.0
        for dimension in crops.labels:
            pairs = [
                (self.people[person][dimension], labels[dimension][0])
                for person, labels in labelled_now.items()
                if dimension in labels and dimension in self.people.get(person, {})
            ]
            counts = Counter(label for _, label in pairs)
            for recorded, label in pairs:
                contradictions += label not in recorded
                expected_by_chance += 1 - sum(counts[value] for value in recorded) / len(pairs)
        return contradictions < max(MIN_CONTRADICTIONS, expected_by_chance / 2)


class Exposure(NamedTuple):
    """Crops that shaped a dimension's tags."""

    reason: str
    seen: SeenCrops | None
    """``None`` for a checkpoint or calibration of format 1, which kept no record: any crop may have been seen."""

    @classmethod
    def of(cls, reason: str, seen: SeenCrops | None) -> "Exposure":
        return cls(UNRECORDED if seen is None else reason, seen)


def reasons_to_leave_out(
    crops: Crops, exposures: Mapping[str, Iterable[Exposure]], *, assume_held_out: bool = False
) -> dict[str, np.ndarray]:
    """For each dimension, each crop's reason why it may not be scored, or "" where it may.

    Args:
        assume_held_out: the caller knows that a tagger without a record saw none of these people.
    """
    masks: dict[int, np.ndarray] = {}  # most dimensions share one record
    result = {}
    for dimension, own_exposures in exposures.items():
        reasons = np.full(len(crops.sources), "", dtype=object)
        for reason, seen in own_exposures:
            if seen is not None:
                if id(seen) not in masks:
                    masks[id(seen)] = seen.contains(crops)
                reasons[masks[id(seen)]] = reason
            elif not assume_held_out:
                reasons[reasons == ""] = reason
        result[dimension] = reasons
    return result


def only_excluded(left_out: Mapping[str, int]) -> dict[str, int]:
    """Of the counts of crops that were not scored, those that the tagger learned from."""
    return {reason: count for reason, count in left_out.items() if reason in REASONS}


def describe_excluded(excluded: Excluded) -> str:
    """Such as: Left out of hat, gender: 300 crops of people who trained the tagger."""
    dimensions: dict[str, list[str]] = {}
    for name, counts in excluded.items():
        crops = " and ".join(f"{count:,} crops of people who {reason}" for reason, count in counts.items())
        dimensions.setdefault(crops, []).append(name)
    return " ".join(f"Left out of {', '.join(names)}: {crops}." for crops, names in dimensions.items())


def remedy_for(excluded: Excluded) -> str:
    if any(UNRECORDED in counts for counts in excluded.values()):
        return (
            "An older checkpoint or calibration does not record its crops, so train or calibrate again and tag again, "
            "or state that it saw none of these people (assume_held_out=True)."
        )
    return "Label other people, or use a split that the tagger did not learn from."


def _image_digests(source: CropSource, fingerprint: Fingerprint | None) -> list[str]:
    """The path still tells where the file is gone, or was saved again."""
    by_path = _text_digest(source.path)
    return [by_path, fingerprint.file] if fingerprint else [by_path]


def _folder_digest(source: CropSource) -> str:
    return _text_digest(str(Path(source.path).parent))


def _text_digest(text: str) -> str:
    return digest(os.fsencode(text))


def _best_iou(box: Sequence[float], others: Sequence[Sequence[float]]) -> float:
    first = np.array([box], float)
    second = np.array(others, float)
    shared = intersections(first, second)[0]
    return float(np.max(shared / (areas(first) + areas(second) - shared).clip(min=1e-30)))
