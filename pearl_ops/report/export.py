"""Write a report as JSON, CSV or HTML."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing
from pearl_ops.core.saving import check_replaceable
from pearl_ops.report.page import as_html
from pearl_ops.report.tracks import FOR_VIEWS, as_records

if TYPE_CHECKING:
    from pearl_ops.report.data import Report

CSV_COLUMNS = (
    *("rank", "description", "conditions", "is_covariate", "size", "misses", "miss_rate", "interval_low"),
    *("interval_high", "rest_rate", "expected_rate", "extra_misses", "p_adjusted", "shared", "format_version"),
    *("review_verdict", "reviewed_rate", "out_of_date", "tracks", "videos", "state", "cause", "phrase"),
)
TRACKS_HEADER = b"video,track,frames,missed,"


def as_json(report: "Report") -> str:
    tracks = as_records(report.tracks.drop(columns=FOR_VIEWS))
    return json.dumps(report.to_dict() | {"tracks": tracks}, indent=2, ensure_ascii=False)


def tracks_as_csv(report: "Report") -> str:
    tracks = report.tracks.drop(columns=FOR_VIEWS)
    return csv_text([tracks.columns, *(row.values() for row in as_records(tracks))])


def as_csv(report: "Report") -> str:
    content = report.to_dict()
    rows = [
        item
        | {"rank": rank, "conditions": json.dumps(item["conditions"], ensure_ascii=False)}
        | {"interval_low": item["interval"][0], "interval_high": item["interval"][1]}
        | {"format_version": content["format_version"], "out_of_date": " ".join(report.out_of_date)}
        | {"review_verdict": (item["review"] or {}).get("verdict"), "reviewed_rate": (item["review"] or {}).get("rate")}
        for rank, item in enumerate(content["slices"] + content["discovered"], 1)
    ]
    return csv_text([CSV_COLUMNS, *([row[name] for name in CSV_COLUMNS] for row in rows)])


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text can run as a spreadsheet formula."""
    text = io.StringIO()
    for row in rows:
        is_formula = [(cell, isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r"))) for cell in row]
        csv.writer(text, lineterminator="\n").writerow([f"'{cell}" if risky else cell for cell, risky in is_formula])
    return text.getvalue()


WRITERS: dict[str, Callable[["Report"], str]] = {".json": as_json, ".csv": as_csv, ".html": as_html}


def check_report_path(path: Path) -> None:
    if path.suffix.lower() not in WRITERS or path.is_dir():
        raise PearlOpsError(f"{path} cannot hold a report; give a file name that ends in {', '.join(WRITERS)}.")
    if not (_is_for_tracks(path) and path.is_file() and path.read_bytes().startswith(TRACKS_HEADER)):
        check_replaceable(path, "report")


def _is_for_tracks(path: Path) -> bool:
    return path.name.lower().endswith(".tracks.csv")


def save_report(report: "Report", path: Path, crops: bool = True) -> Path:
    check_report_path(path)
    suffix = path.suffix.lower()
    if _is_for_tracks(path):
        text = tracks_as_csv(report)
    else:
        text = as_html(report, crops) if suffix == ".html" else WRITERS[suffix](report)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return path
