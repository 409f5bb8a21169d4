"""Boxes from label images: RailSem19, any class masks, and CARLA's semantic and instance images."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import snake_case
from pearl_ops.matching.roles import Role, role_of
from pearl_ops.readers import known_classes
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.scenes import mask_files
from pearl_ops.readers.scenes.mask_areas import (
    boxes_of_instances,
    boxes_of_objects,
    boxes_of_people,
    components,
    read_mask,
    values_in,
)
from pearl_ops.readers.source import Source

RAILSEM_HUMAN = 11
CARLA_NUMBERINGS = (known_classes.CARLA, known_classes.OLDER_CARLA)
# Cityscapes' numberings, which other sets borrow, by the ending that they give their files.
NUMBERING_BY_ENDING = {
    "labelids": known_classes.CITYSCAPES,
    "labeltrainids": known_classes.CITYSCAPES_TRAIN_IDS,
    "train_id": known_classes.CITYSCAPES_TRAIN_IDS,
}
VOID = (0, 255)


class _Classes(NamedTuple):
    """Labels by value."""

    people: dict[int, str]
    ignored: dict[int, str]
    others: dict[int, str]

    def completed_by(self, *numberings: dict[int, str]) -> "_Classes":
        """With the rest of the first numbering that has people under one of these people's values."""
        for numbering in numberings:
            if any(numbering.get(class_id) == "person" for class_id in self.people):
                rest = {class_id: name for class_id, name in numbering.items() if class_id not in self.people}
                ignored = self.ignored | {class_id: name for class_id, name in rest.items() if name == "rider"}
                others = {class_id: name for class_id, name in rest.items() if class_id not in ignored}
                return _Classes(self.people, ignored, others | self.others)
        return self


def find_railsem(source: Source) -> list[Path]:
    return [path for path in mask_files.find_masks(source, re.compile("^uint8$")) if re.fullmatch(r"rs\d+", path.stem)]


def find_semantic(source: Source) -> list[Path]:
    return mask_files.find_masks(source, mask_files.MASK_FOLDER) or mask_files.find_in_own_folder(source)


def find_carla(source: Source) -> list[Path]:
    is_own_folder = mask_files.INSTANCE_FOLDER.match(source.path.name)
    masks = mask_files.find_masks(source, mask_files.INSTANCE_FOLDER)
    if masks or not is_own_folder or mask_files.find_masks(source, mask_files.MASK_FOLDER):
        return masks
    return mask_files.find_in_own_folder(source)


def read_railsem(source: Source, files: list[Path]) -> Iterator[Frame]:
    if source.class_id is None:
        source.class_id = RAILSEM_HUMAN
    return _read_class_masks(source, files, known_classes.RAILSEM)


def read_semantic(source: Source, files: list[Path]) -> Iterator[Frame]:
    return _read_class_masks(source, files, {})


def _read_class_masks(source: Source, files: list[Path], numbering: dict[int, str]) -> Iterator[Frame]:
    given = _classes(source, "person", "give the values that mark people in them").completed_by(numbering)

    def boxes_of(mask: np.ndarray, path: Path, values: set[int]) -> list[Box]:
        classes = given.completed_by(
            *(named for ending, named in NUMBERING_BY_ENDING.items() if path.stem.lower().endswith(ending))
        )
        if _is_raw_carla(mask):
            classes = given.completed_by(*CARLA_NUMBERINGS)
        elif mask.ndim == 3 and mask.shape[2] > 2 and (mask[..., :3] != mask[..., :1]).any():
            raise ValueError("the mask holds colours, not class ids")
        ids = mask[..., 0] if mask.ndim == 3 else mask
        boxes = []
        for class_id, label in classes.people.items():
            boxes += boxes_of_people(components(ids == class_id), label, source, may_be_merged=True)
        for class_id, label in classes.ignored.items():
            boxes += boxes_of_instances(components(ids == class_id), label)
        for class_id in sorted(values & classes.others.keys()):
            boxes += boxes_of_objects(components(ids == class_id), classes.others[class_id], source)
        return boxes

    return _frames(source, files, given, boxes_of)


