"""Review outside the App: a folder of crops, and a spreadsheet to correct."""

from pathlib import Path

from pearl_ops.errors import PearlOpsError
from pearl_ops.files import replacing
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.tables import read_table
from pearl_ops.report.export import csv_text
from pearl_ops.slices.review import ReviewResult
from pearl_ops.vision.encoder import load_crops
from pearl_ops.workflows.review import Review, check_answer

SEPARATOR = "|"


def export_page(review: Review, folder: Path, size: int) -> Path:
    """Write the next crops, and ``answers.csv`` filled with their tags."""
    if (answers := folder / "answers.csv").exists():
        raise PearlOpsError(f"{answers} exists and may hold your answers; choose another folder.")
    rows = [["file", *(asked.name for asked in review.asked)]]
    for number, item in enumerate(review.page(size), 1):
        name = f"{number:04d}_{item.id}"
        for position, crop in enumerate(load_crops(review.sources(item))):
            if isinstance(crop, str):
                raise PearlOpsError(crop)
            with replacing(folder / f"{name}{'_b' * position}.jpg") as scratch:
                crop.save(scratch, quality=95)
        tags = [item.tags[asked.name] for asked in review.asked]
        rows.append([f"{name}.jpg", *(SEPARATOR.join(tag) if isinstance(tag, list) else tag for tag in tags)])
    with replacing(answers) as scratch:
        scratch.write_text(csv_text(rows), encoding="utf-8-sig")
    return answers


def import_answers(review: Review, path: Path) -> ReviewResult:
    table, answers, queued = read_table(path), {}, {item.id for item in review.queue}
    if absent := [asked.name for asked in review.asked if asked.name not in table.columns]:
        raise PearlOpsError(f"{path} has no column {absent[0]!r}; give the file that this review exported.")
    for place, cells in table.records(ReadLog()):
        item_id = Path(cells[table.key_column]).stem.rpartition("_")[2].lower()
        try:
            if item_id not in queued or item_id in answers:
                raise PearlOpsError(f"{cells[table.key_column]!r} is repeated or not in this review; remove its row.")
            typed = {asked.name: cells[asked.name].removeprefix("'") for asked in review.asked}
            answers[item_id] = {
                asked.name: check_answer(
                    asked,
                    list(filter(None, typed[asked.name].split(SEPARATOR))) if asked.multi_label else typed[asked.name],
                )
                for asked in review.asked
            }
        except PearlOpsError as error:
            raise PearlOpsError(f"{place}: {error}") from None
    return review.answer(answers)
