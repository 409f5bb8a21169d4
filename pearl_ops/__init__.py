"""Find out which people your detector misses, and whether to trust that finding."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use: loading torch, or FiftyOne with its database, takes seconds.
_MODULES = {
    "errors": ["PearlOpsError", "PearlOpsWarning"],
    "matching.miss_rate": ["Subset"],
    "ontology.loading": ["load_ontology"],
    "slices.paired": ["find_changes"],
    "slices.search": ["find_slices"],
    "tagging.tagger": ["Tagger"],
    "vision.cache": ["clear_cache"],
    "workflows.audit": ["audit"],
    "workflows.checking": ["check"],
    "workflows.comparing": ["compare_detectors", "load_comparison"],
    "workflows.coverage": ["coverage"],
    "workflows.exploring": ["explore"],
    "workflows.review_queue": ["review"],
    "workflows.detection": ["detect"],
    "workflows.diagnosis": ["diagnose_tags"],
    "workflows.distribution": ["label_distribution"],
    "workflows.evaluation": ["evaluate_tags"],
    "workflows.quality": ["calibrate", "compare_models", "compare_scoring"],
    "workflows.explaining": ["inspect_crop"],
    "workflows.importing": ["import_dataset"],
    "workflows.installation": ["install_plugin"],
    "workflows.miss_rate": ["log_average_miss_rate", "miss_rate_curve"],
    "workflows.patches": ["export_crops", "pedestrians"],
    "workflows.predictions": ["import_predictions"],
    "workflows.reports": ["list_reports", "load_report", "save_slice_view"],
    "workflows.tagging": ["tag"],
    "workflows.training": ["class_counts", "compare_captions", "train"],
    "workflows.weaknesses": ["find_weaknesses"],
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
