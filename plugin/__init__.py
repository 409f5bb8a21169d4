"""The FiftyOne plugin: forms, progress and views over ``pearl_ops``."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

if find_spec("pearl_ops") is None:
    # A downloaded plugin is not installed. Appended, because this also exposes `tests` and `plugin`.
    sys.path.append(str(Path(__file__).resolve().parents[1]))


def register(plugin: Any) -> None:
    from .operators import data, findings, tags, training
    from .panels.label_distribution import LabelDistribution
    from .panels.tag_quality import TagQuality
    from .panels.training import Training
    from .panels.weak_slices import WeakSlices

    operators = [operator for module in (data, tags, training, findings) for operator in module.OPERATORS]
    for operator in (*operators, WeakSlices, TagQuality, Training, LabelDistribution):
        plugin.register(operator)
