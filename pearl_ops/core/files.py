"""Read users' text, JSON and YAML files with errors that name the place, and write ours whole or not at all."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.nesting import BoundedLoader, check_json_depth

MAX_FILE_BYTES = 2_000_000_000
# A null byte, or UTF-8's byte order mark at the start of a file that is not UTF-8 throughout.
NOT_TEXT = re.compile("\0|^ï»¿")
FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def check_file(path: Path) -> Path:
    if not path.is_file():
        raise PearlOpsError(f"{path} is not a file; check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PearlOpsError(f"{path} is over the limit of {MAX_FILE_BYTES / 1e9:g} GB for one file; split it.")
    return path


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 with a byte order mark, or else Windows-1252. Valid UTF-8 is never taken for anything else."""
    import ftfy  # not at the top, so that a worker that reads no text can do without it

    try:
        text, _ = ftfy.guess_bytes(check_file(path).read_bytes())
    except UnicodeDecodeError as error:
        raise PearlOpsError(f"{path} is damaged at byte {error.start}; save it again as UTF-8.") from None
    except OSError as error:
        raise PearlOpsError(f"{path} cannot be read ({error.strerror}); check its permissions.") from error
    if NOT_TEXT.search(text):
        raise PearlOpsError(f"{path} is not readable text; save it as UTF-8.")
    return text.removeprefix("\ufeff")


def read_json(path: Path) -> Any:
    text = read_text(path)
    check_json_depth(text, path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise PearlOpsError(f"{place}: not valid JSON ({error.msg}); repair or export the file again.") from None
    except ValueError:  # Python refuses to read a whole number of thousands of digits
        raise PearlOpsError(f"{path} holds a number that is too long to read; correct it.") from None


class _TextLoader(BoundedLoader):
    """Keeps every scalar as text, so that ``yes`` and ``no`` are values, and refuses a repeated key."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} appears twice", problem_mark=key.start_mark)
            seen.add(key.value)
        mapping = super().construct_mapping(node, deep)
        for key, value in node.value:
            if isinstance(value, yaml.ScalarNode) and value.style is None and value.value in ("null", "~"):
                mapping[key.value] = ""
        merged = mapping.pop("<<", [])
        bases = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(base, dict) for base in bases):
            raise yaml.MarkedYAMLError(problem="'<<' must refer to a mapping", problem_mark=node.start_mark)
        return {key: value for part in [*reversed(bases), mapping] for key, value in part.items()}


def read_yaml(path: Path) -> Any:
    # Text pasted from a web page or a word processor has no-break spaces, which YAML does not take for blanks.
    text = unicodedata.normalize("NFC", read_text(path)).replace("\xa0", " ")
    try:
        return _TextLoader(text, path).get_single_data()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = str(getattr(error, "problem", error))
        remedy = "indent with spaces, not tabs" if "'\\t'" in problem else "correct it"
        raise PearlOpsError(f"{place}: not valid YAML ({problem}); {remedy}.") from None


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
    if isinstance(found, dict | list):
        raise PearlOpsError(f"{what} has a list or a mapping for its format version; write one number, such as 1.")
    if str(found) not in [str(version) for version in range(1, supported + 1)]:
        raise PearlOpsError(
            f"{what} has format version {found}, but this release reads up to {supported}; upgrade pearl-ops."
        )


def plain_text(text: str) -> str:
    """One spelling for text that reads the same, whatever its blanks, the encoding of its accents or its width."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(FULL_WIDTH_TO_ASCII)
    return " ".join(text.split())


def snake_case(name: object) -> str:
    """A name that is safe as a field: ``"UpperBody-Color"`` and ``"upper body color"`` give ``upper_body_color``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain_text(str(name)))
    return "_".join(re.findall(r"[^\W_]+", spaced)).lower()
