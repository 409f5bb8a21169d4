"""Store a tagging's tags, and keep on record which settings made each dimension."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import fiftyone as fo

from pearl_ops.core.arguments import numbered
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import STEP, tagged_dimensions, taggings_at
from pearl_ops.ontology.model import Ontology
from pearl_ops.store import runs
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.fields import as_label, own_fields, values_field
from pearl_ops.store.images import images_with
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.schema import holds_lists
from pearl_ops.store.transactions import transaction
from pearl_ops.tagging.decisions import Tags

NOT_SETTINGS = {"ontology", "dimensions", "status", "options"}


def tag_paths(field: str | None, prefix: str, names: Collection[str]) -> list[str]:
    paths = [attribute_path(field, prefix + name) for name in names]
    return paths + [f"{path}_confidence" for path in paths if field]


def check_kinds(objects: Objects, ontology: Ontology, prefix: str) -> None:
    """A field holds single values or lists, so a change between them must not leave anyone's old tag behind."""
    dataset = objects.scope.dataset
    ours = own_fields(dataset, STEP)
    for name, dimension in ontology.dimensions.items():
        path = attribute_path(objects.box_field, prefix + name)
        is_changed = path in ours and holds_lists(dataset, path) != dimension.multi_label
        if is_changed and not _covers_every_tag(objects, prefix + name):
            raise PearlOpsError(
                f"{name!r} changes between one value and several, which would erase the tags of the people that are "
                "not tagged now; tag all of them, or choose another prefix (prefix=)."
            )


def store_tags(
    objects: Objects, ontology: Ontology, tags: Mapping[str, Tags], settings: dict[str, Any], results: dict
) -> str:
    """The tags and their record together, or neither. Returns the run's key."""
    dataset = objects.scope.dataset
    field = objects.box_field
    prefix = settings["prefix"]
    with transaction(dataset) as pending:
        check_kinds(objects, ontology, prefix)
        columns: dict[str, list] = {}
        for name, dimension in ontology.dimensions.items():
            description = f"Predicted by a model: {some(dimension.values, 12)}"
            about = dimension.multi_label, description, {"step": STEP, "dimension": name}
            pending.declare(values_field(field, prefix + name, *about))
            if field is None:
                columns[prefix + name] = list(map(as_label, *tags[name]))
            else:
                pending.declare(values_field(field, f"{prefix}{name}_confidence", *about, "FloatField"))
                columns[prefix + name], columns[f"{prefix}{name}_confidence"] = tags[name]
        pending.set_attributes(field, objects.sample_ids, list(objects.ids), columns)

        # An earlier tagging stays on record for a dimension while any of its tags remain.
        earlier = taggings_at(dataset, field, prefix)
        replaced = [name for name in ontology.dimensions if earlier and _covers_every_tag(objects, prefix + name)]
        left = {key: [name for name in tagged_dimensions(own) if name not in replaced] for key, own in earlier.items()}
        key = _choose_key(dataset, ontology, settings, earlier, left)
        for other in earlier.keys() - {key}:
            pending.update_settings(other, dimensions=left[other])

        stored = ontology.to_dict()
        if left.get(key):
            stored["dimensions"] = json.loads(earlier[key]["ontology"])["dimensions"] | stored["dimensions"]
        names = list(dict.fromkeys([*left.get(key, []), *ontology.dimensions]))
        # As JSON text, because the database does not take every value as a key.
        settings = settings | {"ontology": json.dumps(stored), "dimensions": names}
        pending.save_run(key, STEP, tag_paths(field, prefix, ontology.dimensions), settings, results)
    return key


def _covers_every_tag(objects: Objects, name: str) -> bool:
    frames = objects.scope.all_frames
    if not frames.has_field(attribute_path(objects.box_field, name)):
        return True
    if objects.box_field is None:
        holders = images_with(frames, name)
    else:
        holders = read_attributes(frames, objects.box_field, [name])[name].dropna().index
    return set(holders) <= set(objects.ids)


def _choose_key(
    dataset: fo.Dataset,
    ontology: Ontology,
    settings: dict[str, Any],
    earlier: Mapping[str, dict[str, Any]],
    left: Mapping[str, list[str]],
) -> str:
    """A run that tagged in the same way is continued, and one with no tags left is replaced."""
    base = runs.run_key(settings["prefix"].rstrip("_") or "tag", settings["field"] or "images", ontology.name)

    def can_take(key: str) -> bool:
        if key not in earlier:
            return not dataset.has_run(key)
        names = {"objects", *settings} - NOT_SETTINGS
        return not left[key] or all(earlier[key].get(name) == settings.get(name) for name in names)

    return next(filter(can_take, numbered(base)))
