"""A relative path starts where the App was started, and not where its server or a worker happens to run."""

from pathlib import Path
from typing import Any

from pearl_ops.ontology.loading import PRESETS
from pearl_ops.setup.app import starting_folder

PATHS = {
    *("path", "source", "images", "mapping", "predictions", "requirements", "calibration"),
    *("out", "out_dir", "report", "figure"),
}
NAMES_OR_PATHS = {"ontology", "model", "detector"}


def settle(ctx: Any) -> None:
    """Make the paths in a request absolute. FiftyOne queues the request as it then is, and the form keeps its text."""
    params = dict(ctx.params)
    for name, value in ctx.params.items():
        if not isinstance(value, str) or name not in PATHS | NAMES_OR_PATHS:
            continue
        text = value.strip()
        if not text or (name == "ontology" and text.lower() in PRESETS):
            params[name] = text
        elif name in PATHS:
            params[name] = str(_located(text))
        else:
            params[name] = name_or_path(text)
    ctx.params = ctx.request_params["params"] = params


def name_or_path(text: str) -> str:
    """A name is a path only if something is there. A model's may follow an architecture, as in ``RN50:clip.pt``."""
    if _exists(text):
        return str(_located(text))
    architecture, _, weights = text.partition(":")
    if weights and _exists(weights):
        return f"{architecture}:{_located(weights)}"
    return text


def _located(text: str) -> Path:
    path = Path(text)
    try:
        path = path.expanduser()
    except RuntimeError:  # no user of that name, as while “~/” is being typed
        return starting_folder() / path
    return path if path.is_absolute() else starting_folder() / path


def _exists(text: str) -> bool:
    try:
        return _located(text).exists()
    except OSError:
        return False
