"""Whether a path can be read or saved to. A file that we save replaces only an earlier one of its own kind."""

import os
import re
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError

BYTES_SEARCHED = 4_000_000
# What each kind of file holds in every release.
SIGNS = {
    "report": rb'\A\{\s*"format_version": \d+,\s*"miss_rate"|\Arank,description,conditions,|<title>Weak slices of ',
    "calibration": rb'(?s)\A\{\s*"format_version": \d+,.*"fingerprints"',
    "ontology": rb'(?ms)^dimensions\s*:|\A\{(?!\s*"format_version").*"dimensions"\s*:\s*\{',
    "figure": rb"Matplotlib",
}


def check_replaceable(path: Path, kind: str) -> None:
    if not path.is_file():
        return
    try:
        with path.open("rb") as file:
            start = file.read(BYTES_SEARCHED)
    except OSError as error:
        raise PearlOpsError(f"{path} cannot be read ({error.strerror}); choose another name.") from error
    if start.strip() and not re.search(SIGNS[kind], start):
        raise PearlOpsError(f"{path} exists and is no {kind}; choose another name, or delete that file first.")


def check_exists(path: str) -> None:
    if not Path(path).exists():
        raise PearlOpsError(f"{path} does not exist; check the path.")


def check_writable_file(path: str) -> None:
    if Path(path).is_dir():
        raise PearlOpsError(f"{path} is a folder; give a file name.")
    existing = next(folder for folder in Path(path).absolute().parents if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise PearlOpsError(f"{existing} is not a folder that can be written; choose another place.")


def check_empty_folder(path: str | Path) -> None:
    folder = Path(path)
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise PearlOpsError(f"{folder} is not an empty folder; choose a new one, so that nothing is overwritten.")
