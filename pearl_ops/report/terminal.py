"""A report as text, with its slices in a table."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from pearl_ops.report.causes import WORDS

if TYPE_CHECKING:
    from pearl_ops.report.data import Report, ReportSlice

SLICE_WIDTH = 44
LEFT_ALIGNED = ("slice", "main cause", "state")


def as_text(report: "Report") -> str:
    findings = list(enumerate(report.findings, 1))
    sections = [
        [report.staleness, report.headline, report.why],
        [report.verdict],
        _table(report),
        *(_explain(rank, item) for rank, item in findings),
        ["\n    ".join(report.descriptive)],
        [report.sensitivity, *(f"Note: {note}" for note in report.caveats), report.about],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in sections)))


def _explain(rank: int, item: "ReportSlice") -> list[str]:
    sentences = filter(None, [item.details, item.why, item.reviewed, *item.doubts])
    return [f"{rank:>2}. {item.headline}", *(f"    {sentence}" for sentence in sentences)]


def _table(report: "Report") -> list[str]:
    rows = [
        {
            "#": str(rank),
            "slice": item.description,
            "size": f"{item.size:,}",
            report.words.bad: f"{item.miss_rate:.0%}",
            "95% interval": "{:.0%}–{:.0%}".format(*item.interval),
            "expected": f"{item.expected_rate:.0%}",
            "main cause": WORDS.get(item.cause, ""),
            "state": item.state,
        }
        for rank, item in enumerate(report.findings, 1)
    ]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)] if rows else []
    return _lay_out(headings, [[row[heading] for heading in headings] for row in rows])


def _lay_out(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [tuple(headings)]
    for row in rows:
        lines += zip_longest(*(textwrap.wrap(cell, SLICE_WIDTH) for cell in row), fillvalue="")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    formats = [
        f"{{:{'<' if heading in LEFT_ALIGNED else '>'}{width}}}"
        for heading, width in zip(headings, widths, strict=True)
    ]
    return ["  ".join(formats).format(*line).rstrip() for line in lines]
