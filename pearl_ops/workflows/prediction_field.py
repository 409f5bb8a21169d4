"""A field of predictions: whether it may be written, what filled it, and which images a detector was given."""

import fiftyone as fo

from pearl_ops import defaults
from pearl_ops.errors import PearlOpsError
from pearl_ops.workflows import runs
from pearl_ops.workflows.fields import declare, own_fields

STEP = "predictions"


def check_field(dataset: fo.Dataset, field: str) -> None:
    if not field.isidentifier() or field.startswith("_") or hasattr(fo.Sample, field):
        raise PearlOpsError(f"{field!r} cannot name a field; use letters, digits and underscores, as in 'predictions'.")
    if not dataset.has_field(field):
        return
    if field not in dataset.get_field_schema(embedded_doc_type=fo.Detections):
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} holds something other than boxes; choose another.")
    if field == defaults.GT_FIELD and not is_ours(dataset, field):
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} already holds the labels; choose another field.")


def is_ours(dataset: fo.Dataset, field: str) -> bool:
    return field in own_fields(dataset, STEP) or not dataset.has_field(field)


def already_filled(dataset: fo.Dataset, field: str) -> PearlOpsError:
    return PearlOpsError(
        f"Field {field!r} of {dataset.name!r} already holds other boxes; "
        "choose another field, or replace it (overwrite=True, --overwrite)."
    )


def origins_of(dataset: fo.Dataset, field: str) -> list[dict]:
    """The files and detectors that filled the field, the newest last."""
    run = runs.list_runs(dataset, STEP).get(runs.run_key(STEP, field))
    return run.settings["origins"] if run and dataset.has_field(field) else []


def asked_of(dataset: fo.Dataset, field: str) -> set[str]:
    """The ids of the images that a detector was asked to do."""
    results = runs.load_results(dataset, runs.run_key(STEP, field)) if origins_of(dataset, field) else None
    return set(results["asked"]) if results else set()


def record_origin(dataset: fo.Dataset, field: str, origins: list[dict], origin: dict, asked: set[str]) -> None:
    is_own = is_ours(dataset, field)
    settings = {"field": field, "origins": [*(other for other in origins if other != origin), origin]}
    owned = [field] if is_own else []
    runs.save_run(dataset, runs.run_key(STEP, field), STEP, owned, settings, {"asked": sorted(asked)})
    if is_own:
        kind = fo.EmbeddedDocumentField
        declare(dataset, field, kind, "A detector's boxes", {"step": STEP}, embedded_doc_type=fo.Detections)
