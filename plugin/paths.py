"""A relative path starts where the App was started, and not where its server or a worker happens to run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pearl_ops.core.options import Parameter, Picks
from pearl_ops.setup.app import starting_folder

PICKERS = (Picks.FILE, Picks.FOLDER, Picks.FILE_OR_FOLDER)
PICKED = "absolute_path"
"""Where the App's file picker puts its path, which is relative if it was typed so."""


def settle(ctx: Any, parameters: Mapping[str, Parameter]) -> None:
    """Make the paths in a request absolute. FiftyOne queues the request as it then is, and the form keeps its text."""
    params = dict(ctx.params)
    for name in params.keys() & parameters.keys():
        option = parameters[name].option
        value = params[name]
        if option.picks in PICKERS:
            text = value.get(PICKED) if isinstance(value, dict) else value
            if isinstance(text, str | Path):
                params[name] = {PICKED: str(_located(str(text).strip()))} if str(text).strip() else None
        elif option.picks is Picks.NAME_OR_PATH and isinstance(value, str):
            text = value.strip()
            params[name] = name_or_path(text) if text and text.lower() not in option.suggestions else text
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
