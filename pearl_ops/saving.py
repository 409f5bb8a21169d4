"""A file that we save replaces only an earlier one of its own kind."""

import re
from pathlib import Path

from pearl_ops.errors import PearlOpsError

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
