"""What became of a report's slices under a retrained detector."""

from typing import Any

import pearl_ops as po
from pearl_ops.report.verification import VerifiedSlice
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.fixing.verifying import verify_stored

from ..wording import in_panel
from .compare import describe_change


def fields_to_verify(ctx: Any, key: str) -> list[str]:
    """The newest first. The report's own comes last, since new predictions may have replaced those in it."""
    used = po.load_report(ctx.dataset, key).settings
    fields = [name for name in reversed(Scope.whole(ctx.dataset).box_fields()) if name != used["gt_field"]]
    return sorted(fields, key=lambda name: name == used["pred_field"])


def verify(ctx: Any, key: str, pred_field: str) -> dict[str, Any]:
    verification = verify_stored(ctx.dataset, pred_field, key=key)
    elsewhere = [_describe(item, "worse") for item in verification.worse]
    elsewhere += [_describe(item, "suspected") for item in verification.suspected]
    return {
        "pred_field": pred_field,
        "headline": verification.headline,
        "slices": [_describe(item, item.verdict) for item in verification.slices],
        "elsewhere": elsewhere,
        "notes": list(map(in_panel, verification.notes)),
    }


def _describe(item: VerifiedSlice, state: str) -> dict[str, Any]:
    return describe_change(state, item) | {"terms": item.terms}


EVENTS = [fields_to_verify, verify]
