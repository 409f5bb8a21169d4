"""Habits of labelled sets that show only in all their images together, whatever the format."""

from collections import defaultdict
from statistics import median

from pearl_ops.readers.lines import is_gap
from pearl_ops.readers.records import Frame, ReadLog

GROUP_WIDTH = 1.5  # a group's box is this much wider, for its height, than one person's


def unlabel_withheld_split(frames: list[Frame], log: ReadLog) -> None:
    """A benchmark lists its test images with no objects at all, because it keeps their labels to itself."""
    in_test = [frame for frame in frames if frame.split == "test" and frame.boxes is not None]
    if in_test and not any(frame.boxes for frame in in_test):
        log.notes.append("The test split has no boxes of any class, so its labels were taken to be withheld.")
        for frame in in_test:
            frame.boxes = None


def name_numbered_classes(frames: list[Frame], names: dict[int, str]) -> None:
    """Converters leave class ids where a format has names."""
    for frame in frames:
        for box in frame.boxes or []:
            if box.label.isdecimal():
                box.label = names.get(int(box.label), box.label)


def flag_groups(frames: list[Frame], log: ReadLog) -> None:
    """``people`` is one person in some sets. Beside ``person``, as in Caltech and KAIST, it is a group."""
    boxes = defaultdict(list)
    for frame in frames:
        for box in frame.boxes or []:
            if min(box.xywh[2:]) > 0:
                boxes[box.label.casefold()].append(box)
    if not (boxes["people"] and boxes["person"]):
        return
    shapes = {label: median(box.xywh[2] / box.xywh[3] for box in boxes[label]) for label in ("people", "person")}
    if "person?" in boxes or shapes["people"] >= GROUP_WIDTH * shapes["person"]:
        log.notes.append("Beside 'person', the boxes of 'people' were read as groups, which are ignore regions.")
        for box in boxes["people"]:
            box.attributes["iscrowd"] = True


def drop_gaps(frames: list[Frame]) -> None:
    """An ``n/a`` among numbers or flags is no value, and must not turn all of them into text."""
    of_images = [frame.attributes for frame in frames]
    of_boxes = [box.attributes for frame in frames for box in frame.boxes or []]
    for records in (of_images, of_boxes):
        measured = set()
        worded = set()
        for record in records:
            for name, value in record.items():
                if not isinstance(value, str):
                    measured.add(name)
                elif not is_gap(value):
                    worded.add(name)
        for name in measured - worded:
            for record in records:
                if isinstance(record.get(name), str):
                    del record[name]
