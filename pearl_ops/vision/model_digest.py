"""A digest of a model that exists only as an object. It is the same in every process, and on every device."""

import hashlib
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from logging import Logger
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np
import torch

from pearl_ops.vision.loading import files_digest

MAX_DEPTH = 6
WEIGHT_SUFFIXES = (".pt", ".pth", ".bin", ".safetensors", ".onnx", ".engine", ".pb", ".tflite", ".h5", ".keras")
IGNORED_SETTINGS = frozenset({"confidence_thresh", "conf", "device", "cache_dir"})
"""The threshold is set for each run, and the others do not change the boxes."""


def model_digest(model: object) -> str:
    """Of its class, its ``config`` and its weights. Without a ``config``, any attribute may be a setting."""
    attributes = vars(model)
    if (config := getattr(model, "config", None)) is not None:
        weights = {name: value for name, value in attributes.items() if _holds_weights(value)}
        attributes = weights | {"config": config}
    digest = hashlib.sha1(usedforsecurity=False)
    for piece in _pieces([type(model), attributes], MAX_DEPTH):
        digest.update(piece.encode(errors="replace") if isinstance(piece, str) else piece)
        digest.update(b"\0")
    return digest.hexdigest()


def _holds_weights(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_weights, value))
    return isinstance(value, torch.nn.Module | torch.Tensor | np.ndarray)


def _pieces(value: object, depth: int) -> Iterator[str | bytes]:
    """Never the ``repr`` of an unknown object, which may hold its address."""
    if isinstance(value, str | Path) and str(value).endswith(WEIGHT_SUFFIXES) and Path(value).is_file():
        yield files_digest(Path(value))
    elif value is None or isinstance(value, str | bytes | int | float | Path | Enum | np.generic):
        yield repr(value)
    elif isinstance(value, torch.Tensor):
        yield from _pieces(value.detach().cpu().float().numpy(), depth)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield str(value.shape)
        yield value.tobytes()
    elif isinstance(value, torch.nn.Module):
        yield type(value).__name__
        yield from _pieces(value.state_dict(), 1)
        # Such as torchvision's thresholds for scores and overlaps.
        yield repr([item for layer in value.modules() for item in vars(layer).values() if isinstance(item, float)])
        # Ultralytics keeps its settings and its class names on the network.
        yield from _pieces([getattr(value, "overrides", None), getattr(value, "names", None)], 3)
    elif isinstance(value, type):
        yield f"{value.__module__}.{value.__qualname__}"
    else:
        yield type(value).__name__
        if depth:
            for part in _parts(value):
                yield from _pieces(part, depth - 1)


def _parts(value: object) -> list[object]:
    if isinstance(value, Mapping):
        names = sorted((name for name in value if name not in IGNORED_SETTINGS), key=str)
        return [part for name in names for part in (name, value[name])]
    if isinstance(value, list | tuple | np.ndarray):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, FunctionType):
        return [value.__code__, value.__defaults__, *(cell.cell_contents for cell in value.__closure__ or ())]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, *value.co_consts]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, ModuleType | Logger):  # they lead to the state of the whole process
        return []
    return _parts(getattr(value, "__dict__", {}))
