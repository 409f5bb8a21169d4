"""Review outside the App: a folder of crops, and a spreadsheet to fill in."""

from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing
from pearl_ops.objects.answers import CANNOT_TELL, NONE_OF_THESE, Asked, check_answer
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.tables import read_table
from pearl_ops.report.export import csv_text
from pearl_ops.slices.review import ReviewResult
from pearl_ops.vision.encoder import load_crops
from pearl_ops.workflows.signoff.review import Review

SEPARATOR = "|"


def export_page(review: Review, folder: Path, size: int) -> Path:
    """Write the next crops, and ``answers.csv`` with an empty cell for each open question."""
    if (answers := folder / "answers.csv").exists():
        raise PearlOpsError(f"{answers} exists and may hold your answers; choose another folder.")
    rows = [["file", *(asked.name for asked in review.asked)]]
    for number, item in enumerate(review.page(size, reviewer=str(folder.resolve())), 1):
        name = f"{number:04d}_{item.id}"
        for position, crop in enumerate(load_crops(review.sources(item))):
            if isinstance(crop, str):
                raise PearlOpsError(crop)
            with replacing(folder / f"{name}{'_b' * position}.jpg") as scratch:
                crop.save(scratch, quality=95)
        given = [item.given.get(asked.name, "") for asked in review.asked]
        rows.append([f"{name}.jpg", *map(_as_cell, given)])
    with replacing(answers) as scratch:
        scratch.write_text(csv_text(rows), encoding="utf-8-sig")
    return answers


def import_answers(review: Review, path: Path) -> ReviewResult:
    """A row that is still empty stays open."""
    table = read_table(path)
    queued = {item.id for item in review.queue}
    if absent := [asked.name for asked in review.asked if asked.name not in table.columns]:
        raise PearlOpsError(f"{path} has no column {absent[0]!r}; give the file that this review exported.")
    answers = {}
    for place, cells in table.records(ReadLog()):
        item_id = Path(cells[table.key_column]).stem.rpartition("_")[2].lower()
        typed = {asked.name: cells[asked.name].strip().removeprefix("'") for asked in review.asked}
        try:
            if item_id not in queued or item_id in answers:
                raise PearlOpsError(f"{cells[table.key_column]!r} is repeated or not in this review; remove its row.")
            if any(typed.values()):
                answers[item_id] = {asked.name: _from_cell(asked, typed[asked.name]) for asked in review.asked}
        except PearlOpsError as error:
            raise PearlOpsError(f"{place}: {error}") from None
    if not answers:
        raise PearlOpsError(f"{path} has no answers; fill in its empty cells, with “{CANNOT_TELL}” where you cannot.")
    return review.answer(answers, reviewer=str(path.resolve().parent))


def _as_cell(answer: str | list[str]) -> str:
    return SEPARATOR.join(answer or [NONE_OF_THESE]) if isinstance(answer, list) else answer


def _from_cell(asked: Asked, text: str) -> str | list[str]:
    if asked.multi_label and (values := list(filter(None, text.split(SEPARATOR)))):
        return check_answer(asked, values)
    return check_answer(asked, text or None)
