"""YOLO text: a file for each image, with a class and a relative centre and size on each line."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median

from pearl_ops.core.errors import PearlOpsError, UnreadableImageError
from pearl_ops.core.images import read_header
from pearl_ops.core.numbers import is_number
from pearl_ops.readers.class_lists import ClassList, find_class_lists, list_for
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame, ReadLog
from pearl_ops.readers.scenes import yolo_folders, yolo_rows
from pearl_ops.readers.scenes.yolo_folders import Item
from pearl_ops.readers.source import Source, first_fields, in_folders_like

NOT_LABELS = ("classes", "labels", "readme", "train", "val", "valid", "test", "notes", "license")
# Heights over widths.
SQUAT = 1.1
UPRIGHT = 1.5


def find(source: Source) -> list[Path]:
    if yolo_folders.is_dataset_yaml(source.path):
        return [source.path]
    files = _label_files(source)
    # Rows with a sixth number beside plain ones are a detector's output, kept with the labels.
    plain = in_folders_like(files, lambda path: _row_length(path) not in (0, 6))
    if plain:
        return plain
    with_sixth = in_folders_like(files, lambda path: _row_length(path) == 6)
    return with_sixth if any(source.image_index.find(path.stem) for path in with_sixth) else []


def _label_files(source: Source) -> list[Path]:
    def is_labels(path: Path) -> bool:
        return path.stem.lower().split(".")[0] not in NOT_LABELS or bool(source.image_index.find(path.stem))

    return [path for path in source.named(r"(?!det\.txt).*\.txt") if is_labels(path)]


def _row_length(path: Path) -> int:
    fields = first_fields(path)
    return len(fields) if len(fields) >= 5 and all(map(is_number, fields)) else 0


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    if yolo_folders.is_dataset_yaml(source.path):
        items = yolo_folders.items_of_yaml(source)
        lists = find_class_lists([source.path])
    else:
        items = yolo_folders.items_of_folder(source, files)
        lists = find_class_lists(source.nearby_files) or find_class_lists(yolo_folders.yaml_files_above(source.root))

    boxes = _read_boxes(source, items, lists)
    if not source.class_names:
        _check_that_class_zero_may_be_people(source, items, boxes)
        source.log.notes.append(
            "No class names were found, so class 0 was read as 'person' (class_names= changes that)."
        )
    for item in items:
        if item.labels is not None:
            yield Frame(item.image, str(item.labels), boxes[item.labels], split=item.split)
        elif item.is_background:
            source.log.counts["images have no label file, and are background with no objects."] += 1
            yield Frame(item.image, str(item.image), [], split=item.split)
        else:
            yield Frame(item.image, str(item.image), split=item.split)


def _read_boxes(source: Source, items: list[Item], lists: list[ClassList]) -> dict[Path, list[Box]]:
    """Each label file's boxes, under the class names of its own folder. Notes those names in the source."""
    given_names = source.class_names
    rows_by_folder: dict[Path, dict[Path, list[yolo_rows.Row]]] = defaultdict(dict)
    splits = {}
    for item in items:
        if item.labels is not None:
            rows_by_folder[item.labels.parent][item.labels] = yolo_rows.read_rows(item.labels, source.log)
            splits[item.labels.parent] = item.split
    if given_names:  # a list then still says whether there are keypoints
        lists = [found for found in lists if found.keypoint_values]

    boxes = {}
    for folder, rows_by_file in rows_by_folder.items():
        own_list = list_for(folder, lists)
        names = given_names or (own_list.names if own_list else {})
        if names and not given_names:
            source.class_names_by_split.setdefault(splits[folder] or "", names)
            source.class_names = source.class_names or names
        all_rows = [row for rows in rows_by_file.values() for row in rows]
        layout = yolo_rows.find_layout(all_rows, own_list.keypoint_values if own_list else None)
        # Track ids start again in each video, and a folder is the most that we know of one.
        video = str(folder.relative_to(source.root)) if folder.is_relative_to(source.root) else folder.name
        for path, rows in rows_by_file.items():
            boxes[path] = _make_boxes(rows, layout, names, video, source.log)
    return boxes


def _make_boxes(
    rows: list[yolo_rows.Row], layout: yolo_rows.Layout, names: dict[int, str], video: str, log: ReadLog
) -> list[Box]:
    boxes = []
    for row in rows:
        with log.record(row.place):
            if names and row.class_id not in names:
                raise ValueError(f"class {row.class_id} is not among the {len(names)} class names")
            label = names.get(row.class_id, "person" if row.class_id == 0 else str(row.class_id))
            box = yolo_rows.make_box(row, layout, label)
            if (track_id := yolo_rows.track_id_of(row, layout)) is not None:
                box.attributes["track_id"] = f"{video}/{track_id}"
            boxes.append(box)
    return boxes


def _check_that_class_zero_may_be_people(source: Source, items: list[Item], boxes: dict[Path, list[Box]]) -> None:
    """Without names, only the shapes can show that class 0 is the cars and another class the people."""
    if len({box.label for same_file in boxes.values() for box in same_file}) < 2:
        return
    ratios = defaultdict(list)
    for item in items:
        if item.labels is None:
            continue
        with suppress(UnreadableImageError):
            (width, height), _ = read_header(item.image)
            for box in boxes[item.labels]:
                if box.xywh[2] > 0:
                    ratios[box.label].append(box.xywh[3] * height / (box.xywh[2] * width))
    shapes = {label: median(values) for label, values in ratios.items()}
    if shapes.get("person", UPRIGHT) <= SQUAT and max(shapes.values()) >= UPRIGHT:
        raise PearlOpsError(
            f"{source.path} has no list of class names, and the boxes of class 0 are not shaped like people; "
            "add a classes.txt, or give the names (class_names=)."
        )


FORMAT = Format("yolo", find, read, order=170)
