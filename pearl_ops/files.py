"""Read users' text, JSON and YAML files with errors that name the place, and write ours whole or not at all."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import yaml

from pearl_ops.errors import PearlOpsError

MAX_FILE_BYTES = 2_000_000_000


def check_file(path: Path) -> Path:
    if not path.is_file():
        raise PearlOpsError(f"{path} is not a file; check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PearlOpsError(f"{path} is over the limit of {MAX_FILE_BYTES / 1e9:g} GB for one file; split it.")
    return path


def read_text(path: Path) -> str:
    best = charset_normalizer.from_path(
        check_file(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if best is None:
        raise PearlOpsError(f"{path} is not readable text; save it as UTF-8.")
    return str(best)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise PearlOpsError(f"{place}: not valid JSON ({error.msg}); repair or export the file again.") from None


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that ``yes`` and ``no`` are values, and refuses a repeated key."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        seen = []
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} appears twice", problem_mark=key.start_mark)
            seen.append(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_text(path), Loader=_TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise PearlOpsError(f"{place}: not valid YAML ({getattr(error, 'problem', error)}); correct it.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` once it is written in full."""
    scratch = path.with_name(f".partial-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise PearlOpsError(f"{path} cannot be written ({error.strerror}); choose another place.") from error


def check_version(found: object, supported: int, what: object) -> None:
    if str(found) not in [str(version) for version in range(1, supported + 1)]:
        raise PearlOpsError(
            f"{what} has format version {found}, but this release reads up to {supported}; upgrade pearl-ops."
        )


def snake_case(name: object) -> str:
    """A name that is safe as a field: ``"UpperBody-Color"`` and ``"upper body color"`` give ``upper_body_color``."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))).lower()
