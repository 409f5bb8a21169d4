"""With no report yet: what the dataset has, and the one step to take next."""

from typing import Any

from pearl_ops.report.wording import counted
from pearl_ops.workflows.findings.readiness import Readiness


def describe_start(ready: Readiness) -> dict[str, Any]:
    media = counted(ready.samples, "video" if ready.is_video else "image")
    has = {
        "Data": media if ready.samples else None,
        "Labelled boxes": ready.gt_field,
        "Predictions": ready.pred_field,
        "Tags": counted(len(ready.dimensions), "dimension") if ready.dimensions else None,
    }
    text, *actions = _next_step(ready)
    return {"has": list(has.items()), "text": text, "actions": actions}


def _next_step(ready: Readiness) -> tuple:
    """Words, the step, and perhaps another way on."""
    import_dataset = _action("import_dataset", "Import a dataset")
    if not ready.samples:
        return "This dataset is empty. Import one whose people have boxes around them.", import_dataset
    if ready.gt_field is None and ready.has_attribute_labels:
        text = "These images have attribute labels but no boxes, so they can test and train the tagger."
        if ready.dimensions:
            return text, _action("evaluate_tags", "Evaluate tags")
        return text, _action("tag", "Tag people")
    if ready.gt_field is None:
        return "To count misses, the people need labelled boxes. Import a dataset that has them.", import_dataset

    if ready.pred_field is None:
        return (
            "An audit runs a detector, tags how each person looks, and searches for the kinds that are missed.",
            _action("audit", "Audit a detector", gt_field=ready.gt_field),
            _action("import_predictions", "Import my detector's predictions"),
        )
    fields = {"gt_field": ready.gt_field, "pred_field": ready.pred_field}
    if not ready.dimensions:
        return (
            "An audit tags how each person looks, and searches for the kinds that these predictions miss.",
            _action("audit", "Audit these predictions", gt_field=ready.gt_field, origin=ready.pred_field),
            _action("find_weaknesses", "Search without tags", **fields),
        )
    text = "Everything is here. Search for the kinds of people that these predictions miss."
    return text, _action("find_weaknesses", "Find weak slices", **fields)


def _action(operator: str, label: str, **params: Any) -> dict[str, Any]:
    return {"operator": operator, "label": label, "params": params}
