"""YOLO text: a file for each image, with a class and a relative centre and size on each line."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.errors import PearlOpsError
from pearl_ops.files import read_text, read_yaml
from pearl_ops.readers.lines import is_number, numbers, parse_lines, whole_number
from pearl_ops.readers.records import Box, Frame, corners_to_xywh
from pearl_ops.readers.source import Source, first_fields, in_folders_like, sniff

NOT_LABELS = ("classes", "labels", "readme", "train", "val", "valid", "test", "notes", "license")
MAX_RELATIVE = 2  # boxes may cross the border, but pixel coordinates are a mistake


def label_files(source: Source) -> list[Path]:
    return [path for path in source.named(r".*\.txt") if path.stem.lower().split(".")[0] not in NOT_LABELS]


def find(source: Source) -> list[Path]:
    def looks_right(path: Path) -> bool:
        fields = first_fields(path)
        has_confidence = len(fields) == 6  # a detector's output kept beside the labels
        return len(fields) >= 5 and all(map(is_number, fields)) and not has_confidence and path.name != "det.txt"

    return in_folders_like(label_files(source), looks_right)


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    names, has_keypoints = read_names(source.nearby_files)
    names = source.class_names = source.class_names or names
    if not names:
        source.log.notes.append(
            "No class names were found, so class 0 was read as 'person' (class_names= changes that)."
        )
    for path in files:
        with source.log.record(path):
            boxes = parse_lines(
                path, lambda fields: parse_line(fields[:5] if has_keypoints else fields, names), source.log
            )
            yield Frame(source.require_image(path.stem, path), str(path), list(boxes), split=source.split_of(path))


def read_names(files: list[Path]) -> tuple[dict[int, str], bool]:
    """Class names by id, and whether the lines go on with keypoints."""
    for path in sorted(files, key=lambda path: len(path.parts)):
        if path.suffix.lower() in (".yaml", ".yml") and "names" in sniff(path):
            settings = read_yaml(path)
            names = settings.get("names") if isinstance(settings, dict) else None
            if isinstance(names, list):
                return dict(enumerate(names)), "kpt_shape" in settings
            if isinstance(names, dict):
                if not all(key.isdigit() for key in names):
                    raise PearlOpsError(f"{path}: the keys under 'names' must be class ids; number them from 0.")
                return {int(key): name for key, name in names.items()}, "kpt_shape" in settings
        if path.suffix.lower() == ".names" or path.name.lower() in ("classes.txt", "labels.txt"):
            return dict(enumerate(line.strip() for line in read_text(path).splitlines() if line.strip())), False
    return {}, False


def parse_line(fields: list[str], names: dict[int, str]) -> Box:
    """``class cx cy w h [confidence]``, or a class and the points of an outline."""
    class_id, values = whole_number(fields[0]), numbers(fields[1:])
    if len(values) < 4:
        raise ValueError(f"a YOLO line needs a class and 4 numbers, not {len(values)}")
    if max(map(abs, values[:4])) > MAX_RELATIVE:
        raise ValueError("YOLO coordinates are fractions of the image, not pixels")
    if names and class_id not in names:
        raise ValueError(f"class {class_id} is not among the {len(names)} class names")
    confidence = values[-1] if len(values) % 2 else None
    if len(values) >= 6:
        xs, ys = values[0 : len(values) - 1 : 2], values[1::2]
        xywh = corners_to_xywh(min(xs), min(ys), max(xs), max(ys))
    else:
        xywh = (values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3])
    label = names.get(class_id, "person" if class_id == 0 else str(class_id))
    return Box(label, xywh, confidence=confidence, is_relative=True)
