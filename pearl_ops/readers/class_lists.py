"""Files that list class names: YAML, ``classes.txt``, Darknet's ``.names`` and Label Studio's ``notes.json``."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_json, read_text, read_yaml
from pearl_ops.readers.paths import shared_length
from pearl_ops.readers.source import sniff

YAML_SUFFIXES = (".yaml", ".yml")
NUMBERED_NAME = re.compile(r"(\d+)(?:\s*[:,;=]\s*|\s+)(\D.*)")


class ClassList(NamedTuple):
    path: Path
    names: dict[int, str]
    keypoint_values: int | None = None
    """How many numbers of keypoints follow each box, where the file says so."""


def is_text_list(path: Path) -> bool:
    return path.suffix.lower() in (".names", ".labels") or path.name.lower() in ("classes.txt", "labels.txt")


def find_class_lists(files: Iterable[Path]) -> list[ClassList]:
    lists = [found for path in files if (found := read_class_list(path))]
    # Label Studio's classes.txt leaves out the gaps between ids, which its notes.json has.
    noted = {found.path.parent for found in lists if found.path.name == "notes.json"}
    return [found for found in lists if not (found.path.parent in noted and is_text_list(found.path))]


def read_class_list(path: Path) -> ClassList | None:
    if path.suffix.lower() in YAML_SUFFIXES and "names" in sniff(path):
        return _from_yaml(path)
    if is_text_list(path) and (names := read_name_lines(path, first=0)):
        return ClassList(path, names)
    if path.name == "notes.json" and '"categories"' in sniff(path):
        try:
            return ClassList(path, {int(item["id"]): item["name"] for item in read_json(path)["categories"]})
        except (LookupError, TypeError):
            raise PearlOpsError(f"{path}: each of the categories needs an id and a name; add them.") from None
    return None


def read_name_lines(path: Path, first: int) -> dict[int, str]:
    """A name on each line, numbered from ``first`` unless every line starts with its own id."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    names = [line for line in lines if line and not line.startswith("#")]
    numbered = [match for name in names if (match := NUMBERED_NAME.fullmatch(name))]
    if len(numbered) == len(names):
        return {int(match[1]): match[2] for match in numbered}
    return dict(enumerate(names, first))


def _from_yaml(path: Path) -> ClassList | None:
    settings = read_yaml(path)
    written = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(written, list):
        written = {str(class_id): name for class_id, name in enumerate(written)}
    if not isinstance(written, dict):
        return None
    if not all(key.isdecimal() and isinstance(name, str) for key, name in written.items()):
        raise PearlOpsError(f"{path}: 'names' must pair class ids with names; number them from 0.")
    names = {int(key): name for key, name in written.items()}
    if "kpt_shape" not in settings:
        return ClassList(path, names)
    shape = re.findall(r"\d+", str(settings["kpt_shape"]))
    if len(shape) != 2:
        raise PearlOpsError(f"{path}: 'kpt_shape' must be two numbers, as in [17, 3]; correct it.")
    return ClassList(path, names, int(shape[0]) * int(shape[1]))


def list_for(folder: Path, lists: list[ClassList]) -> ClassList | None:
    """The list that belongs to a folder of label files: the nearest, and one in or above it before one beside it."""

    def nearness(found: ClassList) -> tuple[int, int]:
        return shared_length(found.path.parent.parts, folder.parts), -len(found.path.parts)

    if not lists:
        return None
    best = max(map(nearness, lists))
    nearest = [found for found in lists if nearness(found) == best]
    for other in nearest[1:]:
        for class_id in nearest[0].names.keys() & other.names.keys():
            if nearest[0].names[class_id].casefold() != other.names[class_id].casefold():
                raise PearlOpsError(
                    f"{nearest[0].path} and {other.path} give class {class_id} different names; remove one, "
                    "import the YAML file that applies, or give the names (class_names=)."
                )
    return nearest[0]
