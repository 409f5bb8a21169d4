"""A detector's output in any format, as boxes under the names or ids that it gives its images."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers import results
from pearl_ops.readers.box_checks import check_not_fractions
from pearl_ops.readers.class_lists import is_text_list
from pearl_ops.readers.declarations import ResultsFormat, find_declared
from pearl_ops.readers.records import Box, ImageKey, check_box_count
from pearl_ops.readers.repeats import join_results, without_repeated_boxes
from pearl_ops.readers.source import Source, sniff

RESULTS_FORMATS = find_declared(ResultsFormat, results)
FORMATS = tuple(RESULTS_FORMATS)
SUFFIXES = {suffix for format in RESULTS_FORMATS.values() for suffix in format.suffixes}
# Notes, and the scores that TrackEval saves beside a tracker's output.
ABOUT_RESULTS = re.compile(r"(readme|notes)\.\w+|(pedestrian|car)_(summary\.txt|detailed\.csv)", re.IGNORECASE)
EMPTY = re.compile(r'[\s"]*|\s*\[\s*\]\s*|\s*\{\s*\}\s*')


def read_predictions(source: Source, format: str | None = None) -> tuple[str, dict[ImageKey, list[Box]]]:
    """The format's name and the boxes. A label is a class id, as text, where the format has no names.

    A file with no boxes stands under its own path, which may name an image or a video.
    """
    files = [path for path in source.files if _may_hold_results(path)]
    empty = {path for path in files if path.stat().st_size < 1000 and EMPTY.fullmatch(sniff(path))}
    if format is None:
        format = _recognise(source, [path for path in files if path not in empty], has_empty_files=bool(empty))
    check_choice("predictions format", format := format.lower().removesuffix("100k"), FORMATS)
    if any(path not in empty for path in files):
        files = [path for path in files if path.suffix.lower() in RESULTS_FORMATS[format].suffixes]
    if source.files and not files:
        raise PearlOpsError(f"{source.path} holds no {format} predictions; check the path and the format.")

    found: dict[ImageKey, list[Box]] = {}
    first_files: dict[ImageKey, Path] = {}
    for path, own in _read_files(source, [path for path in files if path not in empty], format):
        if not own:
            empty.add(path)
        for key, boxes in own.items():
            first_file = first_files.setdefault(key, path)
            found[key] = join_results(found[key], boxes, f"{first_file} and {path}") if key in found else boxes
    for path in sorted(empty):
        found.setdefault(str(path.with_suffix("")), [])
    all_boxes = [box for boxes in found.values() for box in boxes]
    check_not_fractions(all_boxes, source.path)
    _forget_placeholder_scores(all_boxes)
    return format, found


def _may_hold_results(path: Path) -> bool:
    is_truth = path.stem.lower() == "gt" or (path.parent.name.lower() == "gt" and path.suffix.lower() == ".txt")
    is_about_results = is_text_list(path) or bool(ABOUT_RESULTS.fullmatch(path.name)) or path.parent.name == "seqmaps"
    return path.suffix.lower() in SUFFIXES and not is_truth and not is_about_results


def _recognise(source: Source, files: list[Path], *, has_empty_files: bool) -> str:
    formats = {name for path in files if (name := _format_of(path))}
    if len(formats) == 1:
        return formats.pop()
    if not files and (has_empty_files or not source.files):
        return "yolo"  # the detector found nobody, so any format will do
    found = f"predictions in {len(formats)} formats" if formats else "no predictions in a known format"
    raise PearlOpsError(f"{source.path} holds {found}; give one of {', '.join(FORMATS)} (format=).")


def _format_of(path: Path) -> str | None:
    text = sniff(path)
    possible = [format for format in RESULTS_FORMATS.values() if path.suffix.lower() in format.suffixes]
    fallback = next((format.name for format in possible if format.is_fallback), None)
    return next((format.name for format in possible if format.recognises(text)), fallback)


def _read_files(source: Source, files: list[Path], format: str) -> Iterator[tuple[Path, dict[ImageKey, list[Box]]]]:
    for path, entries in RESULTS_FORMATS[format].read(source, files):
        with source.log.record(path):
            own: dict[ImageKey, list[Box]] = defaultdict(list)
            for key, boxes in entries:
                own[key] += boxes
                check_box_count(own[key])
            yield path, {key: without_repeated_boxes(boxes, source.log) for key, boxes in own.items()}


def _forget_placeholder_scores(boxes: list[Box]) -> None:
    """A score of −1 means that there is none, unless the detector gives other negative scores too."""
    negative = [box for box in boxes if box.confidence is not None and box.confidence < 0]
    if all(box.confidence == -1 for box in negative):
        for box in negative:
            box.confidence = None
