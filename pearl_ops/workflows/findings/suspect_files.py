"""Review suspect labels outside the App: a folder of pictures, and a spreadsheet to fill in."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing
from pearl_ops.core.images import load_rgb
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.tables import read_table
from pearl_ops.report.export import csv_text
from pearl_ops.workflows.findings.suspects import Suspects

SIDE_PX = 384
MARGIN = 1.8
"""A picture's side, as a multiple of its box's longer one."""
SPELLINGS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(["no", "n", "false", "0"], False)


def export_page(suspects: Suspects, folder: Path, count: int, kind: str | None = None) -> Path:
    """Write the likeliest open suspects, and ``answers.csv`` with an empty cell for each."""
    check_empty_folder(folder)
    table = suspects.of_kind(kind)
    if (table := table[table["is_error"].isna()].head(count)).empty:
        raise PearlOpsError("No suspect is left to review; choose another kind, or run suspect_labels again.")
    rows = [["file", "kind", "score", "reason", "label_id", "is_error"]]
    for number, row in enumerate(table.itertuples(), 1):
        name = f"{number:04d}_{row.kind}.jpg"
        with replacing(folder / name) as scratch:
            picture_of(row).save(scratch, quality=95)
        # A spreadsheet would read an id of digits and one e as a number.
        rows.append([name, row.kind, f"{row.score:.2f}", row.reason, f"id {row.label_id}", ""])
    with replacing(answers := folder / "answers.csv") as scratch:
        scratch.write_text(csv_text(rows), encoding="utf-8-sig")
    return answers


def read_answers(path: Path) -> dict[str, bool]:
    """By label id. A row that is still empty stays open."""
    table = read_table(path)
    if absent := [name for name in ("label_id", "is_error") if name not in table.columns]:
        raise PearlOpsError(f"{path} has no column {absent[0]!r}; give the file that review-labels exported.")
    answers: dict[str, bool] = {}
    for place, cells in table.records(ReadLog()):
        if not (typed := cells["is_error"].lower()):
            continue
        if typed not in SPELLINGS:
            raise PearlOpsError(f"{place}: is_error is {cells['is_error']!r}; write yes or no, or leave it empty.")
        if answers.setdefault(cells["label_id"].removeprefix("id "), SPELLINGS[typed]) != SPELLINGS[typed]:
            raise PearlOpsError(f"{place}: an earlier row gives this label the other answer; remove one of them.")
    if not answers:
        raise PearlOpsError(f"{path} has no answers; write yes or no under is_error.")
    return answers


def picture_of(row: Any) -> Image.Image:
    """A row of the table in its surroundings. The suspect is yellow, and the box that it is set against is cyan."""
    image = load_rgb(row.path)
    x, y, width, height = np.multiply(row.box, image.size * 2)
    side = max(round(MARGIN * max(width, height)), 1)
    corner = np.round([x + (width - side) / 2, y + (height - side) / 2]).astype(int)
    scale = SIDE_PX / side
    picture = image.transform(
        (SIDE_PX, SIDE_PX), Image.Transform.EXTENT, (*corner, *(corner + side)), Image.Resampling.BICUBIC
    )
    for box, colour in ((row.other_box, "cyan"), (row.box, "yellow")):
        if box is not None:
            start, size = np.multiply(box, image.size * 2).reshape(2, 2)
            start = (start - corner) * scale
            ImageDraw.Draw(picture).rectangle([*start, *(start + size.clip(min=0) * scale)], outline=colour, width=2)
    return picture