def _is_raw_carla(mask: np.ndarray) -> bool:
    """Its semantic camera puts the class in the red channel, and nothing in green and blue."""
    return mask.ndim == 3 and mask.shape[2] > 2 and not mask[..., 1:3].any()


def read_carla(source: Source, files: list[Path]) -> Iterator[Frame]:
    remedy = "CARLA marks pedestrians with 4 in older releases and 12 in newer ones, so say which"
    classes = _classes(source, "pedestrian", remedy).completed_by(*CARLA_NUMBERINGS)

    def boxes_of(mask: np.ndarray, _: Path, values: set[int]) -> list[Box]:
        if mask.ndim != 3 or mask.shape[2] < 3:
            raise ValueError("a CARLA instance image has red, green and blue channels")
        red, green, blue = mask[..., :3].astype(np.int32).transpose(2, 0, 1)
        instances = green + 256 * blue + 1
        boxes = []
        for class_id, label in (classes.people | classes.ignored).items():
            boxes += boxes_of_people(instances * (red == class_id), label, source, may_be_merged=False)
        for class_id in sorted(values & classes.others.keys()):
            boxes += boxes_of_objects(instances * (red == class_id), classes.others[class_id], source)
        return boxes

    return _frames(source, files, classes, boxes_of)


def _classes(source: Source, person: str, remedy: str) -> _Classes:
    """The values to read and their labels, from ``class_id`` and ``ignore_id``, or from the names of the classes."""
    names = source.class_names
    people = dict.fromkeys(_as_ids(source.class_id), person)
    if not people:
        people = {class_id: name for class_id, name in names.items() if role_of(name) is Role.COUNTED}
    ignored = dict.fromkeys(_as_ids(source.ignore_id), "ignore")
    if both := people.keys() & ignored.keys():
        raise PearlOpsError(f"The value {some(both)} is in both class_id and ignore_id; remove it from one.")
    for class_id, name in names.items():
        if role_of(name) is Role.IGNORED:
            people.pop(class_id, None)
            ignored[class_id] = name
    objects = {class_id: name for class_id, name in names.items() if snake_case(name) not in known_classes.BACKGROUND}
    others = {class_id: name for class_id, name in objects.items() if class_id not in people | ignored}
    if not (people or objects):
        raise PearlOpsError(f"{source.path} holds masks but no boxes; {remedy} (class_id=).")
    return _Classes(people, ignored, others)


def _as_ids(given: int | list[int] | None) -> list[int]:
    return [given] if isinstance(given, int) else given or []


def _frames(
    source: Source, files: list[Path], classes: _Classes, boxes_of: Callable[[np.ndarray, Path, set[int]], list[Box]]
) -> Iterator[Frame]:
    mask_files.set_images_apart(source, files)
    videos = mask_files.videos_of(files, source)
    frames = []
    values_by_split: dict[str | None, set[int]] = defaultdict(set)
    for path in files:
        with source.log.record(path):
            mask = read_mask(path)
            values = values_in(mask[..., 0] if mask.ndim == 3 else mask)
            boxes = boxes_of(mask, path, values)
            attributes = videos.get(path, {})
            image = mask_files.image_of(path, attributes.get("video"), source)
            split = mask_files.split_of_mask(path, source)
            frames.append(Frame(image, str(path), boxes, (mask.shape[1], mask.shape[0]), split, attributes=attributes))
            values_by_split[split] |= values

    all_values = set().union(*values_by_split.values())
    if frames and classes.people and all_values.isdisjoint(classes.people):
        held = some(sorted(all_values), 30)
        source.log.notes.append(f"No mask has a value that marks people; they hold {held} (class_id= changes that).")
    test_frames = [frame for frame in frames if frame.split == "test"]
    if values_by_split["test"] <= set(VOID) and not any(frame.boxes for frame in test_frames):
        for frame in test_frames:  # masks that mark nothing only stand in for labels that are withheld
            frame.boxes = None
    yield from frames


RAILSEM19_FORMAT = Format("railsem19", find_railsem, read_railsem, order=40, aliases=("railsem",))
CARLA_FORMAT = Format("carla", find_carla, read_carla, order=200)
MASKS_FORMAT = Format("masks", find_semantic, read_semantic, order=210)
