"""Write picked images and their boxes as YOLO or COCO, with what a model proposed kept apart from the labels."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml

from pearl_ops.core.arguments import numbered
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.images import load_rgb, read_header
from pearl_ops.core.progress import Progress, track
from pearl_ops.core.video import split_frame
from pearl_ops.report.export import csv_text
from pearl_ops.store.boxes import XYWH

FORMAT_VERSION = 1
LABELLED = "train"
PROPOSED = "proposed"
UNLABELLED = "unlabelled"
KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")


@dataclass(frozen=True)
class Export:
    folder: Path
    images: pd.DataFrame
    """By id: ``path``, ``width``, ``height``, ``weight``, a file's ``name``, and its ``part``, such as ``PROPOSED``."""
    boxes: pd.DataFrame
    classes: list[str]
    about: Mapping[str, Any]


def export(
    folder: Path,
    format: str,
    images: pd.DataFrame,
    boxes: pd.DataFrame,
    weights: pd.DataFrame,
    classes: Sequence[str],
    about: Mapping[str, Any],
    progress: Progress,
) -> None:
    is_proposed = images.index.isin(boxes.loc[boxes["is_proposed"], "sample_id"])
    part = np.select([is_proposed, images["is_labelled"]], [PROPOSED, LABELLED], UNLABELLED)
    mined = weights[weights["is_mined"]]
    images = images.assign(part=part, name=_file_names(images["path"]), weight=mined["weight"])
    boxes = _clipped(boxes).assign(label=boxes["label"].fillna("unnamed"))
    about = {"format_version": FORMAT_VERSION, **about}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            files = WRITERS[format](Export(Path(scratch), images, boxes, list(classes), about))
            in_order = images.sort_values("time")["path"].items()
            for image_id, path in track(in_order, "Exporting images", len(images), progress):
                _write_image(path, Path(scratch, files[image_id]))
            _write_weights(Path(scratch, "weights.csv"), weights, files)
            folder.mkdir(exist_ok=True)
            for written in list(Path(scratch).iterdir()):
                shutil.move(written, folder)
    except OSError as error:
        raise PearlOpsError(f"{folder} cannot be written ({error.strerror or error}); choose another place.") from error


def _write_yolo(export: Export) -> pd.Series:
    """A row has no room for a mark, so the images with proposed boxes have folders of their own."""
    boxes = export.boxes[~export.boxes["is_ignored"]]
    classes = _classes(export.classes, boxes)
    rows: dict[str, list[str]] = {image_id: [] for image_id in export.images.index}
    for box in boxes.itertuples():
        numbers = box.x + box.w / 2, box.y + box.h / 2, box.w, box.h
        rows[box.sample_id].append(f"{classes.index(box.label)} {' '.join(f'{value:.6f}' for value in numbers)}\n")
    for image in export.images[export.images["part"] != UNLABELLED].itertuples():
        path = export.folder / "labels" / image.part / f"{Path(image.name).stem}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(rows[image.Index]))

    parts = [f"images/{part}" for part in (LABELLED, PROPOSED) if (export.images["part"] == part).any()]
    content = {
        "train": parts[0] if len(parts) == 1 else parts,
        "names": dict(enumerate(classes)),
        "mined": export.about,
    }
    heading = f"# A model proposed every box under labels/{PROPOSED}. Check them before training.\n"
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    (export.folder / "dataset.yaml").write_text(heading + text if f"images/{PROPOSED}" in parts else text, "utf-8")
    return "images/" + export.images["part"] + "/" + export.images["name"]


def _write_coco(export: Export) -> pd.Series:
    classes = _classes(export.classes, export.boxes)
    images = {
        image.Index: {
            "id": number,
            "file_name": image.name,
            "width": int(image.width),
            "height": int(image.height),
            "labelled": image.part == LABELLED,
            "sampling_weight": image.weight,
        }
        for number, image in enumerate(export.images.itertuples(), 1)
    }
    annotations = []
    for number, box in enumerate(export.boxes.itertuples(), 1):
        image = images[box.sample_id]
        xywh = np.multiply([box.x, box.y, box.w, box.h], [image["width"], image["height"]] * 2).round(2).tolist()
        annotation = {
            "id": number,
            "image_id": image["id"],
            "category_id": classes.index(box.label) + 1,
            "bbox": xywh,
            "area": round(xywh[2] * xywh[3], 2),
            "iscrowd": int(box.is_ignored),
            "proposed": bool(box.is_proposed),
        }
        if box.is_proposed:
            annotation |= {"proposed_by": box.source, "score": round(box.confidence, 4)}
        annotations.append(annotation)
    content = {
        "info": export.about,
        "categories": [{"id": number, "name": name} for number, name in enumerate(classes, 1)],
        "images": list(images.values()),
        "annotations": annotations,
    }
    (export.folder / "labels.json").write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    return "data/" + export.images["name"]


WRITERS: dict[str, Callable[[Export], pd.Series]] = {"yolo": _write_yolo, "coco": _write_coco}
"""Each writes the boxes, and gives the place of each image's file."""


def _classes(given: list[str], boxes: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*given, *sorted(set(boxes["label"]))]))


def _clipped(boxes: pd.DataFrame) -> pd.DataFrame:
    """Trainers refuse a box that leaves its image."""
    corners, sizes = np.hsplit(boxes[XYWH].to_numpy(float), 2)
    starts = corners.clip(0, 1)
    return boxes.assign(**dict(zip(XYWH, np.hstack([starts, (corners + sizes).clip(0, 1) - starts]).T, strict=True)))


def _is_copied(path: str) -> bool:
    """Else it is written anew, upright, because not every trainer reads the orientation in a photo's header."""
    return split_frame(path)[1] is None and Path(path).suffix.lower() in KEPT_SUFFIXES and read_header(path)[1] == 1


def _file_names(paths: pd.Series) -> list[str]:
    """Their stems differ, even on a disk that ignores case, since a label file goes by the stem."""
    names = []
    taken = set()
    for path in paths:
        file, frame = split_frame(path)
        stem = Path(file).stem if frame is None else f"{Path(file).stem}_{frame:06d}"
        free = next(name for name in numbered(stem) if name.casefold() not in taken)
        taken.add(free.casefold())
        names.append(free + (Path(file).suffix if _is_copied(path) else ".jpg"))
    return names


def _write_image(path: str, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if _is_copied(path):
        shutil.copyfile(path, destination)
    else:
        load_rgb(path).save(destination, quality=95)


def _write_weights(path: Path, weights: pd.DataFrame, files: pd.Series) -> None:
    rows = [
        [files[item.Index] if item.is_mined else item.path, item.weight, item.is_mined, round(item.score, 4), item.path]
        for item in weights.itertuples()
    ]
    path.write_text(csv_text([["image", "weight", "mined", "score", "source"], *rows]), encoding="utf-8")
