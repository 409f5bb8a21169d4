"""Read an ontology from a preset, a YAML file or a dict."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version, read_yaml, snake_case
from pearl_ops.core.nesting import check_content
from pearl_ops.core.options import Option, declared
from pearl_ops.core.validation import read_mapping
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.ontology.schema import FORMAT_VERSION, WrittenOntology

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}
EARLIER = Path(__file__).parent / "presets" / "earlier"
"""Under each preset's name, its dimensions as they were worded before."""
OntologyLike = Ontology | Mapping[str, Any] | str | Path


@declared
def load_ontology(
    ontology: Annotated[OntologyLike, Option(f"A preset ({', '.join(PRESETS)}), a YAML file, or the same as a dict.")],
) -> Ontology:
    """The dimensions to tag, with their values and prompts. A fault is refused with its place and cause."""
    if isinstance(ontology, Ontology):
        return ontology
    if isinstance(ontology, Mapping):
        check_content(ontology, "The ontology")
        return _ontology(ontology, "The ontology", "custom")
    path = PRESETS.get(str(ontology).lower(), Path(ontology).expanduser())
    if not path.is_file():
        raise PearlOpsError(f"There is no ontology {str(ontology)!r}; give a YAML file or one of {', '.join(PRESETS)}.")
    return _ontology(read_yaml(path), str(path), path.stem)


def earlier_wordings(dimension: Dimension) -> list[Dimension]:
    """If it is a preset's own, the same with each earlier region and prompts, for what was fitted to those."""
    earlier = _earlier_by_wording().get(dimension.wording, [])
    return [replace(dimension, region=old.region, prompts=old.prompts) for old in earlier]


@cache
def _earlier_by_wording() -> dict[str, list[Dimension]]:
    found: dict[str, list[Dimension]] = {}
    for path in sorted(EARLIER.glob("*.yaml")):
        current = load_ontology(path.stem).dimensions
        for name, old in load_ontology(path).dimensions.items():
            found.setdefault(current[name].wording, []).append(old)
    return found


def _ontology(content: Any, place: str, name: str) -> Ontology:
    written = read_mapping(WrittenOntology, content, place, skip_blanks=True)
    check_version(written.version, FORMAT_VERSION, place)
    if unknown := [preset for preset in written.extends if preset.lower() not in PRESETS]:
        raise PearlOpsError(f"{place}, extends: {unknown[0]!r} is not known; choose from {', '.join(PRESETS)}.")
    presets = {preset: load_ontology(preset) for preset in set(map(str.lower, written.extends))}
    inherited: dict[str, Dimension] = {}
    for preset in written.extends:
        inherited |= presets[preset.lower()].dimensions
    if not isinstance(written.dimensions, Mapping) or not (written.dimensions or inherited):
        raise PearlOpsError(f"{place} has no dimensions; under 'dimensions', give each name and its values.")
    base = Ontology(snake_case(name if written.name is None else written.name) or "custom", inherited, written.subject)
    return base.extended(written.dimensions, place)
