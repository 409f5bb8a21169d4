"""A report as one HTML page, with its pictures inside it."""

from typing import TYPE_CHECKING

import jinja2
from PIL import ImageOps

from pearl_ops.report.breakdown import HEADING
from pearl_ops.report.tiles import as_data_uri
from pearl_ops.report.tracks import describe_worst
from pearl_ops.vision.encoder import CropSource, load_crops

if TYPE_CHECKING:
    from pearl_ops.report.data import Report

GAPS_SHOWN = 15
TRACKS_SHOWN = 20


def as_html(report: "Report", crops: bool = True) -> str:
    def pictures(examples: list[dict]) -> list[str]:
        sources = [CropSource(item["path"], tuple(item["box"])) for item in examples if crops]
        readable = [crop for crop in load_crops(sources) if not isinstance(crop, str)]
        return [as_data_uri(ImageOps.contain(crop, (200, 160)), quality=85) for crop in readable]

    environment = jinja2.Environment(loader=jinja2.PackageLoader("pearl_ops", "report"), autoescape=True)
    tags = [name for name, column in report.columns.items() if column.is_tag]
    template = environment.get_template("report.html")
    worst = describe_worst(report.tracks, TRACKS_SHOWN)
    return template.render(
        report=report, worst=worst, pictures=pictures, tags=tags, shown=GAPS_SHOWN, descriptive=HEADING
    )
