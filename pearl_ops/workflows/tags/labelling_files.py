"""Label outside the App: a folder of crops, and a spreadsheet to fill in."""

from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing, snake_case
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.tables import read_table
from pearl_ops.report.export import csv_text
from pearl_ops.workflows.tags.crops import save_crops
from pearl_ops.workflows.tags.labelling import LabelBatch


def export_batch(batch: LabelBatch, folder: Path) -> Path:
    """Write the crops, and ``answers.csv`` with an empty cell for each."""
    check_empty_folder(folder)
    files = {f"{number:04d}_{crop.id}.jpg": crop for number, crop in enumerate(batch.crops, 1)}
    save_crops(files, folder)
    rows = [["file", batch.dimension.name], *([name, ""] for name in files)]
    with replacing(folder / "answers.csv") as scratch:
        scratch.write_text(csv_text(rows), encoding="utf-8-sig")
    return folder / "answers.csv"


def read_answers(path: Path, dimension: str) -> dict[str, str]:
    """By crop id. A row that is still empty stays open."""
    table = read_table(path)
    column = snake_case(dimension)
    if column not in table.columns:
        raise PearlOpsError(f"{path} has no column {column!r}; give the file that was exported for it.")
    answers = {}
    for place, cells in table.records(ReadLog()):
        crop_id = Path(cells[table.key_column]).stem.rpartition("_")[2].lower()
        if crop_id in answers:
            raise PearlOpsError(f"{place}: {cells[table.key_column]!r} is repeated; remove one of its rows.")
        if typed := cells[column].strip().removeprefix("'"):
            answers[crop_id] = typed
    if not answers:
        raise PearlOpsError(f"{path} has no answers; fill in its empty cells.")
    return answers
