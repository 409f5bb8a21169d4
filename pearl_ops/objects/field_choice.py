"""Which field holds the people, where the user has not said."""

from collections.abc import Collection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.matching.roles import Role, role_of
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.fields import own_fields
from pearl_ops.store.scope import Scope


def people_field(
    scope: Scope, field: str | None, ontology: Ontology | None = None, person_labels: Collection[str] | None = None
) -> str | None:
    """The field of boxes, or ``None`` where each image is one person. In a patches view, the patches are the people."""
    fields = scope.box_fields()
    if field == defaults.EACH_IMAGE and field not in fields:
        return None
    if field := field or getattr(scope.samples, "patches_field", None):
        return field
    if ontology is not None and ontology.subject == "frame":
        return None
    if defaults.GT_FIELD in fields:
        return defaults.GT_FIELD

    predicted = {defaults.PRED_FIELD, *own_fields(scope.dataset, "predictions")}
    with_people = [name for name in fields if name not in predicted and _holds_people(scope, name, person_labels)]
    if len(with_people) > 1:
        raise PearlOpsError(f"Several fields hold people ({some(with_people)}); name one (field=, --field).")
    return with_people[0] if with_people else None


def _holds_people(scope: Scope, field: str, person_labels: Collection[str] | None) -> bool:
    labels = scope.all_frames.distinct(f"{field}.detections.label")
    return any(role_of(label, person_labels=as_names(person_labels)) is Role.PERSON for label in labels)
