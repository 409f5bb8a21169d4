"""The FiftyOne plugin: forms, progress and views over ``pearl_ops``."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

if find_spec("pearl_ops") is None:
    # A downloaded plugin is not installed. Appended, because this also exposes `tests` and `plugin`.
    sys.path.append(str(Path(__file__).resolve().parents[1]))


def register(plugin: Any) -> None:
    from .operators import findings, ingest, mining, signoff, suspects, tags
    from .panels import compare, coverage, explore, label_distribution, review, tag_quality, weak_slices
    from .panels.training import Training

    modules = ingest, tags, findings, suspects, signoff, mining
    operators = [operator for module in modules for operator in module.OPERATORS]
    on_findings = weak_slices.WeakSlices, review.ReviewPanel, explore.Explore, coverage.CoveragePanel, compare.Compare
    for operator in (*operators, *on_findings, tag_quality.TagQuality, Training, label_distribution.LabelDistribution):
        plugin.register(operator)
