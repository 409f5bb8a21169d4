"""Check what was typed in a form, before a job is queued. They run at each keystroke, so none loads a model."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.ontology.loading import load_ontology
from pearl_ops.report.export import check_report_path
from pearl_ops.report.requirements import load_requirements
from pearl_ops.tagging.calibration import Calibration
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.vision.model_names import check_backbone_name, check_detector_name

Checks = Mapping[str, Callable[[str], object]]
"""By an input's name, a function that raises ``PearlOpsError`` for text that cannot be used."""


def exists(path: str) -> None:
    if not Path(path).exists():
        raise PearlOpsError(f"{path} does not exist; check the path.")


def tagger(model: str) -> None:
    if Checkpoint.find(model) is None:
        check_backbone_name(model)


def base_model(model: str) -> None:
    if Checkpoint.find(model):
        raise PearlOpsError(f"{model} is a checkpoint; train from its base model, on all your labels.")
    check_backbone_name(model)


def writable_file(path: str) -> None:
    if Path(path).is_dir():
        raise PearlOpsError(f"{path} is a folder; give a file name.")
    existing = next(folder for folder in Path(path).parents if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise PearlOpsError(f"{existing} is not a folder that can be written; choose another place.")


def empty_folder(path: str) -> None:
    folder = Path(path)
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise PearlOpsError(f"{folder} is not an empty folder; choose a new one, so that nothing is overwritten.")


def report_file(path: str) -> None:
    check_report_path(Path(path))
    writable_file(path)


BY_INPUT: Checks = {
    "path": exists,
    "source": exists,
    "images": exists,
    "mapping": exists,
    "predictions": exists,
    "ontology": load_ontology,
    "model": tagger,
    "detector": check_detector_name,
    "calibration": Calibration.load,
    "requirements": load_requirements,
    "out": writable_file,
    "figure": writable_file,
    "report": report_file,
}
