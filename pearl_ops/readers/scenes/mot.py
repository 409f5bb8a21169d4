"""MOTChallenge: ``gt/gt.txt`` in a folder for each sequence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pearl_ops.errors import PearlOpsError
from pearl_ops.files import read_text
from pearl_ops.readers.lines import numbers, parse_lines, whole_number
from pearl_ops.readers.paths import is_image, walk
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.source import Source

CLASSES = {
    **{1: "pedestrian", 2: "person on vehicle", 3: "car", 4: "bicycle", 5: "motorbike", 6: "non-motorized vehicle"},
    **{7: "static person", 8: "distractor", 9: "occluder", 10: "occluder", 11: "occluder", 12: "reflection"},
    13: "crowd",
}
MAX_FRAMES = 1_000_000


def find(source: Source) -> list[Path]:
    return source.named(r"gt\.txt")


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        folder = path.parents[1] if path.parent.name.lower() == "gt" else path.parent
        with source.log.record(path):
            info = _sequence_info(folder / "seqinfo.ini")
            boxes = defaultdict(list)
            for frame, box in parse_lines(path, partial(parse_truth, video=folder.name), source.log):
                boxes[frame].append(box)
            image_folder = folder / info.get("imdir", "img1")
            if source.images:
                image_folder = source.images / folder.name if len(files) > 1 else source.images
            images = {int(file.stem): file for file in walk(image_folder) if is_image(file) and file.stem.isdigit()}
            size_wh = (whole_number(info["imwidth"]), whole_number(info["imheight"])) if "imwidth" in info else None
            if (length := whole_number(info.get("seqlength", 0))) > MAX_FRAMES:
                raise PearlOpsError(f"seqLength is over the limit of {MAX_FRAMES:,} frames; correct it")
            for frame in sorted({*boxes, *images, *range(1, length + 1)}):
                image = images.get(frame, image_folder / f"{frame:06d}{info.get('imext', '.jpg')}")
                place, split = f"{path}, frame {frame}", source.split_of(path)
                yield Frame(image, place, boxes[frame], size_wh, split, None, {"video": folder.name, "frame": frame})


def _sequence_info(path: Path) -> dict[str, str]:
    pairs = re.findall(r"^\s*(\w+)\s*=\s*(.*?)\s*$", read_text(path), re.MULTILINE) if path.exists() else []
    return {key.lower(): value for key, value in pairs}


def parse_result(fields: list[str]) -> tuple[int, Box]:
    """``frame, id, left, top, width, height, confidence, ...``, with pixels counted from 1."""
    if len(fields) < 6:
        raise ValueError(f"a MOT line has at least 6 fields, not {len(fields)}")
    left, top, width, height, *rest = numbers(fields[2:])
    return whole_number(fields[0]), Box("pedestrian", (left - 1, top - 1, width, height), {}, rest[0] if rest else None)


def parse_truth(fields: list[str], video: str) -> tuple[int, Box]:
    """The seventh field says whether to count the box. Since MOT16, a class and a visibility follow."""
    frame, box = parse_result(fields)
    box.attributes = {"track_id": f"{video}/{whole_number(fields[1])}", "ignore": box.confidence == 0}
    box.confidence = None
    if len(fields) == 9 and (class_id := whole_number(fields[7])) != -1:
        if class_id not in CLASSES:
            raise ValueError(f"{class_id} is not a MOT class")
        box.label = CLASSES[class_id]
        if (visibility := numbers(fields[8:])[0]) >= 0:
            box.attributes["visibility"] = visibility
    return frame, box
