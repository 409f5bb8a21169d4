"""Which field holds the objects, where the user has not said."""

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.fields import own_fields
from pearl_ops.store.paths import attribute_path, frame_field
from pearl_ops.store.scope import Scope


def choose_field(scope: Scope, field: str | None, kind: Kind, ontology: Ontology | None = None) -> str | None:
    """The field of boxes, or ``None`` where each image is one object. A patches view has its own."""
    fields = scope.box_fields()
    field = field and frame_field(field)
    if field == defaults.EACH_IMAGE and field not in fields:
        return None
    if field := field or scope.patches_field:
        return field
    if ontology is not None and ontology.subject == "frame":
        return None
    if defaults.GT_FIELD in fields:
        return defaults.GT_FIELD

    predicted = {defaults.PRED_FIELD, *own_fields(scope.dataset, "predictions")}
    candidates = [name for name in fields if name not in predicted and _holds(scope, name, kind)]
    if len(candidates) > 1:
        raise PearlOpsError(f"Several fields hold {kind.noun} ({some(candidates)}); name one (field=).")
    return candidates[0] if candidates else None


def _holds(scope: Scope, field: str, kind: Kind) -> bool:
    labels = scope.all_frames.distinct(attribute_path(field, "label"))
    return any(kind.role_of(label) is Role.COUNTED for label in labels)
