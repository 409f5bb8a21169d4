"""A field of predictions: whether it may be written, what filled it, and which images a detector was given."""

from collections.abc import Mapping
from typing import Any

import fiftyone as fo

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.store import runs
from pearl_ops.store.fields import Declaration, check_writable, own_fields
from pearl_ops.store.paths import documents_of, get_field, has_field
from pearl_ops.store.transactions import Transaction

STEP = "predictions"


def check_field(dataset: fo.Dataset, field: str) -> None:
    if not field.isidentifier() or field.startswith("_") or hasattr(fo.Sample, field):
        raise PearlOpsError(f"{field!r} cannot name a field; use letters, digits and underscores, as in 'predictions'.")
    if not has_field(dataset, field):
        return
    if getattr(get_field(dataset, field), "document_type", None) is not fo.Detections:
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} holds something other than boxes; choose another.")
    check_writable(dataset, [field])
    measured_against = {run.settings.get("gt_field") for run in runs.list_runs(dataset).values()}
    if field in (defaults.GT_FIELD, *measured_against) and not is_ours(dataset, field):
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} already holds the labels; choose another field.")


def is_ours(dataset: fo.Dataset, field: str) -> bool:
    return field in own_fields(dataset, STEP) or not has_field(dataset, field)


def already_filled(dataset: fo.Dataset, field: str) -> PearlOpsError:
    return PearlOpsError(
        f"Field {field!r} of {dataset.name!r} already holds other boxes; "
        "choose another field, or replace it (overwrite=True)."
    )


def origins_of(dataset: fo.Dataset, field: str) -> list[dict]:
    """The files and detectors that filled the field, the newest last."""
    run = runs.list_runs(dataset, STEP).get(_run_key(dataset, field))
    return run.settings["origins"] if run and has_field(dataset, field) else []


def asked_of(dataset: fo.Dataset, field: str) -> set[str]:
    """The ids of the images that a detector was asked to do."""
    results = runs.load_results(dataset, _run_key(dataset, field)) if origins_of(dataset, field) else None
    return set(results["asked"]) if results else set()


def record_origin(pending: Transaction, field: str, origins: list[dict], origin: dict, asked: set[str]) -> None:
    is_own = is_ours(pending.dataset, field)
    if is_own:
        pending.declare(Declaration(field, "EmbeddedDocumentField", "A detector's boxes", {"step": STEP}, "Detections"))
    settings = {"field": field, "origins": [*(other for other in origins if other != origin), origin]}
    owned = [field] if is_own else []
    pending.save_run(_run_key(pending.dataset, field), STEP, owned, settings, {"asked": sorted(asked)})


def replace_boxes(pending: Transaction, field: str, new: Mapping[str, fo.Detections | None]) -> None:
    """A box that is there already keeps its id, and the tags and reviews that were added to it."""
    documents = {sample_id: None if boxes is None else boxes.to_dict() for sample_id, boxes in new.items()}
    query = {f"{field}.detections.0": {"$exists": True}}
    for sample in documents_of(pending.dataset).find(query, {field: True}):
        if document := documents.get(str(sample["_id"])):
            earlier = {_identity(box): box for box in sample[field]["detections"]}
            for position, box in enumerate(document["detections"]):
                if same := earlier.pop(_identity(box), None):
                    document["detections"][position] = same | {"confidence": box.get("confidence")}
    pending.set_samples(list(documents), {field: list(documents.values())})


def _identity(box: Mapping[str, Any]) -> tuple:
    return box.get("label"), *box.get("bounding_box", [])


def _run_key(dataset: fo.Dataset, field: str) -> str:
    """The run may have been renamed."""
    keys = [key for key, run in runs.list_runs(dataset, STEP).items() if run.settings["field"] == field]
    return keys[-1] if keys else runs.run_key(STEP, field)
