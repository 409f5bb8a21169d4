"""The FiftyOne plugin: forms, progress and views over ``pearl_ops``."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

if find_spec("pearl_ops") is None:
    # A downloaded plugin is not installed. Appended, because this also exposes `tests` and `plugin`.
    sys.path.append(str(Path(__file__).resolve().parents[1]))


def register(plugin: Any) -> None:
    from .operators import discovery, findings, ingest, mining, signoff, suspects, tags
    from .tabs.panel import PearlOpsPanel

    for module in (ingest, tags, findings, discovery, suspects, signoff, mining):
        for operator in module.OPERATORS:
            plugin.register(operator)
    plugin.register(PearlOpsPanel)
