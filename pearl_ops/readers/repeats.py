"""The same thing written twice counts once."""

from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers.records import Box, Frame, ReadLog


def without_repeated_boxes(boxes: list[Box], log: ReadLog) -> list[Box]:
    """Boxes that agree in everything, also in their track and attributes, are one."""
    if len({box.xywh for box in boxes}) == len(boxes):
        return boxes
    unique = list({repr(box): box for box in boxes}.values())
    log.counts["boxes were written twice, and imported once."] += len(boxes) - len(unique)
    return unique


def without_repeated_images(frames: list[Frame], log: ReadLog) -> list[Frame]:
    unique: dict[Path, Frame] = {}
    for frame in frames:
        first = unique.get(frame.path)
        if first is None or (frame.is_labelled and not first.is_labelled):
            unique[frame.path] = frame
        elif frame.is_labelled:
            with log.record(frame.origin):
                if (first.boxes, first.original_labels) != (frame.boxes, frame.original_labels):
                    raise PearlOpsError(f"{frame.path.name} has other labels in {first.origin}; keep one of the two")
                log.counts["images were listed twice with the same labels, and imported once."] += 1
    return list(unique.values())


def join_results(first: list[Box], second: list[Box], origins: str) -> list[Box]:
    """One image's predictions from two files: copies, or a file for each class, but not two runs."""
    if first == second:
        return first
    if {box.label for box in first} & {box.label for box in second}:
        raise PearlOpsError(
            f"{origins}: one image has two different sets of predictions, as from two runs or two detectors; "
            "give the files of one of them, in a folder of their own or in a call each."
        )
    return first + second
